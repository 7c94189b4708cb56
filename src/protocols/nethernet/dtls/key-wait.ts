import type { MemoryBudget } from '../../../support/memory-budget.ts'
import { LIMITS } from '../../../support/limits.ts'
import { NO_BYTES } from '../../../support/bytes.ts'
import { BufferAccount } from '../../flows/buffer-account.ts'
import type { PathDatagram } from '../path-table.ts'
import type { SessionEnd } from '../session.ts'
import type { WireRecord } from './framing.ts'

export interface EncryptedRecord {
  readonly packet: PathDatagram
  readonly sender: SessionEnd
  readonly wire: WireRecord
}

/** Holds back one session's encrypted records, in order, while the first waits for a key log that is still growing. */
export class KeyWait {
  private readonly queue: EncryptedRecord[] = []
  private readonly account: BufferAccount
  /** Counted from the first record without a key, so a connection whose key never comes is delayed once. */
  private deadline: number | null = null

  /** `read` returns false if the record has to wait. `all` is the set of queues that are not empty. */
  constructor(
    budget: MemoryBudget,
    private readonly all: Set<KeyWait>,
    private readonly read: (record: EncryptedRecord, mayWait: boolean) => boolean,
  ) {
    this.account = new BufferAccount(budget, () => this.retry(Infinity))
  }

  offer(record: EncryptedRecord): void {
    const { packet, sender, wire } = record
    if (this.queue.length === 0 && this.read(record, packet.stamp.elapsed < (this.deadline ?? Infinity))) return
    this.deadline ??= packet.stamp.elapsed + LIMITS.keyWaitSeconds
    this.queue.push({
      packet: { ...packet, bytes: NO_BYTES },
      sender,
      wire: { ...wire, bytes: this.account.copy(wire.bytes) },
    })
    this.all.add(this)
    if (this.queue.length > 1) this.retry(packet.stamp.elapsed)
    this.account.enforceLimits(packet.stamp, LIMITS.lookaheadBytes)
  }

  /** Retries the queue. `now` is the capture's elapsed time. Infinity ends the wait. */
  retry(now: number): void {
    const mayWait = now < (this.deadline ?? 0)
    let done = 0
    for (; done < this.queue.length && this.read(this.queue[done], mayWait); done++);
    for (const { wire } of this.queue.splice(0, done)) this.account.release(wire.bytes)
    if (this.queue.length === 0) this.all.delete(this)
  }
}
