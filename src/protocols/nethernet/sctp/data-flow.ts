import type { Stamp } from '../../../model/origin.ts'
import { LIMITS } from '../../../support/limits.ts'
import type { BufferAccount } from '../../flows/buffer-account.ts'
import { graceSeconds } from '../../flows/loss.ts'
import { ReorderQueue } from '../reorder-queue.ts'
import type { DataChunk, DataHeader, Skipped } from './data-chunk.ts'
import { OrderedStream, type Hole } from './ordered-stream.ts'
import { Reassembly, type UserMessage } from './reassembly.ts'
import { TsnWindow } from './tsn-window.ts'

/** Crossed and repeated INITs can offer several first TSNs. */
const REMEMBERED_INITS = 4
/** The greatest distance from an INIT's TSN at which the first TSN seen still belongs to that INIT. */
const NEAR_START = 2 ** 16
/** If the INIT was not captured, this many TSNs before the first one seen may still arrive. */
const LATE_TSNS = 4096
/** No chunk is taken to be larger than this, or than the largest seen. */
const USUAL_CHUNK_BYTES = 1500

interface FlowListener {
  /** Its bytes are borrowed. */
  message(message: UserMessage, loss: Hole | null): void
  /** The capture lacks these TSNs, which the sender has not abandoned. */
  missing(first: number, last: number, isAcknowledged: boolean): void
}

interface SctpStream {
  readonly ordered: OrderedStream
  readonly unordered: Reassembly
}

/**
 * Turns the DATA of one sender into messages, in the order in which the receiver gets them. A stream sends one message
 * at a time, so once every TSN before a message is accounted for, nothing that it waits for can still come.
 */
export class DataFlow {
  readonly streams = new Map<number, SctpStream>()
  private window: TsnWindow | null = null
  private offeredStarts: number[] = []
  private restartAt: number | null = null
  private acknowledged = -Infinity
  /** The acknowledged TSNs up to `tsn` have had a hole since this capture time. */
  private overdue: { readonly tsn: number; readonly since: number } | null = null
  /** Without an INIT, TSNs below the lowest one seen were sent before the capture began, and are not losses. */
  private earliest = -Infinity
  private readonly waiting = new ReorderQueue<UserMessage>()
  private largestChunk = USUAL_CHUNK_BYTES
  private unseenBytes = 0
  private delivered = 0

  constructor(
    private readonly account: BufferAccount,
    private readonly listener: FlowListener,
  ) {}

  /** An INIT has come after DATA, with a first TSN that no earlier INIT had. */
  get offersRestart(): boolean {
    return this.restartAt !== null
  }

  offerStart(tsn: number, isAfterData: boolean): void {
    if (isAfterData && !this.offeredStarts.includes(tsn)) this.restartAt = tsn
    this.offeredStarts = [tsn, ...this.offeredStarts].slice(0, REMEMBERED_INITS)
  }

  isRepeat({ tsn }: DataHeader): boolean {
    return this.window?.has(this.window.unwrap(tsn)) ?? false
  }

  hasRoomFor({ stream }: Pick<DataHeader, 'stream'>): boolean {
    return this.streams.size < LIMITS.sctpStreams || this.streams.has(stream)
  }

  /** Takes a chunk that is not a retransmission. */
  data(chunk: DataChunk, { number: frame, elapsed }: Stamp): void {
    const window = (this.window ??= this.openWindow(chunk.head.tsn))
    const tsn = window.unwrap(chunk.head.tsn)
    this.earliest = Math.min(this.earliest, tsn)
    this.largestChunk = Math.max(this.largestChunk, chunk.bytes.length)
    if (this.delivered === 0) this.skipMissing(window, Math.min(this.acknowledged, tsn - 1))
    window.add(tsn)
    if (this.hasRoomFor(chunk.head)) this.reassemble(window, chunk, tsn, frame)
    this.release(window)
    this.skipOverdue(window, elapsed)
  }

  acknowledge(tsn: number, { elapsed }: Stamp): void {
    const window = this.windowAt(tsn + 1)
    if (window === null) return
    this.acknowledged = Math.max(this.acknowledged, window.unwrap(tsn))
    this.skipOverdue(window, elapsed)
  }

  /** The sender abandons every chunk up to this TSN that was not received. */
  forward(tsn: number, skipped: readonly Skipped[]): void {
    const window = this.windowAt(tsn)
    if (window === null) return
    for (const last of skipped) if (this.hasRoomFor(last)) this.streamOf(last).ordered.abandoned = last.number
    this.skipMissing(window, Math.min(this.acknowledged, window.unwrap(tsn)))
    this.skipUpTo(window, window.unwrap(tsn))
  }

  /** Stops waiting. Delivers the whole messages, and discards the pieces of all others. */
  flush(): void {
    const { window } = this
    if (window === null) return
    this.skipMissing(window, Math.min(this.acknowledged, window.highest))
    this.skipUpTo(window, window.highest)
    for (const { ordered, unordered } of this.streams.values()) {
      ordered.discardUpTo(window.highest)
      unordered.discardUpTo(window.highest)
    }
  }

  /** Returns true if the capture lacks chunks that were sent. */
  end(): boolean {
    const { window } = this
    if (window === null) return false
    const last = Math.max(this.acknowledged, window.highest)
    const lacksChunks = window.cumulative < last
    this.skipMissing(window, last)
    this.flush()
    return lacksChunks
  }

  /** After `end`: begins anew at the TSN that was offered. */
  restart(): void {
    this.offeredStarts = this.restartAt === null ? [] : [this.restartAt]
    this.window = this.restartAt = this.overdue = null
    this.acknowledged = this.earliest = -Infinity
    this.streams.clear()
  }

  /** Before any DATA is seen, only a TSN at or after the INIT's shows that DATA was sent. */
  private windowAt(tsn: number): TsnWindow | null {
    if (this.window === null && this.startBefore(tsn) !== undefined) this.window = this.openWindow(tsn)
    return this.window
  }

  private openWindow(tsn: number): TsnWindow {
    const start = this.startBefore(tsn)
    if (start !== undefined) return new TsnWindow(start, this.account)
    this.unseenBytes = LIMITS.messageBytes
    this.earliest = tsn
    return new TsnWindow(tsn - LATE_TSNS, this.account)
  }

  private startBefore(tsn: number): number | undefined {
    return this.offeredStarts.find((start) => (tsn - start) >>> 0 < NEAR_START)
  }

  private reassemble(window: TsnWindow, chunk: DataChunk, tsn: number, frame: number): void {
    const { ordered, unordered } = this.streamOf(chunk.head)
    const message = (chunk.head.unordered ? unordered : ordered.reassembly).add(chunk, tsn, frame)
    if (message === null) return
    if (chunk.head.unordered) {
      if (message.tsn <= window.cumulative) unordered.discardUpTo(message.tsn)
      this.listener.message(message, null)
    } else if (message.head.number === ordered.next) {
      this.deliver(message)
    } else {
      ordered.waiting.set(message.head.number, message.tsn)
      this.waiting.add(message.tsn, { ...message, bytes: this.account.copy(message.bytes) })
    }
  }

  /** Stops waiting for acknowledged TSNs that a later one has passed, once no resend of them can be expected. */
  private skipOverdue(window: TsnWindow, now: number): void {
    const { overdue } = this
    if (overdue !== null && now - overdue.since > graceSeconds(this.delivered)) this.skipMissing(window, overdue.tsn)
    if (overdue !== null && overdue.tsn > window.cumulative) return
    const tsn = Math.min(this.acknowledged, window.highest)
    // There is no wait for TSNs from before the capture, for a channel's opening, or for more than a sender has in flight.
    const isWaitedFor = this.delivered > 0 && tsn - window.cumulative < LATE_TSNS
    this.skipMissing(window, isWaitedFor ? Math.min(tsn, this.earliest - 1) : tsn)
    this.overdue = tsn > window.cumulative ? { tsn, since: now } : null
  }

  private skipMissing(window: TsnWindow, last: number): void {
    while (window.cumulative < last) {
      const first = window.cumulative + 1
      const skipped = this.skipHole(window, last)
      if (first > this.earliest) this.listener.missing(first, skipped, skipped <= this.acknowledged)
      this.release(window)
    }
  }

  private skipUpTo(window: TsnWindow, last: number): void {
    while (window.cumulative < last) {
      this.skipHole(window, last)
      this.release(window)
    }
  }

  private skipHole(window: TsnWindow, limit: number): number {
    const before = window.cumulative
    const last = window.skipHole(limit)
    this.unseenBytes += Math.min((last - before) * this.largestChunk, LIMITS.messageBytes)
    return last
  }

  private release(window: TsnWindow): void {
    while (this.waiting.lowest <= window.cumulative) this.deliver(this.takeWaiting(this.waiting.lowest))
  }

  /** Delivers the message, and those that waited only for it. */
  private deliver(first: UserMessage | undefined): void {
    for (let message = first; message !== undefined;) {
      const { ordered } = this.streamOf(message.head)
      this.delivered++
      this.listener.message(message, ordered.pass(message, this.unseenBytes))
      const tsn = ordered.waiting.get(ordered.next)
      message = tsn === undefined ? undefined : this.takeWaiting(tsn)
    }
  }

  private takeWaiting(tsn: number): UserMessage | undefined {
    const message = this.waiting.take(tsn)
    if (message === undefined) return undefined
    this.streamOf(message.head).ordered.waiting.delete(message.head.number)
    this.account.release(message.bytes)
    return message
  }

  private streamOf({ stream: id }: Pick<DataHeader, 'stream'>): SctpStream {
    let stream = this.streams.get(id)
    if (stream === undefined) {
      stream = { ordered: new OrderedStream(this.account), unordered: new Reassembly(this.account) }
      this.streams.set(id, stream)
    }
    return stream
  }
}
