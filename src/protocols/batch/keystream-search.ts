import { BLOCK, CHECKSUM_BYTES, counterOf, decipherAt, type Cipher, type CipherPosition } from './cipher.ts'
import type { Decompressor } from './decompressor.ts'
import { ALL_FRAMINGS, MARKERS, probe, type Framing } from './unpack.ts'

/** The possible positions of a batch: from this position up to `moreBytes` and `moreBatches` later. */
export interface SearchWindow extends CipherPosition {
  readonly moreBytes: number
  readonly moreBatches: number
}

/** The position at which a batch was found. */
export interface Match {
  readonly cipher: Cipher
  readonly offset: number
  readonly counter: number
}

/** The work that a search may still do, counted in the bytes that could be hashed in that time. */
export interface Budget {
  readonly left: number
  spend(amount: number): void
}

/** The offsets and first bytes of consecutive batches, which a search tests together. */
export class BatchSequence {
  /** Each batch's offset from the start of the first batch. `firstBytes` has the first byte of each. */
  readonly starts: number[] = []
  readonly firstBytes: number[] = []
  /** The checksum is tried on the shortest. */
  readonly shortest: { readonly index: number; readonly ciphertext: Buffer }

  constructor(ciphertexts: readonly Buffer[]) {
    let [start, index] = [0, 0]
    for (const [place, ciphertext] of ciphertexts.entries()) {
      if (ciphertext.length < ciphertexts[index].length && ciphertext.length > CHECKSUM_BYTES) index = place
      this.starts.push(start)
      this.firstBytes.push(ciphertext[0])
      start += ciphertext.length
    }
    this.shortest = { index, ciphertext: Buffer.from(ciphertexts[index]) }
  }
}

// The fixed cost of each operation to the search budget, on top of the bytes that it processes.
const HASH_COST = 512
const DECIPHER_COST = 4096
const PROBE_COST = 16_384
/** The cost for each byte that is XORed. */
const XOR_COST = 3
const KEYSTREAM_CHUNK = 1024 * 1024
const MARKED: readonly Framing[] = ['marker']
const IS_MARKER = Uint8Array.from({ length: 256 }, (_, byte) => Number(MARKERS.has(byte)))

/** Finds a batch's position in a keystream, by testing the batch's checksum. */
export class KeystreamSearch {
  constructor(private readonly decompressor: Decompressor) {}

  /** Null if the batch is not in the window, or if the budget runs out first. `marked`: it starts with a marker. */
  find(cipher: Cipher, ciphertext: Buffer, window: SearchWindow, marked: boolean, budget: Budget): Match | null {
    if (ciphertext.length < CHECKSUM_BYTES || budget.left <= 0) return null
    if (cipher.mode === 'ctr' && window.moreBytes > 0) {
      return this.scan(cipher, new BatchSequence([ciphertext]), window, marked, budget).next().value ?? null
    }
    budget.spend(DECIPHER_COST + ciphertext.length * (cipher.mode === 'cfb8' ? BLOCK : 1))
    const decrypted = decipherAt(cipher, window.offset, window.tail).update(ciphertext)
    const counter = this.findCounter(cipher, decrypted, window.counter, window.moreBatches, marked, budget)
    return counter === -1 ? null : { cipher, offset: window.offset, counter }
  }

  /**
   * Tries each offset of a window of AES-CTR for the run's first batch, and pauses whenever the budget is empty.
   * Each batch that starts with a marker rules out 99% of the offsets, at the cost of reading one byte.
   */
  *scan(
    cipher: Cipher,
    run: BatchSequence,
    window: SearchWindow,
    marked: boolean,
    budget: Budget,
  ): Generator<undefined, Match | null> {
    const { index, ciphertext } = run.shortest
    const lead = run.starts[index]
    const span = Math.max(lead + ciphertext.length, run.starts[run.starts.length - 1] + 1)
    for (let passed = 0; passed <= window.moreBytes; passed += KEYSTREAM_CHUNK) {
      while (budget.left <= 0) yield
      const offsets = Math.min(KEYSTREAM_CHUNK, window.moreBytes - passed + 1)
      const keystream = decipherAt(cipher, window.offset + passed).update(Buffer.alloc(offsets + span))
      const decrypted = Buffer.allocUnsafe(ciphertext.length)
      budget.spend(DECIPHER_COST + keystream.length)
      for (let at = 0; at < offsets; at++) {
        if (marked && (at = nextFit(run, keystream, at, offsets)) === offsets) break
        for (let byte = 0; byte < decrypted.length; byte++)
          decrypted[byte] = ciphertext[byte] ^ keystream[at + lead + byte]
        budget.spend(decrypted.length * XOR_COST)
        const counter = this.findCounter(cipher, decrypted, window.counter + index, window.moreBatches, marked, budget)
        if (counter !== -1) return { cipher, offset: window.offset + passed + at, counter: counter - index }
        // A paused search must not hold its megabyte, so it goes on with a new chunk.
        if (budget.left <= 0) {
          passed += at + 1 - KEYSTREAM_CHUNK
          break
        }
      }
    }
    return null
  }

  /** The counter that fits the checksum, or -1. It counts down, because nearly all missing messages are batches. */
  private findCounter(
    cipher: Cipher,
    decrypted: Buffer,
    first: number,
    more: number,
    marked: boolean,
    budget: Budget,
  ): number {
    const cost = HASH_COST + decrypted.length
    // If many checksums would have to be tried, it is cheaper to test first whether the bytes unpack at all.
    if (cost * more > PROBE_COST) {
      budget.spend(PROBE_COST + decrypted.length)
      const payload = decrypted.subarray(0, -CHECKSUM_BYTES)
      if (probe(payload, marked ? MARKED : ALL_FRAMINGS, this.decompressor) === null) return -1
    }
    const last = first + more
    const lowest = Math.max(first, last - Math.max(PROBE_COST, budget.left) / cost)
    const counter = counterOf(decrypted, cipher.key, last, Math.ceil(lowest))
    budget.spend(cost * (last - Math.max(counter, lowest) + 1))
    return counter
  }
}

/** The first offset from `at` on where every batch of the run decrypts to a marker, or `end`. */
function nextFit({ starts, firstBytes }: BatchSequence, keystream: Buffer, at: number, end: number): number {
  const [first] = firstBytes
  for (; at < end; at++) {
    if (IS_MARKER[first ^ keystream[at]] === 0) continue
    let fitting = 1
    while (fitting < starts.length && IS_MARKER[firstBytes[fitting] ^ keystream[at + starts[fitting]]] === 1) fitting++
    if (fitting === starts.length) break
  }
  return at
}
