import { COMMON_PROBLEMS, Fault } from '../../../model/problem.ts'
import { MASKED, type Field } from '../../../model/field.ts'
import type { JsonRecord } from '../../../model/json.ts'
import { LIMITS } from '../../../support/limits.ts'
import { restoreStrayBytes } from '../../../support/utf8.ts'
import type { NumberType } from '../schema/shape.ts'
import { NUMBERS } from './numbers.ts'

/** The keys of a record that say what its `fields` cannot. */
export interface RecordDetails extends Partial<Pick<JsonRecord, 'nbt' | 'digests' | 'problems'>> {
  /** The value of a field that is left out, which is otherwise refused. `length` is set if it must have one. */
  readonly defaultFor?: (field: Field, length?: unknown) => unknown
}

/** Stands for a masked credential, whose length JSON does not give. */
export const BLANKED = '*'.repeat(MASKED.length)
const FLOAT_WRITERS = { f32: 'writeFloatBE', lf32: 'writeFloatLE', lf64: 'writeDoubleLE' } as const
const NON_FINITE: readonly unknown[] = ['NaN', 'Infinity', '-Infinity']
const LONGEST_NUMBER = 40

/** The bytes of the packet that is being encoded, and the path of the value that is being written. */
export class PacketOutput {
  length = 0
  /** The paths, without indexes, of the enums whose name stands for more than one number. */
  readonly ambiguousPaths = new Set<string>()
  private buffer = Buffer.allocUnsafe(256)
  private readonly steps: (string | number)[] = []

  constructor(readonly details: RecordDetails) {}

  get bytes(): Buffer {
    return this.buffer.subarray(0, this.length)
  }

  /** Such as `entries[2].skin`. After a refusal, it is the path of the refused value. */
  get path(): string {
    return this.steps.map((step, at) => (typeof step === 'number' ? `[${step}]` : at ? `.${step}` : step)).join('')
  }

  enter(step: string | number): void {
    if (this.steps.push(step) > LIMITS.nesting + 1) refuse(`is nested deeper than the limit of ${LIMITS.nesting}`)
  }

  leave(): void {
    this.steps.pop()
  }

  append(bytes: Uint8Array): void {
    this.reserve(bytes.length).set(bytes, this.length)
    this.length += bytes.length
  }

  textBytes(value: unknown, isLatin1: boolean = false): Buffer {
    if (typeof value !== 'string') refuse('must be a string')
    if (isLatin1) return /[\u0100-\uffff]/.test(value) ? refuse('must be Latin-1 text') : Buffer.from(value, 'latin1')
    // `\x80` is an escape only in a record that has the note about its text.
    const hasEscapes = this.details.problems?.some(({ code }) => code === COMMON_PROBLEMS.strayBytes.code)
    return hasEscapes ? restoreStrayBytes(value) : Buffer.from(value)
  }

  /** Puts the length before what `write` writes. It does so after a refusal too, for the sake of a malformed packet. */
  prefixed(type: NumberType, write: () => unknown): void {
    const start = this.length
    try {
      write()
    } finally {
      const content = Buffer.from(this.bytes.subarray(start))
      this.length = start
      this.number(type, content.length)
      this.append(content)
    }
  }

  /** Writes a number in any form that JSON or a caller has it, and returns it as a number or a bigint. */
  number(type: NumberType, value: unknown): number | bigint {
    if (type === 'f32' || type === 'lf32' || type === 'lf64') {
      if (typeof value !== 'number' && !NON_FINITE.includes(value)) refuse('must be a number')
      const number = Number(value)
      if (type !== 'lf64' && Number.isFinite(number) && !Number.isFinite(Math.fround(number))) {
        refuse('is too large for a 32-bit float')
      }
      this.length = this.reserve(8)[FLOAT_WRITERS[type]](number, this.length)
      return number
    }
    if (type === 'bool') {
      if (typeof value !== 'boolean' && value !== 0 && value !== 1) refuse('must be true or false')
      return this.number('u8', Number(value))
    }
    if (type !== 'byterot') return this.integer(type, wholeNumber(value))
    if (!Number.isFinite(value)) refuse('must be an angle in degrees')
    return this.number('u8', Math.round(Number(value) / (360 / 256)) & 0xff)
  }

  private integer(type: NumberType, value: number | bigint): number | bigint {
    const { bits } = NUMBERS[type]
    const isZigzag = type[0] === 'z'
    const [lowest, limit] = isSigned(type) ? [-(2 ** (bits - 1)), 2 ** (bits - 1)] : [0, 2 ** bits]
    if (value < lowest || value >= limit)
      refuse(`must be from ${BigInt(lowest)} to ${BigInt(limit) - 1n}, not ${value}`)
    const buffer = this.reserve(LONGEST_NUMBER)
    if (bits <= 32) {
      let rest = (isZigzag ? (Number(value) << 1) ^ (Number(value) >> 31) : Number(value)) >>> 0
      if (isZigzag || type.endsWith('varint')) {
        for (; rest > 0x7f; rest >>>= 7) buffer[this.length++] = rest | 0x80
        buffer[this.length++] = rest
      } else {
        for (let shift = 0; shift < bits; shift += 8) {
          buffer[this.length++] = rest >>> (type[0] === 'l' ? shift : bits - 8 - shift)
        }
      }
    } else if (type[0] === 'l') {
      this.length = buffer.writeBigUInt64LE(BigInt.asUintN(64, BigInt(value)), this.length)
    } else {
      let rest = isZigzag ? (BigInt(value) << 1n) ^ (BigInt(value) >> 63n) : BigInt(value)
      for (; rest > 0x7fn; rest >>= 7n) buffer[this.length++] = Number(rest & 0x7fn) | 0x80
      buffer[this.length++] = Number(rest)
    }
    return value
  }

  private reserve(size: number): Buffer {
    if (this.length + size > this.buffer.length) this.buffer = Buffer.concat([this.bytes], 2 * (this.length + size))
    return this.buffer
  }
}

export function isSigned(type: NumberType): boolean {
  return /^(l?i|zigzag|signed)/.test(type)
}

export function wholeNumber(value: unknown): number | bigint {
  if (typeof value === 'bigint' || Number.isSafeInteger(value)) return value as number | bigint
  if (typeof value === 'string' && /^-?\d{1,80}$/.test(value)) return value.length < 16 ? Number(value) : BigInt(value)
  return refuse(Number.isInteger(value) ? 'has lost digits as a number: give it as a string' : 'must be a whole number')
}

/** Stops the encoding. `reason` follows the value's path, and never quotes text, which may be a credential. */
export function refuse(reason: string): never {
  throw new Fault('invalid', '', 0, reason)
}
