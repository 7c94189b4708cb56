// What the worker sends to the main thread. Posting an object for each packet would cost as much as printing it, so
// the common events are written as numbers, and thousands travel in one block.
import type { Ending } from '../../model/clear-packet.ts'
import type { SessionFacts } from '../../model/connection.ts'
import type { Transport, Layer } from '../../model/json.ts'
import type { PacketNotes } from '../../model/log-entry.ts'
import type { Problem } from '../../model/problem.ts'
import type { Route } from '../../model/route.ts'

/** A block is sent once it has this many bytes. Both threads then work within their caches. */
export const FULL_BYTES = 192 * 1024
/** The most blocks that may be sent and still unread. */
export const MOST_BLOCKS = 16

/** Each event's first number, and the numbers after it. Bytes are given by their end, and follow the last bytes. */
export const EVENT = {
  /** The frame of the events after it: number, length, seconds or NaN, nanoseconds, elapsed, delta. */
  stamp: 0,
  /** A printed record starts: route. */
  lead: 1,
  /** Bytes of its text. */
  body: 2,
  /** The batch of the packets after it: route, parent or NaN, channel, a count of frames, and those. */
  batch: 3,
  /** A clear game packet: its record's number, its wire bytes, and its bytes. */
  packet: 4,
  /** Packets are missing, as after every batch that stays encrypted: route. */
  gap: 5,
  /** Route, and an index into `calls`. */
  call: 6,
} as const

/** The rare events: the other calls of a GameReceiver, and a lower record's problems. */
export type Call =
  | {
      readonly kind: 'open'
      readonly transport: Transport
      readonly fromStart: boolean
      readonly isLogged: boolean
      readonly isSelective: boolean
    }
  | { readonly kind: 'notes'; readonly notes: PacketNotes }
  | { readonly kind: 'end'; readonly ending: Ending | undefined }
  | { readonly kind: 'learn'; readonly facts: Partial<SessionFacts>; readonly overruledProtocol: number | null }
  | { readonly kind: 'proxy_report'; readonly report: unknown }
  | { readonly kind: 'problems'; readonly layer: Layer; readonly name: string; readonly problems: readonly Problem[] }

/** The routes and calls that a block's events refer to by index. */
export interface BlockLookups {
  /** How many routes from earlier blocks keep their indexes. The indexes of `routes` start here. */
  readonly keptRoutes: number
  readonly routes: Route[]
  readonly calls: Call[]
}

export interface Block {
  readonly events: Float64Array<ArrayBuffer>
  /**
   * The bytes are in shared memory. Transferring a buffer would detach it, and V8 would then check every use of every
   * Buffer.
   */
  readonly bytes: Uint8Array
  /** The BlockLookups as JSON, which is quicker than cloning when there are thousands of routes. */
  readonly tables: string
}
