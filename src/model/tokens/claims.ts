import { field, type Field } from '../field.ts'
import { isObject } from '../is-object.ts'
import type { Value } from '../record-shape.ts'
import { MASKED, type Tape } from '../tape.ts'
import type { Claims } from './jwt.ts'
import { isSecretClaim, type Span } from './secrets.ts'

const OBJECT = field('', 'group', { type: 'object', open: true })
const ARRAY = field('', 'list', { type: 'array', open: true })
const TEXT = field('', 'text', { type: 'string' })
const SECRET = field('', 'text', { type: 'string', secret: true })
const NUMBER = field('', 'double', { type: 'number' })
const BOOL = field('', 'bool')
const NULL = field('', 'null')

export function claimsField(name: string, children: readonly Field[] = []): Field {
  return field(name, 'group', { type: 'object', children, open: true })
}

/** Puts parsed JSON on the tape as a group. */
export function addClaims(tape: Tape, into: Field, claims: Claims, span: Span): void {
  tape.open(into, span.start)
  Object.entries(claims).forEach(([name, value], index) => {
    tape.nameNext(!tape.reveal && isSecretClaim('', name) ? `${MASKED}#${index + 1}` : name)
    addClaim(tape, name, value, span)
  })
  tape.close(span.end)
}

/** Adds a text that was taken from a claim. */
export function addFact(tape: Tape, into: Field, text: string | null, { start, end }: Span): void {
  if (text !== null) tape.addText(into, start, end, !tape.reveal && isSecretClaim('', text) ? MASKED : text)
}

function addClaim(tape: Tape, name: string, value: Value, span: Span): void {
  const { start, end } = span
  if (isObject(value)) return addClaims(tape, OBJECT, value, span)
  if (value === null) return tape.add(NULL, start, end, 0)
  if (typeof value === 'string') return tape.addText(isSecretClaim(name, value) ? SECRET : TEXT, start, end, value)
  if (typeof value !== 'object') return tape.add(typeof value === 'number' ? NUMBER : BOOL, start, end, Number(value))
  tape.open(ARRAY, start)
  for (const item of value) addClaim(tape, name, item, span)
  tape.close(end)
}
