// Overwrites credentials in place. The length stays, and so does what a decoder needs to read the rest.
import { isObject } from '../is-object.ts'
import type { Value } from '../json.ts'
import { parseObject } from './jwt.ts'
import { isSecretClaim, mayHoldToken, tokenSpans } from './secrets.ts'

/** An asterisk. */
export const BLANK = 0x2a

/** Longer than the names in Login's JSON. */
const ENCODED_RUN = /[\w+/=.-]{20,}/g

/** Whether this is what blanking left of a credential. */
export function isBlank(text: string): boolean {
  return /^\*+$/.test(text)
}

/** Blanks the signed tokens in any bytes. */
export function blankTokens(bytes: Buffer): void {
  if (!mayHoldToken(bytes)) return
  for (const { start, end } of tokenSpans(bytes.toString('latin1'))) blankToken(bytes.subarray(start, end))
}

/** For bytes that should hold tokens, where anything encoded is one or a damaged part of one. */
export function blankEncodedRuns(bytes: Buffer): void {
  for (const { 0: run, index } of bytes.toString('latin1').matchAll(ENCODED_RUN)) {
    blankToken(bytes.subarray(index, index + run.length))
  }
}

/** The signature makes a token a credential. Its header and claims stay, apart from those that are secret themselves. */
function blankToken(token: Buffer): void {
  const first = token.indexOf('.')
  const second = token.indexOf('.', first + 1)
  const opens = second !== -1 && blankClaims(token.subarray(0, first)) && blankClaims(token.subarray(first + 1, second))
  token.fill(BLANK, opens ? second + 1 : 0)
}

/** False if the part is not base64 of a JSON object, or if a secret in it cannot be found again. */
function blankClaims(part: Buffer): boolean {
  const json = Buffer.from(part.toString('latin1'), 'base64url')
  const claims = parseObject(json.toString())
  if (claims === null) return false
  const before = Buffer.from(json)
  for (const secret of new Set(namedSecrets(claims))) {
    const written = Buffer.from(JSON.stringify(secret))
    let at = json.indexOf(written)
    if (at === -1) return false
    for (; at !== -1; at = json.indexOf(written, at + written.length)) json.fill(BLANK, at + 1, at + written.length - 1)
  }
  blankTokens(json)
  if (!json.equals(before)) part.write(json.toString('base64url'), 'latin1')
  return true
}

function namedSecrets(claims: Value): string[] {
  const secrets: string[] = []
  const waiting: [string, Value][] = [['', claims]]
  for (let next; (next = waiting.pop());) {
    const [name, value] = next
    if (typeof value === 'string' && value !== '' && isSecretClaim(name, '-')) secrets.push(value)
    else if (Array.isArray(value)) for (const item of value) waiting.push([name, item])
    else if (isObject(value)) for (const entry of Object.entries(value)) waiting.push(entry)
  }
  return secrets
}
