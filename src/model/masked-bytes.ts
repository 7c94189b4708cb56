// Overwrites the credentials in a copy of a record's bytes with asterisks, so that lengths and offsets stay.
import { rowsWhere } from './field-paths.ts'
import { ABSENT } from './fields.ts'
import type { HiddenText, LayerRecord, Span } from './record.ts'
import { idsOf, WITH_SECRET_FIELDS, WITH_TOKENS } from './secret-packets.ts'
import { BLANK, blankEncodedRuns, blankTokens } from './tokens/blanking.ts'
import { quotedArguments } from '../credentials/passwords/quoted.ts'
import { afterVarint, contentOf } from './wire.ts'

const SECRET_IDS = idsOf(WITH_SECRET_FIELDS)
const TOKEN_IDS = idsOf(WITH_TOKENS)

export function maskedBytes(record: LayerRecord): Buffer {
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
  // An unread part starts with the header or with a length, which is kept so that the packet fails as it did.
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
