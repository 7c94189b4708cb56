import type { Gap } from '../../model/handover.ts'
import { NO_BYTES } from '../../support/bytes.ts'
import { BLOCK } from './cipher.ts'
import type { Match, Window } from './keystream-search.ts'

/** What is known of batches that were sent and are not in the capture. */
export type MissingBatches = Pick<Gap, 'fewestBytes' | 'mostBytes' | 'mostBatches' | 'lastBytes'>

/** Where one direction's next batch stands in its cipher stream, as closely as the capture tells. */
export class StreamPosition implements Window {
  offset = 0
  counter = 0
  moreBytes = 0
  moreBatches = 0
  private lastBlock: Buffer | null = null
  private lastBlockLength = 0

  get tail(): Buffer {
    return this.lastBlock?.subarray(BLOCK - this.lastBlockLength) ?? NO_BYTES
  }

  get isExact(): boolean {
    return this.moreBytes === 0 && this.moreBatches === 0
  }

  /** A copy that later batches do not change. */
  snapshot(): Window {
    const { offset, counter, moreBytes, moreBatches } = this
    return {
      offset,
      counter,
      moreBytes,
      moreBatches,
      tail: this.lastBlock === null ? NO_BYTES : Buffer.from(this.tail),
    }
  }

  settle(offset: number, counter: number): void {
    this.offset = offset
    this.counter = counter
    this.moreBytes = this.moreBatches = 0
  }

  /** Takes away the uncertainty that an earlier window had. */
  resolve({ offset, counter, moreBytes, moreBatches }: Window, match: Match): void {
    this.offset += match.offset - offset
    this.counter += match.counter - counter
    this.moreBytes -= moreBytes
    this.moreBatches -= moreBatches
  }

  pass(ciphertext: Buffer): void {
    this.offset += ciphertext.length
    this.counter++
    this.keepTail(ciphertext)
  }

  skip(gap: MissingBatches, isEncrypted: boolean): void {
    const fewest = isEncrypted ? gap.fewestBytes : 0
    this.offset += fewest
    this.moreBytes += Math.max(0, gap.mostBytes - fewest)
    this.moreBatches += gap.mostBatches
    if (isEncrypted && gap.lastBytes !== undefined) this.keepTail(gap.lastBytes)
  }

  private keepTail(ciphertext: Buffer): void {
    const lastBlock = (this.lastBlock ??= Buffer.alloc(BLOCK))
    const fresh = Math.min(ciphertext.length, BLOCK)
    const start = ciphertext.length - BLOCK
    if (fresh < BLOCK) lastBlock.copyWithin(0, fresh)
    for (let at = BLOCK - fresh; at < BLOCK; at++) lastBlock[at] = ciphertext[start + at]
    this.lastBlockLength = Math.min(this.lastBlockLength + fresh, BLOCK)
  }
}
