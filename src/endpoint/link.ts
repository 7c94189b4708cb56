// What RakNet and NetherNet both offer: a link that carries batches between this process and one peer.
import type { Endpoint } from '../model/address.ts'
import type { Channel } from '../model/json.ts'
import { LIMITS } from '../support/limits.ts'
import { Trouble } from '../support/trouble.ts'

export type LinkTransport = 'raknet' | 'nethernet'
export type Role = 'client' | 'server'

/** One batch, and how it travels. */
export interface BatchMessage {
  /** Without RakNet's id byte or NetherNet's fragment counters. */
  readonly payload: Buffer
  readonly channel: Channel
  /** Set if it came over RakNet. With an id other than 0xfe, it is a message that RakNet and the game do not know. */
  readonly raknet?: { readonly id: number; readonly reliability: number; readonly orderChannel: number }
  /** The data channel messages, if it came over NetherNet. */
  readonly fragments?: readonly Buffer[] | undefined
}

/** `closed` is the peer's own doing. For the other causes, this end has given the peer up. */
export type LinkEnding = 'closed' | 'silent' | 'overflow' | 'oversized'

export interface Link {
  readonly transport: LinkTransport
  readonly peer: Endpoint
  /** What waits to be sent. */
  readonly queuedBytes: number
  /** The peer has acknowledged all that was sent. */
  readonly isDrained: boolean
  /** It never resolves once this end has called `close`. */
  readonly ended: Promise<LinkEnding>
  onMessage(message: BatchMessage): void
  /** The queue may have become shorter. */
  onSent(): void
  send(message: BatchMessage): void
  /** Slows the peer down, or lets it go on. Nothing reliable is lost. */
  pause(isPaused: boolean): void
  /** Tells the peer, without waiting for the queue. */
  close(): Promise<void>
}

/** The most that a link holds of a message that is still arriving. */
export const mostHeldBytes = (): number => LIMITS.messageBytes + 3 * LIMITS.proxyQueueBytes

export function describeEnding(ending: LinkEnding, peer: Role): string {
  return {
    closed: `the ${peer} closed the connection`,
    silent: `the ${peer} has been silent for ${LIMITS.proxySilenceSeconds} seconds`,
    overflow: `the ${peer} has sent more than the limit of ${mostHeldBytes()} bytes that cannot be passed on`,
    oversized: `a batch is larger than the ${peer} can take`,
  }[ending]
}

/** The server could not be dialled. */
export class DialFailure extends Trouble {
  constructor(
    message: string,
    /** Nothing answered at all on this transport. */
    readonly isUnanswered: boolean = false,
  ) {
    super(message)
  }
}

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
