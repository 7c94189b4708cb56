import type { Cursor } from '../../../model/cursor.ts'
import { group } from '../../../model/field.ts'
import { padded } from '../../../support/bytes.ts'
import { integer } from '../fields.ts'

export const COMMON_HEADER_BYTES = 12
const CHUNK_HEADER_BYTES = 4

const SOURCE_PORT = integer('source_port', 'u16')
const DESTINATION_PORT = integer('destination_port', 'u16')
const VERIFICATION_TAG = integer('verification_tag', 'u32')
const CHECKSUM = integer('checksum', 'u32le')
export const COMMON_HEADER = group('sctp', [SOURCE_PORT, DESTINATION_PORT, VERIFICATION_TAG, CHECKSUM])

/** The checksum is not tested: DTLS has authenticated the bytes, and RFC 9653 lets it be zero. */
export function readCommonHeader(cursor: Cursor): void {
  cursor.open(COMMON_HEADER)
  cursor.u16(SOURCE_PORT)
  cursor.u16(DESTINATION_PORT)
  cursor.u32(VERIFICATION_TAG)
  cursor.u32le(CHECKSUM)
  cursor.close()
}

/** A chunk is u8 type, u8 flags, u16 length (with these four bytes), a value. Returns 0 if none fits at this offset. */
export function chunkLength(packet: Buffer, at: number): number {
  if (at + CHUNK_HEADER_BYTES > packet.length) return 0
  const length = packet.readUInt16BE(at + 2)
  return length >= CHUNK_HEADER_BYTES && at + length <= packet.length ? length : 0
}

/** Whether the bytes are a common header and whole chunks. */
export function isSctp(packet: Buffer): boolean {
  let at = COMMON_HEADER_BYTES
  do {
    const length = chunkLength(packet, at)
    if (length === 0) return false
    at += padded(length)
  } while (at < packet.length)
  return true
}
