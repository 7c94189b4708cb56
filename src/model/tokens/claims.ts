import { field, type Field } from '../field.ts'
import { isObject } from '../is-object.ts'
import type { Value } from '../json.ts'
import type { Tape } from '../tape.ts'
import type { Claims } from './jwt.ts'
import type { Span } from '../record.ts'

const OBJECT = claimsField('')
const ARRAY = field('', 'list', { type: 'array', open: true })
const TEXT = claimText('')
const NUMBER = field('', 'double', { type: 'number' })
const BOOL = field('', 'bool')
const NULL = field('', 'null')

export function claimsField(name: string, children: readonly Field[] = []): Field {
  return field(name, 'group', { type: 'object', children, open: true, secrecy: 'suspect' })
}

/** A text that a token's author chooses. */
export function claimText(name: string): Field {
  return field(name, 'text', { type: 'string', secrecy: 'suspect' })
}

/** Puts parsed JSON on the tape as a group. */
export function addClaims(tape: Tape, into: Field, claims: Claims, span: Span): void {
  tape.open(into, span.start)
  for (const [name, value] of Object.entries(claims)) {
    tape.nameNext(name)
    addClaim(tape, value, span)
  }
  tape.close(span.end)
}

/** Adds a text that was taken from a claim. */
export function addFact(tape: Tape, into: Field, text: string | null, { start, end }: Span): void {
  if (text !== null) tape.addText(into, start, end, text)
}

function addClaim(tape: Tape, value: Value, span: Span): void {
  const { start, end } = span
  if (isObject(value)) return addClaims(tape, OBJECT, value, span)
  if (value === null) return tape.add(NULL, start, end, 0)
  if (typeof value === 'string') return tape.addText(TEXT, start, end, value)
  if (typeof value !== 'object') return tape.add(typeof value === 'number' ? NUMBER : BOOL, start, end, Number(value))
  tape.open(ARRAY, start)
  for (const item of value) addClaim(tape, item, span)
  tape.close(end)
}
