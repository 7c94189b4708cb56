import { field, group, MASKED, type Field } from '../../../model/field.ts'
import { cut, LONGEST_NAME, suggestion } from '../../../support/text.ts'
import type { NumberType, ShapeOf } from '../schema/shape.ts'
import { NUMBERS, numberReader, type ReadNumber } from './numbers.ts'
import { BLANKED, isSigned, refuse, wholeNumber } from './packet-output.ts'
import { fieldPart, type Counter, type Part, type Read, type WriteValue } from './part.ts'

const UUID_BYTES = 16
/** The UUID being read, with each half reversed. */
const uuidBytes = Buffer.alloc(UUID_BYTES)
const UUID = /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i

// An item's enums are compiled at every position that holds an item, and some have hundreds of names.
const labelsByShape = new WeakMap<ShapeOf<'enum'>, ReadonlyMap<number, string>>()

export function numberPart(declared: Field, type: NumberType): Part {
  const write: WriteValue = (out, value) =>
    type === 'bool' ? String(out.number(type, value) === 1) : out.number(type, value)
  return fieldPart(declared, numberReader(declared, NUMBERS[type].read), write)
}

export function enumPart(name: string, shape: ShapeOf<'enum'>): Part {
  const { type, namedBefore } = shape
  const { kind, read } = NUMBERS[type]
  const labels = labelsOf(shape)
  const declared = field(name, 'enum', { type, labels })
  let numbers: ReadonlyMap<unknown, number> | undefined
  const write: WriteValue = (out, value) => {
    numbers ??= new Map([...labels].map(([number, label]) => [label, number] as const).reverse())
    const isUnknown = typeof value === 'string' && !numbers.has(value) && !/^-?\d+$/.test(value)
    if (isUnknown) refuseName('value', value, [...labels.values()])
    if (numbers.size < labels.size && [...labels.values()].filter((label) => label === value).length > 1) {
      out.ambiguousPaths.add(out.path.replace(/\[\d+\]/g, ''))
    }
    const number = out.number(type, numbers.get(value) ?? value)
    return labels.get(Number(number)) ?? number
  }
  if (namedBefore !== undefined) {
    // A command parameter's type is a name or an index into a list, and the two bytes after it say which.
    const index = field(name, 'integer', { type })
    const readNameOrIndex: Read = (cursor) => {
      const start = cursor.offset
      const value = Number(read(cursor, declared))
      const isNamed = cursor.left >= 2 && cursor.bytes.readUInt16LE(cursor.offset) === namedBefore
      cursor.tape.add(isNamed ? declared : index, start, cursor.offset, value)
    }
    return { ...fieldPart(declared, readNameOrIndex, write), fields: [declared, index] }
  }
  if (kind !== 'long') return fieldPart(declared, numberReader(declared, read), write)
  // An enum's row cannot hold all the digits of a large number, which has no name anyway.
  const large = field(name, 'long', { type })
  const readLong: Read = (cursor) => {
    const start = cursor.offset
    const value = read(cursor, declared)
    cursor.tape.addBig(Number.isSafeInteger(Number(value)) ? declared : large, start, cursor.offset, BigInt(value))
  }
  return fieldPart(declared, readLong, write)
}

function labelsOf(shape: ShapeOf<'enum'>): ReadonlyMap<number, string> {
  let labels = labelsByShape.get(shape)
  if (labels === undefined) {
    // The schemas take a varint as signed, where we read it as unsigned.
    const valueOf = (key: string): number => (shape.type === 'varint' ? Number(key) >>> 0 : Number(key))
    labels = new Map(Object.entries(shape.labels).map(([key, label]) => [valueOf(key), label]))
    labelsByShape.set(shape, labels)
  }
  return labels
}

/** Flags are written from an array of names, or from their bits as a number. */
export function flagsPart(name: string, { type, flags: names }: ShapeOf<'flags'>): Part {
  const flags = Array.isArray(names)
    ? names.map((flag, bit) => ({ name: flag, mask: 1n << BigInt(bit) }))
    : Object.entries(names).map(([flag, mask]) => ({ name: flag, mask: BigInt(mask) }))
  const declared = field(name, 'flags', { type, flags })
  const { bits, read } = NUMBERS[type]
  const readUnsigned: ReadNumber = (cursor) => {
    const value = read(cursor, declared)
    return value < 0 ? BigInt.asUintN(bits, BigInt(value)) : value
  }
  const maskOf = (flag: unknown): bigint => {
    if (typeof flag !== 'string') refuse('must be an array of flag names')
    if (/^bit_\d{1,3}$/.test(flag)) return 1n << BigInt(flag.slice('bit_'.length))
    return (
      flags.find((known) => known.name === flag)?.mask ??
      refuseName(
        'flag',
        flag,
        flags.map((known) => known.name),
      )
    )
  }
  const write: WriteValue = (out, value) => {
    const isNames = Array.isArray(value)
    const set: bigint = isNames ? value.reduce((sum, flag) => sum | maskOf(flag), 0n) : BigInt(wholeNumber(value))
    out.number(type, isSigned(type) && set >> BigInt(bits) === 0n ? BigInt.asIntN(bits, set) : set)
    return set
  }
  return fieldPart(declared, numberReader(declared, readUnsigned), write)
}

export function bitsPart(name: string, { parts }: ShapeOf<'bits'>): Part {
  const children = parts.map((part) => field(part.name, 'integer', { type: `${part.size} bits` }))
  const declared = group(name, children)
  const length = Math.ceil(parts.reduce((sum, { size }) => sum + size, 0) / 8)
  const read: Read = (cursor) => {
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
  }
  return fieldPart(declared, read, (out, values) => {
    let [whole, below] = [0n, length * 8]
    for (const { name: part, size, signed } of parts) {
      const value = BigInt(wholeNumber(Object(values)[part] ?? out.details.defaultFor?.(children[0])))
      if (value !== (signed ? BigInt.asIntN : BigInt.asUintN)(size, value))
        refuse(`has a ${part} of more than ${size} bits`)
      whole |= BigInt.asUintN(size, value) << BigInt((below -= size))
    }
    out.append(Buffer.from(whole.toString(16).padStart(2 * length, '0'), 'hex'))
  })
}

/** Two little-endian halves. */
export function uuidPart(name: string): Part {
  const declared = field(name, 'text', { type: 'uuid' })
  const read: Read = (cursor) => {
    const start = cursor.take(UUID_BYTES, declared)
    for (let at = 0; at < UUID_BYTES; at++) uuidBytes[at] = cursor.bytes[start + (at ^ 7)]
    const hex = uuidBytes.toString('hex')
    const text = `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`
    cursor.tape.addText(declared, start, cursor.offset, text)
  }
  return fieldPart(declared, read, (out, value) => {
    if (value === MASKED) return out.append(Buffer.alloc(UUID_BYTES, BLANKED))
    if (typeof value !== 'string' || !UUID.test(value)) refuse('must be a UUID')
    out.append(Buffer.from(value.replaceAll('-', ''), 'hex').swap64())
  })
}

export function textOrBytesPart(
  name: string,
  shape: ShapeOf<'text'> | ShapeOf<'bytes'>,
  length: Counter,
  isSecret: boolean,
): Part {
  const type = shape.kind === 'text' ? 'string' : 'bytes'
  const declared = field(name, shape.kind, { type, secrecy: isSecret ? 'secret' : 'public' })
  const read: Read = (cursor) => {
    const start = cursor.offset
    const size = length.read(cursor, declared)
    if (shape.kind === 'bytes') return cursor.run(declared, size, start)
    if (!shape.latin1) return cursor.text(declared, size, start)
    const at = cursor.take(size, declared, start)
    cursor.tape.addText(declared, start, cursor.offset, cursor.bytes.toString('latin1', at, cursor.offset))
  }
  const write: WriteValue = (out, value) => {
    const isBlanked = value === MASKED && (isSecret || shape.kind === 'bytes' || out.details.digests?.[out.path])
    const bytes = isBlanked
      ? Buffer.from(BLANKED)
      : shape.kind === 'bytes'
        ? bytesOf(value)
        : out.textBytes(value, shape.latin1)
    length.write(out, bytes.length)
    out.append(bytes)
    return value
  }
  return fieldPart(declared, read, write, length)
}

function bytesOf(value: unknown): Uint8Array {
  if (value instanceof Uint8Array) return value
  const isHex = typeof value === 'string' && value.length % 2 === 0 && !/[^\da-f]/i.test(value)
  return isHex ? Buffer.from(value, 'hex') : refuse('must be pairs of hex digits')
}

function refuseName(noun: string, name: string, known: readonly string[]): never {
  return refuse(`has no ${noun} named ${JSON.stringify(cut(name, LONGEST_NAME))}${suggestion(name, known)}`)
}
