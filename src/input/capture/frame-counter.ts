import { LIMITS } from '../../support/limits.ts'
import type { Stamp } from '../../model/origin.ts'
import { Trouble } from '../../support/trouble.ts'

/** Gives frames their numbers and relative times, and says where in the file something is wrong. */
export class FrameCounter {
  private frames = 0
  private first: Stamp | null = null
  /** The last frame that had a time. */
  private latest: Stamp | null = null

  stamp(length: number, seconds: number | null, nanoseconds: number): Stamp {
    const number = ++this.frames
    if (seconds === null) {
      return { number, length, seconds, nanoseconds: 0, elapsed: this.latest?.elapsed ?? 0, delta: 0 }
    }
    const elapsed = secondsSince(this.first, seconds, nanoseconds)
    const delta = secondsSince(this.latest, seconds, nanoseconds)
    this.latest = { number, length, seconds, nanoseconds, elapsed, delta }
    this.first ??= this.latest
    return this.latest
  }

  /** Skips the number of a record that is not a packet, but that Wireshark counts as a frame. */
  skip(): void {
    this.frames++
  }

  checkLength(capturedLength: number, offset: number): void {
    if (capturedLength <= LIMITS.frameBytes) return
    throw this.inFrame(offset, `is damaged: it claims ${capturedLength} bytes, and the limit is ${LIMITS.frameBytes}`)
  }

  /** Trouble with the frame that would come next. */
  inFrame(offset: number, predicate: string): Trouble {
    return new Trouble(`frame ${this.frames + 1} at byte ${offset} ${predicate}`)
  }

  /** Trouble with a part of the file that is not known to be a frame. */
  inBlock(offset: number, predicate: string): Trouble {
    const place = this.frames === 0 ? 'before frame 1' : `after frame ${this.frames}`
    return new Trouble(`the block at byte ${offset}, ${place}, ${predicate}`)
  }
}

function secondsSince(earlier: Stamp | null, seconds: number, nanoseconds: number): number {
  if (earlier === null || earlier.seconds === null) return 0
  return ((seconds - earlier.seconds) * 1e9 + (nanoseconds - earlier.nanoseconds)) / 1e9
}
