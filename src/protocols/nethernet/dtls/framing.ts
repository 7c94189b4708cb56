import type { Cursor } from '../../../model/cursor.ts'
import type { Field, Fields } from '../../../model/field.ts'
import { recordType, type RecordType } from '../../../model/record.ts'
import { listed } from '../../../support/text.ts'
import { integer, long } from '../fields.ts'

export const CONTENT = { changeCipherSpec: 20, alert: 21, handshake: 22, applicationData: 23, ack: 26 } as const
export const PLAIN_HEADER_BYTES = 13

/** One record of a datagram, as its header describes it. */
export interface WireRecord {
  /** The record's bytes, including its header. Valid only during the call. */
  readonly bytes: Buffer
  readonly headerBytes: number
  /** How many bytes are missing, compared with the length in the header. */
  readonly lacking: number
  /** Null in DTLS 1.3's unified header, which hides the type and the sequence number. */
  readonly plain: { readonly type: number; readonly epoch: number; readonly sequence: number } | null
}

/** u8 type, u16 version, u16 epoch, u48 sequence number, u16 length. */
export function startsWithPlainHeader(bytes: Buffer): boolean {
  const isDtlsVersion = bytes[1] === 0xfe && (bytes[2] === 0xfd || bytes[2] === 0xff)
  return bytes.length >= PLAIN_HEADER_BYTES && bytes[0] >= 20 && bytes[0] <= 26 && isDtlsVersion
}

/** The record at the start of these bytes, or null if they start with no header. */
export function firstRecord(bytes: Buffer, missing: number): WireRecord | null {
  if (startsWithPlainHeader(bytes)) {
    const plain = { type: bytes[0], epoch: bytes.readUInt16BE(3), sequence: bytes.readUIntBE(5, 6) }
    return record(bytes, PLAIN_HEADER_BYTES, bytes.readUInt16BE(11), plain)
  }
  // 001CSLEE: a connection id (which WebRTC never has), a 16-bit sequence number, a length, the epoch's low bits.
  if (bytes[0] >> 4 !== 0b0010) return null
  const hasLength = (bytes[0] & 0x04) !== 0
  const headerBytes = 1 + sequenceBytes(bytes) + (hasLength ? 2 : 0)
  if (bytes.length < headerBytes) return null
  const length = hasLength ? bytes.readUInt16BE(headerBytes - 2) : bytes.length + missing - headerBytes
  return record(bytes, headerBytes, length, null)
}

export function sequenceBytes(unifiedHeader: Buffer): number {
  return unifiedHeader[0] & 0x08 ? 2 : 1
}

function record(from: Buffer, headerBytes: number, length: number, plain: WireRecord['plain']): WireRecord {
  const bytes = from.subarray(0, headerBytes + length)
  return { bytes, headerBytes, lacking: headerBytes + length - bytes.length, plain }
}

export const EPOCH = integer('epoch', 'u16')
export const SEQUENCE = long('sequence_number', 'u48')

/** Every DTLS record shows the number of the record on the wire that it came in. */
export function dtlsType(
  name: string,
  fields: readonly Field[] = [],
  describe?: (fields: Fields) => string,
): RecordType {
  return recordType('dtls', name, [EPOCH, SEQUENCE, ...fields], describe ?? describeNumber)
}

export function addRecordNumber(cursor: Cursor, epoch: number | null, sequence: number | null): void {
  if (epoch !== null) cursor.derived(EPOCH, epoch)
  if (sequence !== null) cursor.derived(SEQUENCE, sequence)
}

function describeNumber(fields: Fields): string {
  const [epoch, sequence] = [fields.textOf('epoch'), fields.textOf('sequence_number')]
  return listed(epoch && `epoch ${epoch}`, sequence && `#${sequence}`)
}
