import { WorkBudget } from '../../support/work-budget.ts'
import type { Compression } from '../../model/connection.ts'
import { COMMON_PROBLEMS, problem, type Problem } from '../../model/problem.ts'
import { LIMITS } from '../../support/limits.ts'
import { BatchInflater } from './inflate.ts'
import { BATCH_PROBLEMS } from './problems.ts'
import { unsnap } from './snappy.ts'

export class Decompressor {
  /** Limits the packets that results are split into. A few hundred bytes can decompress to tens of thousands of packets. */
  readonly packets = new WorkBudget(LIMITS.splitPackets, LIMITS.splitPacketsPerByte)
  private readonly inflater = new BatchInflater()

  /** The data must be used to its last byte. The result is borrowed until the next call. */
  decompress(compression: Compression, data: Buffer): Buffer | Problem {
    if (compression === 'none') return data
    const most = LIMITS.batchBytes
    const result = compression === 'snappy' ? unsnap(data, most) : this.inflater.inflate(data, compression, most)
    if (Buffer.isBuffer(result)) return result
    if (result !== 'too large')
      return problem(BATCH_PROBLEMS.invalid, `batch is not valid ${compression} data: ${result.fault}`, 0)
    return problem(COMMON_PROBLEMS.stateLimit, `batch decompresses to more than the limit of ${most} bytes`, 0)
  }

  /** Keeps the last result valid, by using a new buffer for the next call. */
  detachBuffer(): void {
    this.inflater.detachBuffer()
  }
}
