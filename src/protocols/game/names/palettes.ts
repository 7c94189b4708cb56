import { readFileSync } from 'node:fs'
import type { BlockDefinition, Property } from './block-states.ts'

/** What palettes.json holds. src/build/palettes.ts writes it. */
export interface PaletteFile {
  /** The protocols whose list of blocks is certain. */
  readonly protocols: readonly number[]
  readonly biomes: readonly (readonly [id: number, name: string])[]
  readonly properties: readonly Property[]
  /** Each form that a block has had, with the first and last protocol that has it and its places in `properties`. */
  readonly blocks: readonly (readonly [name: string, first: number, last: number, ...properties: number[]])[]
}

export interface VanillaBlock extends BlockDefinition {
  readonly first: number
  readonly last: number
}

interface Palettes {
  readonly protocols: readonly number[]
  readonly biomes: ReadonlyMap<number, string>
  /** The blocks of all versions together. */
  readonly blocks: readonly VanillaBlock[]
}

let bundled: Palettes | undefined

/** The game's own blocks and biomes, which no packet lists. */
export function palettes(): Palettes {
  if (bundled !== undefined) return bundled
  const file: PaletteFile = JSON.parse(readFileSync(new URL('./palettes.json', import.meta.url), 'utf8'))
  const blocks = file.blocks.map(([name, first, last, ...places]) => ({
    name: `minecraft:${name}`,
    first,
    last,
    properties: places.map((place) => file.properties[place]),
  }))
  return (bundled = { protocols: file.protocols, biomes: new Map(file.biomes), blocks })
}

/** The blocks of one protocol, in no order. Null if they are not certain. */
export function vanillaBlocks(protocol: number): VanillaBlock[] | null {
  const { protocols, blocks } = palettes()
  return protocols.includes(protocol) ? blocks.filter(({ first, last }) => first <= protocol && protocol <= last) : null
}
