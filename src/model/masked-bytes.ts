// A record's bytes with those of its credentials blanked, at the same length. masking.ts has decided which fields are.
import { BATCH_ID } from './bedrock.ts'
import { ABSENT, type Fields } from './fields.ts'
import type { HiddenText } from './masking.ts'
import type { LayerRecord } from './record.ts'
import { idsOf, WITH_SECRET_FIELDS, WITH_TOKENS, WITH_TYPED_TEXT } from './secret-packets.ts'
import { BLANK, blankEncodedRuns, blankTokens } from './tokens/blanking.ts'
import { quotedArguments } from '../credentials/passwords/quoted.ts'
import type { Span } from './tokens/secrets.ts'
import { afterVarint, contentOf, varintAt } from './wire.ts'

/** A frame set's flags (1) and number (3), and its first frame's flags (1) and length (2). */
export const CLEAR_BYTES = 7
/** Of a batch that cannot be split: its marker and the start of what follows. */
const CLEAR_BATCH_BYTES = 4

const SECRET_IDS = idsOf(WITH_SECRET_FIELDS)
const TOKEN_IDS = idsOf(WITH_TOKENS)
const DOUBTFUL_IDS = idsOf(WITH_SECRET_FIELDS, WITH_TOKENS, WITH_TYPED_TEXT)
/** RakNet's pings, the end of its handshake, and its goodbye. */
const HARMLESS_MESSAGES: ReadonlySet<number> = new Set([0x00, 0x03, 0x10, 0x13, 0x15])

/** The records whose bytes, after their last field, go on to another layer or are not understood. */
const CARRIERS: ReadonlySet<string> = new Set([
  'unknown',
  'application_data',
  'unknown_record',
  'data',
  'i_data',
  'unknown_chunk',
  'data_channel_message',
  'discovery_message',
])

/** `shown` is the record's masked view. */
export function maskedBytes(record: LayerRecord, shown: Fields | null): Buffer {
  const bytes = withoutPasswords(record)
  const { layer, name, exposure } = record.type
  if (layer === 'game') blankPacket(bytes, record, shown)
  else if (layer === 'batch') blankBatch(bytes, record.bytesRead())
  else if (layer === 'udp') bytes.subarray(CLEAR_BYTES).fill(BLANK)
  else if (name === 'frame_set') blankFrames(bytes, shown, record.bytesRead())
  else {
    if (shown !== null) for (const row of maskedRows(shown)) bytes.fill(BLANK, shown.start(row), shown.end(row))
    if (layer === 'signal' && shown !== null) blankSignalBody(bytes, shown)
    if (CARRIERS.has(name)) bytes.subarray(Math.max(1, lastFieldEnd(shown))).fill(BLANK)
    else if (exposure !== 'nowhere' || layer === 'signal') bytes.subarray(record.bytesRead()).fill(BLANK)
  }
  return bytes
}

/** A copy of the bytes that may be hashed: a digest of a typed password could be searched back. */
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
  for (const { start, end } of spans) bytes.fill(BLANK, start, end)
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

function blankPacket(bytes: Buffer, record: LayerRecord, shown: Fields | null): void {
  const id = record.header?.id ?? NaN
  const unmasked = record.unmasked()
  // An unread part starts with the header or with a length, which is kept so that the packet fails as it did.
  const unread = bytes.subarray(afterVarint(bytes, record.bytesRead()))
  if (TOKEN_IDS.has(id)) {
    for (const row of maskedRows(shown)) {
      if (unmasked?.field(row).secrecy === 'secret') blankEncodedRuns(contentOf(bytes, unmasked, row))
    }
    return blankEncodedRuns(unread)
  }
  if (unmasked !== null && record.type.exposure === 'anywhere') {
    for (const row of maskedRows(shown)) contentOf(bytes, unmasked, row).fill(BLANK)
  }
  if (SECRET_IDS.has(id) || record.type.exposure === 'anywhere') unread.fill(BLANK)
  blankTokens(bytes)
}

/** This layer reads no packet, so it blanks the bodies of all that may hold a credential. */
function blankBatch(bytes: Buffer, bytesRead: number): void {
  for (let at = 0; at < bytesRead;) {
    const start = afterVarint(bytes, at)
    const packet = bytes.subarray(start, (at = start + varintAt(bytes, at)))
    const body = packet.subarray(afterVarint(packet, 0))
    if (DOUBTFUL_IDS.has(varintAt(packet, 0) & 0x3ff)) body.fill(BLANK)
    else blankSpans(body, quotedArguments(body.toString('latin1')))
  }
  bytes.subarray(Math.max(bytesRead, CLEAR_BATCH_BYTES)).fill(BLANK)
  blankTokens(bytes)
}

/** Nothing here tells a clear batch from an encrypted one, or what a piece of a split is part of. */
function blankFrames(bytes: Buffer, fields: Fields | null, bytesRead: number): void {
  for (const frame of fields?.children(fields.child('frames')) ?? []) {
    const last = fields?.children(frame).at(-1)
    if (fields === null || last === undefined) continue
    const content = bytes.subarray(fields.end(last), fields.end(frame))
    const isStart = !(fields.numberOf('index', fields.child('split', frame)) > 0)
    if (isStart && HARMLESS_MESSAGES.has(content[0])) continue
    content.subarray(isStart && content[0] === BATCH_ID ? 1 : 0).fill(BLANK)
  }
  bytes.subarray(Math.max(bytesRead, CLEAR_BYTES)).fill(BLANK)
}

/** The body of an HTTP message is open only if the fields show it. */
function blankSignalBody(bytes: Buffer, fields: Fields): void {
  const body = fields.child('body_length')
  const isShown = fields.child('body') !== ABSENT || fields.child('server_data') !== ABSENT
  if (body !== ABSENT && !isShown) bytes.subarray(fields.start(body)).fill(BLANK)
}

function maskedRows(fields: Fields | null): number[] {
  const rows: number[] = []
  for (let row = 0; fields !== null && row < fields.rows; row++) if (fields.field(row).kind === 'masked') rows.push(row)
  return rows
}

function lastFieldEnd(fields: Fields | null): number {
  let end = 0
  for (let row = 1; fields !== null && row < fields.rows; row++) {
    if (fields.end(row) > fields.start(row)) end = Math.max(end, fields.end(row))
  }
  return end
}
