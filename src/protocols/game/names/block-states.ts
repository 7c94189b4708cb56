/** A boolean is an NBT byte, and a number an NBT int. */
export type StateValue = string | number | boolean

export type Property = readonly [name: string, values: readonly StateValue[]]

/** A block has one state for each combination of its properties' values. The last property varies fastest. */
export interface BlockDefinition {
  readonly name: string
  readonly properties: readonly Property[]
}

/** What a block id stands for. */
export interface BlockState {
  readonly name: string
  /** Sorted by name. Null if the block is certain but its state is not. */
  readonly states: readonly (readonly [name: string, value: StateValue])[] | null
  /** A unique number, set on the states that a table caches, so that printers can cache their text. */
  readonly serial?: number
}

export const AIR: BlockState = { name: 'minecraft:air', states: [] }

export function stateCount({ properties }: BlockDefinition): number {
  return properties.reduce((product, [, values]) => product * values.length, 1)
}

let lastSerial = 0

/** Returns the block's state with this index, counted from 0. */
export function stateAt({ name, properties }: BlockDefinition, place: number): BlockState {
  const states = properties.toReversed().map(([property, values]): [string, StateValue] => {
    const value = values[place % values.length]
    place = Math.floor(place / values.length)
    return [property, value]
  })
  return { name, states: states.sort(byName), serial: ++lastSerial }
}

export function byName([a]: readonly [string, unknown], [b]: readonly [string, unknown]): number {
  return a < b ? -1 : a > b ? 1 : 0
}

// Without hashes, a block id is a place in the list of all states, in which blocks are sorted by their names.

/** From this protocol on, the names' hashes decide the order. Before it, the alphabet does. */
const FIRST_HASH_ORDER = 503

export function inIdOrder<Block extends BlockDefinition>(blocks: readonly Block[], protocol: number): Block[] {
  const keyOf = protocol >= FIRST_HASH_ORDER ? nameHash : (name: string) => name.toLowerCase()
  return blocks
    .map((block) => ({ block, key: keyOf(block.name) }))
    .sort((a, b) => (a.key < b.key ? -1 : a.key > b.key ? 1 : 0))
    .map(({ block }) => block)
}

/** FNV-1, not 1a, of 64 bits. It works in halves, since a bigint for each byte was a twentieth of a small run. */
function nameHash(name: string): bigint {
  let [high, low] = [0xcbf29ce4, 0x84222325]
  const bytes = Buffer.from(name)
  for (let at = 0; at < bytes.length; at++) {
    // The prime is 2 ** 40 + 0x1b3.
    const product = low * 0x1b3
    high = (Math.imul(high, 0x1b3) + (low << 8) + Math.floor(product / 2 ** 32)) >>> 0
    low = (product ^ bytes[at]) >>> 0
  }
  return (BigInt(high) << 32n) | BigInt(low)
}
