import type { Endpoint } from '../model/address.ts'
import type { Role } from './link.ts'

/** Sees an endpoint's traffic. No method may block, and bytes are borrowed. */
export interface Tap {
  datagram(source: Endpoint, destination: Endpoint, bytes: Buffer): void
  /** A TCP connection has opened. */
  connection(client: Endpoint, server: Endpoint): StreamTap
  /** One line of a key log. It comes before the first datagram that needs it. */
  secret(line: string): void
}

export interface StreamTap {
  data(sender: Role, bytes: Buffer): void
  close(): void
}
