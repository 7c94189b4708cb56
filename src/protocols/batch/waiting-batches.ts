import type { Side } from '../../model/connection.ts'
import type { Batch, Gap } from '../../model/handover.ts'
import type { MemoryBudget } from '../../support/memory-budget.ts'
import { LIMITS } from '../../support/limits.ts'
import { NO_BYTES } from '../../support/bytes.ts'
import { BLOCK } from './cipher.ts'

/** The batches that one side sent directly after a given batch. */
export interface Successors {
  readonly ciphertexts: readonly Buffer[]
  /** No more will follow in time: a gap, the end or a limit has come first. */
  readonly isFinal: boolean
}

interface Reader {
  /** Returns false if the batch has to wait. `isRetry` says that it has been offered before. */
  batch(batch: Batch, isRetry: boolean, mayWait: boolean): boolean
  gap(gap: Gap): void
}

/** Holds back a connection's batches, in order, while the first of them waits for its key or for its successors. */
export class WaitingBatches {
  private queue: (Batch | Gap)[] = []

  /** `all` is the set of queues that are not empty, which are retried when keys are added. */
  constructor(
    private readonly reader: Reader,
    private readonly held: MemoryBudget,
    private readonly all: Set<WaitingBatches>,
  ) {}

  batch(batch: Batch): void {
    if (this.queue.length === 0 && this.reader.batch(batch, false, !this.held.exhausted)) return
    this.add({ ...batch, bytes: this.held.copy(batch.bytes) })
  }

  gap(gap: Gap): void {
    if (this.queue.length === 0) return this.reader.gap(gap)
    const lastBytes = this.held.copy(gap.lastBytes?.subarray(-BLOCK) ?? NO_BYTES)
    this.add({ ...gap, lastBytes })
  }

  /** Retries the queue. `now` is the capture's elapsed time. Infinity ends all waiting. */
  retry(now: number): void {
    const { queue } = this
    for (let isRetry = true; queue.length > 0; isRetry = false) {
      const [first] = queue
      const mayWait = !this.held.exhausted && now - first.origin.stamp.elapsed < LIMITS.keyWaitSeconds
      if (!('bytes' in first)) this.reader.gap(first)
      else if (!this.reader.batch(first, isRetry, mayWait)) return
      queue.shift()
      this.held.release('bytes' in first ? first.bytes : (first.lastBytes as Buffer))
    }
    this.all.delete(this)
  }

  /** Up to `most` batches that the side sent right after the first in line, without their 0xfe. */
  successors(side: Side, most: number): Successors {
    const ciphertexts: Buffer[] = []
    for (let at = 1; at < this.queue.length && ciphertexts.length < most; at++) {
      const next = this.queue[at]
      if (next.side !== side) continue
      if (!('bytes' in next)) return { ciphertexts, isFinal: true }
      ciphertexts.push(next.bytes.subarray(1))
    }
    return { ciphertexts, isFinal: ciphertexts.length === most }
  }

  private add(next: Batch | Gap): void {
    const [first] = this.queue
    this.queue.push(next)
    this.all.add(this)
    const now = next.origin.stamp.elapsed
    if (first === undefined) return
    const isOverdue = this.held.exhausted || now - first.origin.stamp.elapsed >= LIMITS.keyWaitSeconds
    if (isOverdue || next.side === first.side) this.retry(now)
  }
}
