import type { BufferAccount } from '../../flows/buffer-account.ts'
import { ReorderQueue } from '../reorder-queue.ts'
import type { DataChunk, DataHeader } from './data-chunk.ts'

/** More pieces than a message may have, and few enough that a MID times this is still an exact number. */
const POSITIONS_PER_MID = 2 ** 21

/** A whole user message. */
export interface UserMessage {
  /** The header of the message's first chunk, which gives its stream, number and PPID. */
  readonly head: DataHeader
  /** The unwrapped TSN of its first chunk. */
  readonly tsn: number
  readonly bytes: Buffer
  readonly frames: readonly number[]
}

interface BufferedChunk extends UserMessage {
  /** Neighbours in a message have neighbouring positions: TSNs in DATA, and FSNs within a MID in I-DATA. */
  readonly position: number
  /** If the chunk is at one end of a run of consecutive chunks, the position of the other end. */
  otherEnd: number
}

/** Puts together the messages of one stream, either the ordered or the unordered ones. */
export class Reassembly {
  private readonly byPosition = new Map<number, BufferedChunk>()
  private readonly byTsn = new ReorderQueue<BufferedChunk>()

  constructor(private readonly account: BufferAccount) {}

  /** Returns the message that the chunk completes. If the chunk is all of it, its bytes are borrowed. */
  add({ head, bytes: borrowed }: DataChunk, tsn: number, frame: number): UserMessage | null {
    if (head.begins && head.ends) return { head, tsn, bytes: borrowed, frames: [frame] }
    const position = head.fsn === null ? tsn : head.number * POSITIONS_PER_MID + head.fsn
    if (this.byPosition.has(position)) return null
    const bytes = this.account.copy(borrowed)
    const piece: BufferedChunk = { head, tsn, bytes, frames: [frame], position, otherEnd: position }
    this.byPosition.set(position, piece)
    this.byTsn.add(tsn, piece)

    const before = this.byPosition.get(position - 1)
    const after = this.byPosition.get(position + 1)
    const first = before && follows(before, piece) ? this.byPosition.get(before.otherEnd) : piece
    const last = after && follows(piece, after) ? this.byPosition.get(after.otherEnd) : piece
    if (first === undefined || last === undefined) return null
    first.otherEnd = last.position
    last.otherEnd = first.position
    return first.head.begins && last.head.ends ? this.join(first, last) : null
  }

  /** Discards the pieces up to this TSN, whose messages can no longer become whole. */
  discardUpTo(tsn: number, onDiscard?: (piece: UserMessage) => void): void {
    for (let piece; (piece = this.byTsn.takeUpTo(tsn));) {
      this.remove(piece)
      onDiscard?.(piece)
    }
  }

  private join(first: BufferedChunk, last: BufferedChunk): UserMessage | null {
    const pieces: BufferedChunk[] = []
    for (let position = first.position; position <= last.position; position++) {
      const piece = this.byPosition.get(position)
      if (piece === undefined) return null
      pieces.push(piece)
    }
    for (const piece of pieces) this.remove(piece)
    const bytes = Buffer.concat(pieces.map((piece) => piece.bytes))
    return { head: first.head, tsn: first.tsn, bytes, frames: framesOf(pieces) }
  }

  private remove(piece: BufferedChunk): void {
    this.byPosition.delete(piece.position)
    this.byTsn.take(piece.tsn)
    this.account.release(piece.bytes)
  }
}

/** Each frame once, ascending. */
export function framesOf(parts: readonly { readonly frames: readonly number[] }[]): number[] {
  return [...new Set(parts.flatMap((part) => part.frames))].sort((a, b) => a - b)
}

function follows({ head: before }: BufferedChunk, { head: after }: BufferedChunk): boolean {
  // RFC 9260 section 3.3.1 leaves the SSN of an unordered DATA chunk meaningless.
  const isSameMessage = before.number === after.number || (after.unordered && after.fsn === null)
  return isSameMessage && !before.ends && !after.begins
}
