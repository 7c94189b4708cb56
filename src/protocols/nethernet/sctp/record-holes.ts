import type { Stamp } from '../../../model/origin.ts'
import { RangeSet } from '../../../support/range-set.ts'

/** RFC 9260, 6.2: a receiver should acknowledge DATA within 200 ms, and must within 500 ms. */
const SACK_SECONDS = { usual: 0.2, most: 0.5 }

/** DTLS record numbers that one end skipped in the capture. */
export interface RecordHole {
  readonly first: number
  readonly last: number
  /** The frames of that end's records before and after the hole. */
  readonly before: Stamp
  readonly after: Stamp
  /** How many DATA chunks of the other end were waiting for a SACK. */
  readonly unacknowledged: number
}

/**
 * Finds the holes in one end's DTLS record numbers that may hide a batch. SCTP's own numbers show a lost chunk only
 * when later DATA or a later SACK is captured, so this covers the last exchange of a connection.
 */
export class RecordHoles {
  /** The latest frame with new DATA. */
  lastDataFrame = 0
  private numbers = new RangeSet()
  private epoch = 0
  private latest: Stamp | null = null
  private hole: RecordHole | null = null
  private lastSackFrame = 0
  /** The other end's DATA chunks since this end's last SACK, and the capture time of the first. */
  private unacknowledged = 0
  private unacknowledgedSince = 0

  record(epoch: number, number: number, stamp: Stamp): void {
    if (epoch < this.epoch) return
    if (epoch > this.epoch) [this.epoch, this.numbers, this.latest] = [epoch, new RangeSet(), null]
    const { latest: before, unacknowledged } = this
    const first = this.numbers.highest + 1
    this.numbers.add(number)
    this.latest = stamp
    if (before === null || number <= first) return
    const wereSacksDue =
      number - first <= unacknowledged && stamp.elapsed - this.unacknowledgedSince >= SACK_SECONDS.usual
    if (wereSacksDue) this.unacknowledged = 0
    else this.hole = { first, last: number - 1, before, after: stamp, unacknowledged }
  }

  data(stamp: Stamp, receiver: RecordHoles): void {
    this.lastDataFrame = stamp.number
    if (receiver.unacknowledged++ === 0) receiver.unacknowledgedSince = stamp.elapsed
  }

  sack(stamp: Stamp): void {
    const { hole } = this
    // A hole among SACKs is assumed to be more SACKs, if the other end sent enough DATA to explain each record.
    if (hole?.after.number === stamp.number && hole.last - hole.first + 1 < hole.unacknowledged) this.hole = null
    this.lastSackFrame = stamp.number
    this.unacknowledged = 0
  }

  /** For a connection that has ended: the last hole, if it may have held DATA, or the SACK of DATA that was not seen. */
  unexplained(peer: RecordHoles): RecordHole | null {
    const { hole } = this
    if (hole === null || this.numbers.covers(hole.first, hole.last)) return null
    const { number: frame, elapsed } = hole.after
    const peerWentOn = peer.latest !== null && peer.latest.number > frame
    const peerHasHole = peer.hole !== null && peer.hole.after.number > hole.before.number
    const sackWouldShow = !peerHasHole && (peer.latest?.elapsed ?? 0) - elapsed > SACK_SECONDS.most
    const isOwnDataKnown = this.lastDataFrame >= frame || peer.lastSackFrame > frame || sackWouldShow
    const isPeerDataKnown = peerWentOn || this.lastSackFrame >= frame
    return isOwnDataKnown && isPeerDataKnown ? null : hole
  }
}
