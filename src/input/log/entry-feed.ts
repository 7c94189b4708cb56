import { LINK_EXPORTED_PDU, type LogEntry } from '../../model/log-entry.ts'
import { NO_ORIGIN } from '../../model/origin.ts'
import { NO_BYTES } from '../../support/bytes.ts'
import type { CaptureListener } from '../capture/format.ts'
import { FrameCounter } from '../capture/frame-counter.ts'

/** Seconds and nanoseconds. */
export type Time = readonly [seconds: number | null, nanoseconds: number]

export const NO_TIME: Time = [null, 0]
/** The latest time that a Date can hold. */
const LATEST_SECONDS = 8.64e12

/** Passes the entries of a log on as frames, so that logs are merged and counted as captures are. */
export class EntryFeed {
  readonly counter = new FrameCounter()
  /** In a file that has frames of its own, the number of the frame that the next entries come from. */
  fileFrame: number | undefined
  private last = NO_ORIGIN.stamp

  constructor(private readonly listener: CaptureListener) {}

  /** `frame` is the number that the entry had in its capture, if it keeps that. */
  add(entry: LogEntry, time: Time, bytes: Buffer = NO_BYTES, frame: number | undefined = this.fileFrame): void {
    const stamp = this.counter.stamp(bytes.length, ...time)
    this.last = frame === undefined ? stamp : { ...stamp, number: frame }
    this.listener.frame({ stamp: this.last, linkType: this.linkType, bytes, entry })
  }

  /** Passes on an entry about the log itself, which has no frame number unless its file gives it one. */
  remark(entry: LogEntry, frame: number | undefined = this.fileFrame): void {
    const stamp = { ...this.last, number: frame ?? this.last.number }
    this.listener.frame({ stamp, linkType: this.linkType, bytes: NO_BYTES, entry })
  }

  private get linkType(): number {
    return this.fileFrame === undefined ? NaN : LINK_EXPORTED_PDU
  }
}

export function timeOfMilliseconds(milliseconds: number): Time {
  const seconds = Math.floor(milliseconds / 1000)
  if (Math.abs(seconds) > LATEST_SECONDS) return NO_TIME
  return [seconds, Math.round((milliseconds - seconds * 1000) * 1e6)]
}

/** A game packet's header. */
export function headerBytes(id: number, sender: number = 0, target: number = 0): Buffer {
  const value = id | (sender << 10) | (target << 12)
  return value < 0x80 ? Buffer.of(value) : Buffer.of(value | 0x80, value >> 7)
}
