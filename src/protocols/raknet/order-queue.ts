import { firstWhere } from '../../support/binary-search.ts'
import { Counter } from './counter.ts'
import type { Message, Place } from './message.ts'

/** The messages of one order channel that came before their turn. */
export class OrderQueue {
  readonly counter = new Counter()
  /** By order index, ascending. */
  readonly waiting: Message[] = []
  /** Where the message before `next` arrived. Null until one has had its turn. */
  previous: Place | null = null

  /** `next` is the order index whose turn it is. */
  constructor(public next: number) {
    this.counter.advance(next)
  }

  /** The first waiting message, if its turn has come. */
  get due(): Message | undefined {
    return this.waiting[0]?.place.orderIndex === this.next ? this.waiting[0] : undefined
  }

  /** Leaves the message loose if another already has its place. */
  insert(message: Message): void {
    const index = message.place.orderIndex
    const at = firstWhere(this.waiting.length, (other) => this.waiting[other].place.orderIndex >= index)
    if (this.waiting[at]?.place.orderIndex === index) return
    this.waiting.splice(at, 0, message)
    message.state = 'queued'
  }

  /** The message at this place has had its turn. */
  pass(place: Place): void {
    if (this.due !== undefined) this.waiting.shift()
    this.previous = place
    this.next++
  }
}
