import { LIMITS } from '../../support/limits.ts'
import { NO_BYTES } from '../../support/bytes.ts'
import type { BufferAccount } from '../flows/buffer-account.ts'
import { NONE, type RakNetFrame } from './frame-set.ts'
import { firstWhere } from '../../support/binary-search.ts'
import { WrappingCounter } from './counter.ts'

/** A frame's position in the stream of its direction. The counters are extended past 24 bits, so they never wrap. */
export interface FramePlace {
  readonly frame: number
  readonly datagram: number
  readonly messageIndex: number
  readonly orderIndex: number
  /** When the frame arrived, by the dissector's clock. */
  readonly time: number
}

export function splitKey({ split, channel }: RakNetFrame, { orderIndex }: FramePlace): string {
  return split === null ? '' : `${split.id} ${split.count} ${channel} ${orderIndex}`
}

/** A message that has to wait: for more of its pieces, or for the messages before it. It holds copies. */
export class HeldMessage {
  /** Identifies a split, which its 16-bit id alone does not, since ids wrap. Empty if the message is not split. */
  readonly key: string
  readonly pieceCount: number
  /** The wire size of the pieces seen so far. */
  size = 0
  /** How many of the `size` bytes the capture cut off. */
  missing = 0
  /** An abandoned message's loss has been reported. It is kept only in case the rest does come. */
  state: 'loose' | 'queued' | 'abandoned' | 'gone' = 'loose'
  private readonly pieces = new Map<number, Buffer>()
  readonly frames: number[] = []
  private piecesSeen = 0
  private readonly splitId: number

  /** `first` is the frame that arrived first, which still has to be added. */
  constructor(
    first: RakNetFrame,
    readonly place: FramePlace,
    private readonly held: BufferAccount,
  ) {
    this.key = splitKey(first, place)
    this.splitId = first.split?.id ?? NONE
    this.pieceCount = first.split?.count ?? 1
  }

  get piecesLacking(): number {
    return this.pieceCount - this.piecesSeen
  }

  get isTooLarge(): boolean {
    return this.size > LIMITS.messageBytes
  }

  /** Whether a frame of the same channel is a piece of this message. It is cheaper than comparing keys. */
  takes({ split }: RakNetFrame, { orderIndex }: FramePlace): boolean {
    return split?.id === this.splitId && split.count === this.pieceCount && orderIndex === this.place.orderIndex
  }

  piece(index: number): Buffer | undefined {
    return this.pieces.get(index)
  }

  add({ split, content, missing }: RakNetFrame, frameNumber: number): void {
    const index = split?.index ?? 0
    if (this.piecesLacking === 0 || this.pieces.has(index)) return
    this.piecesSeen++
    this.size += content.length + missing
    this.missing += missing
    if (this.isTooLarge) return this.release()
    this.pieces.set(index, this.held.copy(content))
    if (this.frames.at(-1) !== frameNumber) this.frames.push(frameNumber)
  }

  /** The whole message. If the capture cut it, only its first piece can be trusted to be in place. */
  join(): Buffer {
    const pieces: Buffer[] = []
    while (pieces.length < (this.missing > 0 ? 1 : this.pieceCount)) pieces.push(this.piece(pieces.length) ?? NO_BYTES)
    return pieces.length === 1 ? pieces[0] : Buffer.concat(pieces, this.size)
  }

  release(): void {
    for (const piece of this.pieces.values()) this.held.release(piece)
    this.pieces.clear()
  }
}

/** The messages of one order channel that arrived out of order. */
export class OrderQueue {
  readonly counter = new WrappingCounter()
  /** The messages that wait for an earlier one, sorted by order index. */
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
