// Notices that one end of a connection has stopped answering the other.
import type { Stamp } from './origin.ts'

export interface Silence {
  readonly lastHeard: Stamp
  /** How many datagrams the other end has sent since, and over how long. */
  readonly unanswered: number
  readonly seconds: number
}

export class SilenceWatch {
  /** By the index of the side. */
  private readonly lastHeard: (Stamp | undefined)[] = []
  /** The side that sent the latest datagrams, when it began, and how many it has sent. */
  private caller = -1
  private callingSince = 0
  private calls = 0

  /** An acknowledgement shows that the other end is still sending, even if the capture lacks those datagrams. */
  heard(sideIndex: number, stamp: Stamp, isAcknowledgement: boolean = false): void {
    this.lastHeard[sideIndex] = stamp
    if (sideIndex !== this.caller || isAcknowledgement) this.calls = 0
    this.caller = sideIndex
    if (!isAcknowledgement && this.calls++ === 0) this.callingSince = stamp.elapsed
  }

  /** For each side. It is null for a side that was never heard, since a capture may hold only one direction. */
  silences(): (Silence | null)[] {
    return [0, 1].map((index) => {
      const [lastHeard, lastCall] = [this.lastHeard[index], this.lastHeard[1 - index]]
      if (lastHeard === undefined || lastCall === undefined || this.caller === index || this.calls === 0) return null
      return { lastHeard, unanswered: this.calls, seconds: lastCall.elapsed - this.callingSince }
    })
  }
}
