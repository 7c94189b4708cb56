import { LIMITS } from '../../support/limits.ts'
import { firstWhere } from '../../support/binary-search.ts'
import { RangeSet } from '../../support/range-set.ts'
import { widen } from '../../support/bytes.ts'
import { COPY_SECONDS } from './copies.ts'
import { RoundTrips } from './round-trips.ts'

/** A receiver that is heard this long after a datagram has had time to acknowledge it. */
const ANSWER_SECONDS = 1

interface Unacknowledged {
  readonly number: number
  /** NaN if the capture gives no time. */
  readonly seconds: number
  /** The size of its datagram. */
  readonly bytes: number
  readonly sendings: number
  /** An acknowledgement says nothing of the round trip if it may answer another sending. */
  isTimed: boolean
}

/** What one end has sent under a number (RakNet's frame sets, SCTP's chunks), and what the other end said of it. */
export class DeliveryLog {
  readonly roundTrips = new RoundTrips()
  sent = 0
  /** How many of those repeat something. */
  resent = 0
  /** Reported lost by the receiver, and not found after all. */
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

  /** Undoes the wraps of a number on the wire. The other methods take what this gives. */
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

  /** A copy that the capture made comes at once. A later one may be what the receiver answers. */
  copy(number: number, seconds: number): void {
    const entry: Unacknowledged | undefined = this.waiting[this.placeOf(number)]
    if (entry?.number === number && seconds - entry.seconds > COPY_SECONDS) entry.isTimed = false
  }

  /** Only the newest of a range is timed, since the others also waited for the receiver to send its answer. */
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

  /** Numbers that the capture has no sign of are left out, so a wild range counts for little. */
  reportLost(first: number, last: number): void {
    const [from, to] = [Math.max(first, this.lowest), Math.min(last, this.highest)]
    if (from <= to) this.lost += this.receivedOrLost.add(from, to)
  }

  /** These very datagrams arrived, so any report of their loss was due to reordering. */
  reportReceived(first: number, last: number): void {
    this.lost = Math.max(0, this.lost + this.receivedOrLost.add(first, last) - this.received.add(first, last))
  }

  noteAcknowledged(bytes: number): void {
    this.largestAcknowledged = Math.max(this.largestAcknowledged, bytes)
  }

  /** What is larger than anything acknowledged, although the receiver had the time to answer it. */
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
