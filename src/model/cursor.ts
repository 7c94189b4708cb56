import { count } from '../support/text.ts'
import { Fault } from './problem.ts'
import type { Field } from './field.ts'
import { NO_BYTES } from '../support/bytes.ts'
import type { Tape } from './tape.ts'
import { escapeStrayBytes, isValidText } from '../support/utf8.ts'

/** Two views of one float. Most values in play are floats, and `readFloatLE` takes three times as long. */
const FLOAT = new Float32Array(1)
const FLOAT_BITS = new Int32Array(FLOAT.buffer)

/** Is notified of a text that is not valid UTF-8. */
interface StrayBytesListener {
  strayBytes(field: Field, offset: number): void
}

/**
 * Checked reads of one record's bytes. A read that is given a field adds its row to the tape; every read returns
 * its value, and throws a Fault if the bytes run out. Integers are big-endian unless the name ends in `le`.
 */
export class Cursor {
  bytes: Buffer = NO_BYTES
  offset = 0
  /** Where reading must stop. A reader may lower it for a part with a length of its own, and then restores it. */
  end = 0
  /** How many more bytes the record had on the wire, which the capture cut off. */
  missing = 0

  private listener: StrayBytesListener | null = null

  constructor(readonly tape: Tape) {}

  reset(bytes: Buffer, missing: number = 0, listener: StrayBytesListener | null = null): void {
    this.bytes = bytes
    this.missing = missing
    this.listener = listener
    this.offset = 0
    this.end = bytes.length
    this.tape.reset(bytes)
  }

  get left(): number {
    return this.end - this.offset
  }

  /** Moves past `length` bytes, and returns where they start. `fieldStart` is where their length prefix began. */
  take(length: number, field?: Field, fieldStart: number = this.offset): number {
    const start = this.offset
    if (length > this.end - start || length < 0) throw this.shortage(length, field, fieldStart)
    this.offset = start + length
    return start
  }

  u8(field?: Field): number {
    const at = this.take(1, field)
    return this.keep(field, at, this.bytes[at])
  }

  u16(field?: Field): number {
    const at = this.take(2, field)
    return this.keep(field, at, (this.bytes[at] << 8) | this.bytes[at + 1])
  }

  u16le(field?: Field): number {
    const at = this.take(2, field)
    return this.keep(field, at, this.bytes[at] | (this.bytes[at + 1] << 8))
  }

  u24le(field?: Field): number {
    const at = this.take(3, field)
    return this.keep(field, at, this.bytes[at] | (this.bytes[at + 1] << 8) | (this.bytes[at + 2] << 16))
  }

  u32(field?: Field): number {
    const at = this.take(4, field)
    return this.keep(field, at, this.bytes.readUInt32BE(at))
  }

  u32le(field?: Field): number {
    const at = this.take(4, field)
    return this.keep(field, at, this.bytes.readUInt32LE(at))
  }

  i32(field?: Field): number {
    const at = this.take(4, field)
    return this.keep(field, at, this.bytes.readInt32BE(at))
  }

  i32le(field?: Field): number {
    const at = this.take(4, field)
    return this.keep(field, at, this.bytes.readInt32LE(at))
  }

  /** An unsigned integer of up to six bytes. */
  unsigned(length: number, field?: Field): number {
    const at = this.take(length, field)
    return this.keep(field, at, this.bytes.readUIntBE(at, length))
  }

  f32(field?: Field): number {
    const at = this.take(4, field)
    return this.keep(field, at, this.bytes.readFloatBE(at))
  }

  f32le(field: Field): void {
    const at = this.take(4, field)
    const { bytes } = this
    FLOAT_BITS[0] = bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)
    this.tape.add(field, at, this.offset, FLOAT[0])
  }

  u64(field: Field): bigint {
    const at = this.take(8, field)
    const value = this.bytes.readBigUInt64BE(at)
    this.tape.addBig(field, at, this.offset, value)
    return value
  }

  u64le(field: Field): bigint {
    const at = this.take(8, field)
    const value = this.bytes.readBigUInt64LE(at)
    this.tape.addBig(field, at, this.offset, value)
    return value
  }

  /** An unsigned varint of up to 32 bits. It adds no row: `field` only names a fault. */
  rawVarint(field?: Field): number {
    const start = this.offset
    let value = 0
    for (let at = start, shift = 0; at < this.end; shift += 7) {
      const byte = this.bytes[at++]
      if (shift === 28 && byte > 0x0f) {
        throw new Fault('invalid', field?.name ?? '', start, 'is a varint of more than 32 bits')
      }
      value |= (byte & 0x7f) << shift
      if (byte < 0x80) {
        this.offset = at
        return value >>> 0
      }
    }
    throw this.shortage(this.left + 1, field, start)
  }

  zigzag(field: Field): number {
    const start = this.offset
    const value = this.rawVarint(field)
    return this.keep(field, start, (value >>> 1) ^ -(value & 1))
  }

  /** Adds `length` bytes as a `bytes` field. */
  run(field: Field, length: number, fieldStart: number = this.offset): void {
    const at = this.take(length, field, fieldStart)
    this.tape.add(field, fieldStart, this.offset, at)
  }

  /** Adds `length` bytes of UTF-8 as a `text` field. */
  text(field: Field, length: number, fieldStart: number = this.offset): void {
    const at = this.take(length, field, fieldStart)
    if (isValidText(this.bytes, at, this.offset)) return this.tape.add(field, fieldStart, this.offset, at)
    this.listener?.strayBytes(field, fieldStart)
    this.tape.addText(field, fieldStart, this.offset, escapeStrayBytes(this.bytes.subarray(at, this.offset)))
  }

  /** Returns a view of the next `length` bytes and adds no field. Use it for the next layer's payload. */
  slice(length: number, field?: Field): Buffer {
    return this.bytes.subarray(this.take(length, field), this.offset)
  }

  /** Adds a computed number, which covers no bytes. */
  derived(field: Field, value: number | boolean): void {
    this.tape.add(field, this.offset, this.offset, Number(value))
  }

  open(field: Field): void {
    this.tape.open(field, this.offset)
  }

  close(): void {
    this.tape.close(this.offset)
  }

  /** Builds the Fault for a field that starts at `start` and does not fit in the bytes that are left. */
  shortage(length: number, field: Field | undefined, start: number): Fault {
    const name = field?.name ?? ''
    if (length < 0) return new Fault('invalid', name, start, `has the negative length ${length}`)
    return new Fault('short', name, start, `needs ${count(length, 'byte')}, ${this.left} left`)
  }

  private keep(field: Field | undefined, start: number, value: number): number {
    if (field !== undefined) this.tape.add(field, start, this.offset, value)
    return value
  }
}
