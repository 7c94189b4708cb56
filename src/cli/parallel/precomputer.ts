import { CHECKSUM_BYTES, type Checksums, type Cipher } from '../../protocols/batch/cipher.ts'
import { inflate } from '../../protocols/batch/inflate.ts'
import { Lane } from '../../protocols/batch/lane.ts'
import { MARKERS } from '../../protocols/batch/unpack.ts'
import type { Precomputed } from '../../model/handover.ts'
import type { PositionReport } from './slab.ts'

/** Smaller batches are inflated too quickly to be worth sending. */
const SMALLEST_INFLATED = 1024
/** What expands more is left to the batch layer, which keeps count of bombs. */
const HIGHEST_RATIO = 16

/**
 * Decrypts and inflates one side's batches ahead of the batch layer, guessing that each follows on from the last.
 * It is what shares the work evenly between the threads. A wrong guess only costs time.
 */
export class Precomputer {
  private stream: { readonly cipher: Cipher; readonly lane: Lane } | null = null
  private batches = 0
  private bytes = 0

  constructor(private readonly checksums: Checksums) {}

  follow({ key, offset, counter, batches, bytes }: PositionReport): void {
    if (this.stream !== null) return
    this.stream = { cipher: { key: Buffer.from(key), mode: 'ctr' }, lane: new Lane() }
    this.stream.lane.position.settle(offset + this.bytes - bytes, counter + this.batches - batches)
  }

  /** Takes a batch with its 0xfe. The results are borrowed. */
  precompute(batch: Buffer, mayInflate: boolean): Precomputed {
    const payload = batch.subarray(1)
    const decryption = this.decrypt(payload)
    const clear = decryption?.result ?? payload
    this.batches++
    this.bytes += payload.length
    const isWorthIt = mayInflate && clear.length >= SMALLEST_INFLATED && MARKERS.get(clear[0]) === 'deflate'
    if (!isWorthIt) return { decryption, inflation: null }
    const data = clear.subarray(1)
    const result = inflate(data, 'deflate', HIGHEST_RATIO * data.length)
    return { decryption, inflation: Buffer.isBuffer(result) ? { data, result } : null }
  }

  private decrypt(ciphertext: Buffer): Precomputed['decryption'] {
    if (this.stream === null) return null
    const { cipher, lane } = this.stream
    const { offset, counter } = lane.position
    const decrypted = lane.openInPlace(cipher, ciphertext, this.checksums)
    if (decrypted !== null) return { offset, counter, result: decrypted.subarray(0, -CHECKSUM_BYTES) }
    return (this.stream = null)
  }
}
