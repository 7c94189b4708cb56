// The names that every record has.
import type { Kind } from '../../model/field.ts'
import { LAYERS } from '../../model/layer.ts'
import { epochText } from '../../model/origin.ts'
import type { Problem } from '../../model/problem.ts'
import type { Value } from '../../model/json.ts'
import { keyOf, liveRecordOf, valuesAt, type Key, type Subject } from './subject.ts'
import type { Step } from './syntax.ts'
import { bodyTerm, headerTerm, type Term } from './term.ts'
import { typeOf } from './value-type.ts'

export function keyTerm(key: Exclude<Key, 'problems'>, kind: Kind, type?: string): Term {
  return headerTerm(typeOf(kind, type), (subject) => keyOf(subject, key))
}

export function problemsOf(subject: Subject): readonly Problem[] {
  return keyOf(subject, 'problems') ?? []
}

function problemTerm(key: keyof Problem, kind: Kind): Term {
  return bodyTerm(typeOf(kind), (subject) => problemsOf(subject).flatMap((problem) => problem[key] ?? []))
}

/** `problems[0].code`, from the term for `problems.code`. */
export function oneProblem(ofAll: Term | undefined, steps: readonly Step[]): Term | null {
  if (ofAll === undefined || steps.findLastIndex((step) => typeof step === 'number') !== 0) return null
  return { ...ofAll, read: (subject) => valuesAt(problemValues(subject), steps, ofAll.type) }
}

function problemValues(subject: Subject): Value {
  return problemsOf(subject).map((problem) => ({ ...problem }))
}

/** A double cannot hold nanoseconds since 1970. */
function exactTime(_: Value, subject: Subject): string {
  return epochText(liveRecordOf(subject, 'time').origin.stamp) ?? ''
}

export function recordKeys(
  recordNames: () => readonly string[],
  problemCodes: readonly string[],
): Record<string, Term> {
  return {
    frame: keyTerm('frame', 'integer'),
    time: { ...keyTerm('time', 'double'), show: exactTime },
    source: keyTerm('source', 'text', 'address'),
    destination: keyTerm('destination', 'text', 'address'),
    connection: keyTerm('connection', 'integer'),
    direction: { ...keyTerm('direction', 'text'), choices: () => ['c2s', 's2c'] },
    channel: { ...keyTerm('channel', 'text'), choices: () => ['reliable', 'unreliable'] },
    layer: { ...keyTerm('layer', 'text'), choices: () => LAYERS },
    name: { ...keyTerm('name', 'text'), choices: recordNames },
    id: keyTerm('id', 'integer'),
    sender: keyTerm('sender', 'integer'),
    target: keyTerm('target', 'integer'),
    length: keyTerm('length', 'integer'),
    sha256: { ...keyTerm('sha256', 'text'), needsBody: true },
    problems: bodyTerm(typeOf('group'), problemValues),
    'problems.code': { ...problemTerm('code', 'text'), choices: () => problemCodes },
    'problems.severity': { ...problemTerm('severity', 'text'), choices: () => ['note', 'warning', 'error'] },
    'problems.message': problemTerm('message', 'text'),
    'problems.field': problemTerm('field', 'text'),
    'problems.offset': problemTerm('offset', 'integer'),
  }
}
