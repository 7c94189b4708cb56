// The names that every record has: the keys of its JSON.
import type { Kind } from '../model/field.ts'
import { LAYERS } from '../model/json.ts'
import { epochText } from '../model/origin.ts'
import type { Problem } from '../model/problem.ts'
import type { LayerRecord } from '../model/record.ts'
import { packetNameFor } from '../protocols/game/schema/packet-names.ts'
import { digestIfUnread } from '../records/json-record.ts'
import type { FilterLiteral, PathStep } from './syntax.ts'
import { bodyTerm, headerTerm, NOTHING, type Term } from './term.ts'
import { typeOf } from './value-type.ts'

const [INTEGER, TEXT, ADDRESS] = [typeOf('integer'), typeOf('text'), typeOf('text', 'address')]

const counter = (highest: number, valueOf: (record: LayerRecord) => number | null): Term => ({
  ...headerTerm(INTEGER, valueOf),
  bounds: [0, highest],
})

export const FRAME = counter(Infinity, ({ origin }) => origin.stamp.number)
export const PACKET_ID = counter(0x3ff, ({ header }) => header?.id ?? null)
export const TIME = headerTerm(typeOf('double'), ({ origin: { stamp } }) =>
  stamp.seconds === null ? null : Number(epochText(stamp)),
)

function problemTerm(key: keyof Problem, kind: Kind): Term {
  return bodyTerm(typeOf(kind), (record) => record.problems().flatMap((problem) => problem[key] ?? []))
}

/** `problems[0].code`, from the term for `problems.code`. */
export function oneProblem(ofAll: Term | undefined, steps: readonly PathStep[]): Term | null {
  if (ofAll === undefined || steps.findLastIndex((step) => typeof step === 'number') !== 0) return null
  const [index, key] = steps as [number, (keyof Problem)?]
  return {
    ...ofAll,
    read(record) {
      const problem = record.problems().at(index)
      const value = problem && (key === undefined ? { ...problem } : problem[key])
      return value === undefined ? NOTHING : [{ value, type: ofAll.type }]
    },
  }
}

/** No capture is older than this, in seconds since 1970, and none lasts as long. */
const EARLIEST_TIME = 1e8

function refuseElapsed(literal: FilterLiteral): FilterLiteral | string {
  const seconds = Number(literal.text)
  if (!(seconds > 0 && seconds < EARLIEST_TIME)) return literal
  return 'time is in seconds since 1970, as frame.time_epoch is; for the Time column, use frame.time_relative'
}

export function recordKeys(
  recordNames: () => readonly string[],
  problemCodes: readonly string[],
): Record<string, Term> {
  return {
    frame: FRAME,
    // A double cannot hold nanoseconds since 1970.
    time: { ...TIME, show: (_, { origin }) => epochText(origin.stamp) ?? '', interpret: refuseElapsed },
    source: headerTerm(ADDRESS, ({ origin }) => origin.source.text || null),
    destination: headerTerm(ADDRESS, ({ origin }) => origin.destination.text || null),
    connection: counter(Infinity, ({ side }) => side?.connection.number ?? null),
    direction: { ...headerTerm(TEXT, ({ side }) => side?.direction ?? null), choices: () => ['c2s', 's2c'] },
    channel: { ...headerTerm(TEXT, ({ channel }) => channel), choices: () => ['reliable', 'unreliable'] },
    layer: { ...headerTerm(TEXT, ({ type }) => type.layer), choices: () => LAYERS },
    name: {
      ...headerTerm(TEXT, ({ type }) => type.name),
      choices: recordNames,
      interpret: (literal) => ({ ...literal, text: packetNameFor(literal.text, recordNames()) }),
    },
    id: PACKET_ID,
    sender: counter(3, ({ header }) => header?.sender ?? null),
    target: counter(3, ({ header }) => header?.target ?? null),
    length: counter(Infinity, ({ length }) => length ?? null),
    sha256: bodyTerm(TEXT, digestIfUnread),
    problems: bodyTerm(typeOf('group'), (record) => record.problems().map((problem) => ({ ...problem }))),
    'problems.code': { ...problemTerm('code', 'text'), choices: () => problemCodes },
    'problems.severity': { ...problemTerm('severity', 'text'), choices: () => ['note', 'warning', 'error'] },
    'problems.message': problemTerm('message', 'text'),
    'problems.field': problemTerm('field', 'text'),
    'problems.offset': problemTerm('offset', 'integer'),
  }
}
