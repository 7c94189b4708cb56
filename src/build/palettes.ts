// Writes src/protocols/game/names/palettes.json from the minecraft-data that test/peers pins.
//   tsx src/build/palettes.ts            write it
//   tsx src/build/palettes.ts --check    fail if the file is not what would be written
import { deepStrictEqual } from 'node:assert'
import { readFileSync, writeFileSync } from 'node:fs'
import { parseArgs } from 'node:util'
import {
  byName,
  inIdOrder,
  stateAt,
  stateCount,
  type BlockDefinition,
  type Property,
  type StateValue,
} from '../protocols/game/names/block-states.ts'
import { Pool } from '../protocols/game/schema/pool.ts'
import { DATA, installedVersion, readJson } from './minecraft-data.ts'

const TARGET = new URL('../protocols/game/names/palettes.json', import.meta.url)

/** minecraft-data gives some protocols an older version's list. These are the ones that a second source confirms. */
const CONFIRMED_LOANS: ReadonlySet<number> = new Set([
  // Chunks of Mojang's server.
  431, 475,
  // NetherGamesMC/PocketMine-MP, BlockTranslator.php, has one list for each of these and the lender.
  686, 818, 819, 859, 860, 898,
  // GeyserMC/Geyser, BlockRegistryPopulator.java, gives it the list of 898.
  924,
  // df-mc/dragonfly's copy of the game's list.
  2169,
])

/** Later lists of minecraft-data number the biomes by the alphabet, which is wrong. */
const BIOMES_OF = 'bedrock/1.20.0'
const LATER_BIOMES = [
  [192, 'cherry_grove'],
  [193, 'pale_garden'],
  [194, 'sulfur_caves'],
] as const

interface SourceState {
  readonly name: string
  readonly states: Record<string, { readonly type: 'byte' | 'int' | 'string'; readonly value: number | string }>
}

type States = (readonly [string, StateValue])[]

/** The folder of each protocol's list, oldest first. */
function certainLists(): Map<number, string> {
  const { bedrock } = readJson<{ bedrock: Record<string, { version: string; blockStates?: string }> }>(
    `${DATA}/dataPaths.json`,
  )
  const lists = Object.entries(bedrock).flatMap(([version, { version: folder, blockStates }]) => {
    if (blockStates === undefined) return []
    const protocol = readJson<{ version: number }>(`${DATA}/${folder}/version.json`).version
    return blockStates === `bedrock/${version}` || CONFIRMED_LOANS.has(protocol)
      ? [[protocol, blockStates] as const]
      : []
  })
  return new Map(lists.sort(([a], [b]) => a - b))
}

function statesOf({ name, states }: SourceState): States {
  return Object.entries(states)
    .map(([property, { type, value }]) => {
      if (type === 'byte' && value !== 0 && value !== 1) throw new Error(`${name} has the byte ${value} in ${property}`)
      return [property, type === 'byte' ? value === 1 : value] as const
    })
    .sort(byName)
}

/** Finds the properties whose product is these states in this order, and fails if there are none. */
function define(name: string, states: readonly States[]): BlockDefinition {
  const firstChange = (column: number): number => states.findIndex((state) => state[column][1] !== states[0][column][1])
  const properties = states[0]
    .map((_, column) => column)
    .sort((a, b) => firstChange(b) - firstChange(a))
    .map((column): Property => [states[0][column][0], [...new Set(states.map((state) => state[column][1]))]])
  const definition = { name: `minecraft:${name}`, properties }
  const product = Array.from({ length: stateCount(definition) }, (_, place) => stateAt(definition, place).states)
  deepStrictEqual(JSON.stringify(product), JSON.stringify(states), `${name} is no product of its properties`)
  return definition
}

function readDefinitions(protocol: number, folder: string): BlockDefinition[] {
  const byBlock = new Map<string, States[]>()
  let last = ''
  for (const state of readJson<SourceState[]>(`${DATA}/${folder}/blockStates.json`)) {
    if (state.name !== last && byBlock.has(state.name)) throw new Error(`${folder} lists ${state.name} in two places`)
    if (state.name !== last) byBlock.set((last = state.name), [])
    byBlock.get(last)?.push(statesOf(state))
  }
  const definitions = [...byBlock].map(([name, states]) => define(name, states))
  if (inIdOrder(definitions, protocol).some((block, place) => block !== definitions[place])) {
    throw new Error(`${folder} is not in the order that block-order.ts gives`)
  }
  return definitions
}

function generate(): string {
  const lists = certainLists()
  const properties = new Pool<Property>()
  const blocks: [string, number, number, ...number[]][] = []
  let before = new Map<string, (typeof blocks)[number]>()
  for (const [protocol, folder] of lists) {
    const present: typeof before = new Map()
    for (const definition of readDefinitions(protocol, folder)) {
      const name = definition.name.replace('minecraft:', '')
      const places = definition.properties.map((property) => properties.add(property))
      const key = [name, ...places].join()
      const block = before.get(key) ?? [name, protocol, protocol, ...places]
      if (!before.has(key)) blocks.push(block)
      block[2] = protocol
      present.set(key, block)
    }
    before = present
  }
  const biomes = readJson<{ id: number; name: string }[]>(`${DATA}/${BIOMES_OF}/biomes.json`)
  const lines = (items: readonly unknown[]): string => `[\n${items.map((item) => JSON.stringify(item)).join(',\n')}\n]`
  return `{
"credit":"Generated from minecraft-data by PrismarineJS (MIT licence)",
"source":"minecraft-data ${installedVersion()}",
"protocols":${JSON.stringify([...lists.keys()])},
"biomes":${lines([...biomes.map(({ id, name }) => [id, name]), ...LATER_BIOMES])},
"properties":${lines(properties.items)},
"blocks":${lines(blocks)}
}
`
}

const { values } = parseArgs({ options: { check: { type: 'boolean' } } })
if (!values.check) {
  writeFileSync(TARGET, generate())
} else if (readFileSync(TARGET, 'utf8') !== generate()) {
  console.error('src/protocols/game/names/palettes.json is out of date: run tsx src/build/palettes.ts')
  process.exitCode = 1
}
