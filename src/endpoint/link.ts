// What RakNet and NetherNet both offer: a link that carries batches between this process and one peer.
import type { Endpoint } from '../model/address.ts'
import type { Channel, Direction } from '../model/json.ts'
import { LIMITS } from '../support/limits.ts'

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

/** `closed` means that the peer closed the link. For every other cause, this end dropped the peer. */
export type LinkEnding = 'closed' | 'silent' | 'unreachable' | 'overflow' | 'oversized'

/** What a link has measured. The counts are of datagrams. */
export interface LinkHealth {
  /** When the peer's last datagram arrived, by `performance.now()`. */
  heardAt: number
  sent: number
  resent: number
  received: number
  /** The peer's numbered datagrams that never came. */
  missed: number
  roundTripMs: number | null
}

export interface Link {
  readonly transport: LinkTransport
  readonly peer: Endpoint
  readonly health: LinkHealth
  /** The bytes that are waiting to be sent. */
  readonly queuedBytes: number
  /** The peer has acknowledged all that was sent. */
  readonly isDrained: boolean
  /** Resolves when the link ends by itself. It never resolves after this end has called `close`. */
  readonly ended: Promise<LinkEnding>
  onMessage(message: BatchMessage): void
  /** Called when the send queue may have become shorter. */
  onSent(): void
  send(message: BatchMessage): void
  /** Applies or releases backpressure on the peer. No reliable data is lost. */
  pause(isPaused: boolean): void
  /** Sends something that the peer's transport must answer. A link does so by itself while the peer is quiet. */
  probe(): void
  /** Closes the link and notifies the peer, without waiting for the send queue. */
  close(): Promise<void>
}

export const PROBE_AFTER_MS = 500

export function newHealth(): LinkHealth {
  return { heardAt: performance.now(), sent: 0, resent: 0, received: 0, missed: 0, roundTripMs: null }
}

/** The most bytes that a link buffers for messages that are still incomplete. */
export const mostHeldBytes = (): number => LIMITS.messageBytes + 3 * LIMITS.proxyQueueBytes

export function describeEnding(ending: LinkEnding, peer: Role): string {
  return {
    closed: `the ${peer} closed the connection`,
    silent: `the ${peer} has been silent for ${LIMITS.proxySilenceSeconds} seconds`,
    unreachable: `the ${peer} is gone: nothing listens on its port any more`,
    overflow: `the ${peer} has sent more than the limit of ${mostHeldBytes()} bytes that cannot be passed on`,
    oversized: `a batch is larger than the ${peer} can take`,
  }[ending]
}

/** Who ended the link. A limit is the doing of this end, which a report calls the proxy. */
export function enderOf(ending: LinkEnding | null, peer: Role): Role | 'proxy' {
  return ending === 'overflow' || ending === 'oversized' ? 'proxy' : peer
}

export function directionFrom(sender: Role): Direction {
  return sender === 'client' ? 'c2s' : 's2c'
}
