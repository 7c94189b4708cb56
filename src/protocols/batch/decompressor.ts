import { WorkBudget } from '../../support/work-budget.ts'
import type { Compression } from '../../model/connection.ts'
import type { Precomputed } from '../../model/handover.ts'
import { LIMITS } from '../../support/limits.ts'
import { inflate, type Expanded } from './inflate.ts'
import { SmallInflater } from './small-inflate.ts'
import { unsnap } from './snappy.ts'

interface Failure {
  readonly fault: string
  readonly byLimit?: boolean
}

/** DEFLATE cannot expand more. */
const HIGHEST_RATIO = 1032

export class Decompressor {
  /** For whoever splits the result: a few hundred bytes can decompress to tens of thousands of packets. */
  readonly packets = new WorkBudget(LIMITS.splitPackets, 1 / LIMITS.bytesPerPacket)
  /** What another thread has inflated of the current batch. Borrowed. */
  precomputed: Precomputed['inflation'] = null
  private readonly small = new SmallInflater()
  private readonly expansion = new WorkBudget(LIMITS.expandedBytes, LIMITS.expandedBytesPerByte)

  /** The data must be used to its last byte. */
  decompress(compression: Compression, data: Buffer): Buffer | Failure {
    if (compression === 'none') return data
    const small = compression === 'deflate' ? this.small.inflate(data) : null
    if (small !== null) return small
    this.expansion.refill(data.length)
    // A failure does not say how far it got, and is charged in full. So the first try stays within what the data earns.
    const earned = Math.min(Math.max(data.length, 1) * LIMITS.expandedBytesPerByte, LIMITS.batchBytes)
    let result = this.expand(compression, data, earned)
    const most = Math.max(earned, Math.min(this.expansion.left, LIMITS.batchBytes))
    if (result === 'too large' && most > earned) result = this.expand(compression, data, most)
    if (Buffer.isBuffer(result)) return result
    if (result !== 'too large') return { fault: `is not valid ${compression} data: ${result.fault}` }
    const why = most < LIMITS.batchBytes ? ', lowered because the batches before it expanded too much' : ''
    return { fault: `decompresses to more than the limit of ${most} bytes${why}`, byLimit: true }
  }

  private expand(compression: Exclude<Compression, 'none'>, data: Buffer, most: number): Expanded {
    const result = compression === 'snappy' ? unsnap(data, most) : this.inflate(compression, data, most)
    this.expansion.spend(Buffer.isBuffer(result) ? result.length : Math.min(most, data.length * HIGHEST_RATIO))
    return result
  }

  private inflate(compression: 'deflate' | 'zlib', data: Buffer, most: number): Expanded {
    const { precomputed } = this
    const isKnown = precomputed !== null && compression === 'deflate' && precomputed.data.equals(data)
    return isKnown && precomputed.result.length <= most ? precomputed.result : inflate(data, compression, most)
  }
}
