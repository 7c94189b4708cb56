import { isObject, type Value } from './json.ts'
import { LIMITS } from '../support/limits.ts'
import { memoised } from '../support/memoised.ts'
import { field, type Field } from './field.ts'
import type { Tape } from './tape.ts'
import type { Span } from './record.ts'

export type Claims = { [name: string]: Value }

/** A signed token without its signature, which is what makes it a credential. */
export type OpenToken = { header: Claims; claims: Claims }

/** Called on a parse error. The message is appended to the field's path, and never quotes the text. */
export type OnError = (reason: string) => void

export const IGNORE_ERRORS: OnError = () => {}
const LARGE_TOKEN = 16_384
const LONG_INTEGER = /[:,[]\s*-?\d{16}/

/** A Login's token holds the skin. It is opened for the connection's state, and at once again for the record. */
const openLargeToken = memoised(1, (token: string) => parseToken(token, IGNORE_ERRORS))

/** The result may be shared, and is not to be changed. */
export function openToken(token: Value, onError: OnError = IGNORE_ERRORS): OpenToken | null {
  const isLarge = typeof token === 'string' && token.length > LARGE_TOKEN
  return (isLarge ? openLargeToken(token) : null) ?? parseToken(token, onError)
}

function parseToken(token: Value, onError: OnError): OpenToken | null {
  const parts = typeof token === 'string' ? token.split('.', 3) : []
  if (parts.length < 3) return refuse(onError, 'is not a JWT')
  const open = (part: string, name: string): Claims | null =>
    // Node's decoder would pass over other characters.
    /[^\w+/=-]/.test(part)
      ? refuse(onError, `has a ${name} that is not base64`)
      : parseObject(Buffer.from(part, 'base64url').toString(), (reason) => onError(`has a ${name} that ${reason}`))
  const header = open(parts[0], 'header')
  const claims = header && open(parts[1], 'payload')
  return header && claims && { header, claims }
}

/** Null for all but a JSON object. The parser's own error would quote the text. */
export function parseObject(text: string, onError: OnError = IGNORE_ERRORS): Claims | null {
  // JSON.parse has no limit of its own, and "[[[…" takes a hundred times its size in memory.
  if (occurrences(text, ',') + occurrences(text, '[') + occurrences(text, '{') >= LIMITS.claims) {
    return refuse(onError, `holds more values than the limit of ${LIMITS.claims}`)
  }
  let value: unknown
  try {
    value = JSON.parse(text)
  } catch {
    return refuse(onError, 'is not JSON')
  }
  if (!isObject(value)) return refuse(onError, 'is not a JSON object')
  return LONG_INTEGER.test(text) ? JSON.parse(quoteLongIntegers(text)) : value
}

export function firstText(...values: (Value | undefined)[]): string | null {
  return values.find((value): value is string => typeof value === 'string' && value !== '') ?? null
}

function occurrences(text: string, character: string): number {
  let found = 0
  for (let at = text.indexOf(character); at !== -1; at = text.indexOf(character, at + 1)) found++
  return found
}

/** JSON.parse would round a 64-bit claim such as ClientRandomId. */
function quoteLongIntegers(json: string): string {
  const longInteger = /\s*(-?\d{16,40})(?=\s*[,}\]])/y
  let quoted = ''
  let copied = 0
  for (let at = 0, isInString = false; at < json.length; at++) {
    const character = json[at]
    if (character === '\\') at++
    else if (character === '"') isInString = !isInString
    else if (!isInString && ':,['.includes(character)) {
      longInteger.lastIndex = at + 1
      const match = longInteger.exec(json)
      if (match === null) continue
      quoted += `${json.slice(copied, at + 1)}"${match[1]}"`
      copied = longInteger.lastIndex
    }
  }
  return quoted + json.slice(copied)
}

function refuse(onError: OnError, reason: string): null {
  onError(reason)
  return null
}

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
