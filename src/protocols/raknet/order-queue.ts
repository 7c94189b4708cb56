import { firstWhere } from '../../support/binary-search.ts'
import { WrappingCounter } from './counter.ts'
import type { FramePlace, HeldMessage } from './message.ts'

/** The messages of one order channel that arrived out of order. */
export class OrderQueue {
  readonly counter = new WrappingCounter()
  /** By order index, ascending. */
  readonly waiting: HeldMessage[] = []
  /** Where the message before `next` arrived. Null until one has been delivered or skipped. */
  previous: FramePlace | null = null

  /** `next` is the order index to deliver next. */
  constructor(public next: number) {
    this.counter.advance(next)
  }

  /** The waiting message with the index `next`, if there is one. */
  get due(): HeldMessage | undefined {
    return this.waiting[0]?.place.orderIndex === this.next ? this.waiting[0] : undefined
  }

  /** Does nothing if another message has the same order index. */
  insert(message: HeldMessage): void {
    const index = message.place.orderIndex
    const at = firstWhere(this.waiting.length, (other) => this.waiting[other].place.orderIndex >= index)
    if (this.waiting[at]?.place.orderIndex === index) return
    this.waiting.splice(at, 0, message)
    message.state = 'queued'
  }

  /** Moves past the message that arrived at this place. */
  pass(place: FramePlace): void {
    if (this.due !== undefined) this.waiting.shift()
    this.previous = place
    this.next++
  }
}
