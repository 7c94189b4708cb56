import type { Stamp } from '../../model/origin.ts'

/** A longer step in time is believed only once the next frame agrees with it. */
const LONGEST_STEP_SECONDS = 600

/** A place in the capture. */
export interface Moment {
  readonly frame: number
  /** Seconds since the first frame. */
  readonly seconds: number
}

/** Follows the capture's time past a wild timestamp, which would otherwise pass for a long silence. */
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
