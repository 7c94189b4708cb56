import { setTimeout as sleep } from 'node:timers/promises'
import type { ClearBatch } from '../endpoint/clear-batch.ts'
import type { GameConnection } from '../endpoint/game-connection.ts'
import { LIMITS } from '../support/limits.ts'

/** The bytes of memory counted for each waiting batch, on top of its payload. */
const QUEUED_BATCH_COST = 512

/** Passes one direction's batches in order, with a pause between them. */
export class Pacer {
  private queue: Promise<void> = Promise.resolve()
  private queuedBytes = 0
  private passedAt = -Infinity

  constructor(
    private readonly client: GameConnection,
    private readonly paceMs: number,
  ) {}

  /** Resolves when these batches have been passed. */
  pass(batches: readonly ClearBatch[], pass: (batch: ClearBatch) => unknown, isUrgent: boolean): Promise<void> {
    for (const batch of batches) {
      const cost = batch.payload.length + QUEUED_BATCH_COST
      this.queuedBytes += cost
      this.queue = this.queue.then(async () => {
        // Past the limit the pauses are skipped, so that a busy server cannot fill the memory.
        const mayPause = !isUrgent && !this.client.isClosing && this.queuedBytes <= LIMITS.pacedBytes
        if (mayPause) await sleep(Math.max(0, this.passedAt + this.paceMs - performance.now()))
        this.queuedBytes -= cost
        this.passedAt = performance.now()
        await pass(batch)
      })
    }
    return this.queue
  }
}
