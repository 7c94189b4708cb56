// Overwrites the credentials in a copy of a record's bytes with asterisks, which keeps all lengths and offsets.
import { ABSENT, rowsWhere } from '../model/field.ts'
import type { HiddenText, LayerRecord, Span } from '../model/record.ts'
import { idsOf, isSecretClaim, mayHoldToken, tokenSpans, WITH_SECRET_FIELDS, WITH_TOKENS } from './secrets.ts'
import { quotedArguments } from './passwords/quoted.ts'
import { afterVarint, contentOf } from '../model/wire.ts'
import { isObject, type Value } from '../model/json.ts'
import { parseObject } from '../model/jwt.ts'

const SECRET_IDS = idsOf(WITH_SECRET_FIELDS)
const TOKEN_IDS = idsOf(WITH_TOKENS)

/** The record's own bytes if they hold nothing to blank, and otherwise a copy. */
export function maskedBytes(record: LayerRecord): Buffer {
  if (isPlainPacket(record)) return record.bytes
  const [bytes, shown] = [withoutPasswords(record), record.fields()]
  const masked = rowsWhere(shown, ({ kind }) => kind === 'masked')
  if (record.type.layer === 'game') blankPacket(bytes, record, masked)
  else {
    if (shown !== null) for (const row of masked) bytes.fill(BLANK, shown.start(row), shown.end(row))
    blankSpans(bytes, record.type.hiddenSpans(record))
    blankTokens(bytes)
  }
  return bytes
}

/** Whether this is a game packet that was read to its end, with no credential in it. Nearly all packets are. */
function isPlainPacket(record: LayerRecord): boolean {
  const { type, bytes, passwords } = record
  const declaresNone = type.credentialRisk === 'none' || type.credentialRisk === 'scan_text'
  if (type.layer !== 'game' || !declaresNone || passwords.length > 0) return false
  return record.bytesRead() === bytes.length && !mayHoldToken(bytes)
}

/** A copy of the bytes that is safe to hash. A password could be guessed from a digest that covered it. */
export function withoutPasswords(record: LayerRecord): Buffer {
  const bytes = Buffer.from(record.bytes)
  if (record.type.layer !== 'game') return bytes
  const unread = bytes.subarray(record.bytesRead())
  blankHidden(bytes, record, record.passwords)
  // A command may also be in a packet whose id is broken.
  blankSpans(unread, quotedArguments(unread.toString('latin1')))
  return bytes
}

/** `bytes` is a copy of the record's. */
export function blankHidden(bytes: Buffer, record: LayerRecord, hidden: readonly HiddenText[]): void {
  const fields = record.unmasked()
  for (const text of hidden) {
    if (text.row === ABSENT || fields === null) blankSpans(bytes.subarray(record.bytesRead()), text.spans)
    else if (fields.field(text.row).kind === 'bytes') blankSpans(contentOf(bytes, fields, text.row), text.spans)
    else blankText(contentOf(bytes, fields, text.row), String(fields.value(text.row)), text)
  }
}

function blankSpans(bytes: Buffer, spans: readonly Span[]): void {
  for (const { start, end } of spans) bytes.subarray(start, end).fill(BLANK)
}

/** The spans count characters. Text that is not UTF-8 is longer than its bytes, and is blanked from the first span on. */
function blankText(content: Buffer, text: string, { spans }: HiddenText): void {
  if (Buffer.byteLength(text) !== content.length) {
    return void content.subarray(Math.min(spans[0].start, text.search(/\\|$/))).fill(BLANK)
  }
  let [characters, at] = [0, 0]
  for (const { start, end } of spans) {
    const from = at + Buffer.byteLength(text.slice(characters, start))
    at = from + Buffer.byteLength(text.slice(start, (characters = end)))
    content.fill(BLANK, from, at)
  }
}

function blankPacket(bytes: Buffer, record: LayerRecord, masked: readonly number[]): void {
  const id = record.header?.id ?? NaN
  const unmasked = record.unmasked()
  // The header or length at the start of the unread part is kept, so that the packet still fails in the same way.
  const unread = bytes.subarray(afterVarint(bytes, record.bytesRead()))
  if (TOKEN_IDS.has(id)) {
    for (const row of masked) {
      if (unmasked?.field(row).secrecy === 'secret') blankEncodedRuns(contentOf(bytes, unmasked, row))
    }
    return blankEncodedRuns(unread)
  }
  if (unmasked !== null && record.type.credentialRisk === 'mask_all_if_malformed') {
    for (const row of masked) contentOf(bytes, unmasked, row).fill(BLANK)
  }
  if (SECRET_IDS.has(id) || record.type.credentialRisk === 'mask_all_if_malformed') unread.fill(BLANK)
  blankTokens(bytes)
}

/** An asterisk. */
export const BLANK = 0x2a

/** The minimum length is longer than any key in the Login's JSON. */
const ENCODED_RUN = /[\w+/=.-]{20,}/g

/** Whether the text is a blanked credential, which is all asterisks. */
export function isBlank(text: string): boolean {
  return /^\*+$/.test(text)
}

/** Blanks the signed tokens in any bytes. */
export function blankTokens(bytes: Buffer): void {
  if (!mayHoldToken(bytes)) return
  for (const { start, end } of tokenSpans(bytes.toString('latin1'))) blankToken(bytes.subarray(start, end))
}

/**
 * Blanks every encoded run. Use it on bytes that should hold tokens, where any such run is a token or part of a damaged
 * one.
 */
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
