// A socket shows no headers, so the capture's are made up from the real addresses and ports.
import ipaddr from 'ipaddr.js'
import type { Endpoint } from '../../model/address.ts'
import { REPORT_IP_PROTOCOL } from '../../model/proxy-report.ts'
import { memoised } from '../../support/memoised.ts'

const PROTOCOL = { tcp: 6, udp: 17 } as const
const HOP_LIMIT = 64
const TCP_WINDOW = 0xffff

export const TCP_FLAG = { fin: 0x01, syn: 0x02, ack: 0x10 } as const

export interface TcpHeader {
  readonly sequence: number
  readonly acknowledged: number
  readonly flags: number
}

const addressBytes = memoised(1024, (address: string) => Buffer.from(ipaddr.parse(address).toByteArray()))

export function udpFrame(source: Endpoint, destination: Endpoint, payload: Buffer): Buffer {
  return ipFrame(source, destination, PROTOCOL.udp, 8, payload, (header) => {
    header.writeUInt16BE(8 + payload.length, 4)
    return 6
  })
}

export function tcpFrame(source: Endpoint, destination: Endpoint, tcp: TcpHeader, payload: Buffer): Buffer {
  return ipFrame(source, destination, PROTOCOL.tcp, 20, payload, (header) => {
    header.writeUInt32BE(tcp.sequence >>> 0, 4)
    header.writeUInt32BE(tcp.acknowledged >>> 0, 8)
    header.writeUInt16BE(0x5000 | tcp.flags, 12)
    header.writeUInt16BE(TCP_WINDOW, 14)
    return 16
  })
}

/** An IPv4 packet whose addresses are both 0.0.0.0, so that no peer can have sent it. */
export function reportFrame(json: string): Buffer {
  const frame = Buffer.concat([Buffer.alloc(20), Buffer.from(json)])
  writeIpv4Header(frame, REPORT_IP_PROTOCOL)
  return frame
}

/** Writes the header except for the addresses, which must already be in place for the checksum. */
function writeIpv4Header(frame: Buffer, protocol: number): void {
  frame.writeUInt32BE(0x45000000 + frame.length, 0)
  frame.writeUInt16BE((HOP_LIMIT << 8) | protocol, 8)
  frame.writeUInt16BE(checksum(frame.subarray(0, 20), 0), 10)
}

/** `fill` writes what follows the two ports, and returns where the checksum goes. */
function ipFrame(
  source: Endpoint,
  destination: Endpoint,
  protocol: number,
  headerBytes: number,
  payload: Buffer,
  fill: (header: Buffer) => number,
): Buffer {
  const [from, to] = [addressBytes(source.address), addressBytes(destination.address)]
  const ipBytes = from.length === 4 ? 20 : 40
  const addressesAt = ipBytes - 2 * from.length
  const length = headerBytes + payload.length
  const frame = Buffer.allocUnsafe(ipBytes + length).fill(0, 0, ipBytes + headerBytes)
  frame.set(from, addressesAt)
  frame.set(to, addressesAt + from.length)
  if (from.length === 4) {
    writeIpv4Header(frame, protocol)
  } else {
    frame[0] = 0x60
    frame.writeUInt16BE(length, 4)
    frame.writeUInt16BE((protocol << 8) | HOP_LIMIT, 6)
  }
  const segment = frame.subarray(ipBytes)
  segment.writeUInt16BE(source.port, 0)
  segment.writeUInt16BE(destination.port, 2)
  segment.set(payload, headerBytes)
  const checksumAt = fill(segment)
  // The addresses lie just before the segment, and the rest of the pseudo-header is two numbers.
  segment.writeUInt16BE(checksum(frame.subarray(addressesAt), protocol + length) || 0xffff, checksumAt)
  return frame
}

/** RFC 1071. */
function checksum(bytes: Buffer, sum: number): number {
  let at = 0
  for (; at + 1 < bytes.length; at += 2) sum += (bytes[at] << 8) | bytes[at + 1]
  if (at < bytes.length) sum += bytes[at] << 8
  while (sum > 0xffff) sum = (sum & 0xffff) + (sum >>> 16)
  return ~sum & 0xffff
}
