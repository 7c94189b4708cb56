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

/** `closed` is the peer's own doing. For the other causes, this end has given the peer up. */
export type LinkEnding = 'closed' | 'silent' | 'unreachable' | 'overflow' | 'oversized'

/** What a link has measured. The counts are of datagrams. */
export interface LinkHealth {
  /** By `performance.now()`. */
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
  /** Sends something that the peer's transport must answer. A link does so by itself while the peer is quiet. */
  probe(): void
  /** Tells the peer, without waiting for the queue. */
  close(): Promise<void>
}

export const PROBE_AFTER_MS = 500

export function newHealth(): LinkHealth {
  return { heardAt: performance.now(), sent: 0, resent: 0, received: 0, missed: 0, roundTripMs: null }
}

/** The most that a link holds of a message that is still arriving. */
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

export function directionFrom(sender: Role): Direction {
  return sender === 'client' ? 'c2s' : 's2c'
}
