import { count } from '../../../support/text.ts'
import type { Cursor } from '../../../model/cursor.ts'
import { Fault } from '../../../model/fault.ts'
import { field, type Field } from '../../../model/field.ts'
import { LIMITS } from '../../../support/limits.ts'

/** Keeps the place of a list's item that has no value. */
export const NO_ITEM = field('', 'null', { type: 'void' })

/** Checks a list's count before any item is read. An item that cannot be empty needs at least a byte. */
export function checkCount(cursor: Cursor, list: Field, start: number, items: number, mayBeEmpty: boolean): void {
  if (items < 0) throw new Fault('invalid', list.name, start, `has the negative count ${items}`)
  if (items > cursor.left && !mayBeEmpty) {
    const needs = `needs at least ${count(items, 'byte')} for its ${count(items, 'item')}`
    throw new Fault('short', list.name, start, `${needs}, ${cursor.left} left`)
  }
}

/** Limits the items that take no bytes, since the packet's length does not. */
export function checkEmptyItem(cursor: Cursor): void {
  if (cursor.tape.rows <= cursor.bytes.length * LIMITS.valuesPerByte) return
  const limit = `${LIMITS.valuesPerByte} values for each byte of a packet`
  throw new Fault('limit', '', cursor.offset, `takes no bytes, and is past the limit of ${limit}`)
}
