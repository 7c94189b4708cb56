// Builds frames and classic pcap files from the specifications, with no code of the product's.
import { appendFileSync } from 'node:fs'

export const TCP = 6
export const UDP = 17
/** The time of a built file's first frame, unless it is given one. The others follow a millisecond apart. */
const FIRST_TIME = 1_700_000_000

/** Takes `10.0.0.1:5000` or `[fd00::1]:5000`. */
export function parseEndpoint(text: string): { address: Buffer; port: number } {
  const colon = text.lastIndexOf(':')
  const [host, port] = [text.slice(0, colon), Number(text.slice(colon + 1))]
  if (!host.startsWith('[')) return { address: Buffer.from(host.split('.').map(Number)), port }
  const [head, tail = []] = host
    .slice(1, -1)
    .split('::')
    .map((half) => half.split(':').filter(Boolean))
  const groups = [...head, ...Array(8 - head.length - tail.length).fill('0'), ...tail]
  return { address: Buffer.from(groups.map((group) => group.padStart(4, '0')).join(''), 'hex'), port }
}

/** IPv4 or IPv6, as the endpoints are. Their ports are not used. */
export function ipPacket(source: string, destination: string, protocol: number, payload: Buffer): Buffer {
  const addresses = [parseEndpoint(source).address, parseEndpoint(destination).address]
  const isIpv4 = addresses[0].length === 4
  const header = isIpv4
    ? Buffer.of(0x45, 0, 0, 0, 0, 0, 0, 0, 64, protocol, 0, 0)
    : Buffer.of(0x60, 0, 0, 0, 0, 0, protocol, 64)
  if (isIpv4) header.writeUInt16BE(20 + payload.length, 2)
  else header.writeUInt16BE(payload.length, 4)
  return Buffer.concat([header, ...addresses, payload])
}

export function ethernetFrame(packet: Buffer): Buffer {
  const type = packet[0] >> 4 === 4 ? '0800' : '86dd'
  return Buffer.concat([Buffer.from(`020000000002020000000001${type}`, 'hex'), packet])
}

/** The UDP header and the payload. */
export function udpDatagram(source: string, destination: string, payload: Buffer): Buffer {
  const header = headerWithPorts(8, source, destination)
  header.writeUInt16BE(8 + payload.length, 4)
  return Buffer.concat([header, payload])
}

export function udpFrame(source: string, destination: string, payload: Buffer): Buffer {
  return ethernetFrame(ipPacket(source, destination, UDP, udpDatagram(source, destination, payload)))
}

export function tcpFrame(
  source: string,
  destination: string,
  { sequence, acknowledged, flags }: { sequence: number; acknowledged: number; flags: number },
  payload: Buffer,
): Buffer {
  const header = headerWithPorts(20, source, destination)
  header.writeUInt32BE(sequence >>> 0, 4)
  header.writeUInt32BE(acknowledged >>> 0, 8)
  header.set([0x50, flags, 0xff, 0xff], 12)
  return ethernetFrame(ipPacket(source, destination, TCP, Buffer.concat([header, payload])))
}

function headerWithPorts(length: number, source: string, destination: string): Buffer {
  const header = Buffer.alloc(length)
  header.writeUInt16BE(parseEndpoint(source).port, 0)
  header.writeUInt16BE(parseEndpoint(destination).port, 2)
  return header
}

export type TestFrame = Buffer | { bytes: Buffer; time?: number; wireLength?: number }

/** Little-endian, with microseconds. `time` is in seconds since 1970. */
export function pcapFile(frames: TestFrame[], linkType = 1): Buffer {
  const records = frames.flatMap((frame, index) => {
    const given = Buffer.isBuffer(frame) ? { bytes: frame } : frame
    const { bytes, time = FIRST_TIME + index / 1000, wireLength = bytes.length } = given
    const microseconds = Math.round(time * 1e6)
    return [words(Math.floor(microseconds / 1e6), microseconds % 1e6, bytes.length, wireLength), bytes]
  })
  return Buffer.concat([words(0xa1b2c3d4, 0x0004_0002, 0, 0, 262_144, linkType), ...records])
}

export function appendToPcap(path: string, frames: TestFrame[]): void {
  appendFileSync(path, pcapFile(frames).subarray(pcapFile([]).length))
}

/** Reads little-endian classic pcap. */
export function framesOf(pcap: Buffer): { bytes: Buffer; time: number }[] {
  const ticksPerSecond = pcap.readUInt32LE(0) === 0xa1b23c4d ? 1e9 : 1e6
  const frames = []
  for (let at = 24; at < pcap.length;) {
    const end = at + 16 + pcap.readUInt32LE(at + 8)
    const time = pcap.readUInt32LE(at) + pcap.readUInt32LE(at + 4) / ticksPerSecond
    frames.push({ bytes: pcap.subarray(at + 16, end), time })
    at = end
  }
  return frames
}

function words(...values: number[]): Buffer {
  const bytes = Buffer.alloc(4 * values.length)
  values.forEach((value, index) => bytes.writeUInt32LE(value, 4 * index))
  return bytes
}
