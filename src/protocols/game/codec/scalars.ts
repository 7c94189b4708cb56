import type { Cursor } from '../../../model/cursor.ts'
import { field, group, type Field } from '../../../model/field.ts'
import type { NumberType, ShapeOf } from '../schema/shape.ts'
import type { Counter } from './counter.ts'
import { NUMBERS, numberReader, type ReadNumber } from './numbers.ts'
import { leaf, type Part, type Read } from './part.ts'

const UUID_BYTES = 16

// An item's enums are compiled at every place that holds an item, and some have hundreds of names.
const labelsByShape = new WeakMap<ShapeOf<'enum'>, ReadonlyMap<number, string>>()

export function numberPart(name: string, { type }: ShapeOf<'number'>): Part {
  const declared = field(name, NUMBERS[type].kind, { type })
  return plainNumber(declared, type)
}

export function enumPart(name: string, shape: ShapeOf<'enum'>): Part {
  const { type } = shape
  const { kind, read } = NUMBERS[type]
  const declared = field(name, 'enum', { type, labels: labelsOf(shape) })
  if (shape.namedBefore !== undefined) return enumOrIndex(declared, type, shape.namedBefore)
  if (kind !== 'long') return plainNumber(declared, type)
  // An enum's row cannot hold all the digits of a large number, which has no name anyway.
  const large = field(name, 'long', { type })
  return leaf(declared, (cursor) => {
    const start = cursor.offset
    const value = read(cursor, declared)
    cursor.tape.addBig(Number.isSafeInteger(Number(value)) ? declared : large, start, cursor.offset, BigInt(value))
  })
}

/** A command parameter's type is a name or an index into a list, and the two bytes after it say which. */
function enumOrIndex(named: Field, type: NumberType, namedBefore: number): Part {
  const index = field(named.name, 'integer', { type })
  const read: Read = (cursor) => {
    const start = cursor.offset
    const value = Number(NUMBERS[type].read(cursor, named))
    const isNamed = cursor.left >= 2 && cursor.bytes.readUInt16LE(cursor.offset) === namedBefore
    cursor.tape.add(isNamed ? named : index, start, cursor.offset, value)
  }
  return { read, fields: [named, index], mayBeEmpty: false }
}

function plainNumber(declared: Field, type: NumberType): Part {
  return leaf(declared, numberReader(declared, NUMBERS[type].read))
}

export function labelsOf(shape: ShapeOf<'enum'>): ReadonlyMap<number, string> {
  let labels = labelsByShape.get(shape)
  if (labels === undefined) {
    // The schemas take a varint as signed, where we read it as unsigned.
    const valueOf = (key: string): number => (shape.type === 'varint' ? Number(key) >>> 0 : Number(key))
    labels = new Map(Object.entries(shape.labels).map(([key, label]) => [valueOf(key), label]))
    labelsByShape.set(shape, labels)
  }
  return labels
}

export function flagsOf({ flags }: ShapeOf<'flags'>): Field['flags'] {
  return Array.isArray(flags)
    ? flags.map((name, bit) => ({ name, mask: 1n << BigInt(bit) }))
    : Object.entries(flags).map(([name, mask]) => ({ name, mask: BigInt(mask) }))
}

export function flagsPart(name: string, shape: ShapeOf<'flags'>): Part {
  const { type } = shape
  const declared = field(name, 'flags', { type, flags: flagsOf(shape) })
  const { bits, read } = NUMBERS[type]
  const readUnsigned: ReadNumber = (cursor) => {
    const value = read(cursor, declared)
    return value < 0 ? BigInt.asUintN(bits, BigInt(value)) : value
  }
  return leaf(declared, numberReader(declared, readUnsigned))
}

export function bitsPart(name: string, { parts }: ShapeOf<'bits'>): Part {
  const children = parts.map((part) => field(part.name, 'integer', { type: `${part.size} bits` }))
  const declared = group(name, children)
  const length = Math.ceil(parts.reduce((sum, { size }) => sum + size, 0) / 8)
  return leaf(declared, (cursor) => {
    const start = cursor.take(length, declared)
    const whole = BigInt(`0x0${cursor.bytes.toString('hex', start, cursor.offset)}`)
    let below = length * 8
    cursor.tape.open(declared, start)
    parts.forEach(({ size, signed }, index) => {
      const shifted = whole >> BigInt((below -= size))
      const value = signed ? BigInt.asIntN(size, shifted) : BigInt.asUintN(size, shifted)
      cursor.tape.add(children[index], start, cursor.offset, Number(value))
    })
    cursor.close()
  })
}

/** Two little-endian halves. */
export function uuidPart(name: string): Part {
  const declared = field(name, 'text', { type: 'uuid' })
  return leaf(declared, (cursor) => {
    const start = cursor.offset
    const hex = Buffer.from(cursor.slice(UUID_BYTES, declared)).swap64().toString('hex')
    const text = `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`
    cursor.tape.addText(declared, start, cursor.offset, text)
  })
}

/** Text or bytes. */
export function runPart(
  name: string,
  shape: ShapeOf<'text'> | ShapeOf<'bytes'>,
  length: Counter,
  secret: boolean,
): Part {
  const declared = field(name, shape.kind, {
    type: shape.kind === 'text' ? 'string' : 'bytes',
    secrecy: secret ? 'secret' : 'public',
  })
  const read: Read = (cursor) => {
    const start = cursor.offset
    const bytes = length.read(cursor, declared)
    if (shape.kind === 'bytes') cursor.run(declared, bytes, start)
    else if (shape.latin1) addLatin1(cursor, declared, bytes, start)
    else cursor.text(declared, bytes, start)
  }
  return { read, fields: [declared], mayBeEmpty: length.mayBeEmpty }
}

function addLatin1(cursor: Cursor, into: Field, length: number, start: number): void {
  const at = cursor.take(length, into, start)
  cursor.tape.addText(into, start, cursor.offset, cursor.bytes.toString('latin1', at, cursor.offset))
}
