// For code that needs to know where a value lies in a packet, and not what it is.
import type { Fields } from './field.ts'

/** Where the varint at this place ends. */
export function afterVarint(bytes: Buffer, start: number, bits: 32 | 64 = 32): number {
  let at = start
  while (bytes[at] >= 0x80 && 7 * (at - start + 1) < bits) at++
  return at + 1
}

export function varintAt(bytes: Buffer, start: number): number {
  let value = 0
  for (let at = afterVarint(bytes, start) - 1; at >= start; at--) value = value * 0x80 + (bytes[at] & 0x7f)
  return value
}

/** The part of `bytes`, a copy of the record's, that a text or bytes field holds: without its length, or an NBT name. */
export function contentOf(bytes: Buffer, fields: Fields, row: number): Buffer {
  const whole = bytes.subarray(fields.start(row), fields.end(row))
  const length = fields.bytes(row)?.length ?? (fields.field(row).type === 'uuid' ? whole.length : lengthOf(fields, row))
  return whole.subarray(whole.length - Math.min(length, whole.length))
}

/** Of text that is not kept as its bytes: Latin-1, or UTF-8 whose stray bytes are written \xNN. */
function lengthOf(fields: Fields, row: number): number {
  const text = String(fields.value(row))
  if (!/\\x[\da-f]{2}/i.test(text)) return text.length
  return Buffer.byteLength(text.replace(/\\(?:x..|\\)/g, '.'))
}
