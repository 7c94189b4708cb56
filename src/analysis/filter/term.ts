import type { Value } from '../../model/json.ts'
import type { Occurrence } from './occurrence.ts'
import type { Subject } from './subject.ts'
import type { ValueType } from './value-type.ts'

/** Something that has values in a record: a name, or what a function, a mask or a slice makes of one. */
export interface Term {
  readonly type: ValueType
  /** Reading it may decode the record's body, so it is tested last. */
  readonly needsBody: boolean
  readonly read: (subject: Subject) => readonly Occurrence[]
  /** Every text that it can be, if that is known. */
  readonly choices?: () => readonly string[]
  /** Standing alone, it asks whether a value is set, not whether there is one. */
  readonly isCondition?: boolean
  /** How `-T fields` writes a value, where that is not as in JSON. */
  readonly show?: (value: Value, subject: Subject) => string
  /** What the user should be told before trusting the result. */
  readonly caveat?: string | undefined
}

/** A checked filter, or a part of one. */
export interface Test {
  readonly needsBody: boolean
  readonly holds: (subject: Subject) => boolean
}

export const NOTHING: readonly Occurrence[] = []

/** A term that needs no more than the record's header. Null stands for no value. */
export function headerTerm(type: ValueType, valueOf: (subject: Subject) => Value): Term {
  return {
    type,
    needsBody: false,
    read(subject) {
      const value = valueOf(subject)
      if (value === null) return NOTHING
      return Array.isArray(value) ? value.map((item) => ({ value: item, type })) : [{ value, type }]
    },
  }
}

export function bodyTerm(type: ValueType, valueOf: (subject: Subject) => Value): Term {
  return { ...headerTerm(type, valueOf), needsBody: true }
}
