import { ABSENT, type Fields } from '../../../model/field.ts'
import type { BlockDefinition, Property, StateValue } from './block-states.ts'

/** A block that a server defines in `start_game`. */
export interface CustomBlock extends BlockDefinition {
  /**
   * What is certain of it. `states`: everything. `count`: how many states it has, but not their order, which no
   * source confirms for traits. `nothing`: not even how many ids it takes.
   */
  readonly certain: 'states' | 'count' | 'nothing'
}

const COMPASS = ['south', 'west', 'north', 'east']
const FACES = ['down', 'up', 'north', 'south', 'west', 'east']

/** The property that each entry of a trait's `enabled_states` adds. */
const TRAIT_VALUES: ReadonlyMap<string, readonly string[]> = new Map([
  ['cardinal_direction', COMPASS],
  ['facing_direction', FACES],
  ['block_face', FACES],
  ['vertical_half', ['bottom', 'top']],
])

/** At this protocol the client skips an entry without `vanilla_block_data`. What later clients do is not known. */
const NEEDS_VANILLA_DATA = 1001

/** Reads the list `block_properties`. If a name is repeated, its first entry is used. */
export function customBlocks(fields: Fields, list: number, protocol: number): CustomBlock[] {
  const blocks = new Map<string, CustomBlock>()
  for (const entry of fields.children(list)) {
    const name = fields.textOf('name', entry)
    const nbt = fields.child('state', entry)
    const lacksData = protocol >= NEEDS_VANILLA_DATA && fields.child('vanilla_block_data', nbt) === ABSENT
    if (blocks.has(name) || (lacksData && protocol === NEEDS_VANILLA_DATA)) continue
    const own = fields.children(fields.child('properties', nbt)).map((row) => ownProperty(fields, row))
    const traits = fields.children(fields.child('traits', nbt)).flatMap((row) => traitProperties(fields, row))
    const properties = [...own, ...traits].filter((property) => property !== null)
    const isKnown = !lacksData && properties.length === own.length + traits.length
    blocks.set(name, { name, properties, certain: !isKnown ? 'nothing' : traits.length > 0 ? 'count' : 'states' })
  }
  return [...blocks.values()]
}

function ownProperty(fields: Fields, row: number): Property | null {
  const values = fields.children(fields.child('enum', row)).map((item) => stateValue(fields, item))
  return values.length > 0 && values.every((value) => value !== null) ? [fields.textOf('name', row), values] : null
}

function traitProperties(fields: Fields, trait: number): (Property | null)[] {
  const enabled = fields.child('enabled_states', trait)
  if (enabled === ABSENT || fields.field(enabled).kind !== 'group') return [null]
  return fields
    .children(enabled)
    .filter((row) => fields.number(row) !== 0)
    .map((row) => {
      const values = TRAIT_VALUES.get(fields.name(row))
      return values === undefined ? null : [`minecraft:${fields.name(row)}`, values]
    })
}

/** Null for a tag that no block state has. */
export function stateValue(fields: Fields, row: number): StateValue | null {
  const { type } = fields.field(row)
  if (type === 'nbt byte') return fields.number(row) !== 0
  if (type === 'nbt int') return fields.number(row)
  return type === 'nbt string' ? String(fields.value(row)) : null
}
