import { field, list } from '../../model/field.ts'
import type { Batch, Gap } from '../../model/handover.ts'
import { NO_BYTES } from '../../support/no-bytes.ts'
import { COMMON_PROBLEMS } from '../../model/problem.ts'
import { recordType, type RecordType, type SummaryLine } from '../../model/record.ts'
import type { Recorder } from '../../model/recorder.ts'
import { ABSENT, type Fields } from '../../model/fields.ts'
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
const BATCH = recordType('batch', 'batch', BATCH_FIELDS, describeBatch)
const GAP = recordType('batch', 'gap', [])
export const BATCH_TYPES: readonly RecordType[] = [BATCH, GAP]

const CIPHER_NAMES: Readonly<Record<CipherMode, string>> = { ctr: 'aes-256-ctr', cfb8: 'aes-256-cfb8' }

export interface Contents {
  /** The cipher, or `closed` if the batch could not be decrypted. Null for a clear batch. */
  readonly encryption: CipherMode | 'closed' | null
  /** Without 0xfe and the checksum. */
  readonly payload: Buffer
  readonly unpacked: Unpacked | null
}

/** Leaves the record ready for further problems, and to be emitted. */
export function beginBatchRecord(recorder: Recorder, batch: Batch, { encryption, payload, unpacked }: Contents): void {
  recorder.begin(BATCH, batch.origin, batch.side, unpacked?.bytes ?? payload)
  recorder.channel = batch.channel
  recorder.length = batch.bytes.length
  recorder.read(BATCH_PROBLEMS, (cursor) => {
    const { tape } = cursor
    cursor.derived(ENCRYPTED, encryption !== null)
    if (encryption !== null && encryption !== 'closed') tape.addText(CIPHER, 0, 0, CIPHER_NAMES[encryption])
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
    cursor.take(unpacked?.flaw?.offset ?? (unpacked === null ? 0 : cursor.left))
  })
  if (unpacked?.flaw) recorder.report(unpacked.flaw.kind, unpacked.flaw.message, unpacked.flaw.offset)
}

export function emitGapRecord(recorder: Recorder, gap: Gap): void {
  recorder.begin(GAP, gap.origin, gap.side, NO_BYTES)
  recorder.channel = gap.channel
  recorder.report(gap.byLimit ? COMMON_PROBLEMS.stateLimit : BATCH_PROBLEMS.gap, gap.reason)
  recorder.emit()
}

const [IS_ENCRYPTED, ONE_PACKET, MORE_PACKETS] = ['encrypted', ' packet', ' packets']

function describeBatch(tape: Fields, line: SummaryLine): undefined {
  const compression = tape.find(COMPRESSION)
  const packets = tape.find(PACKETS)
  const frames = tape.childCount(tape.find(FRAMES))
  if (tape.number(tape.find(ENCRYPTED)) === 1) line.fact().text(IS_ENCRYPTED)
  if (compression !== ABSENT) {
    const name = String(tape.value(compression))
    line.fact().text(name === 'none' ? 'uncompressed' : name)
  }
  if (packets !== ABSENT) {
    line.fact().integer(tape.number(packets))
    line.text(tape.number(packets) === 1 ? ONE_PACKET : MORE_PACKETS)
  }
  if (frames > 1) line.fact().text('from ').integer(frames).text(' frames')
}
