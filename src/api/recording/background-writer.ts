import { setImmediate as nextTurn } from 'node:timers/promises'
import { LIMITS } from '../../support/limits.ts'
import { Trouble } from '../../support/trouble.ts'

/** Queues bytes and writes them in the background, so that the caller never waits. */
export class BackgroundWriter {
  /** Once this is set, further pushes are ignored. The output then ends after a whole push, and has no holes. */
  private failure: Error | null = null
  private queued: Buffer[] = []
  private unwrittenBytes = 0
  private writing: Promise<void> | null = null

  constructor(
    private readonly write: (bytes: Buffer) => Promise<void>,
    /** Called with the error of a write, or with Trouble if the queue is full. */
    private readonly onFailure: (failure: Error) => void,
  ) {}

  /** The writer keeps `bytes`, so the caller must not reuse them. */
  push(bytes: Buffer): void {
    if (this.failure !== null) return
    if (this.unwrittenBytes + bytes.length > LIMITS.recordingQueueBytes) {
      return this.fail(new Trouble(`it fell behind by more than the limit of ${LIMITS.recordingQueueBytes} bytes`))
    }
    this.unwrittenBytes += bytes.length
    this.queued.push(bytes)
    this.writing ??= this.writeQueued()
  }

  async drained(): Promise<void> {
    await this.writing
  }

  private async writeQueued(): Promise<void> {
    // Waiting lets one write take everything that is pushed in this turn of the event loop.
    await nextTurn()
    try {
      while (this.queued.length > 0) {
        const bytes = Buffer.concat(this.queued.splice(0))
        await this.write(bytes)
        this.unwrittenBytes -= bytes.length
      }
    } catch (error) {
      this.queued = []
      this.fail(error as Error)
    }
    this.writing = null
  }

  private fail(failure: Error): void {
    if (this.failure === null) this.onFailure((this.failure = failure))
  }
}
