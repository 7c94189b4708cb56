// Filters compare values as JSON shows them. That is why a masked credential gives nothing away.
import type { Value } from '../model/json.ts'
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

/** NaN if the value is not a number. */
export function numberOf({ value, type, stored }: Occurrence): Numeric {
  // Among values of every type, such as an entity's metadata, flags go by their names alone.
  if (Array.isArray(value) && type.declares('text', 'float')) return NaN
  if (stored !== undefined) return stored
  if (typeof value === 'number' || typeof value === 'boolean') return Number(value)
  if (Array.isArray(value)) return type.declares('flags') ? bitsOfFlags(value.map(String), type) : NaN
  if (typeof value !== 'string') return NaN
  if ((type.isOpen || type.declares('long')) && INTEGER.test(value)) return BigInt(value)
  return (type.isOpen || type.declares('float', 'double')) && INFINITY.test(value) ? Number(value) : NaN
}

/** Null if the value is neither text nor bytes. For masked bytes, returns the bytes before the mask. */
export function bytesOf({ value, type }: Occurrence): Buffer | null {
  if (typeof value !== 'string') return null
  if (type.declares('bytes') && (!type.mayBeText() || /^([0-9a-f]{2})*$/.test(value))) return Buffer.from(value, 'hex')
  return type.mayBeText() ? Buffer.from(value) : null
}

function bitsOfFlags(names: readonly string[], type: ValueType): bigint {
  const flags = type.forms.flatMap((form) => form.flags)
  const maskOf = (name: string): bigint => flags.find((flag) => flag.name === name)?.mask ?? 1n << BigInt(name.slice(4))
  // A flag without a name is called `bit_N`.
  return names.reduce((bits, name) => bits | maskOf(name), 0n)
}
