import type { Stamp } from '../../model/origin.ts'

/** A longer jump in time is accepted only if the next frame's timestamp confirms it. */
const LONGEST_STEP_SECONDS = 600

/** A place in the capture. */
export interface Moment {
  readonly frame: number
  /** Seconds since the first frame. */
  readonly seconds: number
}

/** The capture's time, ignoring a single wrong timestamp that would look like a long silence. */
export class CaptureClock {
  now: Moment = { frame: 0, seconds: 0 }
  private stated = 0

  tick({ number, elapsed }: Stamp): void {
    if (number <= this.now.frame) return
    const step = Math.min(Math.abs(elapsed - this.now.seconds), Math.abs(elapsed - this.stated))
    this.now = { frame: number, seconds: step <= LONGEST_STEP_SECONDS ? elapsed : this.now.seconds }
    this.stated = elapsed
  }
}
