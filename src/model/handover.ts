// What each layer promises the one below it. Only the wiring knows who stands behind these interfaces.
import type { Endpoint } from './address.ts'
import type { Connection, Side, Transport } from './connection.ts'
import type { HeldBytes } from '../support/held-bytes.ts'
import type { Origin } from './origin.ts'
import type { Channel, Direction } from './json.ts'
import type { Recorder } from './recorder.ts'

/** Who sent something, how, and when it became readable. */
export interface Delivery {
  readonly origin: Origin
  readonly side: Side
  readonly channel: Channel | null
}

/** One whole batch, in the order of sending. */
export interface Batch extends Delivery {
  /** Borrowed. On RakNet they start with 0xfe. */
  readonly bytes: Buffer
  /** The numbers of the frames that it came in, ascending. */
  readonly frames: readonly number[]
  readonly precomputed?: Precomputed
}

/** Work on a batch that another thread did on a guess. It is used only where the same work is asked for. */
export interface Precomputed {
  /** With the connection's key, and with its checksum found right. */
  readonly decryption: { readonly offset: number; readonly counter: number; readonly result: Buffer } | null
  readonly inflation: { readonly data: Buffer; readonly result: Buffer } | null
}

/** Where a side's next batch stands in its stream of AES-CTR. */
export interface KeystreamPosition {
  readonly key: Uint8Array
  readonly offset: number
  readonly counter: number
}

/** Something that was sent at this place in the stream and cannot be delivered. */
export interface Gap extends Delivery {
  /** What is missing and how that is known, as a sentence for the user. */
  readonly reason: string
  /** True if a limit made bedshark give up, rather than the capture. */
  readonly byLimit: boolean
  /** The most batches, and the fewest and most bytes, that it can have been. They guide the keystream search. */
  readonly mostBatches: number
  readonly fewestBytes: number
  readonly mostBytes: number
  /** How it ended, if that much was captured. Borrowed. */
  readonly lastBytes?: Buffer
}

/** Takes the batches of one connection from a transport. It emits records, so the caller's own must be out first. */
export interface BatchReceiver {
  batch(batch: Batch): void
  gap(gap: Gap): void
  /** The capture starts after this side has sent at most so many batches and bytes. */
  missedStart(side: Side, mostBatches: number, mostBytes: number): void
  /** Null unless the side's batches are being decrypted with CTR, and its place is known. */
  positionOf(side: Side): KeystreamPosition | null
  /** The connection is over, or the capture is. */
  end(): void
}

/** The layers that stand on a transport. */
export interface BatchReceivers {
  /** `fromStart` says that the capture holds the connection's opening, so its first batch is the game's first. */
  receiverFor(connection: Connection, fromStart: boolean): BatchReceiver
  /** So many more bytes of datagrams have been read, which pay for decoding. */
  earn(bytes: number): void
}

/** Those layers in another thread, with keys of their own. */
export interface RemoteLayers extends BatchReceivers {
  addSecrets(text: string): void
}

/** What RakNet and NetherNet are given. */
export interface TransportContext extends Pick<BatchReceivers, 'receiverFor'> {
  readonly recorder: Recorder
  readonly held: HeldBytes
  /** Gives the connection the next number. */
  connect(transport: Transport, first: Endpoint, second: Endpoint): Connection
  /** Whether clear bytes are a marker and sound packets to their end, which the rest of a batch hardly ever is. */
  isWholeBatch(bytes: Buffer): boolean
}

/** A game packet that changes how later batches are read. Public keys are base64 of SPKI DER. */
export type Milestone =
  | { readonly kind: 'settings_request'; readonly protocol: number }
  /** `algorithm` is null before protocol 554, where the packet switches nothing. */
  | { readonly kind: 'settings'; readonly algorithm: number | null }
  | { readonly kind: 'login'; readonly protocol: number; readonly publicKey: string | null }
  | { readonly kind: 'handshake'; readonly publicKey: string | null; readonly salt: Buffer | null }

/** Takes the game packets of one connection from the batch layer. */
export interface PacketReceiver {
  /** Emits the packet's record. `afterGap` says that packets before it in this direction could not be read. */
  packet(delivery: Delivery, bytes: Buffer, afterGap: boolean): Milestone | null
  /** The way that a packet must travel, if only one end ever sends it. It emits nothing. */
  directionOf(bytes: Buffer): Direction | null
  /** The framing shows that the protocol number lies in this range. It counts only where none was stated. */
  narrow(lowest: number, highest: number): void
}
