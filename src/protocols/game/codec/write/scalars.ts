import { MASKED } from '../../../../model/fields.ts'
import { COMMON_PROBLEMS } from '../../../../model/problem.ts'
import { cut, suggestion } from '../../../../support/text.ts'
import { restoreStrayBytes } from '../../../../support/utf8.ts'
import type { ShapeOf } from '../../schema/shape.ts'
import { NUMBERS } from '../numbers.ts'
import { flagsOf, labelsOf } from '../scalars.ts'
import { isSigned, refuse, wholeNumber, type PacketOutput } from './output.ts'

/** Writes one value, and returns it in the form that a later switch or count compares. */
export type WriteValue = (out: PacketOutput, value: unknown) => unknown

/** Stands for a masked credential, whose length JSON does not give. */
export const BLANKED = '*'.repeat(MASKED.length)
const LONGEST_QUOTED_NAME = 60

export function enumWriter(shape: ShapeOf<'enum'>): WriteValue {
  const labels = labelsOf(shape)
  let numbers: Map<unknown, number> | undefined
  return (out, value) => {
    numbers ??= new Map([...labels].map(([number, label]) => [label, number] as const).reverse())
    if (typeof value === 'string' && !numbers.has(value) && !/^-?\d+$/.test(value)) {
      refuseName('value', value, [...labels.values()])
    }
    const number = out.number(shape.type, numbers.get(value) ?? value)
    return labels.get(Number(number)) ?? number
  }
}

/** Takes an array of names, or the bits as a number. Returns the bits. */
export function flagsWriter(shape: ShapeOf<'flags'>): WriteValue {
  const masks = new Map(flagsOf(shape).map(({ name, mask }) => [name, mask]))
  const maskOf = (name: unknown): bigint => {
    if (typeof name !== 'string') refuse('must be an array of flag names')
    const mask = masks.get(name) ?? (/^bit_\d{1,3}$/.test(name) ? 1n << BigInt(name.slice('bit_'.length)) : null)
    return mask ?? refuseName('flag', name, [...masks.keys()])
  }
  const width = NUMBERS[shape.type].bits
  return (out, value) => {
    const bits: bigint = Array.isArray(value)
      ? value.reduce((sum: bigint, name) => sum | maskOf(name), 0n)
      : typeof value === 'object'
        ? maskOf(value)
        : BigInt(wholeNumber(value))
    out.number(shape.type, isSigned(shape.type) && bits >> BigInt(width) === 0n ? BigInt.asIntN(width, bits) : bits)
    return bits
  }
}

export function writeBits(out: PacketOutput, { parts }: ShapeOf<'bits'>, value: unknown): void {
  let binary = ''
  for (const { name, size, signed } of parts) {
    out.enter(name)
    const part = BigInt(wholeNumber((value as Record<string, unknown> | null)?.[name]))
    if (part !== (signed ? BigInt.asIntN : BigInt.asUintN)(size, part)) refuse(`does not fit ${size} bits`)
    binary += BigInt.asUintN(size, part).toString(2).padStart(size, '0')
    out.leave()
  }
  for (let at = 0; at < binary.length; at += 8) out.number('u8', parseInt(binary.slice(at, at + 8).padEnd(8, '0'), 2))
}

export function uuidBytes(value: unknown): Buffer {
  if (value === MASKED) return Buffer.alloc(16, BLANKED)
  if (typeof value !== 'string' || !/^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i.test(value)) refuse('must be a UUID')
  return Buffer.from(value.replaceAll('-', ''), 'hex').swap64()
}

export function textBytes(out: PacketOutput, value: unknown, isLatin1: boolean = false): Buffer {
  if (typeof value !== 'string') refuse('must be a string')
  if (isLatin1) return /[\u0100-\uffff]/.test(value) ? refuse('must be Latin-1 text') : Buffer.from(value, 'latin1')
  // `\x80` is an escape only in a record that has the note about its text.
  const hasEscapes = out.details.problems?.some(({ code }) => code === COMMON_PROBLEMS.strayBytes.code)
  return hasEscapes ? restoreStrayBytes(value) : Buffer.from(value)
}

export function plainBytes(value: unknown): Uint8Array {
  if (value instanceof Uint8Array) return value
  if (value === MASKED) return Buffer.from(BLANKED)
  const isHex = typeof value === 'string' && value.length % 2 === 0 && !/[^\da-f]/i.test(value)
  return isHex ? Buffer.from(value, 'hex') : refuse('must be pairs of hex digits')
}

function refuseName(noun: string, name: string, known: readonly string[]): never {
  return refuse(`has no ${noun} named ${JSON.stringify(cut(name, LONGEST_QUOTED_NAME))}${suggestion(name, known)}`)
}
