import { LIMITS } from '../../support/limits.ts'
import type { BufferAccount } from '../flows/buffer-account.ts'
import { graceSeconds, type Loss } from '../flows/loss.ts'
import type { DatagramWindow } from './datagram-window.ts'
import { NONE, type RakNetFrame } from './frame-set.ts'
import { LARGEST_FRAME, lostMessages, lostSplit } from './loss.ts'
import { HeldMessage, OrderQueue, splitKey, type FramePlace } from './message.ts'

/** How long to wait for the retransmission of unacknowledged data. RakNet itself times out after ten seconds. */
const RESEND_SECONDS = 20
const KEPT_ABANDONED = 8

export interface MessageListener {
  /** The bytes are borrowed. `missing` more were cut off by the capture. */
  message(bytes: Buffer, missing: number, frames: readonly number[]): void
  loss(loss: Loss): void
  /** The capture began in mid-connection. The arguments are upper bounds on what was sent before it began. */
  missedStart(messages: number, bytes: number): void
}

/** Turns one direction's frames, with resends already removed, into whole messages in the order of sending. */
export class Reassembler {
  /** How many messages are held, whole or not. */
  private heldMessages = 0
  private readonly queues = new Map<number, OrderQueue>()
  private readonly splits = new Map<string, HeldMessage>()
  private readonly abandoned: HeldMessage[] = []

  constructor(
    private readonly fromStart: boolean,
    private readonly window: DatagramWindow,
    private readonly held: BufferAccount,
    private readonly listener: MessageListener,
  ) {}

  accept(frame: RakNetFrame, frameNumber: number, datagram: number, messageIndex: number, time: number): void {
    const queue = frame.orderIndex === NONE ? null : this.queueFor(frame)
    const orderIndex = queue === null ? NONE : queue.counter.advance(frame.orderIndex)
    const place: FramePlace = { frame: frameNumber, datagram, messageIndex, orderIndex, time }
    if (frame.split !== null) {
      this.acceptPiece(frame, place, queue)
    } else if (queue !== null && (orderIndex > queue.next || (orderIndex === queue.next && queue.due))) {
      const message = this.hold(frame, place)
      queue.insert(message)
      if (message.state !== 'queued') this.deliver(message)
    } else {
      // Resends are already removed, so an order index that was passed is late or misnumbered. It is still shown.
      if (orderIndex === queue?.next) queue.pass(place)
      this.listener.message(frame.content, frame.missing, [frameNumber])
    }
    if (queue !== null) this.deliverDue(queue)
    if (this.heldMessages > LIMITS.waitingMessages) this.flush(true)
  }

  /** Reports as lost the messages whose retransmission is overdue. */
  expire(time: number): void {
    if (this.heldMessages === 0) return
    for (const queue of this.queues.values()) while (this.hasTimedOut(queue, time)) this.skip(queue, false)
  }

  /** Reports all missing messages as lost, and delivers the complete ones. */
  flush(byLimit: boolean): void {
    for (const queue of this.queues.values()) while (queue.waiting.length > 0) this.skip(queue, byLimit)
    for (const message of this.splits.values()) this.giveUp(message, byLimit)
    this.abandoned.length = 0
  }

  /**
   * Call this when the receiver has closed. It drops the last split messages if their final pieces were never sent,
   * since nothing was lost there.
   */
  dropUnsentSplits(): void {
    const isUnsent = (message: HeldMessage): boolean =>
      message.piece(message.pieceCount - 1) === undefined &&
      message.missing === 0 &&
      !message.isTooLarge &&
      this.window.lastLoss < message.place.datagram
    for (const { waiting, next } of this.queues.values()) {
      if (!waiting.every((message, at) => message.place.orderIndex === next + at && isUnsent(message))) continue
      for (const message of waiting.splice(0)) this.forget(message)
    }
  }

  private queueFor({ channel, orderIndex, messageIndex }: RakNetFrame): OrderQueue {
    let queue = this.queues.get(channel)
    if (queue === undefined) {
      if (!this.fromStart && this.queues.size === 0) this.listener.missedStart(orderIndex, messageIndex * LARGEST_FRAME)
      this.queues.set(channel, (queue = new OrderQueue(this.fromStart ? 0 : orderIndex)))
    }
    return queue
  }

  private acceptPiece(frame: RakNetFrame, place: FramePlace, queue: OrderQueue | null): void {
    const due = queue?.due
    let message = due?.takes(frame, place) ? due : this.splits.get(splitKey(frame, place))
    if (message !== undefined) {
      message.add(frame, place.frame)
    } else {
      message = this.hold(frame, place)
      this.splits.set(message.key, message)
      if (queue !== null && place.orderIndex < queue.next) this.abandon(message)
      else queue?.insert(message)
    }
    if (message.piecesLacking === 0 && message.state !== 'queued') this.deliver(message)
  }

  private hold(frame: RakNetFrame, place: FramePlace): HeldMessage {
    const message = new HeldMessage(frame, place, this.held)
    message.add(frame, place.frame)
    this.heldMessages++
    return message
  }

  private deliverDue(queue: OrderQueue): void {
    for (let message = queue.due; message?.piecesLacking === 0; message = queue.due) {
      queue.pass(message.place)
      this.deliver(message)
    }
  }

  private deliver(message: HeldMessage): void {
    if (message.isTooLarge) return this.giveUp(message, true)
    const bytes = message.join()
    this.listener.message(bytes, message.size - bytes.length, message.frames)
    this.forget(message)
  }

  private hasTimedOut(queue: OrderQueue, time: number): boolean {
    const { due, previous } = queue
    const blocked = queue.waiting[due === undefined ? 0 : 1]
    if (blocked === undefined) return false
    const startedBeforeCapture = !this.fromStart && previous === null && due?.piece(0) === undefined
    const waited = time - blocked.place.time
    if (startedBeforeCapture || waited > RESEND_SECONDS) return true
    return (
      waited > graceSeconds(queue.next) && this.window.onlyCaptureLost(previous?.datagram ?? 0, blocked.place.datagram)
    )
  }

  /** Reports the queue's first hole or incomplete split as lost, and delivers the messages behind it. */
  private skip(queue: OrderQueue, byLimit: boolean): void {
    const { due, next, previous } = queue
    if (due === undefined) {
      const { orderIndex, messageIndex } = queue.waiting[0].place
      queue.next = orderIndex
      this.listener.loss(lostMessages(next, orderIndex - next, messageIndex - (previous?.messageIndex ?? 0), byLimit))
    } else {
      queue.pass(due.place)
      this.listener.loss(lostSplit(due, byLimit))
      this.abandon(due)
    }
    this.deliverDue(queue)
  }

  private abandon(message: HeldMessage): void {
    message.state = 'abandoned'
    this.abandoned.push(message)
    if (this.abandoned.length > KEPT_ABANDONED) this.forget(this.abandoned.shift() ?? message)
  }

  private giveUp(message: HeldMessage, byLimit: boolean): void {
    if (message.state !== 'abandoned') this.listener.loss(lostSplit(message, byLimit))
    this.forget(message)
  }

  private forget(message: HeldMessage): void {
    if (message.state === 'gone') return
    this.splits.delete(message.key)
    message.state = 'gone'
    message.release()
    this.heldMessages--
  }
}
