import type { Cursor } from '../../../model/cursor.ts'
import { Fault } from '../../../model/fault.ts'
import { field, type Field, type Kind } from '../../../model/field.ts'
import { escapeStrayBytes, isValidText } from '../../../support/utf8.ts'
import type { ShapeOf } from '../schema/shape.ts'
import { checkCount, checkEmptyItem } from './items.ts'
import { addNumber, NUMBERS, type ReadNumber } from './numbers.ts'
import { leaf, type Part } from './part.ts'

/** By their number on the wire. A tag is its type, its name and its payload. */
const TAGS = [
  ['end', 'null'],
  ['byte', 'integer'],
  ['short', 'integer'],
  ['int', 'integer'],
  ['long', 'long'],
  ['float', 'float'],
  ['double', 'double'],
  ['byte array', 'list'],
  ['string', 'text'],
  ['list', 'list'],
  ['compound', 'group'],
  ['int array', 'list'],
  ['long array', 'list'],
] as const satisfies [string, Kind][]

const [END, BYTE, SHORT, INT, LONG, FLOAT, DOUBLE, BYTE_ARRAY, STRING, LIST, COMPOUND, INT_ARRAY] = TAGS.keys()

/** What differs between the two forms. A count is an int. */
interface Encoding {
  readonly int: ReadNumber
  readonly long: ReadNumber
  readonly textLength: ReadNumber
}

const NETWORK: Encoding = { int: NUMBERS.zigzag32.read, long: NUMBERS.zigzag64.read, textLength: NUMBERS.varint.read }
const LITTLE_ENDIAN: Encoding = { int: NUMBERS.li32.read, long: NUMBERS.li64.read, textLength: NUMBERS.lu16.read }

function tagField(name: string, tag: number): Field {
  const [type, kind] = TAGS[tag]
  return field(name, kind, { type: `nbt ${type}`, open: kind === 'group' || kind === 'list' })
}

const UNNAMED = TAGS.map((_, tag) => tagField('', tag))

export function nbtPart(name: string, shape: ShapeOf<'nbt'>): Part {
  const roots = TAGS.map((_, tag) => tagField(name, tag))
  const root = roots[COMPOUND]
  if (shape.form === 'tags') return leaf(root, (cursor) => readPayload(cursor, NETWORK, COMPOUND, root))
  const form = shape.form === 'little' ? LITTLE_ENDIAN : NETWORK
  return leaf(root, (cursor) => {
    const { offset: start, tape } = cursor
    const row = tape.rows
    const tag = readTagType(cursor, root)
    // A lone end tag means "no data".
    const rootName = tag === END ? '' : readName(cursor, form, root)
    if (rootName !== '') tape.setDetail(row, rootName)
    readPayload(cursor, form, tag, roots[tag])
    tape.starts[row] = start
  })
}

function readTagType(cursor: Cursor, of: Field): number {
  const at = cursor.take(1, of)
  const tag = cursor.bytes[at]
  if (tag >= TAGS.length) throw new Fault('invalid', of.name, at, `has the unknown NBT tag type ${tag}`)
  return tag
}

function readName(cursor: Cursor, form: Encoding, of: Field): string {
  const { bytes, offset: start } = cursor
  const at = cursor.take(Number(form.textLength(cursor, of)), of, start)
  if (isValidText(bytes, at, cursor.offset)) return bytes.toString('utf8', at, cursor.offset)
  return escapeStrayBytes(bytes.subarray(at, cursor.offset))
}

function readPayload(cursor: Cursor, form: Encoding, tag: number, into: Field): void {
  const start = cursor.offset
  switch (tag) {
    case END:
      return cursor.derived(into, 0)
    case BYTE:
      return addNumber(cursor, into, NUMBERS.i8.read)
    case SHORT:
      return addNumber(cursor, into, NUMBERS.li16.read)
    case INT:
      return addNumber(cursor, into, form.int)
    case LONG:
      return addNumber(cursor, into, form.long)
    case FLOAT:
      return addNumber(cursor, into, NUMBERS.lf32.read)
    case DOUBLE:
      return addNumber(cursor, into, NUMBERS.lf64.read)
    case STRING:
      return cursor.text(into, Number(form.textLength(cursor, into)), start)
    case COMPOUND:
      return readCompound(cursor, form, into)
    case LIST:
      return readItems(cursor, form, readTagType(cursor, into), into, start)
    default:
      return readItems(cursor, form, tag === BYTE_ARRAY ? BYTE : tag === INT_ARRAY ? INT : LONG, into, start)
  }
}

// These two call themselves directly, because a fault takes half a microsecond to leave each call of deep nesting.

function readItems(cursor: Cursor, form: Encoding, tag: number, into: Field, start: number): void {
  const items = Number(form.int(cursor, into))
  checkCount(cursor, into, start, items, tag === END)
  cursor.tape.open(into, start)
  for (let index = 0; index < items; index++) {
    const { offset } = cursor
    if (tag === LIST) readItems(cursor, form, readTagType(cursor, UNNAMED[tag]), UNNAMED[tag], offset)
    else readPayload(cursor, form, tag, UNNAMED[tag])
    if (tag === END) checkEmptyItem(cursor)
  }
  cursor.close()
}

function readCompound(cursor: Cursor, form: Encoding, into: Field): void {
  const { tape } = cursor
  const first = tape.rows + 1
  let seen: Map<string, number> | undefined
  cursor.open(into)
  for (;;) {
    const start = cursor.offset
    const tag = readTagType(cursor, UNNAMED[COMPOUND])
    if (tag === END) return cursor.close()
    const name = readName(cursor, form, UNNAMED[tag])
    const row = tape.rows
    // Most compounds are empty or hold one tag.
    if (row > first) seen ??= new Map([[tape.name(first), 1]])
    tape.nameNext(seen === undefined ? name : distinct(name, seen))
    if (tag === COMPOUND) readCompound(cursor, form, UNNAMED[tag])
    else readPayload(cursor, form, tag, UNNAMED[tag])
    tape.starts[row] = start
  }
}

/** A name that a compound repeats becomes `name#2`, so that JSON loses neither value. */
function distinct(name: string, seen: Map<string, number>): string {
  let times = seen.get(name) ?? 0
  let unused = name
  while (seen.has(unused)) unused = `${name}#${++times}`
  seen.set(unused, 1).set(name, Math.max(times, 1))
  return unused
}
