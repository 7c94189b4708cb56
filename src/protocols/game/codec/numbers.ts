import type { Cursor } from '../../../model/cursor.ts'
import { Fault } from '../../../model/problem.ts'
import type { Field, Kind } from '../../../model/field.ts'
import type { NumberType } from '../schema/shape.ts'

/** Reads a number and adds no row: `field` only names a fault. Bigints are slow, so only large values use one. */
export type ReadNumber = (cursor: Cursor, field: Field) => number | bigint

interface NumberForm {
  readonly kind: Kind
  readonly bits: number
  readonly read: ReadNumber
}

/** A double holds 53 bits, and so seven groups of a varint. */
const SAFE_GROUPS = 7
const SAFE_HIGH_HALF = 2 ** 20

export const NUMBERS: Readonly<Record<NumberType, NumberForm>> = {
  bool: { kind: 'bool', bits: 8, read: (c, f) => c.bytes[c.take(1, f)] },
  u8: { kind: 'integer', bits: 8, read: (c, f) => c.bytes[c.take(1, f)] },
  i8: { kind: 'integer', bits: 8, read: (c, f) => c.bytes.readInt8(c.take(1, f)) },
  u16: { kind: 'integer', bits: 16, read: (c, f) => c.bytes.readUInt16BE(c.take(2, f)) },
  i16: { kind: 'integer', bits: 16, read: (c, f) => c.bytes.readInt16BE(c.take(2, f)) },
  lu16: { kind: 'integer', bits: 16, read: (c, f) => c.bytes.readUInt16LE(c.take(2, f)) },
  li16: { kind: 'integer', bits: 16, read: (c, f) => c.bytes.readInt16LE(c.take(2, f)) },
  u32: { kind: 'integer', bits: 32, read: (c, f) => c.bytes.readUInt32BE(c.take(4, f)) },
  i32: { kind: 'integer', bits: 32, read: (c, f) => c.bytes.readInt32BE(c.take(4, f)) },
  lu32: { kind: 'integer', bits: 32, read: (c, f) => c.bytes.readUInt32LE(c.take(4, f)) },
  li32: { kind: 'integer', bits: 32, read: (c, f) => c.bytes.readInt32LE(c.take(4, f)) },
  varint: { kind: 'integer', bits: 32, read: (c, f) => c.rawVarint(f) },
  signed_varint: { kind: 'integer', bits: 32, read: (c, f) => c.rawVarint(f) | 0 },
  zigzag32: { kind: 'integer', bits: 32, read: (c, f) => unzigzag(c.rawVarint(f)) },
  lu64: { kind: 'long', bits: 64, read: (c, f) => fixed64(c.bytes, c.take(8, f), false) },
  li64: { kind: 'long', bits: 64, read: (c, f) => fixed64(c.bytes, c.take(8, f), true) },
  varint64: { kind: 'long', bits: 64, read: (c, f) => wideVarint(c, f, 64) },
  zigzag64: { kind: 'long', bits: 64, read: (c, f) => unzigzag(wideVarint(c, f, 64)) },
  varint128: { kind: 'long', bits: 128, read: (c, f) => wideVarint(c, f, 128) },
  varint256: { kind: 'long', bits: 256, read: (c, f) => wideVarint(c, f, 256) },
  f32: { kind: 'float', bits: 32, read: (c, f) => c.bytes.readFloatBE(c.take(4, f)) },
  lf32: { kind: 'float', bits: 32, read: (c, f) => c.bytes.readFloatLE(c.take(4, f)) },
  lf64: { kind: 'double', bits: 64, read: (c, f) => c.bytes.readDoubleLE(c.take(8, f)) },
  byterot: { kind: 'double', bits: 8, read: (c, f) => c.bytes[c.take(1, f)] * (360 / 256) },
}

/** Reads a number and adds its row. */
export function addNumber(cursor: Cursor, field: Field, read: ReadNumber): void {
  const start = cursor.offset
  const value = read(cursor, field)
  if (typeof value === 'number') cursor.tape.add(field, start, cursor.offset, value)
  else cursor.tape.addBig(field, start, cursor.offset, value)
}

export function numberReader(field: Field, read: ReadNumber): (cursor: Cursor) => void {
  // Most values in play are floats, and V8 allocates a float on the heap to pass it between closures.
  return read === NUMBERS.lf32.read ? (cursor) => cursor.f32le(field) : (cursor) => addNumber(cursor, field, read)
}

function unzigzag(value: number | bigint): number | bigint {
  if (typeof value === 'bigint') return (value >> 1n) ^ -(value & 1n)
  return value & 1 ? -(value + 1) / 2 : value / 2
}

function fixed64(bytes: Buffer, at: number, isSigned: boolean): number | bigint {
  const high = isSigned ? bytes.readInt32LE(at + 4) : bytes.readUInt32LE(at + 4)
  if (Math.abs(high) < SAFE_HIGH_HALF) return high * 2 ** 32 + bytes.readUInt32LE(at)
  return isSigned ? bytes.readBigInt64LE(at) : bytes.readBigUInt64LE(at)
}

function wideVarint(cursor: Cursor, field: Field, bits: number): number | bigint {
  const { bytes, offset: start, end } = cursor
  let last = start
  while (last < end && bytes[last] >= 0x80 && (last - start + 1) * 7 < bits) last++
  if (last === end) throw cursor.shortage(cursor.left + 1, field, start)
  if (bytes[last] >> Math.min(7, bits - (last - start) * 7) !== 0) {
    throw new Fault('invalid', field.name, start, `is a varint of more than ${bits} bits`)
  }
  cursor.offset = last + 1
  if (last - start < SAFE_GROUPS) {
    let value = 0
    for (let at = last; at >= start; at--) value = value * 128 + (bytes[at] & 0x7f)
    return value
  }
  let value = 0n
  for (let at = last; at >= start; at--) value = (value << 7n) | BigInt(bytes[at] & 0x7f)
  return value
}
