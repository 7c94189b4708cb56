import type { Stamp } from '../../model/origin.ts'
import type { HeldBytes } from '../../support/held-bytes.ts'
import { LIMITS } from '../../support/limits.ts'
import { RecentTable } from '../../support/recent-table.ts'

/** Lets go of all that is held, and reports it. `limit` goes on from "the limit of". */
type GiveUp = (stamp: Stamp, limit: string) => void

/** Everyone who holds bytes, in the order in which they began to. */
export class Backlog {
  readonly holdings = new RecentTable<Holding, Holding>()

  constructor(readonly held: HeldBytes) {}

  /** Frees an exhausted budget at the cost of those who have waited longest, which a live connection has not. */
  relieve(stamp: Stamp): void {
    while (this.held.exhausted) {
      const { oldest } = this.holdings
      if (oldest === undefined) return
      this.holdings.delete(oldest)
      oldest.giveUp(stamp, `${LIMITS.heldBytes} bytes held in all`)
    }
  }
}

/** The bytes that one direction of a stream holds while it waits for more. */
export class Holding {
  private pieces = 0
  private bytes = 0

  constructor(
    private readonly backlog: Backlog,
    private readonly mostBytes: number,
    readonly giveUp: GiveUp,
  ) {}

  copy(bytes: Buffer): Buffer {
    if (this.pieces++ === 0) this.backlog.holdings.set(this, this)
    this.bytes += bytes.length
    return this.backlog.held.copy(bytes)
  }

  release(copy: Buffer): void {
    if (--this.pieces === 0) this.backlog.holdings.delete(this)
    this.bytes -= copy.length
    this.backlog.held.release(copy)
  }

  enforceLimits(stamp: Stamp): void {
    if (this.bytes > this.mostBytes) this.giveUp(stamp, `${this.mostBytes} waiting bytes`)
    else if (this.pieces > LIMITS.waitingMessages) this.giveUp(stamp, `${LIMITS.waitingMessages} waiting pieces`)
  }
}
