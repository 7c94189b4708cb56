// What the thread that reads a capture sends to the thread that prints it. Sending objects one by one would cost as
// much as printing them, so the common events are numbers, and many travel together.
import type { KeystreamPosition, Gap } from '../../model/handover.ts'
import type { Provenance, Route } from '../../model/route.ts'

/** A slab is sent once it has this many bytes. Both threads then work within their caches. */
export const FULL_BYTES = 192 * 1024
/** So many slabs may have been sent and not yet printed. */
export const MOST_SLABS = 10

/** Each event's first number, and the numbers after it. A run of bytes is given by its end, and follows the last run. */
export const EVENT = {
  /** The frame of the events after it: number, length, seconds or NaN, nanoseconds, elapsed, delta. */
  stamp: 0,
  /** A record starts: route. */
  lead: 1,
  /** A run of its printed body. */
  body: 2,
  /** Route; runs as sent, decrypted and inflated; the decryption's offset and counter; a count of frames, and those. */
  batch: 3,
  /** So many more bytes of datagrams have been read. */
  earn: 4,
  /** Route, and an index into `calls`. */
  call: 5,
  /** An index into `secrets`. */
  secrets: 6,
} as const

/** The rare calls to a connection's BatchReceiver. */
export type Call =
  | { readonly kind: 'open'; readonly fromStart: boolean }
  | { readonly kind: 'gap'; readonly loss: Omit<Gap, keyof Provenance | 'lastBytes'>; readonly lastHex: string | null }
  | { readonly kind: 'missed_start'; readonly mostBatches: number; readonly mostBytes: number }
  | { readonly kind: 'end' }

/** What events name by index. */
export interface Tables {
  /** So many routes of the earlier slabs keep their indexes, and `routes` follow them. */
  readonly keptRoutes: number
  readonly routes: Route[]
  readonly calls: Call[]
  readonly secrets: string[]
}

export interface Slab {
  readonly events: Float64Array<ArrayBuffer>
  /**
   * In shared memory that is used again, unless they are too many. Handing memory over instead would detach it, and
   * from then on V8 checks every use of every Buffer in the thread.
   */
  readonly bytes: Uint8Array
  /** As JSON, because cloning them was slow under a flood of strangers. */
  readonly tables: string
}

/** Sent back: where a side stood after so many batches, and bytes after their 0xfe. */
export interface PositionReport extends KeystreamPosition {
  readonly connection: number
  readonly sideIndex: number
  readonly batches: number
  readonly bytes: number
}
