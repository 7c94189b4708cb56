import type { Stamp, TcpSegment } from '../../model/origin.ts'
import type { Flows } from './flows.ts'
import type { IpPacket } from './ip.ts'

const SHORTEST_HEADER = 20

/** Ports (4), sequence (4), acknowledged (4), header length (1), flags (1), and more. Null if that is not all there. */
export function readTcp(packet: IpPacket, stamp: Stamp, flows: Flows): TcpSegment | null {
  const { bytes, start, length } = packet
  const headerLength = (bytes[start + 12] >> 4) * 4
  if (start + SHORTEST_HEADER > bytes.length || headerLength < SHORTEST_HEADER || headerLength > length) return null
  const { source, destination, flow } = flows.endsOf(packet)
  const payload = bytes.subarray(start + headerLength, start + length)
  return {
    stamp,
    source,
    destination,
    carrier: 'tcp',
    parent: null,
    flow,
    bytes: payload,
    missing: length - headerLength - payload.length,
    sequence: bytes.readUInt32BE(start + 4),
    acknowledged: bytes.readUInt32BE(start + 8),
    flags: bytes[start + 13],
  }
}
