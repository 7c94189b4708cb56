import { RangeSet } from '../../support/range-set.ts'
import type { DatagramRange } from './acknowledgement.ts'
import { WrappingCounter } from './counter.ts'

type Arrival = 'new' | 'copy' | 'after_ack'

/** Which datagrams of one direction the capture holds, and which it lacks although the receiver got them. */
export class DatagramWindow {
  /** Datagrams that the receiver acknowledged and the capture lacks. */
  missing = 0
  /** The highest number of a datagram that is missing, cut or damaged in the capture. */
  lastLoss = -Infinity
  /** The highest number of a datagram that the capture cut before its last frame. */
  lastCut = -Infinity
  readonly counter = new WrappingCounter()
  private readonly seen = new RangeSet()
  private readonly seenOrAcknowledged = new RangeSet()
  /** Datagrams before this number were sent before the capture began, so they do not count as missing. */
  private first: number

  constructor(fromStart: boolean) {
    this.first = fromStart ? 0 : Infinity
  }

  /** The highest number of a datagram that was sent and is not whole in the capture, or -Infinity. */
  get lastUnread(): number {
    const highestKnown = this.seenOrAcknowledged.highest
    const lastUnseen = highestKnown > this.seen.highest ? highestKnown : this.seen.lastRunStart - 1
    return Math.max(this.lastCut, lastUnseen >= this.first ? lastUnseen : -Infinity)
  }

  /**
   * Counts the datagrams in this range that were neither seen nor acknowledged. Call it after the connection has ended.
   */
  takeNetworkLosses(first: number, last: number): number {
    return first > last ? 0 : this.seenOrAcknowledged.add(first, last)
  }

  hasSeen(sequence: number): boolean {
    return this.seen.has(this.counter.widen(sequence))
  }

  /** Takes the number as `counter` has widened it. */
  arrive(number: number): Arrival {
    if (this.first === Infinity) this.first = number
    if (this.seen.add(number) === 0) return 'copy'
    if (this.seenOrAcknowledged.add(number) > 0) return 'new'
    this.missing--
    return 'after_ack'
  }

  /** Returns how many of these datagrams the capture has not shown. */
  acknowledge({ min, max }: DatagramRange): number {
    const last = this.counter.widen(min) + max - min
    const first = Math.max(this.first, this.counter.widen(min))
    const unseen = first > last ? 0 : this.seenOrAcknowledged.add(first, last)
    if (unseen > 0) this.lastLoss = Math.max(this.lastLoss, last)
    this.missing += unseen
    return unseen
  }

  /** True if the receiver got every datagram from `first` to `last` and the capture lacks one: no resend will come. */
  onlyCaptureLost(first: number, last: number): boolean {
    return this.lastLoss >= first && this.seenOrAcknowledged.covers(Math.max(first, this.first), last)
  }
}
