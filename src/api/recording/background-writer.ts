import { setImmediate as nextTurn } from 'node:timers/promises'
import { LIMITS } from '../../support/limits.ts'
import { Trouble } from '../../support/trouble.ts'

/** Takes bytes at once and writes them in the background, so that whoever pushes never waits. */
export class BackgroundWriter {
  /** Once it is set, nothing more is taken. What was written is then whole pushes, with none left out between them. */
  private failure: Error | null = null
  private queued: Buffer[] = []
  private unwrittenBytes = 0
  private writing: Promise<void> | null = null

  constructor(
    private readonly write: (bytes: Buffer) => Promise<void>,
    /** Hears the error of a write, or Trouble if the queue is full. */
    private readonly onFailure: (failure: Error) => void,
  ) {}

  /** It keeps `bytes`. */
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
    // One write then takes all that this turn of the event loop brings.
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
