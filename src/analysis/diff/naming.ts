// Says which thing a difference is about: the chunk, the entity, the game rule, the item.
import { blockText } from '../../model/block-text.ts'
import { ABSENT, ROOT, type Fields } from '../../model/field.ts'
import type { LayerRecord } from '../../model/record.ts'

/** "(1, 0)" for a chunk, "entity 7 (minecraft:zombie)", or undefined. */
export function subjectOf(record: LayerRecord): string | undefined {
  const fields = record.fields()
  if (fields === null) return undefined
  if (record.type.name === 'level_chunk') return placeText(fields, ROOT)
  // By the order of the declarations, since a baseline's keys may have been sorted.
  const idOf = (kind: string): number | undefined =>
    record.type.fields
      .filter((declared) => declared.idOf === kind)
      .map(({ name }) => fields.child(name))
      .find((row) => row !== ABSENT)
  const id = record.type.name === 'start_game' ? undefined : (idOf('runtime') ?? idOf('unique'))
  if (id === undefined) {
    const isBlock = /^(update_block|block_)/.test(record.type.name)
    return placeText(fields, fields.child(isBlock ? 'position' : record.type.name === 'subchunk' ? 'origin' : ''))
  }
  const name = nameBeside(fields, ROOT, fields.name(id)) ?? (fields.textOf('entity_type') || fields.textOf('username'))
  return `entity ${fields.value(id)}${name && ` (${name})`}`
}

/** What the id in a group's child stands for, if the record says. */
export function nameBeside(fields: Fields, group: number, id: string): string | undefined {
  const row = fields.child(`${id}_name`, group)
  if (row === ABSENT || !fields.field(row).derived) return undefined
  return blockText(String(fields.value(row)), statesAt(fields, fields.child(`${id}_states`, group)))
}

export const statesAt = (fields: Fields, row: number): [string, unknown][] =>
  row === ABSENT ? [] : Object.entries(fields.object(row))

export function placeText(fields: Fields, group: number): string | undefined {
  const axes = ['x', 'y', 'z'].map((axis) => fields.textOf(axis, group)).filter((text) => text !== '')
  return axes.length === 0 ? undefined : `(${axes.join(', ')})`
}
