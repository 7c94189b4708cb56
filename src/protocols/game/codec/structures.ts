import type { Cursor } from '../../../model/cursor.ts'
import { Fault, spareBytes } from '../../../model/problem.ts'
import { ABSENT, field, type Field } from '../../../model/field.ts'
import { isObject } from '../../../model/json.ts'
import { LIMITS } from '../../../support/limits.ts'
import { count, suggestion } from '../../../support/text.ts'
import type { NumberType } from '../schema/shape.ts'
import { refuse } from './packet-output.ts'
import { fieldPart, NOTHING, type Counter, type Group, type Part, type Read, type WriteValue } from './part.ts'
import { counter, type Slot } from './references.ts'

/** The cause of a Fault in a list that the schema allows to stop at the packet's end. */
export const EARLY_END = Symbol('early end')

/** Stands in for a list's item that has no value. */
const NO_ITEM = field('', 'null', { type: 'void' })
/** The ending of the fields that stand beside an id. They are looked up, and have no bytes. */
const DERIVED_SUFFIX = /_(name|states)$/

/** The members of a container in turn. Each slot gets the row or the value that later members refer to. */
export function sequencePart(members: readonly { readonly part: Part; readonly slot: Slot }[]): Part {
  const reads = members
    .filter(({ part }) => part !== NOTHING)
    .map(({ part, slot }) => (slot.isUsed ? notingRow(part.read, slot) : part.read))
  return {
    read(cursor, context) {
      for (let index = 0; index < reads.length; index++) reads[index](cursor, context)
    },
    write(out, group) {
      for (const { part, slot } of members) slot.written = part.write(out, group)
    },
    fields: members.flatMap(({ part }) => part.fields),
    mayBeEmpty: members.every(({ part }) => part.mayBeEmpty),
  }
}

function notingRow(read: Read, slot: Slot): Read {
  return (cursor, context) => {
    const row = cursor.tape.rows
    read(cursor, context)
    slot.row = cursor.tape.rows > row ? row : ABSENT
  }
}

export function groupPart(declared: Field, members: Part): Part {
  const readMembers = members.read
  const read: Read = (cursor, context) => {
    cursor.open(declared)
    readMembers(cursor, context)
    cursor.close()
  }
  return { ...fieldPart(declared, read, objectWriter(members)), mayBeEmpty: members.mayBeEmpty }
}

/** Refuses a key that was not written, since an edit to it would be lost. */
export function objectWriter(members: Part): WriteValue {
  return (out, values) => {
    if (!isObject(values)) refuse('must be an object')
    const written: string[] = []
    members.write(out, { values, written })
    for (const key in values) {
      if (written.includes(key) || values[key] === undefined || values[key] === null) continue
      if (written.includes(key.replace(DERIVED_SUFFIX, ''))) continue
      const names = members.fields.map(({ name }) => name)
      out.enter(key)
      refuse(names.includes(key) ? 'is not sent with these other values' : `is not a field${suggestion(key, names)}`)
    }
  }
}

export function listPart(name: string, length: Counter, item: Part, mayEndEarly: boolean): Part {
  const declared = field(name, 'list', { children: item.fields })
  const read: Read = (cursor, context) => {
    const { offset: start, tape } = cursor
    const items = length.read(cursor, declared)
    checkCount(cursor, declared, start, items, item.mayBeEmpty || mayEndEarly)
    tape.open(declared, start, items)
    for (let index = 0; index < items; index++) {
      const { offset } = cursor
      const { rows } = tape
      item.read(cursor, context)
      if (tape.rows === rows) tape.add(NO_ITEM, offset, cursor.offset, 0)
      if (cursor.offset === offset) checkEmptyItem(cursor)
    }
    cursor.close()
  }
  const write: WriteValue = (out, items) => {
    if (!Array.isArray(items)) refuse('must be an array')
    length.write(out, items.length)
    for (let index = 0; index < items.length; index++) {
      out.enter(index)
      item.write(out, { values: { '': items[index] }, written: [] })
      out.leave()
    }
  }
  const part = fieldPart(declared, mayEndEarly ? allowingEarlyEnd(read) : read, write, length)
  return { ...part, mayBeEmpty: length.mayBeEmpty || item.mayBeEmpty }
}

function allowingEarlyEnd(readList: Read): Read {
  return (cursor, context) => {
    const { rows } = cursor.tape
    try {
      readList(cursor, context)
    } catch (fault) {
      if (fault instanceof Fault && fault.reason === 'short' && cursor.tape.rows > rows) fault.cause = EARLY_END
      throw fault
    }
  }
}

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

export function optionPart(name: string, value: Part): Part {
  const presence = field(name, 'bool')
  const read: Read = (cursor, context) => {
    if (cursor.bytes[cursor.take(1, presence)] !== 0) value.read(cursor, context)
  }
  const write: Part['write'] = (out, group) =>
    out.number('bool', isGiven(value, group)) === 1 ? value.write(out, group) : undefined
  return { read, write, fields: value.fields, mayBeEmpty: false }
}

export function trailingPart(value: Part, size: number | undefined): Part {
  const read: Read = (cursor, context) => {
    if (size === undefined ? cursor.left > 0 : cursor.left === size) value.read(cursor, context)
  }
  const write: Part['write'] = (out, group) => (isGiven(value, group) ? value.write(out, group) : undefined)
  return { read, write, fields: value.fields, mayBeEmpty: true }
}

export function sizedPart(name: string, prefix: NumberType, value: Part): Part {
  const whole = field(name, 'bytes')
  const length = counter({ prefix }, null)
  const read: Read = (cursor, context) => {
    const { offset: start, end } = cursor
    const at = cursor.take(length.read(cursor, whole), whole, start)
    if (at === cursor.offset) return
    cursor.end = cursor.offset
    cursor.offset = at
    value.read(cursor, context)
    if (cursor.left > 0) throw new Fault('invalid', name, cursor.offset, spareBytes(cursor.left))
    cursor.end = end
  }
  const write: Part['write'] = (out, group) =>
    out.prefixed(prefix, () => isGiven(value, group) && value.write(out, group))
  return { read, write, fields: value.fields, mayBeEmpty: false }
}

function isGiven({ fields }: Part, { values }: Group): boolean {
  return fields.some(({ name }) => values[name] !== undefined && values[name] !== null)
}
