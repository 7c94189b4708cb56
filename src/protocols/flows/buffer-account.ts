import type { Stamp } from '../../model/origin.ts'
import { PIECE_OVERHEAD, type MemoryBudget } from '../../support/memory-budget.ts'
import { LIMITS } from '../../support/limits.ts'

/** Counts one reassembly buffer's bytes against the memory budget. */
export class BufferAccount {
  lastDelivery = 0
  private pieces = 0
  private bytes = 0

  /** `evict` releases all that is held and reports it. Its `limit` completes the words "the limit of". */
  constructor(
    private readonly budget: MemoryBudget,
    readonly evict: (now: Stamp, limit: string) => void,
  ) {}

  get cost(): number {
    return this.bytes + this.pieces * PIECE_OVERHEAD
  }

  copy(bytes: Buffer): Buffer {
    if (this.pieces++ === 0) this.budget.holders.add(this)
    this.bytes += bytes.length
    this.budget.evictable += bytes.length + PIECE_OVERHEAD
    return this.budget.copy(bytes)
  }

  release(copy: Buffer): void {
    if (--this.pieces === 0) this.budget.holders.delete(this)
    this.bytes -= copy.length
    this.budget.evictable -= copy.length + PIECE_OVERHEAD
    this.budget.release(copy)
  }

  enforceLimits(now: Stamp, mostBytes: number): void {
    if (this.bytes > mostBytes) this.evict(now, `${mostBytes} waiting bytes`)
    else if (this.pieces > LIMITS.waitingMessages) this.evict(now, `${LIMITS.waitingMessages} waiting pieces`)
  }
}
