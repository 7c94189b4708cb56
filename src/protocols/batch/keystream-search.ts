import { LIMITS } from '../../support/limits.ts'
import { NO_BYTES } from '../../support/no-bytes.ts'
import { BLOCK, CHECKSUM_BYTES, Checksums, decipherAt, type Cipher, type Position } from './cipher.ts'
import type { Decompressor } from './decompressor.ts'
import { ALL_FRAMINGS, MARKERS, probe, type Framing } from './unpack.ts'

/** The positions at which a batch may stand: from this one, up to so many bytes and batches later. */
export interface Window extends Position {
  readonly moreBytes: number
  readonly moreBatches: number
}

export interface Match {
  readonly cipher: Cipher
  readonly offset: number
  readonly counter: number
  /** With the checksum at its end. */
  readonly decrypted: Buffer
}

// What each step costs beyond its bytes, counted in the bytes that could be hashed in that time.
const HASH_COST = 512
const DECIPHER_COST = 4096
const PROBE_COST = 16_384
/** For each byte. */
const XOR_COST = 3
const KEYSTREAM_CHUNK = 64 * 1024
const MARKED: readonly Framing[] = ['marker']

/** Finds where in which key's stream a batch stands, with its checksum as the test and one budget for the capture. */
export class KeystreamSearch {
  readonly checksums = new Checksums()
  private budget: number = LIMITS.searchBytes
  /** One batch may use half of what is left, so that no connection can starve the others. */
  private floor = 0
  private readonly firstBytes = new WeakMap<Buffer, number>()

  constructor(private readonly decompressor: Decompressor) {}

  get isExhausted(): boolean {
    return this.budget <= this.floor
  }

  /** Starts the work on another batch, which refills the budget. */
  begin(batchBytes: number): void {
    this.budget = Math.min(this.budget + batchBytes * LIMITS.searchBytesPerByte, LIMITS.searchBytes)
    this.floor = this.budget / 2
  }

  /** `marked` says that the payload must start with a compression marker, which rules out 99% of offsets unhashed. */
  find(cipher: Cipher, ciphertext: Buffer, window: Window, marked: boolean): Match | null {
    if (ciphertext.length < CHECKSUM_BYTES || this.isExhausted) return null
    if (cipher.mode === 'ctr' && window.moreBytes > 0) return this.scan(cipher, ciphertext, window, marked)
    if (marked && window.offset === 0 && !MARKERS.has(ciphertext[0] ^ this.firstByte(cipher))) return null
    this.budget -= DECIPHER_COST + ciphertext.length * (cipher.mode === 'cfb8' ? BLOCK : 1)
    const decrypted = decipherAt(cipher, window.offset, window.tail).update(ciphertext)
    return this.verify(cipher, decrypted, window.offset, window, marked)
  }

  private scan(cipher: Cipher, ciphertext: Buffer, window: Window, marked: boolean): Match | null {
    const { length } = ciphertext
    const decrypted = Buffer.allocUnsafe(length)
    for (let passed = 0; passed <= window.moreBytes && !this.isExhausted; passed += KEYSTREAM_CHUNK) {
      const offsets = Math.min(KEYSTREAM_CHUNK, window.moreBytes - passed + 1)
      const keystream = decipherAt(cipher, window.offset + passed, window.tail).update(Buffer.alloc(offsets + length))
      this.budget -= DECIPHER_COST + keystream.length * 4
      for (let at = 0; at < offsets && !this.isExhausted; at++) {
        const first = ciphertext[0] ^ keystream[at]
        if (marked && first > 0x01 && first !== 0xff) continue
        for (let index = 0; index < length; index++) decrypted[index] = ciphertext[index] ^ keystream[at + index]
        this.budget -= length * XOR_COST
        const match = this.verify(cipher, decrypted, window.offset + passed + at, window, marked)
        if (match !== null) return match
      }
    }
    return null
  }

  private verify(cipher: Cipher, decrypted: Buffer, offset: number, window: Window, marked: boolean): Match | null {
    const cost = HASH_COST + decrypted.length
    // Where there is much to hash, it is cheaper to see first whether the bytes unpack.
    if (cost * window.moreBatches > PROBE_COST) {
      this.budget -= PROBE_COST + decrypted.length
      const payload = decrypted.subarray(0, -CHECKSUM_BYTES)
      if (probe(payload, marked ? MARKED : ALL_FRAMINGS, this.decompressor) === null) return null
    }
    const more = Math.min(window.moreBatches, Math.max(0, Math.floor((this.budget - this.floor) / cost)))
    const counter = this.checksums.counterOf(decrypted, cipher.key, window.counter, window.counter + more)
    this.budget -= cost * (counter === -1 ? more + 1 : counter - window.counter + 1)
    return counter === -1 ? null : { cipher, offset, counter, decrypted }
  }

  /** Remembered, so that thousands of keys can be tried on the first batch of thousands of connections. */
  private firstByte(cipher: Cipher): number {
    let byte = this.firstBytes.get(cipher.key)
    if (byte === undefined) {
      byte = decipherAt({ key: cipher.key, mode: 'ctr' }, 0, NO_BYTES).update(Buffer.alloc(1))[0]
      this.firstBytes.set(cipher.key, byte)
    }
    return byte
  }
}
