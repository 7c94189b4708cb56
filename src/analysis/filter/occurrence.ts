// Filters compare values as JSON shows them. That is why a masked credential gives nothing away.
import type { Value } from '../../model/json.ts'
import type { ValueType } from './value-type.ts'

/** One value of a name in one record. It is an array only for a set of flags or an empty list. */
export interface Occurrence {
  readonly value: Value
  readonly type: ValueType
  /** The number on the wire, behind the names of an enum or of flags. */
  readonly stored?: number | bigint | undefined
  /** For a block's name: `minecraft:oak_log[pillar_axis=y]`. */
  readonly withStates?: () => string
  /** The size of bytes that are partly masked. */
  readonly size?: number
}

export type Numeric = number | bigint

const INTEGER = /^-?\d+$/
const INFINITY = /^-?Infinity$/

/** Each flag by itself, and nothing for an empty list. */
export function itemsOf(occurrences: readonly Occurrence[]): readonly Occurrence[] {
  if (!occurrences.some(({ value }) => Array.isArray(value))) return occurrences
  return occurrences.flatMap((occurrence) => {
    const { value, type } = occurrence
    return Array.isArray(value) ? value.map((item) => ({ value: item, type })) : occurrence
  })
}

/** NaN if it is no number. */
export function numberOf({ value, type, stored }: Occurrence): Numeric {
  // Among values of every type, such as an entity's metadata, flags go by their names alone.
  if (Array.isArray(value) && type.declares('text', 'float')) return NaN
  if (stored !== undefined) return stored
  if (typeof value === 'number' || typeof value === 'boolean') return Number(value)
  if (Array.isArray(value)) return type.declares('flags') ? bitsOfFlags(value.map(String), type) : NaN
  if (typeof value !== 'string') return NaN
  if ((type.isOpen || type.declares('long')) && INTEGER.test(value)) return BigInt(value)
  if ((type.isOpen || type.declares('float', 'double')) && INFINITY.test(value)) return Number(value)
  return [...(type.numbersOf(value) ?? [NaN])][0]
}

/** Null if it is neither text nor bytes. Of masked bytes, it gives what comes before the mask. */
export function bytesOf({ value, type }: Occurrence): Buffer | null {
  if (typeof value !== 'string') return null
  if (type.declares('bytes') && (!type.mayBeText() || /^([0-9a-f]{2})*$/.test(value))) return Buffer.from(value, 'hex')
  return type.mayBeText() ? Buffer.from(value) : null
}

function bitsOfFlags(names: readonly string[], type: ValueType): bigint {
  let bits = 0n
  for (const name of names) {
    const mask = type.forms.flatMap(({ flags }) => flags).find((flag) => flag.name === name)?.mask
    bits |= mask ?? 1n << BigInt(name.slice('bit_'.length))
  }
  return bits
}
