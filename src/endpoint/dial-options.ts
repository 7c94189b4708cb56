// What dialling takes, on either transport.
import type { Claims } from '../model/jwt.ts'
import type { Endpoint } from '../model/address.ts'
import { type JoinFailure, STEP_OVERDUE_MS, DIAL_DEADLINE_MS } from './join-failure.ts'
import type { LinkTransport } from './link.ts'
import type { Tap } from './tap.ts'
import type { ClientIdentity } from './login/key-exchange.ts'

export interface RakNetClient {
  /** Without it, the server's is taken. */
  readonly raknetVersion?: number | undefined
  readonly guid?: bigint
  /** The largest to try. */
  readonly mtu?: number
}

export interface NetherNetClient {
  /** Of the POST. It ends in the client's network id. */
  readonly offerPath?: string
  /** Of the identity in the client's offer, if it has one. */
  readonly claims?: Claims | undefined
}

/** What a client says of itself before its Login. A listener reports it, and a proxy dials with the same. */
export interface ClientDetails extends RakNetClient, NetherNetClient {
  readonly transport: LinkTransport
}

export interface DialOptions extends ClientDetails {
  readonly server: Endpoint
  readonly identity: ClientIdentity
  readonly tap?: Tap | undefined
  /** Hears once if a step is taking too long. The attempt goes on. */
  onOverdue?(failure: JoinFailure): void
  /** Gives the attempt up. It has no effect on a connection that has opened. */
  readonly signal?: AbortSignal | undefined
}

/**
 * Starts the timers of one attempt. `stuck` describes the step that is overdue, and `giveUp` is called at the deadline or
 * when the signal aborts. Returns a function that stops the timers.
 */
export function startDialTimers(
  { onOverdue, signal }: DialOptions,
  stuck: (kind: 'overdue') => JoinFailure,
  giveUp: () => void,
): () => void {
  const overdue = setTimeout(() => onOverdue?.(stuck('overdue')), STEP_OVERDUE_MS)
  const deadline = setTimeout(giveUp, signal?.aborted ? 0 : DIAL_DEADLINE_MS)
  signal?.addEventListener('abort', giveUp)
  return () => {
    clearTimeout(overdue)
    clearTimeout(deadline)
    signal?.removeEventListener('abort', giveUp)
  }
}
