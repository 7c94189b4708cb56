import { u16 } from './ether-type.ts'

export const TCP = 6
export const UDP = 17

/** What an IP header says of its payload. */
export interface IpPacket {
  /** Holds the source address at `addressesAt`, and the destination right after it. */
  readonly header: Buffer
  readonly addressesAt: number
  readonly addressBytes: 4 | 16
  readonly ttl: number
  protocol: number
  /** The payload starts at `start`. `bytes` may end before it does, or go on with a link's trailer. */
  bytes: Buffer
  start: number
  /** The payload's length by the IP header. It is negative if the headers alone are longer. */
  length: number
  /** How many bytes the capture cut off after `bytes`. */
  cutOff: number
  fragment: Fragment | null
  /** The frames that it was put together from, if it came in fragments. */
  frames: readonly number[] | null
}

export interface Fragment {
  readonly id: number
  readonly offset: number
  readonly isLast: boolean
}

const IPV4_HEADER = 20
const IPV6_HEADER = 40
const EXTENSION = { hopByHop: 0, routing: 43, fragment: 44, authentication: 51, destination: 60 } as const
const EXTENSIONS: ReadonlySet<number> = new Set(Object.values(EXTENSION))

/** Null if there is no whole IP header at `start`. */
export function readIp(bytes: Buffer, start: number, cutOff: number): IpPacket | null {
  const version = bytes[start] >> 4
  if (version === 4 && start + IPV4_HEADER <= bytes.length) return readIpv4(bytes, start, cutOff)
  if (version === 6 && start + IPV6_HEADER <= bytes.length) return readIpv6(bytes, start, cutOff)
  return null
}

export function startsLikeIp(bytes: Buffer, start: number): boolean {
  return bytes[start] >> 4 === 4 || bytes[start] >> 4 === 6
}

export function mayLeadToPorts(protocol: number): boolean {
  return protocol === UDP || protocol === TCP || EXTENSIONS.has(protocol)
}

/** Moves `start` past extension headers. It stops after a fragment header, since the rest may be in other frames. */
export function skipExtensions(packet: IpPacket): void {
  const { bytes } = packet
  while (packet.fragment === null && EXTENSIONS.has(packet.protocol) && packet.start + 8 <= bytes.length) {
    const { start, protocol } = packet
    let length = 8 + bytes[start + 1] * (protocol === EXTENSION.authentication ? 4 : 8)
    if (protocol === EXTENSION.fragment) {
      const place = u16(bytes, start + 2)
      packet.fragment = fragmentOf(bytes.readUInt32BE(start + 4), place & ~7, (place & 1) === 0)
      length = 8
    }
    packet.protocol = bytes[start]
    packet.start += length
    packet.length -= length
  }
}

function readIpv4(bytes: Buffer, at: number, cutOff: number): IpPacket | null {
  const headerLength = (bytes[at] & 0x0f) * 4
  if (headerLength < IPV4_HEADER) return null
  // A packet that the network card has yet to cut into segments has no length.
  const totalLength = u16(bytes, at + 2) || bytes.length + cutOff - at
  const place = u16(bytes, at + 6)
  return {
    header: bytes,
    addressesAt: at + 12,
    addressBytes: 4,
    ttl: bytes[at + 8],
    protocol: bytes[at + 9],
    bytes,
    start: at + headerLength,
    length: totalLength - headerLength,
    cutOff,
    fragment: fragmentOf(u16(bytes, at + 4), (place & 0x1fff) * 8, (place & 0x2000) === 0),
    frames: null,
  }
}

function readIpv6(bytes: Buffer, at: number, cutOff: number): IpPacket {
  const start = at + IPV6_HEADER
  return {
    header: bytes,
    addressesAt: at + 8,
    addressBytes: 16,
    ttl: bytes[at + 7],
    protocol: bytes[at + 6],
    bytes,
    start,
    // Jumbograms and offloaded packets have no length.
    length: u16(bytes, at + 4) || bytes.length + cutOff - start,
    cutOff,
    fragment: null,
    frames: null,
  }
}

function fragmentOf(id: number, offset: number, isLast: boolean): Fragment | null {
  return offset === 0 && isLast ? null : { id, offset, isLast }
}
