import { quotedArguments } from '../../credentials/passwords/quoted.ts'
import { idsOf, WITH_SECRET_FIELDS, WITH_TOKENS, WITH_TYPED_TEXT } from '../../credentials/secrets.ts'
import { afterVarint, varintAt } from '../../model/wire.ts'
import { ABSENT, field, list, type Fields } from '../../model/field.ts'
import type { Batch, Gap } from '../../model/handover.ts'
import { NO_BYTES } from '../../support/bytes.ts'
import { COMMON_PROBLEMS } from '../../model/problem.ts'
import { type LayerRecord, type Span, recordType, type RecordType, type SummaryLine } from '../../model/record.ts'
import type { RecordBuilder, Recorder } from '../../records/recorder.ts'
import type { CipherMode } from './cipher.ts'
import { BATCH_PROBLEMS } from './problems.ts'
import type { Unpacked } from './unpack.ts'

const ENCRYPTED = field('encrypted', 'bool')
const CIPHER = field('cipher', 'text')
const COMPRESSION = field('compression', 'text')
const HAS_MARKER = field('marker', 'bool')
const COMPRESSED_SIZE = field('compressed_size', 'integer')
const SIZE = field('size', 'integer')
const PACKETS = field('packets', 'integer')
const FRAME = field('', 'integer')
const FRAMES = list('frames', FRAME)

const BATCH_FIELDS = [ENCRYPTED, CIPHER, COMPRESSION, HAS_MARKER, COMPRESSED_SIZE, SIZE, PACKETS, FRAMES]
const BATCH: RecordType = { ...recordType('batch', 'batch', BATCH_FIELDS, describeBatch), hiddenSpans }
export const GAP = recordType('batch', 'gap', [])
export const BATCH_TYPES: readonly RecordType[] = [BATCH, GAP]

const CIPHER_NAMES: Readonly<Record<CipherMode, string>> = { ctr: 'aes-256-ctr', cfb8: 'aes-256-cfb8' }

export interface Contents {
  /** Null for a clear batch. */
  readonly encryption: CipherMode | 'undecrypted' | null
  /** The batch's bytes, without the leading 0xfe and the trailing checksum. */
  readonly payload: Buffer
  readonly unpacked: Unpacked | null
}

/** The caller adds any further problems, and emits the record. */
export function batchRecord(
  recorder: Recorder,
  batch: Batch,
  { encryption, payload, unpacked }: Contents,
): RecordBuilder {
  const record = recorder.begin(BATCH, batch.origin, batch.side, unpacked?.bytes ?? payload)
  record.channel = batch.channel
  record.frames = batch.frames
  record.length = batch.bytes.length
  record.read(BATCH_PROBLEMS, (cursor) => {
    const { tape } = cursor
    cursor.derived(ENCRYPTED, encryption !== null)
    if (encryption !== null && encryption !== 'undecrypted') tape.addText(CIPHER, 0, 0, CIPHER_NAMES[encryption])
    if (unpacked?.compression) {
      const hasMarker = unpacked.framing === 'marker'
      tape.addText(COMPRESSION, 0, 0, unpacked.compression)
      cursor.derived(HAS_MARKER, hasMarker)
      if (unpacked.compression !== 'none') cursor.derived(COMPRESSED_SIZE, payload.length - Number(hasMarker))
    }
    if (unpacked?.bytes) {
      cursor.derived(SIZE, unpacked.bytes.length)
      cursor.derived(PACKETS, unpacked.packets.length)
    }
    cursor.open(FRAMES)
    for (const frame of batch.frames) cursor.derived(FRAME, frame)
    cursor.close()
    cursor.take(unpacked?.problem?.offset ?? (unpacked === null ? 0 : cursor.left))
  })
  if (unpacked?.problem) record.addProblem(unpacked.problem)
  return record
}

export function emitGapRecord(recorder: Recorder, gap: Gap): void {
  const record = recorder.begin(GAP, gap.origin, gap.side, NO_BYTES)
  record.channel = gap.channel
  record.report(gap.byLimit ? COMMON_PROBLEMS.stateLimit : BATCH_PROBLEMS.gap, gap.reason)
  record.emit()
}

function describeBatch(fields: Fields, line: SummaryLine): undefined {
  const compression = fields.find(COMPRESSION)
  const packets = fields.find(PACKETS)
  const frames = fields.childCount(fields.find(FRAMES))
  if (fields.number(fields.find(ENCRYPTED)) === 1) line.fact().text('encrypted')
  if (compression !== ABSENT) {
    const name = String(fields.value(compression))
    line.fact().text(name === 'none' ? 'uncompressed' : name)
  }
  if (packets !== ABSENT) {
    line.fact().integer(fields.number(packets))
    line.text(fields.number(packets) === 1 ? ' packet' : ' packets')
  }
  if (frames > 1) line.fact().text('from ').integer(frames).text(' frames')
}

/** How many bytes stay visible in a batch that cannot be split: its marker and the start of what follows. */
const SHOWN_BYTES = 4
const SENSITIVE_IDS = idsOf(WITH_SECRET_FIELDS, WITH_TOKENS, WITH_TYPED_TEXT)

/** This layer decodes no packet, so it hides the whole body of each packet that may hold a credential. */
function hiddenSpans(record: LayerRecord): Span[] {
  const [bytes, bytesRead] = [record.bytes, record.bytesRead()]
  const spans = [{ start: Math.max(bytesRead, SHOWN_BYTES), end: bytes.length }]
  for (let at = 0; at < bytesRead;) {
    const header = afterVarint(bytes, at)
    const [body, end] = [afterVarint(bytes, header), (at = header + varintAt(bytes, at))]
    const isSensitive = SENSITIVE_IDS.has(varintAt(bytes, header) & 0x3ff)
    const inBody = isSensitive ? [{ start: 0, end: end - body }] : quotedArguments(bytes.toString('latin1', body, end))
    for (const span of inBody) spans.push({ start: body + span.start, end: body + span.end })
  }
  return spans
}
