import { LIMITS } from './limits.ts'

/** What a held piece costs beyond its own bytes: its Buffer and its entry in a table. */
export const PIECE_OVERHEAD = 512

/** Something that buffers bytes against the budget, and can be evicted. */
export interface Evictable {
  readonly cost: number
  /** The number of the frame with which it last delivered something, or 0. */
  readonly lastDelivery: number
  evict(now: unknown, limit: string): void
}

/** The budget for bytes that wait in reassembly and ordering buffers. */
export class MemoryBudget {
  /** The buffers that are not empty, oldest first. */
  readonly holders = new Set<Evictable>()
  /** The bytes that `holders` hold. The rest of the total cannot be evicted: its owners check `exhausted` themselves. */
  evictable = 0
  private total = 0

  constructor(private readonly limit: number = LIMITS.heldBytes) {}

  get exhausted(): boolean {
    return this.total > this.limit
  }

  /** Copies borrowed bytes, and counts the copy until `release`. */
  copy(bytes: Buffer): Buffer {
    this.total += bytes.length + PIECE_OVERHEAD
    // A slice of Node's pool would keep all of its 8 KiB alive, however small it is.
    const copy = Buffer.allocUnsafeSlow(bytes.length)
    copy.set(bytes)
    return copy
  }

  release(copy: Buffer): void {
    this.total -= copy.length + PIECE_OVERHEAD
  }

  /**
   * Frees half of an exhausted budget. It evicts the largest buffers, then the longest stalled, so that a flood does not
   * cost a live connection its messages. `now` is passed on to them.
   */
  relieve(now: unknown): void {
    if (!this.exhausted || this.evictable < this.limit / 4) return
    const rank = ({ cost, lastDelivery }: Evictable): number => (cost > this.limit / 8 ? -cost : lastDelivery)
    for (const holder of [...this.holders].sort((a, b) => rank(a) - rank(b))) {
      if (this.total < this.limit / 2 || this.evictable < this.limit / 8) return
      holder.evict(now, `${this.limit} bytes held in all`)
    }
  }
}
