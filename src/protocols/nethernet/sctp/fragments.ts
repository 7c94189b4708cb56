import type { BufferAccount } from '../../flows/buffer-account.ts'
import type { Hole } from './ordered-stream.ts'
import { framesOf, type UserMessage } from './reassembly.ts'

/** A batch, or a fragment of one, without its fragment byte. */
export type BatchFragment = Pick<UserMessage, 'bytes' | 'frames'>

/**
 * Joins the messages of one direction of the reliable channel into batches. Each starts with the number of fragments
 * still to come. Nothing marks the first, so after a loss the end of a batch looks just like a whole one.
 */
export class BatchReassembler {
  /** How many more messages belong to the batch under way. */
  private expected = 0
  /** The current batch has lost a fragment, or may have. */
  private isDamaged = false
  private parts: BatchFragment[] = []
  private largestMessage = 0

  constructor(private readonly account: BufferAccount) {}

  get heldBytes(): number {
    return this.parts.reduce((sum, part) => sum + part.bytes.length, 0)
  }

  /** The fragment byte that must come next, or null between batches. */
  get due(): number | null {
    return this.expected === 0 ? null : this.expected - 1
  }

  /** Discards the batch under way. */
  discard(): void {
    this.takeParts()
    this.isDamaged ||= this.expected > 0
  }

  /** Records a loss just before `message`. Returns true if the message will be skipped because of that loss. */
  resumeAfter(loss: Hole, message: Buffer | null): boolean {
    this.takeParts()
    this.isDamaged = message === null || this.mayContinue(loss, message)
    this.expected = 0
    return this.isDamaged
  }

  /** Returns the batch that the message completes. An unexpected fragment byte marks its batch as damaged. */
  add({ bytes, frames }: UserMessage): BatchFragment | null {
    const left = bytes[0]
    const payload = bytes.subarray(1)
    if (this.due !== null && left !== this.due) this.discard()
    const { isDamaged } = this
    this.expected = left
    this.largestMessage = Math.max(this.largestMessage, bytes.length)
    if (left === 0) this.isDamaged = false
    if (isDamaged) return null
    if (left > 0) {
      this.parts.push({ bytes: this.account.copy(payload), frames })
      return null
    }
    if (this.parts.length === 0) return { bytes: payload, frames }
    const parts = [...this.takeParts(), { bytes: payload, frames }]
    return { bytes: Buffer.concat(parts.map((part) => part.bytes)), frames: framesOf(parts) }
  }

  private takeParts(): BatchFragment[] {
    const parts = this.parts.splice(0)
    for (const part of parts) this.account.release(part.bytes)
    return parts
  }

  /** Whether the message after a hole can be a later fragment of a batch that began in the hole, or before it. */
  private mayContinue({ messages, last }: Hole, message: Buffer): boolean {
    if (last.leadByte !== null) return last.leadByte > 0
    if (messages <= this.expected) return messages < this.expected
    // Only a message of the sender's fragment size has a continuation, and no message is larger.
    return Math.max(this.largestMessage, message.length) <= last.mostBytes
  }
}
