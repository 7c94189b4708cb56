// From a JSON value back to the bytes that it was read from.
import type { Value } from '../../../model/json.ts'
import { NUMBERS } from '../../../protocols/game/codec/numbers.ts'
import type { NumberType, Shape, ShapeOf } from '../../../protocols/game/schema/shape.ts'
import { escapeStrayBytes, unescapeStrayBytes } from '../../../support/utf8.ts'

/**
 * Each run of bytes that this shape reads as this value: several if two numbers have one name, and none if the value
 * was edited into one that the shape never gives. Null for a shape that is no single value.
 */
export function wireBytes(shape: Shape, value: Value): Buffer[] | null {
  switch (shape.kind) {
    case 'number':
      return numberBytes(shape.type, value)
    case 'enum': {
      const named = Object.keys(shape.labels).filter((key) => shape.labels[key] === value)
      // The schemas take a varint as signed.
      const numbers = named.map((key) => (shape.type === 'varint' ? Number(key) >>> 0 : Number(key)))
      return (typeof value === 'string' ? numbers : [value]).flatMap((number) => numberBytes(shape.type, number))
    }
    case 'flags':
      return Array.isArray(value) ? flagBytes(shape, value) : []
    case 'text':
      return typeof value === 'string' ? runBytes(shape, textBytes(value)) : []
    case 'bytes':
      return typeof value === 'string' && /^([\da-f]{2})*$/.test(value)
        ? runBytes(shape, Buffer.from(value, 'hex'))
        : []
    default:
      return null
  }
}

function numberBytes(type: NumberType, value: Value): Buffer[] {
  const { kind, bits } = NUMBERS[type]
  if (type === 'lf32') return floatBytes(value)
  if (kind === 'bool') return typeof value === 'boolean' ? [Buffer.of(Number(value))] : []
  const number = type === 'byterot' && typeof value === 'number' ? value / (360 / 256) : value
  if (typeof number === 'object' || !/^-?\d{1,80}$/.test(String(number))) return []
  const integer = BigInt(number)
  if (integer !== (isSigned(type) ? BigInt.asIntN(bits, integer) : BigInt.asUintN(bits, integer))) return []
  if (type.startsWith('zigzag')) return [varint(integer < 0n ? -2n * integer - 1n : 2n * integer)]
  const unsigned = BigInt.asUintN(bits, integer)
  if (type.includes('varint')) return [varint(unsigned)]
  const bigEndian = Buffer.from(unsigned.toString(16).padStart(bits / 4, '0'), 'hex')
  return [type.startsWith('l') ? bigEndian.reverse() : bigEndian]
}

function floatBytes(value: Value): Buffer[] {
  // Many patterns of bits are NaN, and two are enough to say so.
  if (value === 'NaN') return [Buffer.from('0000c07f', 'hex'), Buffer.from('ffffffff', 'hex')]
  if (typeof value !== 'number' && value !== 'Infinity' && value !== '-Infinity') return []
  const bytes = Buffer.alloc(4)
  bytes.writeFloatLE(Number(value))
  return [bytes]
}

function isSigned(type: NumberType): boolean {
  return /^(l?i|zigzag|signed)/.test(type)
}

function varint(value: bigint): Buffer {
  const groups: number[] = []
  for (; value > 0x7fn; value >>= 7n) groups.push(Number(value & 0x7fn) | 0x80)
  return Buffer.from([...groups, Number(value)])
}

function flagBytes({ type, flags }: ShapeOf<'flags'>, names: readonly Value[]): Buffer[] {
  let bits = 0n
  for (const name of names.map(String)) {
    const bit = /^bit_\d\d?\d?$/.test(name)
      ? Number(name.slice('bit_'.length))
      : Array.isArray(flags)
        ? flags.indexOf(name)
        : -1
    if (bit >= 0) bits |= 1n << BigInt(bit)
    else if (!Array.isArray(flags) && Object.hasOwn(flags, name)) bits |= BigInt(flags[name])
    else return []
  }
  return numberBytes(type, String(isSigned(type) ? BigInt.asIntN(NUMBERS[type].bits, bits) : bits))
}

/** Text that is not UTF-8 was printed with its stray bytes, and its backslashes, escaped. */
function textBytes(text: string): Buffer {
  const bytes = unescapeStrayBytes(text)
  return /\\x[89a-f]/.test(text) && escapeStrayBytes(bytes) === text ? bytes : Buffer.from(text)
}

function runBytes({ count }: ShapeOf<'text'> | ShapeOf<'bytes'>, run: Buffer): Buffer[] {
  if (count === null || !('prefix' in count)) return [run]
  return numberBytes(count.prefix, run.length).map((prefix) => Buffer.concat([prefix, run]))
}
