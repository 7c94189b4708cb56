// The one place that knows the two shapes of a record.
import type { Layer } from '../../model/layer.ts'
import { epochText } from '../../model/origin.ts'
import { digestIfUnread } from '../../model/json-record.ts'
import type { JsonRecord, Value } from '../../model/json.ts'
import type { DissectedRecord } from '../../model/record.ts'
import { ABSENT, ROOT, type Fields } from '../../model/fields.ts'
import { Trouble } from '../../support/trouble.ts'
import { numberOf, type Numeric, type Occurrence } from './occurrence.ts'
import type { Step } from './syntax.ts'
import { ValueType } from './value-type.ts'

/** The record under test. */
export type Subject = { readonly layer: Layer; readonly name: string } & (
  { readonly live: DissectedRecord; readonly plain: null } | { readonly live: null; readonly plain: JsonRecord }
)

export type Picks = (subject: Subject) => boolean

export function liveSubject(live: DissectedRecord): Subject {
  return { layer: live.type.layer, name: live.type.name, live, plain: null }
}

export function plainSubject(plain: JsonRecord): Subject {
  return { layer: plain.layer, name: plain.name, live: null, plain }
}

type Keys = Required<Omit<JsonRecord, 'fields' | 'hex' | 'number' | 'parent'>>
export type Key = keyof Keys

const LIVE_KEYS: { readonly [Name in Key]: (record: DissectedRecord) => Readonly<Keys[Name]> | null | undefined } = {
  frame: ({ origin }) => origin.stamp.number,
  time: ({ origin }) => (origin.stamp.seconds === null ? null : Number(epochText(origin.stamp))),
  source: ({ origin }) => origin.source.text || null,
  destination: ({ origin }) => origin.destination.text || null,
  connection: ({ side }) => side?.connection.number,
  direction: ({ side }) => side?.direction,
  channel: ({ channel }) => channel,
  layer: ({ type }) => type.layer,
  name: ({ type }) => type.name,
  id: ({ header }) => header?.id,
  sender: ({ header }) => header?.sender,
  target: ({ header }) => header?.target,
  length: ({ length }) => length,
  problems: (record) => record.problems(),
  sha256: digestIfUnread,
}

export function keyOf<Name extends Key>({ live, plain }: Subject, key: Name): Readonly<Keys[Name]> | null {
  return (live === null ? (plain as Keys)[key] : LIVE_KEYS[key](live)) ?? null
}

/** For a name that only a capture can answer. */
export function liveRecordOf({ live }: Subject, name: string): DissectedRecord {
  if (live === null) throw new Trouble(`NDJSON does not hold ${name}: filter by what the records show`)
  return live
}

/** The values at a path in `fields`. A name steps into every item of a list, and an index into one. */
export function fieldsAt({ live, plain }: Subject, steps: readonly Step[], type: ValueType): Occurrence[] {
  if (live === null) return valuesAt(plain.fields, steps, type)
  const search: Search = { steps, type, found: [] }
  const tape = live.fields()
  if (tape !== null) searchTape(search, tape, ROOT, 0)
  return search.found
}

export function valuesAt(root: Value, steps: readonly Step[], type: ValueType): Occurrence[] {
  const search: Search = { steps, type, found: [] }
  searchValue(search, root, 0)
  return search.found
}

interface Search {
  readonly steps: readonly Step[]
  readonly type: ValueType
  readonly found: Occurrence[]
}

function searchValue(search: Search, value: Value | undefined, depth: number): void {
  if (value === undefined) return
  const { type, found } = search
  const step = search.steps.at(depth)
  if (Array.isArray(value)) {
    const isFlags = type.declares('flags') && value.every((item) => typeof item === 'string')
    if (typeof step === 'number') searchValue(search, value.at(step), depth + 1)
    else if (step === undefined && (isFlags || value.length === 0)) found.push({ value, type })
    else for (const item of value) searchValue(search, item, depth)
  } else if (step === undefined) {
    found.push({ value, type })
  } else if (typeof step === 'string' && typeof value === 'object' && value !== null && Object.hasOwn(value, step)) {
    searchValue(search, value[step], depth + 1)
  }
}

/** Finds what `searchValue` would in the record's JSON, without making the rest of that JSON. */
function searchTape(search: Search, tape: Fields, row: number, depth: number): void {
  if (row === ABSENT) return
  const { kind } = tape.field(row)
  const step = search.steps.at(depth)
  if (kind === 'group' && typeof step === 'string') {
    searchTape(search, tape, tape.child(step, row), depth + 1)
  } else if (kind === 'list' && tape.next(row) > row + 1) {
    const items = tape.children(row)
    if (typeof step === 'number') searchTape(search, tape, items.at(step) ?? ABSENT, depth + 1)
    else for (const item of items) searchTape(search, tape, item, depth)
  } else if (step === undefined && (kind === 'enum' || kind === 'flags')) {
    search.found.push({ value: tape.value(row), type: search.type, stored: storedAt(tape, row) })
  } else if (kind !== 'group' || step === undefined) {
    searchValue(search, tape.value(row), depth)
  }
}

/** Flags too wide for a number are put together again from their names. */
function storedAt(tape: Fields, row: number): Numeric {
  const stored = tape.number(row)
  return Number.isNaN(stored) ? numberOf({ value: tape.value(row), type: new ValueType([tape.field(row)]) }) : stored
}
