// The numbers that a name can hold, so that a comparison which is never true can be refused.
import type { Field } from '../model/field.ts'
import type { Numeric } from './occurrence.ts'

/** The lowest and the highest of a range of whole numbers. */
export type Bounds = readonly [lowest: Numeric, highest: Numeric]

export const ANY_INTEGER: Bounds = [-Infinity, Infinity]
export const NOT_NEGATIVE: Bounds = [0, Infinity]

const WIRE_TYPE = /^(?:l?([ui])|(varint)|signed_varint|zigzag)(\d*)(?:le|be)?$/

/** Null if one of the forms can hold a fraction, or a value that the capture chooses. */
export function boundsOfForms(forms: readonly Field[]): Bounds | null {
  let [lowest, highest]: Bounds = [Infinity, -Infinity]
  for (const form of forms) {
    if (form.open || ['float', 'double', 'text'].includes(form.kind)) return null
    if (!['integer', 'long', 'enum', 'flags', 'bool'].includes(form.kind)) continue
    const [low, high] = boundsOfForm(form)
    if (low < lowest) lowest = low
    if (high > highest) highest = high
  }
  return lowest <= highest ? [lowest, highest] : null
}

function boundsOfForm({ kind, type }: Field): Bounds {
  if (kind === 'bool') return [0, 1]
  const [match, letter, varint, digits] = WIRE_TYPE.exec(type) ?? []
  if (match === undefined) return ANY_INTEGER
  const size = 1n << BigInt(digits || 32)
  return kind === 'flags' || letter === 'u' || varint ? [0, size - 1n] : [-size / 2n, size / 2n - 1n]
}

/** Whether some whole number within the bounds lies from `from` to `to`. */
export function overlaps([lowest, highest]: Bounds, from: Numeric, to: Numeric): boolean {
  const first = typeof from === 'number' ? Math.ceil(from) : from
  return first <= to && first <= highest && lowest <= to
}

export function boundsText([lowest, highest]: Bounds): string {
  return `a whole number${lowest === -Infinity ? '' : ` from ${lowest}`}${highest === Infinity ? '' : ` to ${highest}`}`
}
