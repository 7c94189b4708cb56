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
