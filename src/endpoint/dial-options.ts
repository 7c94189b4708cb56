// What dialling takes, on either transport.
import type { Endpoint } from '../model/address.ts'
import type { Claims } from '../model/jwt.ts'
import { type JoinFailure, STEP_OVERDUE_MS, DIAL_DEADLINE_MS } from './join-failure.ts'
import type { LinkTransport } from './link.ts'
import type { ClientIdentity } from './login/key-exchange.ts'
import type { Tap } from './tap.ts'

export interface RakNetClient {
  /** The default is the newest version, or else the version that the server asks for. */
  readonly raknetVersion?: number | undefined
  readonly guid?: bigint
  /** The largest MTU to try. */
  readonly mtu?: number
}

export interface NetherNetClient {
  /** The path to which the offer is posted. It ends in the client's network id. */
  readonly offerPath?: string
  /** The claims of the identity in the client's offer, if the offer has one. */
  readonly claims?: Claims | undefined
}

/**
 * What a client reveals before its Login. A listener reports these details, and the proxy dials the server with them.
 */
export interface ClientDetails extends RakNetClient, NetherNetClient {
  readonly transport: LinkTransport
}

export interface DialOptions extends ClientDetails {
  readonly server: Endpoint
  readonly identity: ClientIdentity
  readonly tap?: Tap | undefined
  /** Called once if a step is taking too long. The attempt continues. */
  onOverdue?(failure: JoinFailure): void
  /** Cancels the attempt. It has no effect once the connection is open. */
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
