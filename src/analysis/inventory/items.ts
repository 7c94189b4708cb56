import { isObject, type Value } from '../../model/json.ts'

export type JsonObject = { readonly [name: string]: Value }

/** A stack of items. docs/content.md describes each key. */
export interface ItemStack {
  /** Null where the capture does not tell. */
  readonly name: string | null
  readonly network_id: number | null
  readonly count: number
  readonly metadata: number | null
  readonly custom_name?: string
  readonly lore?: Value
  readonly damage?: number
  readonly enchantments?: readonly { readonly id: Value; readonly level: Value }[]
  readonly nbt?: JsonObject
}

export const UNKNOWN_ITEM: ItemStack = { name: null, network_id: null, count: 0, metadata: null }

export function groupOf(value: Value | undefined): JsonObject {
  return isObject(value) ? value : {}
}

export function groupsOf(value: Value | undefined): JsonObject[] {
  return Array.isArray(value) ? value.map(groupOf) : []
}

/** Reads an item of any version. Null for an empty slot. */
export function stackOf(value: Value | undefined): ItemStack | null {
  // Before 1.16.220 a stack wraps its item, and one number holds the count and the metadata.
  const item = groupOf(groupOf(value).item ?? value)
  const packed = typeof item.auxiliary_value === 'number' ? item.auxiliary_value : null
  const name = item.network_id_name ?? item.name
  const count = packed === null ? Number(item.count) : packed & 0xff
  if (item.network_id === 0 || !(count > 0)) return null
  const nbt = groupOf(groupOf(groupOf(item.extra ?? item).nbt).nbt)
  const { Name, Lore } = groupOf(nbt.display)
  return {
    name: typeof name === 'string' ? name : null,
    network_id: typeof item.network_id === 'number' ? item.network_id : null,
    count,
    metadata: packed === null ? Number(item.metadata) : packed >> 8,
    ...(typeof Name === 'string' && { custom_name: Name }),
    ...(Lore !== undefined && { lore: Lore }),
    ...(typeof nbt.Damage === 'number' && { damage: nbt.Damage }),
    ...(nbt.ench !== undefined && { enchantments: groupsOf(nbt.ench).map(({ id, lvl }) => ({ id, level: lvl })) }),
    ...(Object.keys(nbt).length > 0 && { nbt }),
  }
}
