import { firstWhere } from '../../support/binary-search.ts'
import { widen } from '../../support/bytes.ts'
import { LIMITS } from '../../support/limits.ts'
import { RangeSet } from '../../support/range-set.ts'
import { COPY_SECONDS } from './copies.ts'
import { RoundTrips } from './round-trips.ts'

/** If the receiver sends anything this long after a datagram, it has had time to acknowledge that datagram. */
const ANSWER_SECONDS = 1

interface Unacknowledged {
  readonly number: number
  /** NaN if the capture gives no time. */
  readonly seconds: number
  /** The size of its datagram. */
  readonly bytes: number
  readonly sendings: number
  /** False if an acknowledgement might answer another transmission, and so gives no round-trip time. */
  isTimed: boolean
}

/** The numbered units that one end has sent (RakNet's frame sets, SCTP's chunks), and their ACKs and NACKs. */
export class DeliveryLog {
  readonly roundTrips = new RoundTrips()
  sent = 0
  /** How many of the sent units were retransmissions. */
  resent = 0
  /** How many units the receiver reported lost and never acknowledged. */
  lost = 0
  largestAcknowledged = 0
  /** The number that was sent last. */
  latest: number | null = null
  /** In the order of their numbers. */
  private readonly waiting: Unacknowledged[] = []
  private readonly received = new RangeSet()
  private readonly receivedOrLost = new RangeSet()
  private lowest = Infinity
  private highest = -Infinity
  private highestAcknowledged = -Infinity
  private forgottenUpTo = -Infinity
  private largestForgotten = 0

  /** `bits` is the width of the numbers on the wire. */
  constructor(private readonly bits: 24 | 32) {}

  /** How many numbers the sender has used, whether or not the capture saw each. */
  get span(): number {
    return this.highest - this.lowest + 1
  }

  /** Extends a number from the wire so that it never wraps. The other methods take such numbers. */
  widen(value: number): number {
    return widen(value, this.latest ?? value, this.bits)
  }

  send(number: number, seconds: number, bytes: number, isResend: boolean): void {
    const { waiting } = this
    this.sent++
    if (isResend) this.resent++
    this.latest = number
    this.lowest = Math.min(this.lowest, number)
    this.highest = Math.max(this.highest, number)
    const at = this.placeOf(number)
    const entry = { number, seconds, bytes, sendings: 1, isTimed: !isResend }
    if (at === waiting.length) waiting.push(entry)
    else if (waiting[at].number !== number) waiting.splice(at, 0, entry)
    else waiting[at] = { ...waiting[at], sendings: waiting[at].sendings + 1, isTimed: false }
    if (waiting.length > LIMITS.unacknowledged) this.forgetOlderHalf()
  }

  /** Notes a duplicate. One made by the capture comes at once. A later one is real, and the ACK may be for either. */
  copy(number: number, seconds: number): void {
    const entry: Unacknowledged | undefined = this.waiting[this.placeOf(number)]
    if (entry?.number === number && seconds - entry.seconds > COPY_SECONDS) entry.isTimed = false
  }

  /**
   * Only the newest unit of a range is timed, since the others also include the receiver's delay before it
   * acknowledges.
   */
  acknowledge(first: number, last: number, seconds: number): void {
    if (first <= this.forgottenUpTo) this.noteAcknowledged(this.largestForgotten)
    this.highestAcknowledged = Math.max(this.highestAcknowledged, last)
    const from = this.placeOf(first)
    const answered = this.waiting.splice(from, this.placeOf(last + 1) - from)
    for (const { bytes } of answered) this.noteAcknowledged(bytes)
    const newest = answered.at(-1)
    if (newest?.isTimed) this.roundTrips.add(seconds - newest.seconds)
  }

  /** Whether this number was sent and has not been acknowledged. */
  isWaiting(number: number): boolean {
    return this.waiting[this.placeOf(number)]?.number === number
  }

  /** The range is cut to the numbers that the sender has used, so that a corrupt range cannot inflate the count. */
  reportLost(first: number, last: number): void {
    const [from, to] = [Math.max(first, this.lowest), Math.min(last, this.highest)]
    if (from <= to) this.lost += this.receivedOrLost.add(from, to)
  }

  /** These datagrams arrived, so an earlier report of their loss was caused by reordering. */
  reportReceived(first: number, last: number): void {
    this.lost = Math.max(0, this.lost + this.receivedOrLost.add(first, last) - this.received.add(first, last))
  }

  noteAcknowledged(bytes: number): void {
    this.largestAcknowledged = Math.max(this.largestAcknowledged, bytes)
  }

  /** Counts the overdue datagrams that are larger than any acknowledged one. They suggest an MTU that is too high. */
  ignored(receiverLastHeard: number): { readonly sendings: number; readonly largest: number } {
    let [sendings, largest] = [0, 0]
    for (const entry of this.waiting) {
      const isOverdue = entry.number < this.highestAcknowledged || entry.seconds + ANSWER_SECONDS < receiverLastHeard
      if (!isOverdue || entry.bytes <= this.largestAcknowledged) continue
      sendings += entry.sendings
      largest = Math.max(largest, entry.bytes)
    }
    return { sendings, largest }
  }

  private forgetOlderHalf(): void {
    for (const { number, bytes } of this.waiting.splice(0, this.waiting.length >> 1)) {
      this.forgottenUpTo = Math.max(this.forgottenUpTo, number)
      this.largestForgotten = Math.max(this.largestForgotten, bytes)
    }
  }

  /** The index of the first entry that has at least this number. */
  private placeOf(number: number): number {
    return firstWhere(this.waiting.length, (at) => this.waiting[at].number >= number)
  }
}
