// The seam between the layers that carry game packets and the game itself. Calls go one way, and none returns anything.
import type { Connection, Side } from './connection.ts'
import type { Delivery } from './handover.ts'
import type { PacketNotes } from './log-entry.ts'

/** One game packet, decrypted and decompressed. */
export interface ClearPacket extends Delivery {
  /** The number of its record. */
  readonly number: number
  readonly frames: readonly number[]
  /** Its header and body. Borrowed. */
  readonly bytes: Buffer
  /** Its share of what was sent, which is less if it was compressed. It sets how much work decoding may take. */
  readonly wireBytes: number
  readonly notes?: PacketNotes | undefined
}

/** Takes the game packets of one connection, in order. */
export interface PacketReceiver {
  packet(packet: ClearPacket): void
  /** Packets that this side sent next are missing or unreadable. */
  gap(side: Side): void
  /** The framing of the batches shows that the protocol number lies in this range. */
  narrow(lowest: number, highest: number): void
  /** The connection is over, or the input is. */
  end(): void
}

export interface PacketLayer {
  /** `fromStart` says that the input holds the connection's first packet. */
  receiverFor(connection: Connection, fromStart: boolean): PacketReceiver
}
