// What passes from a transport to the batch layer.
import type { Side } from './connection.ts'
import type { Origin } from './origin.ts'
import type { Channel } from './json.ts'

/** Who sent something, how, and when it became readable. */
export interface Delivery {
  readonly origin: Origin
  readonly side: Side
  readonly channel: Channel | null
}

/** One whole batch, in the order of sending. */
export interface Batch extends Delivery {
  /** Valid only during the call. On RakNet, a batch starts with 0xfe. */
  readonly bytes: Buffer
  /** The numbers of the frames that it came in, ascending. */
  readonly frames: readonly number[]
}

/** Something that was sent at this place in the stream and cannot be delivered. */
export interface Gap extends Delivery {
  /** What is missing and how that is known, as a sentence for the user. */
  readonly reason: string
  /** True if the cause is one of bedshark's limits, and not a loss in the capture. */
  readonly byLimit: boolean
  /** Bounds on the size of the gap, in batches and bytes. They guide the keystream search. */
  readonly mostBatches: number
  readonly fewestBytes: number
  readonly mostBytes: number
  /** The last bytes of the missing data, if they were captured. Borrowed. */
  readonly lastBytes?: Buffer
}

/** Takes the batches of one connection from a transport. */
export interface BatchReceiver {
  batch(batch: Batch): void
  gap(gap: Gap): void
  /** The capture began in mid-connection. The arguments are upper bounds on what this side sent before that. */
  missedStart(side: Side, mostBatches: number, mostBytes: number): void
  /** The connection is over, or the capture is. */
  end(): void
}
