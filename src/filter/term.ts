import type { Value } from '../model/json.ts'
import type { LayerRecord } from '../model/record.ts'
import type { Bounds } from './bounds.ts'
import type { Occurrence } from './occurrence.ts'
import type { FilterLiteral } from './syntax.ts'
import type { ValueType } from './value-type.ts'

/** Something that has values in a record: a name, or what a function, a mask or a slice makes of one. */
export interface Term {
  readonly type: ValueType
  /** Reading the term may decode the record's body, so such terms are tested last. */
  readonly needsBody: boolean
  readonly read: (record: LayerRecord) => readonly Occurrence[]
  /** The value depends on the record that was read before, so the term is tested after all others. */
  readonly isStateful?: boolean
  /** For an id: the term for its name. Quoted text is compared with that term. */
  readonly named?: Term | undefined
  /** Every text that the term can have, if that is known. */
  readonly choices?: () => readonly string[]
  /** The whole numbers that the term can have, where its type does not tell. */
  readonly bounds?: Bounds | undefined
  /** Returns why the term never equals this value, in words that follow its name, or null if it may. */
  readonly whyNever?: (literal: FilterLiteral) => string | null
  /** What a record must be to have a value for this term. */
  readonly requires?: Requirements | undefined
  /** Without a comparison, the term tests whether its value is true, and not whether it exists. */
  readonly isCondition?: boolean
  /** How `-T fields` writes a value, where that is not as in JSON. */
  readonly show?: (value: Value, record: LayerRecord) => string
  /** Rewrites a value that is compared with the term, such as a date. Returns a string to refuse the value, with the reason. */
  readonly interpret?: (literal: FilterLiteral) => FilterLiteral | string
  /** What the user should be told before trusting the result. */
  readonly caveat?: string | undefined
}

/** A checked filter, or a part of one. */
export interface Test {
  readonly needsBody: boolean
  readonly holds: (record: LayerRecord) => boolean
  readonly requires?: Requirements | undefined
}

/** For keys that a record has once, such as `name` and `direction`: the only values that can match. */
export type Requirements = ReadonlyMap<string, readonly string[]>

export type RecordTest = (record: LayerRecord) => boolean

export const NOTHING: readonly Occurrence[] = []

/** A term that needs no more than the record's header. Null stands for no value. */
export function headerTerm(type: ValueType, valueOf: (record: LayerRecord) => Value): Term {
  return {
    type,
    needsBody: false,
    read(record) {
      const value = valueOf(record)
      if (value === null) return NOTHING
      return Array.isArray(value) ? value.map((item) => ({ value: item, type })) : [{ value, type }]
    },
  }
}

export function bodyTerm(type: ValueType, valueOf: (record: LayerRecord) => Value): Term {
  return { ...headerTerm(type, valueOf), needsBody: true }
}
