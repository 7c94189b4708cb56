import type { Holding } from '../../flows/holding.ts'
import type { Hole } from './ordered-stream.ts'
import { framesOf, type UserMessage } from './reassembly.ts'

/** The size of a message that is not its batch's last: in game 1.20.50, by SDP's default, and in the game today. */
const KNOWN_CUTS = [10_001, 65_536, 262_144]

/** A batch, or a fragment of one, without its fragment byte. */
type BatchFragment = Pick<UserMessage, 'bytes' | 'frames'>

export interface JoinedBatch extends BatchFragment {
  /** It follows a loss, and may be only the tail of a batch, if its sender fragments at an unusual size. */
  readonly isDoubtful: boolean
}

/** The state of the batch being reassembled. One that is `damaged` has lost a fragment, or may well have. */
type BatchState = 'sound' | 'doubtful' | 'damaged'

/**
 * Joins the messages of one direction of the reliable channel into batches. Each starts with the number of fragments
 * still to come. Nothing marks the first, so after a loss the end of a batch looks just like a whole one.
 */
export class BatchReassembler {
  /** How many more messages belong to the batch under way. */
  private expected = 0
  private state: BatchState = 'sound'
  private parts: BatchFragment[] = []
  /** The size at which this sender was last seen to cut. */
  private cut: number | null = null
  private largestMessage = 0

  constructor(private readonly holding: Holding) {}

  get heldBytes(): number {
    return this.parts.reduce((sum, part) => sum + part.bytes.length, 0)
  }

  /** The fragment byte that must come next, or null between batches. */
  get due(): number | null {
    return this.expected === 0 ? null : this.expected - 1
  }

  /** Gives up the batch under way. */
  discard(): void {
    this.takeParts()
    if (this.expected > 0) this.state = 'damaged'
  }

  /** Takes note of a loss just before `message`. Gives true if the message will be passed over because of it. */
  resumeAfter(loss: Hole, message: Buffer | null): boolean {
    this.takeParts()
    this.state = message === null ? 'doubtful' : this.stateAfter(loss, message)
    this.expected = 0
    return this.state === 'damaged'
  }

  /** Gives the batch that the message completes. A fragment byte that is not due damages the batch that it is in. */
  add({ bytes, frames }: UserMessage): JoinedBatch | null {
    const left = bytes[0]
    const payload = bytes.subarray(1)
    if (this.due !== null && left !== this.due) this.discard()
    const { state } = this
    this.expected = left
    this.largestMessage = Math.max(this.largestMessage, bytes.length)
    if (left > 0) this.cut = bytes.length
    else this.state = 'sound'

    if (state === 'damaged') return null
    if (left > 0) {
      this.parts.push({ bytes: this.holding.copy(payload), frames })
      return null
    }
    const isDoubtful = state === 'doubtful'
    if (this.parts.length === 0) return { bytes: payload, frames, isDoubtful }
    const parts = [...this.takeParts(), { bytes: payload, frames }]
    return { bytes: Buffer.concat(parts.map((part) => part.bytes)), frames: framesOf(parts), isDoubtful }
  }

  private takeParts(): BatchFragment[] {
    const parts = this.parts.splice(0)
    for (const part of parts) this.holding.release(part.bytes)
    return parts
  }

  private stateAfter({ messages, last }: Hole, message: Buffer): BatchState {
    const { fewestBytes, mostBytes, leadByte } = last
    if (leadByte !== null) return leadByte > 0 ? 'damaged' : 'sound'
    if (messages <= this.expected) return messages < this.expected ? 'damaged' : 'sound'
    // Only a message of the size at which its sender cuts has a continuation, and no message is larger than that.
    const smallest = Math.max(fewestBytes, this.largestMessage, message.length)
    if (smallest > mostBytes) return 'sound'
    const cut = message[0] > 0 ? message.length : this.cut
    const couldBeCut = (cut === null ? KNOWN_CUTS : [cut]).some((size) => size >= smallest && size <= mostBytes)
    return couldBeCut ? 'damaged' : 'doubtful'
  }
}
