import { WorkBudget } from '../../support/work-budget.ts'
import type { Compression } from '../../model/connection.ts'
import { COMMON_PROBLEMS, problem, type Problem } from '../../model/problem.ts'
import { LIMITS } from '../../support/limits.ts'
import { Inflater, type Expanded } from './inflate.ts'
import { BATCH_PROBLEMS } from './problems.ts'
import { unsnap } from './snappy.ts'

/** DEFLATE cannot expand more. */
const HIGHEST_RATIO = 1032

export class Decompressor {
  /** Limits the packets that results are split into. A few hundred bytes can decompress to tens of thousands of packets. */
  readonly packets = new WorkBudget(LIMITS.splitPackets, 1 / LIMITS.bytesPerPacket)
  private readonly inflater = new Inflater()
  private readonly expansion = new WorkBudget(LIMITS.expandedBytes, LIMITS.expandedBytesPerByte)

  /** The data must be used to its last byte. The result is borrowed until the next call. */
  decompress(compression: Compression, data: Buffer): Buffer | Problem {
    if (compression === 'none') return data
    this.expansion.refill(data.length)
    // A failed attempt is charged its whole limit, so the first stays within what this data adds to the budget.
    const ownShare = Math.min(Math.max(data.length, 1) * LIMITS.expandedBytesPerByte, LIMITS.batchBytes)
    let result = this.expand(compression, data, ownShare)
    const most = Math.max(ownShare, Math.min(this.expansion.left, LIMITS.batchBytes))
    if (result === 'too large' && most > ownShare) result = this.expand(compression, data, most)
    if (Buffer.isBuffer(result)) return result
    if (result !== 'too large')
      return problem(BATCH_PROBLEMS.invalid, `batch is not valid ${compression} data: ${result.fault}`, 0)
    const why = most < LIMITS.batchBytes ? ', lowered because the batches before it expanded too much' : ''
    return problem(COMMON_PROBLEMS.stateLimit, `batch decompresses to more than the limit of ${most} bytes${why}`, 0)
  }

  /** Lets the last result stay valid. */
  giveAway(): void {
    this.inflater.giveAway()
  }

  private expand(compression: Exclude<Compression, 'none'>, data: Buffer, most: number): Expanded {
    const result = compression === 'snappy' ? unsnap(data, most) : this.inflater.inflate(data, compression, most)
    this.expansion.spend(Buffer.isBuffer(result) ? result.length : Math.min(most, data.length * HIGHEST_RATIO))
    return result
  }
}
