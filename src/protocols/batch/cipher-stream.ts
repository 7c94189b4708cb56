import type { Decipher } from 'node:crypto'
import { counterOf, decipherAt, type Cipher } from './cipher.ts'
import type { Match, SearchWindow } from './keystream-search.ts'
import type { PositionSearch } from './position-search.ts'
import { StreamPosition, type MissingBatches } from './stream-position.ts'

/** How far a batch with a damaged length may have moved the stream beyond its apparent end. */
const SLACK_BYTES = 2048
const SLACK_BATCHES = 2
const REMEMBERED_GAPS = 4

/** One direction's cipher stream: the expected position of its next batch, and the fallback positions. */
export class CipherStream {
  readonly position = new StreamPosition()
  /** The keystream ranges of the latest gaps, the newest first. */
  gaps: readonly SearchWindow[] = []
  /** Batches in a row that stayed undecrypted. */
  failures = 0
  /** The progress of the key search, and how many keys and private keys there were when it began. */
  hasTriedLikelyKeys = false
  keysTried = 0
  keyCount = 0
  /** The search for the stream's position, and the key that was known when that search began. */
  positionSearch: PositionSearch | null = null
  searchedCipher: Cipher | null = null
  /** A decipher that is at `position`, or null if one has to be created. */
  private decipher: Decipher | null = null
  /** The end of the last decrypted batch. It is set once a gap or an undecrypted batch has followed. */
  private lastVerified: SearchWindow | null = null

  /** Decrypts in the common case, where the batch directly follows the previous one. */
  openInPlace(cipher: Cipher, ciphertext: Buffer): Buffer | null {
    const { position } = this
    if (!position.isExact) return null
    this.decipher ??= decipherAt(cipher, position.offset, position.tail)
    const decrypted = this.decipher.update(ciphertext)
    if (counterOf(decrypted, cipher.key, position.counter) === -1) {
      this.decipher = null
      return null
    }
    position.pass(ciphertext, cipher.mode === 'cfb8')
    this.failures = 0
    this.lastVerified = null
    return decrypted
  }

  /** Whether the batch directly follows the previous one. The stream does not advance. */
  isNext(cipher: Cipher, ciphertext: Buffer): boolean {
    const { offset, tail, counter, isExact } = this.position
    // Before the first encrypted batch, the missing data may have been an unencrypted batch.
    return (
      isExact &&
      counter > 0 &&
      counterOf(decipherAt(cipher, offset, tail).update(ciphertext), cipher.key, counter) !== -1
    )
  }

  /** Where to search when `openInPlace` has failed. */
  likelyPositions(): SearchWindow[] {
    const { position, lastVerified: from } = this
    const places: SearchWindow[] = position.isExact ? [] : [position]
    // A single failed batch was probably just damaged. After a second failure, we assume that the keystream position is
    // wrong, and search from the last verified one.
    if (this.failures === 0 || from === null) return places
    const moreBytes = position.offset + position.moreBytes + SLACK_BYTES - from.offset
    const moreBatches = position.counter + position.moreBatches + SLACK_BATCHES - from.counter
    return [...places, { ...from, moreBytes, moreBatches, tail: position.tail }]
  }

  /** Sets the position of the next batch. */
  moveTo({ offset, counter }: Match): void {
    this.position.settle(offset, counter)
    this.positionSearch = this.decipher = null
  }

  /** An earlier batch was found at `match` within this window, which fixes the position of the batches after it. */
  resolve(window: SearchWindow, match: Match): void {
    this.position.resolve(window, match)
    this.positionSearch = this.decipher = null
  }

  /** Called when keys were added. Keys that have failed at a known position are not tried again. */
  forgetSearches(keyCount: number): void {
    this.keyCount = keyCount
    this.hasTriedLikelyKeys = false
    this.positionSearch = null
  }

  /** Allows the finished searches to run again, since the batch that they failed on may have been damaged. */
  repeatFinishedSearches(allKeys: number): void {
    if (this.positionSearch?.isDone) this.positionSearch = null
    this.hasTriedLikelyKeys = false
    if (this.keysTried === allKeys) this.keysTried = 0
  }

  passUndecrypted(ciphertext: Buffer): void {
    this.lastVerified ??= this.position.snapshot()
    this.position.pass(ciphertext)
    this.failures++
  }

  /** `isEncrypted` is true once encryption has certainly begun. Before that, the missing batches may be unencrypted. */
  skip(missing: MissingBatches, isEncrypted: boolean): void {
    const start = this.position.snapshot()
    const { offset, counter, tail } = start
    const moreBytes = start.moreBytes + missing.mostBytes
    const moreBatches = start.moreBatches + missing.mostBatches
    this.lastVerified ??= start
    this.gaps = [{ offset, counter, moreBytes, moreBatches, tail }].concat(this.gaps.slice(0, REMEMBERED_GAPS - 1))
    this.position.skip(missing, isEncrypted)
    if (this.positionSearch?.isDone) this.positionSearch = null
    this.decipher = null
  }

  /** Encryption starts with the next batch, so all batches that were missing until now were unencrypted. */
  begin(): void {
    if (this.position.counter > 0) return
    this.position.settle(0, 0)
    this.gaps = []
    this.positionSearch = null
  }
}
