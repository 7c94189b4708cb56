import type { Side } from '../../model/connection.ts'
import type { RecordBuilder } from '../../records/recorder.ts'
import { count } from '../../support/text.ts'
import { RangeSet } from '../../support/range-set.ts'
import type { BufferAccount } from '../flows/buffer-account.ts'
import { graceSeconds, lostDatagrams, unreadableTail, type Loss } from '../flows/loss.ts'
import { MISSING, type DatagramRange } from './acknowledgement.ts'
import { WrappingCounter } from './counter.ts'
import { DatagramWindow } from './datagram-window.ts'
import { IS_COPY, IS_LATE, NONE, RESENDS, type FrameSet, type RakNetFrame } from './frame-set.ts'
import { LossProof } from './loss-proof.ts'
import { RAKNET_PROBLEMS } from './problems.ts'
import { Reassembler, type MessageListener } from './reassembler.ts'

/** One direction of a connection. It tells new frames from resends and copies, and passes on the new ones. */
export class FrameStream {
  readonly window: DatagramWindow
  private readonly reassembler: Reassembler
  private readonly messageCounter = new WrappingCounter()
  private readonly seenMessages = new RangeSet()
  private readonly proof: LossProof
  /** The frame in which the highest datagram number came. */
  private lastFrame = 0
  /** How many of the missing datagrams `overtakenLoss` has given. */
  private reportedMissing = 0
  /** The latest reliable frame that the capture cut. It waits briefly, in case a whole copy or resend follows. */
  private cut: { readonly frame: RakNetFrame; readonly time: number; readonly accept: () => void } | null = null

  constructor(
    readonly side: Side,
    fromStart: boolean,
    private readonly held: BufferAccount,
    listener: MessageListener,
  ) {
    this.proof = new LossProof(fromStart)
    this.window = new DatagramWindow(fromStart)
    this.reassembler = new Reassembler(fromStart, this.window, held, listener)
  }

  /** Adds to the frame set's record what it repeats, and gives the frames that are new. */
  arrive(record: RecordBuilder, { sequence, frames }: FrameSet, isWhole: boolean): RakNetFrame[] {
    const datagram = this.window.counter.advance(sequence)
    const arrival = this.window.arrive(datagram)
    if (!isWhole) this.window.lastLoss = Math.max(this.window.lastLoss, datagram)
    if (datagram === this.window.counter.highest) this.lastFrame = record.origin.stamp.number
    const isCut = !isWhole && record.length > record.bytes.length
    if (isCut && arrival !== 'copy') this.window.lastCut = Math.max(this.window.lastCut, datagram)
    const fresh = frames.filter((frame) => this.isFresh(frame, arrival === 'copy'))
    if (arrival === 'copy') {
      record.annotate(IS_COPY, 1)
      record.report(RAKNET_PROBLEMS.copy, `a copy of datagram ${sequence}, made by the capture or the network`)
    } else if (fresh.length < frames.length) {
      record.annotate(RESENDS, frames.length - fresh.length)
      record.report(RAKNET_PROBLEMS.resend, `resends ${count(frames.length - fresh.length, 'frame')}`)
    }
    if (arrival === 'after_ack') record.annotate(IS_LATE, 1)
    return fresh
  }

  /** Takes the frames that `arrive` gave, and delivers the messages that they complete. */
  reassemble(fresh: readonly RakNetFrame[], sequence: number, frameNumber: number, time: number): void {
    const datagram = this.window.counter.widen(sequence)
    for (const frame of fresh) {
      const messageIndex = frame.messageIndex === NONE ? NONE : this.messageCounter.widen(frame.messageIndex)
      this.proof.see(frame, datagram, messageIndex)
      if (frame.missing === 0 || messageIndex === NONE) {
        this.reassembler.accept(frame, frameNumber, datagram, messageIndex, time)
      } else {
        this.releaseCut(true)
        const kept = { ...frame, content: this.held.copy(frame.content) }
        this.cut = {
          frame: kept,
          time,
          accept: () => this.reassembler.accept(kept, frameNumber, datagram, messageIndex, time),
        }
      }
    }
  }

  /** Reports as lost the messages whose retransmission is overdue. */
  expire(time: number): void {
    if (this.cut !== null && time - this.cut.time > graceSeconds(0)) this.releaseCut(true)
    this.reassembler.expire(time)
  }

  flush(byLimit: boolean, hasReceiverClosed: boolean): void {
    this.releaseCut(true)
    if (hasReceiverClosed) this.reassembler.dropUnsentSplits()
    this.reassembler.flush(byLimit)
  }

  /** Adds to the record of an ACK that the other side sent. */
  acknowledge(record: RecordBuilder, ranges: readonly DatagramRange[]): void {
    let unseen = 0
    for (const range of ranges) unseen += this.window.acknowledge(range)
    if (unseen === 0) return
    record.annotate(MISSING, unseen)
    record.report(RAKNET_PROBLEMS.missing, `acknowledges ${count(unseen, 'datagram')} that the capture has not shown`)
  }

  /**
   * Call this before a batch is delivered. Unordered batches, as SerenityJS sends them, do not wait for a lost one, so
   * the loss must be reported as soon as an ACK proves it. The session rules would otherwise judge a broken stream.
   */
  overtakenLoss(): Loss | null {
    const fresh = this.window.missing - this.reportedMissing
    if (fresh <= 0 || !this.proof.hasOvertakenHole(this.seenMessages)) return null
    this.reportedMissing = this.window.missing
    return acknowledgedLoss(fresh)
  }

  /**
   * Call this after the connection has ended. It returns a loss that may have held a batch although the order indexes
   * show no hole.
   */
  unprovenLoss(lastUnreadableFrame: number): Loss | null {
    const { window, proof } = this
    if (proof.leavesRoomForBatch(window, this.seenMessages)) {
      if (window.missing > this.reportedMissing) return acknowledgedLoss(window.missing - this.reportedMissing)
      if (this.reportedMissing > 0) return null
      return lostDatagrams(
        `the capture lacks all or part of datagram ${window.lastUnread % 2 ** 24}, which may have held a batch`,
      )
    }
    return lastUnreadableFrame > this.lastFrame && !proof.isFinal ? unreadableTail(lastUnreadableFrame) : null
  }

  private releaseCut(isAccepted: boolean): void {
    const { cut } = this
    if (cut === null) return
    this.cut = null
    if (isAccepted) cut.accept()
    this.held.release(cut.frame.content)
  }

  private isFresh({ messageIndex, missing }: RakNetFrame, isInCopy: boolean): boolean {
    if (missing === 0 && messageIndex === this.cut?.frame.messageIndex) {
      this.releaseCut(false)
      return true
    }
    return messageIndex === NONE ? !isInCopy : this.seenMessages.add(this.messageCounter.advance(messageIndex)) > 0
  }
}

function acknowledgedLoss(datagrams: number): Loss {
  return lostDatagrams(`the capture lacks ${count(datagrams, 'datagram')} that the receiver acknowledged`)
}
