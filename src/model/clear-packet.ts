// The seam between the layers that carry game packets and the game itself. Calls go one way, and none returns anything.
import type { Endpoint } from './address.ts'
import type { Connection, ConnectionView, SessionFacts, SideView } from './connection.ts'
import type { Delivery } from './handover.ts'
import type { Direction } from './json.ts'
import type { PacketNotes } from './log-entry.ts'
import type { Stamp } from './origin.ts'
import type { ProblemKind } from './problem.ts'
import type { Silence } from './silence.ts'

/** One game packet, decrypted and decompressed. */
export interface ClearPacket extends Omit<Delivery, 'side'> {
  readonly side: SideView
  /** The number of its record. */
  readonly number: number
  readonly frames: readonly number[]
  /** Its header and body. Borrowed. */
  readonly bytes: Buffer
  /** The packet's share of its batch's compressed size. It sets how much work decoding may take. */
  readonly wireBytes: number
  readonly notes?: PacketNotes | undefined
}

export interface StoredEnding {
  readonly kind: ProblemKind
  readonly blamed: Direction
  readonly message: string
  readonly stoppedAt: number
}

/** When and how a captured connection ended. It is plain data, so it can pass between threads. */
export interface Ending extends Pick<Connection, 'closed' | 'proxyReport'> {
  /** The frame at which the connection was forgotten, or the capture's last. */
  readonly stamp: Stamp
  /** For a log that does not say when connections close: its latest line. `stamp` is then the connection's last packet. */
  readonly logEnd?: Stamp | undefined
  /** For each side, whether it had stopped answering. A log does not tell. */
  readonly silences?: readonly (Silence | null)[]
  /** For a copy that `-w` wrote: how the original ended badly, which its packets alone may not show. */
  readonly stored?: StoredEnding | undefined
  /** A record number that is reserved in case the game layer reports a problem at the end. */
  readonly number: number
  /** The endpoints of the connection's two sides. */
  readonly endpoints: readonly Endpoint[]
}

/** Takes the game packets of one connection, in order. */
export interface GameReceiver {
  packet(packet: ClearPacket): void
  /** Packets that this side sent next are missing or unreadable. */
  gap(side: SideView): void
  /** The connection has these new facts. `overruledProtocol` is the number that was assumed until it stated another. */
  learn(facts: Partial<SessionFacts>, overruledProtocol: number | null): void
  /** The connection is over, or the input is. */
  end(ending?: Ending): void
}

/** Whatever receives packets after the seam: the game dissector, the anonymizer, or the link to another thread. */
export interface GameLayer {
  /** `fromStart` says that the input holds the connection's first packet. */
  receiverFor(connection: ConnectionView, fromStart: boolean): GameReceiver
}

/** Takes the packets of one connection from the batch layer or the log layer, just before the seam. */
export interface PacketReceiver extends Omit<GameReceiver, 'learn'> {
  /** The framing of the batches shows that the protocol number lies in this range. */
  narrow(lowest: number, highest: number): void
}

export interface PacketLayer {
  receiverFor(connection: Connection, fromStart: boolean): PacketReceiver
}
