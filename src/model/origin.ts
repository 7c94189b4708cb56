import { NOWHERE, type Endpoint } from './address.ts'
import type { LogEntry } from './log-entry.ts'

/** A frame's place in the capture. It never changes, so it may be kept. */
export interface Stamp {
  /** Wireshark's frame number. */
  readonly number: number
  /** The frame's length on the wire. */
  readonly length: number
  /** Whole seconds since 1970, or null if the capture gives no time. */
  readonly seconds: number | null
  readonly nanoseconds: number
  /** Seconds since the capture's first frame. A frame with no time has the previous frame's value. */
  readonly elapsed: number
  /** Seconds since the frame before. */
  readonly delta: number
}

/** One record of a capture file. The bytes are borrowed. */
export interface Frame {
  readonly stamp: Stamp
  readonly linkType: number
  readonly bytes: Buffer
  /** Set if the frame comes from a packet log. `bytes` is then the game packet, if the entry has one. */
  readonly entry?: LogEntry | undefined
}

/** Where some bytes came from: the frame that made them readable, their two endpoints, and their parent record. */
export interface Origin {
  readonly stamp: Stamp
  readonly source: Endpoint
  readonly destination: Endpoint
  /** Null for bytes that were not read from a network frame. */
  readonly carrier: 'udp' | 'tcp' | null
  /** The number of the record that carried or completed them. */
  readonly parent: number | null
}

export function originWithin({ stamp, source, destination, carrier }: Origin, parent: number | null): Origin {
  return { stamp, source, destination, carrier, parent }
}

/** The payload of a UDP datagram or a TCP segment. */
export interface IpPayload extends Origin {
  /** Names the two endpoints, and is the same in both directions. */
  readonly flow: string
  /** Borrowed. */
  readonly bytes: Buffer
  /** How many more bytes the payload had on the wire, which the capture cut off. */
  readonly missing: number
}

export interface Datagram extends IpPayload {
  /** The real client, if a PROXY protocol header came before `bytes`. */
  readonly proxiedFor: Endpoint | null
}

export interface TcpSegment extends IpPayload {
  readonly sequence: number
  readonly acknowledged: number
  /** The header's flag byte: 0x01 FIN, 0x02 SYN, 0x04 RST, 0x10 ACK. */
  readonly flags: number
}

/** A channel is packed as its index here. */
export const CHANNELS = [null, 'reliable', 'unreliable'] as const

/** The origin of bytes that come from no capture. */
export const NO_ORIGIN: Origin = {
  stamp: { number: 1, length: 0, seconds: null, nanoseconds: 0, elapsed: 0, delta: 0 },
  source: NOWHERE,
  destination: NOWHERE,
  carrier: null,
  parent: null,
}

export function datagramFromNowhere(bytes: Buffer): Datagram {
  return { ...NO_ORIGIN, flow: '', bytes, missing: 0, proxiedFor: null }
}

/** Seconds since 1970 as exact decimal text, or null. */
export function epochText({ seconds, nanoseconds }: Stamp): string | null {
  if (seconds === null) return null
  if (nanoseconds === 0) return String(seconds)
  const [whole, part] = seconds < 0 ? [`-${-seconds - 1}`, 1e9 - nanoseconds] : [seconds, nanoseconds]
  return `${whole}.${String(part).padStart(9, '0').replace(/0+$/, '')}`
}

/** Writes a stamp as six numbers, for an archive or for another thread. */
export function packStamp(stamp: Stamp, out: { number(value: number): void }): void {
  const { number, length, seconds, nanoseconds, elapsed, delta } = stamp
  for (const value of [number, length, seconds ?? NaN, nanoseconds, elapsed, delta]) out.number(value)
}

export function unpackStamp(from: { number(): number }): Stamp {
  const [number, length, time] = [from.number(), from.number(), from.number()]
  const seconds = Number.isNaN(time) ? null : time
  return { number, length, seconds, nanoseconds: from.number(), elapsed: from.number(), delta: from.number() }
}
