import type { SideView } from '../../model/connection.ts'
import type { DeliveryLog, RoundTrips } from './delivery-log.ts'
import type { Moment } from './moment.ts'
import { crc32 } from 'node:zlib'
import type { LayerRecord } from '../../model/record.ts'

/** What a datagram adds to the counts of its sender. */
export interface DatagramFacts {
  bytes: number
  resends: number
  isNack: boolean
  isCopy: boolean
  /** The datagram has a sequence number, by which its layer detects a duplicate. */
  isNumbered: boolean
}

/** All that one end of a connection has sent. */
export class Flow {
  /** Only what the filter lets through. Every other member covers the whole connection, for the notes and the ending. */
  readonly counted = { datagrams: 0, bytes: 0, resends: 0, nacks: 0, copies: 0 }
  datagrams = 0
  copies = 0
  numbered: Numbered = 'unseen'
  /** Acknowledged by the receiver, and not in the capture. */
  missing = 0
  lastHeard: Moment | null = null
  /** Datagrams since the other end was last heard. */
  unanswered = 0
  /** Made when first needed, since a flood has a million flows that need none of them. */
  deliveries: DeliveryLog | null = null
  iceRoundTrips: RoundTrips | null = null
  iceCheck: { readonly id: string; readonly seconds: number } | null = null

  constructor(readonly side: SideView) {}

  add({ bytes, resends, isNack, isCopy, isNumbered }: DatagramFacts, matches: boolean): void {
    const { counted } = this
    if (isNumbered && this.numbered !== 'copied') this.numbered = isCopy ? 'copied' : 'single'
    if (isCopy) this.copies++
    else this.datagrams++
    if (!matches) return
    if (isCopy) return void counted.copies++
    counted.datagrams++
    counted.bytes += bytes
    counted.resends += resends
    if (isNack) counted.nacks++
  }
}

/** A copy comes within this time of its original. */
export const COPY_SECONDS = 0.01
/**
 * Equal bytes within this time are a copy. Senders also repeat ACKs and hellos themselves, so the window depends on
 * whether the sender's numbered datagrams were seen twice.
 */
const WINDOW_SECONDS = { unseen: 0.0005, single: 0, copied: COPY_SECONDS }
const SLOTS = 4096

/** What the capture has shown of a sender's numbered datagrams, whose duplicates are certain. */
export type Numbered = keyof typeof WINDOW_SECONDS

/** Finds copies among the datagrams that carry no number of their own: ACKs, pings, handshakes and ICE checks. */
export class CopyFinder {
  private readonly hashes = new Uint32Array(SLOTS)
  private readonly times = new Float64Array(SLOTS).fill(-Infinity)

  /** Also remembers the record. */
  isCopy({ bytes, side, origin }: LayerRecord, numbered: Numbered): boolean {
    const window = WINDOW_SECONDS[numbered]
    if (window === 0) return false
    const { source, destination, stamp } = origin
    const sender = side === null ? crc32(source.text + destination.text) : 2 * side.connection.number + side.index
    // The sender is mixed in afterwards. As the CRC's seed, it could cancel a difference in the first bytes.
    const hash = (crc32(bytes) + Math.imul(sender, 0x9e3779b1)) >>> 0
    const slot = hash % SLOTS
    if (this.hashes[slot] === hash && Math.abs(stamp.elapsed - this.times[slot]) < window) return true
    this.hashes[slot] = hash
    this.times[slot] = stamp.elapsed
    return false
  }
}
