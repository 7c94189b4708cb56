import type { Decipher } from 'node:crypto'
import { BufferedCtr } from './buffered-ctr.ts'
import { decipherAt, type Checksums, type Cipher } from './cipher.ts'
import type { Match, Window } from './keystream-search.ts'
import type { PlaceSearch } from './place-search.ts'
import { StreamPosition, type MissingBatches } from './stream-position.ts'

/** How much further than it seems a batch of damaged length may have moved the stream. */
const SLACK_BYTES = 2048
const SLACK_BATCHES = 2
const REMEMBERED_GAPS = 4

/** One direction's cipher stream: where its next batch should stand, and where else it may. */
export class CipherStream {
  readonly position = new StreamPosition()
  /** The places of the latest gaps, the newest first. */
  gaps: readonly Window[] = []
  /** Batches in a row that stayed undecrypted. */
  failures = 0
  /** How far the search for its key has come, and how many keys and private keys there were when it began. */
  hasTriedLikelyKeys = false
  keysTried = 0
  keyCount = 0
  /** The search for its place, and the key that was known when that began. */
  placeSearch: PlaceSearch | null = null
  searchedCipher: Cipher | null = null
  /** Stands at `position`, if there is one. */
  private decipher: Decipher | BufferedCtr | null = null
  /** Where the last batch that opened ended, once something else has followed it. */
  private lastVerified: Window | null = null

  /** The common case: the batch stands right after the last one. */
  openInPlace(cipher: Cipher, ciphertext: Buffer, checksums: Checksums): Buffer | null {
    const { position } = this
    if (!position.isExact) return null
    if (this.decipher === null) {
      const decipher = decipherAt(cipher, position.offset, position.tail)
      this.decipher = cipher.mode === 'ctr' ? new BufferedCtr(decipher) : decipher
    }
    const decrypted = this.decipher.update(ciphertext)
    if (checksums.counterOf(decrypted, cipher.key, position.counter) === -1) {
      this.decipher = null
      return null
    }
    this.passOpened(ciphertext)
    return decrypted
  }

  /** Whether the batch stands right after the last one. It does not move the stream. */
  isNext(cipher: Cipher, ciphertext: Buffer, checksums: Checksums): boolean {
    const { offset, tail, counter, isExact } = this.position
    // Before the stream's first batch, what is absent may have been a clear batch.
    return (
      isExact &&
      counter > 0 &&
      checksums.counterOf(decipherAt(cipher, offset, tail).update(ciphertext), cipher.key, counter) !== -1
    )
  }

  /** Where to search when `openInPlace` has failed. */
  likelyPlaces(): Window[] {
    const { position, lastVerified: from } = this
    const places: Window[] = position.isExact ? [] : [position]
    // One undecrypted batch is most likely damaged in place. A second suggests that the stream has moved otherwise.
    if (this.failures === 0 || from === null) return places
    const moreBytes = position.offset + position.moreBytes + SLACK_BYTES - from.offset
    const moreBatches = position.counter + position.moreBatches + SLACK_BATCHES - from.counter
    return [...places, { ...from, moreBytes, moreBatches, tail: position.tail }]
  }

  /** The next batch stands here. */
  moveTo({ offset, counter }: Match): void {
    this.position.settle(offset, counter)
    this.placeSearch = this.decipher = null
  }

  /** The batch that had this window stood at the match, and the later ones have followed it. */
  resolve(window: Window, match: Match): void {
    this.position.resolve(window, match)
    this.placeSearch = this.decipher = null
  }

  /** Keys have been added. Those that have failed at a known place are not tried again. */
  forgetSearches(keyCount: number): void {
    this.keyCount = keyCount
    this.hasTriedLikelyKeys = false
    this.placeSearch = null
  }

  /** The batch that they failed on may have been damaged. */
  repeatFinishedSearches(allKeys: number): void {
    if (this.placeSearch?.isDone) this.placeSearch = null
    this.hasTriedLikelyKeys = false
    if (this.keysTried === allKeys) this.keysTried = 0
  }

  passUndecrypted(ciphertext: Buffer): void {
    this.lastVerified ??= this.position.snapshot()
    this.position.pass(ciphertext)
    this.failures++
  }

  /** `isEncrypted` says that the stream has surely begun. Before that, what is absent may have been clear. */
  skip(missing: MissingBatches, isEncrypted: boolean): void {
    const start = this.position.snapshot()
    const { offset, counter, tail } = start
    const moreBytes = start.moreBytes + missing.mostBytes
    const moreBatches = start.moreBatches + missing.mostBatches
    this.lastVerified ??= start
    this.gaps = [{ offset, counter, moreBytes, moreBatches, tail }].concat(this.gaps.slice(0, REMEMBERED_GAPS - 1))
    this.position.skip(missing, isEncrypted)
    if (this.placeSearch?.isDone) this.placeSearch = null
    this.decipher = null
  }

  /** The stream starts with the next batch, so whatever was absent until now was clear. */
  begin(): void {
    if (this.position.counter > 0) return
    this.position.settle(0, 0)
    this.gaps = []
    this.placeSearch = null
  }

  private passOpened(ciphertext: Buffer): void {
    this.position.pass(ciphertext)
    this.failures = 0
    this.lastVerified = null
  }
}
