import type { Decipher } from 'node:crypto'
import { decipherAt, type Checksums, type Cipher } from './cipher.ts'
import type { Match, Window } from './keystream-search.ts'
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
  keysTried = 0
  /** Stands at `position`, if there is one. */
  private decipher: Decipher | null = null
  /** Where the last batch that opened ended, once something else has followed it. */
  private lastVerified: Window | null = null

  /** The common case: the batch stands right after the last one. */
  openInPlace(cipher: Cipher, ciphertext: Buffer, checksums: Checksums): Buffer | null {
    const { position } = this
    if (!position.isExact) return null
    this.decipher ??= decipherAt(cipher, position.offset, position.tail)
    const decrypted = this.decipher.update(ciphertext)
    if (checksums.counterOf(decrypted, cipher.key, position.counter) === -1) {
      this.decipher = null
      return null
    }
    this.passOpened(ciphertext)
    return decrypted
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

  passFound(ciphertext: Buffer, { offset, counter }: Match): void {
    this.position.settle(offset, counter)
    this.passOpened(ciphertext)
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
    this.decipher = null
  }

  /** The stream starts with the next batch, so whatever was absent until now was clear. */
  begin(): void {
    if (this.position.counter > 0) return
    this.position.settle(0, 0)
    this.gaps = []
  }

  private passOpened(ciphertext: Buffer): void {
    this.position.pass(ciphertext)
    this.failures = 0
    this.lastVerified = null
  }
}
