import type { GameHeader } from '../../model/record.ts'

export interface Header extends GameHeader {
  /** The header's size in bytes, which is also the offset of the body. */
  readonly size: number
}

/** The packets that the dissector itself depends on. Their ids have never changed. */
export const PACKET_ID = {
  login: 1,
  handshake: 3,
  networkSettings: 143,
  requestNetworkSettings: 193,
} as const

export const BYTE_HEADER_SIZE = 3
const LONGEST_VARINT = 5

/** A varint: ten bits of id, two of sender and two of target. Null if the bytes are no such thing. */
export function readHeader(bytes: Buffer, protocol: number | null = null): Header | null {
  if (protocol !== null && hasByteHeaders(protocol)) return readByteHeader(bytes)
  let value = 0
  for (let at = 0; at < bytes.length && at < LONGEST_VARINT; at++) {
    if (at < 2) value |= (bytes[at] & 0x7f) << (7 * at)
    else if ((bytes[at] & 0x7f) !== 0) return null
    if (bytes[at] < 0x80) return { id: value & 0x3ff, sender: (value >> 10) & 3, target: value >> 12, size: at + 1 }
  }
  return null
}

/** Reads the header used with RakNet 8, which has one byte each for id, sender and target. */
function readByteHeader(bytes: Buffer): Header | null {
  return bytes.length < BYTE_HEADER_SIZE
    ? null
    : { id: bytes[0], sender: bytes[1], target: bytes[2], size: BYTE_HEADER_SIZE }
}

/** Versions 1.2 to 1.5 used RakNet 8. */
function hasByteHeaders(protocol: number): boolean {
  return protocol >= 130 && protocol < 282
}
