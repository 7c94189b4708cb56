import type { Connection, Side } from '../../model/connection.ts'
import type { Batch, BatchReceiver, Gap } from '../../model/handover.ts'
import type { BatchServices } from './batch-stream.ts'
import { BLOCK } from './cipher.ts'
import { ALL_FRAMINGS, isSurelyClear, learnRoles, probe } from './unpack.ts'

const MOST_HELD = 32
/**
 * This many uncompressed batches in a row prove that a stream is unencrypted. One is not enough, because one ciphertext
 * in several hundred parses as uncompressed packets by chance.
 */
const SURELY_BARE = 3

/**
 * For a RakNet connection that the capture joins late. Its first batches are held back until they show whether they
 * are clear and which end is the client, so that they get the right direction too. One is usually enough.
 */
export class Lookahead implements BatchReceiver {
  private waiting: (() => void)[] | null = []
  private bareBatches = 0
  private isClear = false

  constructor(
    private readonly connection: Connection,
    private readonly next: BatchReceiver,
    private readonly services: BatchServices,
  ) {}

  batch(batch: Batch): void {
    if (this.waiting === null) return this.next.batch(batch)
    const payload = batch.bytes.subarray(1)
    const unpacked = probe(payload, ALL_FRAMINGS, this.services.decompressor)
    if (unpacked === null) this.bareBatches = 0
    else if (isSurelyClear(payload, unpacked) || ++this.bareBatches === SURELY_BARE) this.isClear = true
    if (unpacked !== null && this.isClear) learnRoles(batch.side, unpacked.packets, this.services.givenProtocol)
    const isSettled = unpacked === null || (this.isClear && batch.side.direction !== null)
    if (isSettled || this.waiting.length >= MOST_HELD || this.services.held.exhausted) {
      this.release()
      return this.next.batch(batch)
    }
    const bytes = this.services.held.copy(batch.bytes)
    this.waiting.push(() => {
      this.next.batch({ ...batch, bytes })
      this.services.held.release(bytes)
    })
  }

  gap(gap: Gap): void {
    if (this.waiting === null || this.waiting.length === 0) return this.next.gap(gap)
    const { lastBytes } = gap
    const kept = lastBytes === undefined ? gap : { ...gap, lastBytes: Buffer.from(lastBytes.subarray(-BLOCK)) }
    this.waiting.push(() => this.next.gap(kept))
    if (this.waiting.length >= MOST_HELD) this.release()
  }

  missedStart(side: Side, mostBatches: number, mostBytes: number): void {
    this.next.missedStart(side, mostBatches, mostBytes)
  }

  end(): void {
    this.release()
    this.next.end()
  }

  private release(): void {
    const waiting = this.waiting ?? []
    this.waiting = null
    // If these batches parse as uncompressed packets, assume no encryption. A handshake among them overrides that.
    if (this.bareBatches > (this.isClear ? 0 : 1)) this.connection.encrypted ??= false
    for (const deliver of waiting) deliver()
  }
}
