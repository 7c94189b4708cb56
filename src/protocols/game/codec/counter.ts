import type { Cursor } from '../../../model/cursor.ts'
import { Fault } from '../../../model/fault.ts'
import type { Field } from '../../../model/field.ts'
import type { Count } from '../schema/shape.ts'
import { NUMBERS } from './numbers.ts'
import { reference, type Scope } from './references.ts'

/** Finds how many items or bytes a field has. */
export interface Counter {
  readonly read: (cursor: Cursor, of: Field) => number
  /** The count and what it counts may together take no bytes. */
  readonly mayBeEmpty: boolean
}

export function counter(count: Count | null, scope: Scope | null): Counter {
  if (count === null) return { read: (cursor) => cursor.left, mayBeEmpty: true }
  if ('fixed' in count) return { read: () => count.fixed, mayBeEmpty: count.fixed === 0 }
  if ('prefix' in count) {
    const { read } = NUMBERS[count.prefix]
    return { read: (cursor, of) => Number(read(cursor, of)), mayBeEmpty: false }
  }
  const earlier = reference(count.field, scope)
  const read: Counter['read'] = (cursor, of) => {
    const value = earlier?.(cursor.tape)
    if (typeof value === 'number' && Number.isInteger(value)) return value
    throw new Fault('invalid', of.name, cursor.offset, `cannot be read: ${count.field} gives it no count`)
  }
  return { read, mayBeEmpty: true }
}
