import type { Cursor } from '../../../model/cursor.ts'
import { Fault, spareBytes } from '../../../model/fault.ts'
import { field, type Field } from '../../../model/field.ts'
import type { Counter } from './counter.ts'
import { checkCount, checkEmptyItem, NO_ITEM } from './items.ts'
import type { Part, Read } from './part.ts'

/** The cause of a Fault in a list that the schema allows to stop at the packet's end. */
export const EARLY_END = Symbol('early end')

export function groupPart(declared: Field, { read: readMembers, mayBeEmpty }: Part): Part {
  const read: Read = (cursor) => {
    cursor.open(declared)
    readMembers(cursor)
    cursor.close()
  }
  return { read, fields: [declared], mayBeEmpty }
}

export function listPart(name: string, length: Counter, item: Part, mayEndEarly: boolean): Part {
  const declared = field(name, 'list', { children: item.fields })
  const read: Read = (cursor) => {
    const { offset: start, tape } = cursor
    const items = length.read(cursor, declared)
    checkCount(cursor, declared, start, items, item.mayBeEmpty || mayEndEarly)
    tape.open(declared, start, items)
    for (let index = 0; index < items; index++) {
      const { offset } = cursor
      const { rows } = tape
      item.read(cursor)
      if (tape.rows === rows) tape.add(NO_ITEM, offset, cursor.offset, 0)
      if (cursor.offset === offset) checkEmptyItem(cursor)
    }
    cursor.close()
  }
  return {
    read: mayEndEarly ? (cursor) => readUntilEnd(cursor, read) : read,
    fields: [declared],
    mayBeEmpty: length.mayBeEmpty || item.mayBeEmpty,
  }
}

function readUntilEnd(cursor: Cursor, readList: Read): void {
  const { rows } = cursor.tape
  try {
    readList(cursor)
  } catch (fault) {
    if (fault instanceof Fault && fault.reason === 'short' && cursor.tape.rows > rows) fault.cause = EARLY_END
    throw fault
  }
}

export function optionPart(name: string, value: Part): Part {
  const presence = field(name, 'bool')
  const read: Read = (cursor) => {
    if (cursor.bytes[cursor.take(1, presence)] !== 0) value.read(cursor)
  }
  return { read, fields: value.fields, mayBeEmpty: false }
}

export function trailingPart(value: Part, size: number | undefined): Part {
  const read: Read = (cursor) => {
    if (size === undefined ? cursor.left > 0 : cursor.left === size) value.read(cursor)
  }
  return { read, fields: value.fields, mayBeEmpty: true }
}

export function sizedPart(name: string, length: Counter, value: Part): Part {
  const whole = field(name, 'bytes')
  const read: Read = (cursor) => {
    const { offset: start, end } = cursor
    const at = cursor.take(length.read(cursor, whole), whole, start)
    if (at === cursor.offset) return
    cursor.end = cursor.offset
    cursor.offset = at
    value.read(cursor)
    if (cursor.left > 0) throw new Fault('invalid', name, cursor.offset, spareBytes(cursor.left))
    cursor.end = end
  }
  return { read, fields: value.fields, mayBeEmpty: false }
}
