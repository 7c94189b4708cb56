import type { Endpoint } from './address.ts'
import type { Connection, Side, Transport } from './connection.ts'
import type { Datagram, Frame, Origin } from './origin.ts'

/** What every input pushes into, each at the layer that it holds. All bytes are borrowed. */
export interface Sink {
  /** A frame of a capture, or an entry of a packet log. */
  frame(frame: Frame): void
  datagram(datagram: Datagram): void
  /** Starts a connection for an input that holds game packets, and none of what carried them. */
  connect(transport: Transport, first: Endpoint, second: Endpoint): Connection
  /** One game packet of such a connection, header and body. */
  packet(origin: Origin, side: Side, bytes: Buffer): void
  /** The text of a key log. */
  secrets(text: string): void
  /** The input is over. What still waits is delivered, or reported as missing. */
  end(): void
}
