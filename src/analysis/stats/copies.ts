// A capture on two interfaces holds each datagram twice. The second one is called a copy, and is not counted as traffic.
import { crc32 } from 'node:zlib'
import type { LayerRecord } from '../../model/record.ts'

/** A copy comes within this time of its original. */
export const COPY_SECONDS = 0.01
/**
 * Equal bytes within this time are a copy. Senders also repeat ACKs and hellos themselves, so the window depends on
 * whether the sender's numbered datagrams were seen twice.
 */
const WINDOW_SECONDS = { unseen: 0.0005, single: 0, copied: COPY_SECONDS }
const SLOTS = 4096

/** Whether a sender's numbered datagrams appear in the capture once, twice, or not yet at all. */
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
