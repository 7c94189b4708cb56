import type { Endpoint } from '../model/address.ts'
import type { Role } from './link.ts'

/** Receives a copy of an endpoint's traffic, for a capture. No method may block, and the bytes are borrowed. */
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
