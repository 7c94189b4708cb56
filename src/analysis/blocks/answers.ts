// What `blocks` reports. docs/content.md describes each key.
import type { Value } from '../../model/json.ts'
import { AIR, type BlockState } from '../../protocols/game/names/block-states.ts'
import { biomeName, DIMENSIONS, heightOf } from '../../protocols/game/names/tables.ts'
import type { PaletteEntry } from '../../protocols/game/content/palette.ts'
import { CELLS } from '../../protocols/game/content/storage.ts'
import type { BlockPosition } from './question.ts'
import type { WorldChunk, World } from './world.ts'

export interface BlockAnswer extends BlockPosition {
  readonly layer: number
  readonly id: number | null
  readonly name: string | null
  readonly states: { [name: string]: Value } | null
  readonly biome: string | null
  readonly biome_id: number | null
  readonly block_entity: Value
  readonly connection: number
  readonly player: string | null
  readonly frame: number | null
  readonly unknown?: string
}

export type ChunkState = 'whole' | 'partial' | 'malformed'

export interface Overview {
  readonly connection: number
  readonly player: string | null
  readonly dimension: string | number | null
  readonly view: World['view']
  readonly chunks: (Pick<WorldChunk, 'x' | 'z' | 'frame'> & { readonly state: ChunkState })[]
  readonly blocks: { readonly name: string | null; readonly id?: number; readonly count: number }[]
}

/** Layer 0, and each further layer that is known to hold more than air. */
export function blocksAt(world: World, position: BlockPosition): BlockAnswer[] {
  const biome = world.biome(position)
  return Array.from({ length: world.layerCount(position) }).flatMap((_, layer): BlockAnswer | [] => {
    const found = world.block(position, layer)
    const entry = 'entry' in found ? found.entry : null
    const block = stateOf(world, entry)
    if (layer > 0 && (entry === null || block?.name === AIR.name)) return []
    return {
      ...position,
      layer,
      id: typeof entry === 'number' ? entry : null,
      name: block?.name ?? null,
      states: block?.states ? Object.fromEntries(block.states) : null,
      biome: biome === null ? null : (biomeName(world.tables, biome) ?? null),
      biome_id: biome,
      block_entity: layer === 0 ? world.blockEntity(position) : null,
      connection: world.connection,
      player: world.player,
      frame: 'frame' in found ? found.frame : null,
      ...('unknown' in found && found),
    }
  })
}

export function overviewOf(world: World): Overview {
  const { connection, player, dimension, view } = world
  const held = [...world.chunks.values()]
    .filter(({ column, subChunks }) => column !== null || [...subChunks.values()].some(({ stored }) => stored !== null))
    .sort((a, b) => a.z - b.z || a.x - b.x)
  return {
    connection,
    player,
    dimension: dimension === null ? null : (DIMENSIONS[dimension] ?? dimension),
    view: view && { x: view.x, z: view.z, radius: view.radius },
    chunks: held.map((chunk) => ({ x: chunk.x, z: chunk.z, state: stateOfChunk(world, chunk), frame: chunk.frame })),
    blocks: countBlocks(world, held),
  }
}

function stateOfChunk(world: World, { column, subChunks, isMalformed }: WorldChunk): ChunkState {
  const stored = [...subChunks.values()].map((subChunk) => subChunk.stored)
  if (isMalformed || stored.some((bytes) => bytes?.frame && bytes.cells === null)) return 'malformed'
  const filled = column?.filled ?? heightOf(world.tables, world.dimension, world.protocol)?.count
  if (column === null || column.bottom === null || filled === undefined || filled > subChunks.size) return 'partial'
  for (let y = column.bottom; y < column.bottom + filled; y++) if (!subChunks.get(y)?.stored?.cells) return 'partial'
  return 'whole'
}

/** Counts blocks other than air, the most common first. A block without a name is listed by its id. */
function countBlocks(world: World, chunks: readonly WorldChunk[]): Overview['blocks'] {
  const counts = new Map<string | number, number>()
  const add = (entry: PaletteEntry | undefined, amount: number): void => {
    const key = stateOf(world, entry ?? null)?.name ?? entry
    if (typeof key === 'string' || typeof key === 'number') counts.set(key, (counts.get(key) ?? 0) + amount)
  }
  for (const { stored, updates } of chunks.flatMap(({ subChunks }) => [...subChunks.values()])) {
    for (const layer of stored?.cells ?? []) for (const [entry, amount] of layer.counts()) add(entry, amount)
    for (const [place, { entry }] of updates ?? []) {
      add(stored?.cells?.[Math.floor(place / CELLS)]?.at(place % CELLS), -1)
      add(entry, 1)
    }
  }
  return [...counts]
    .filter(([key, count]) => key !== AIR.name && count > 0)
    .sort(([a, countOfA], [b, countOfB]) => countOfB - countOfA || (String(a) < String(b) ? -1 : 1))
    .map(([key, count]) => (typeof key === 'string' ? { name: key, count } : { name: null, id: key, count }))
}

function stateOf(world: World, entry: PaletteEntry): BlockState | null {
  return typeof entry === 'number' ? world.tables.blocks(entry) : entry
}
