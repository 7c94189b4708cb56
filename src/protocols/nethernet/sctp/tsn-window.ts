import { NO_BYTES, widen } from '../../../support/bytes.ts'
import type { BufferAccount } from '../../flows/buffer-account.ts'
import { ReorderQueue } from '../reorder-queue.ts'

/** Which TSNs of one sender are accounted for. Its TSNs are unwrapped: they go on counting after 2^32. */
export class TsnWindow {
  /** Every TSN up to this one was seen or skipped. */
  cumulative: number
  highest: number
  /** The TSNs that arrived early. Each holds an empty buffer, so that it counts against the memory budget. */
  private readonly early = new ReorderQueue<Buffer>()

  constructor(
    first: number,
    private readonly account: BufferAccount,
  ) {
    this.cumulative = this.highest = first - 1
  }

  unwrap(tsn: number): number {
    return widen(tsn, this.cumulative, 32)
  }

  has(tsn: number): boolean {
    return tsn <= this.cumulative || this.early.get(tsn) !== undefined
  }

  add(tsn: number): void {
    this.highest = Math.max(this.highest, tsn)
    if (tsn === this.cumulative + 1) this.advanceTo(tsn)
    else this.early.add(tsn, this.account.copy(NO_BYTES))
  }

  /** Skips the first run of TSNs that were not seen, but none after `limit`. Returns the last one skipped. */
  skipHole(limit: number): number {
    const last = Math.min(limit, this.early.lowest - 1)
    this.highest = Math.max(this.highest, last)
    this.advanceTo(last)
    return last
  }

  private advanceTo(tsn: number): void {
    this.cumulative = tsn
    for (let next; (next = this.early.takeUpTo(this.cumulative + 1)); this.cumulative++) this.account.release(next)
  }
}
