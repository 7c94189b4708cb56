import type { Gap } from '../../model/handover.ts'
import { BLOCK } from './cipher.ts'
import type { Match, SearchWindow } from './keystream-search.ts'

/** What is known of batches that were sent and are not in the capture. */
export type MissingBatches = Pick<Gap, 'fewestBytes' | 'mostBytes' | 'mostBatches' | 'lastBytes'>

/** The position of one direction's next batch in its cipher stream, with the uncertainty that gaps have caused. */
export class StreamPosition implements SearchWindow {
  offset = 0
  counter = 0
  moreBytes = 0
  moreBatches = 0
  tail = ''

  get isExact(): boolean {
    return this.moreBytes === 0 && this.moreBatches === 0
  }

  /** A copy that later batches do not change. */
  snapshot(): SearchWindow {
    const { offset, counter, moreBytes, moreBatches, tail } = this
    return { offset, counter, moreBytes, moreBatches, tail }
  }

  settle(offset: number, counter: number): void {
    this.offset = offset
    this.counter = counter
    this.moreBytes = this.moreBatches = 0
  }

  /** Removes the uncertainty of an earlier window, once its batch has been found. */
  resolve({ offset, counter, moreBytes, moreBatches }: SearchWindow, match: Match): void {
    this.offset += match.offset - offset
    this.counter += match.counter - counter
    this.moreBytes -= moreBytes
    this.moreBatches -= moreBatches
  }

  /** `needsTail` is false once the cipher is known to be CTR. */
  pass(ciphertext: Buffer, needsTail: boolean = true): void {
    this.offset += ciphertext.length
    this.counter++
    if (needsTail) this.keepTail(ciphertext)
  }

  skip(gap: MissingBatches, isEncrypted: boolean): void {
    const fewest = isEncrypted ? gap.fewestBytes : 0
    this.offset += fewest
    this.moreBytes += Math.max(0, gap.mostBytes - fewest)
    this.moreBatches += gap.mostBatches
    if (isEncrypted && gap.lastBytes !== undefined) this.keepTail(gap.lastBytes)
  }

  private keepTail(ciphertext: Buffer): void {
    this.tail = (this.tail + ciphertext.toString('latin1', Math.max(0, ciphertext.length - BLOCK))).slice(-BLOCK)
  }
}
