import type { Cursor } from '../../../model/cursor.ts'
import { Fault } from '../../../model/problem.ts'
import { field, type Field, type Kind } from '../../../model/field.ts'
import { NBT_TYPES } from '../../../model/nbt-tags.ts'
import { escapeStrayBytes, isValidText } from '../../../support/utf8.ts'
import type { NumberType, ShapeOf } from '../schema/shape.ts'
import { checkCount, checkEmptyItem } from './structures.ts'
import { addNumber, NUMBERS, type ReadNumber } from './numbers.ts'
import type { Read } from './part.ts'

export const TAG = { end: 0, byte: 1, int: 3, long: 4, float: 5, double: 6, string: 8, list: 9, compound: 10 } as const
/** How each tag type is stored on the tape. The types that are missing here are lists and arrays. */
const KINDS: Partial<Record<number, Kind>> = {
  ...(['null', 'integer', 'integer', 'integer', 'long', 'float', 'double'] as const),
  [TAG.string]: 'text',
  [TAG.compound]: 'group',
}
/** The type of the items of each array tag. */
export const ARRAY_ITEMS: Readonly<Record<number, number>> = { 7: TAG.byte, 11: TAG.int, 12: TAG.long }

/** The number types of one form of NBT. */
export interface NbtEncoding {
  /** The number type of each numeric tag, indexed by tag type. */
  readonly numbers: readonly (NumberType | undefined)[]
  readonly count: NumberType
  readonly textLength: NumberType
}

function encodingOf(int: NumberType, long: NumberType, textLength: NumberType): NbtEncoding {
  return { numbers: [undefined, 'i8', 'li16', int, long, 'lf32', 'lf64'], count: int, textLength }
}

export const NETWORK = encodingOf('zigzag32', 'zigzag64', 'varint')
export const LITTLE_ENDIAN = encodingOf('li32', 'li64', 'lu16')

/** An encoding with its readers looked up once. */
interface Readers {
  readonly numbers: readonly (ReadNumber | undefined)[]
  readonly count: ReadNumber
  readonly textLength: ReadNumber
}

const [NETWORK_READERS, LITTLE_ENDIAN_READERS] = [NETWORK, LITTLE_ENDIAN].map((encoding): Readers => ({
  numbers: encoding.numbers.map((type) => type && NUMBERS[type].read),
  count: NUMBERS[encoding.count].read,
  textLength: NUMBERS[encoding.textLength].read,
}))
const { end: END, list: LIST, compound: COMPOUND } = TAG

function tagField(name: string, tag: number): Field {
  const kind = KINDS[tag] ?? 'list'
  return field(name, kind, { type: NBT_TYPES[tag], open: kind === 'group' || kind === 'list' })
}

const UNNAMED = NBT_TYPES.map((_, tag) => tagField('', tag))
/** An empty list, by the type that it states for its items. */
const EMPTY_LISTS = UNNAMED.map((item) => field('', 'list', { type: 'nbt list', open: true, children: [item] }))

/** The field of a root compound, and the reader of a root tag. */
export function nbtReader(name: string, shape: ShapeOf<'nbt'>): [Field, Read] {
  const roots = NBT_TYPES.map((_, tag) => tagField(name, tag))
  const root = roots[COMPOUND]
  if (shape.form === 'tags') return [root, (cursor) => readPayload(cursor, NETWORK_READERS, COMPOUND, root)]
  const form = shape.form === 'little' ? LITTLE_ENDIAN_READERS : NETWORK_READERS
  const read: Read = (cursor) => {
    const { offset: start, tape } = cursor
    const row = tape.rows
    const tag = readTagType(cursor, root)
    // A lone end tag means "no data".
    const rootName = tag === END ? '' : readName(cursor, form, root)
    if (rootName !== '') tape.setDetail(row, rootName)
    readPayload(cursor, form, tag, roots[tag])
    tape.starts[row] = start
  }
  return [root, read]
}

function readTagType(cursor: Cursor, of: Field): number {
  const at = cursor.take(1, of)
  const tag = cursor.bytes[at]
  if (tag >= NBT_TYPES.length) throw new Fault('invalid', of.name, at, `has the unknown NBT tag type ${tag}`)
  return tag
}

function readName(cursor: Cursor, form: Readers, of: Field): string {
  const { bytes, offset: start } = cursor
  const at = cursor.take(Number(form.textLength(cursor, of)), of, start)
  if (isValidText(bytes, at, cursor.offset)) return bytes.toString('utf8', at, cursor.offset)
  return escapeStrayBytes(bytes.subarray(at, cursor.offset))
}

function readPayload(cursor: Cursor, form: Readers, tag: number, into: Field): void {
  const start = cursor.offset
  const readNumber = form.numbers[tag]
  if (readNumber !== undefined) return addNumber(cursor, into, readNumber)
  switch (tag) {
    case END:
      return cursor.derived(into, 0)
    case TAG.string:
      return cursor.text(into, Number(form.textLength(cursor, into)), start)
    case COMPOUND:
      return readCompound(cursor, form, into)
    case LIST:
      return readItems(cursor, form, readTagType(cursor, into), into, start)
    default:
      return readItems(cursor, form, ARRAY_ITEMS[tag], into, start)
  }
}

// readItems and readCompound recurse directly, since a Fault takes half a microsecond to unwind each call.

function readItems(cursor: Cursor, form: Readers, tag: number, into: Field, start: number): void {
  const items = Number(form.count(cursor, into))
  checkCount(cursor, into, start, items, tag === END)
  cursor.tape.open(items === 0 && into === UNNAMED[LIST] ? EMPTY_LISTS[tag] : into, start)
  for (let index = 0; index < items; index++) {
    const { offset } = cursor
    if (tag === LIST) readItems(cursor, form, readTagType(cursor, UNNAMED[tag]), UNNAMED[tag], offset)
    else readPayload(cursor, form, tag, UNNAMED[tag])
    if (tag === END) checkEmptyItem(cursor)
  }
  cursor.close()
}

function readCompound(cursor: Cursor, form: Readers, into: Field): void {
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
    tape.nameNext(seen === undefined ? name : distinctName(name, seen))
    if (tag === COMPOUND) readCompound(cursor, form, UNNAMED[tag])
    else readPayload(cursor, form, tag, UNNAMED[tag])
    tape.starts[row] = start
  }
}

/** A name that a compound repeats becomes `name#2`, so that JSON loses neither value. */
function distinctName(name: string, seen: Map<string, number>): string {
  let times = seen.get(name) ?? 0
  let unused = name
  while (seen.has(unused)) unused = `${name}#${++times}`
  seen.set(unused, 1).set(name, Math.max(times, 1))
  return unused
}
