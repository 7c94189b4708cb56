// Finds the times at which a server did not even acknowledge what its client sent. This needs no key.
import type { Flow } from '../flow.ts'
import type { Moment } from '../moment.ts'
import { SHORTEST_PAUSE, type PendingPause } from './pause.ts'

/** One unanswered datagram may have been lost, and SCTP delays the acknowledgement of every second one. */
const FEWEST_UNANSWERED = 3
const TICK_SECONDS = 0.05

export class SilentPauses {
  private lastHeard: Moment | null = null
  /** The client's batches since the server was last heard: the time of the first, and each one's sequence number. */
  private waitingSince = NaN
  private unanswered: number[] = []

  constructor(
    private readonly server: Flow,
    private readonly client: Flow,
  ) {}

  clientBatch({ seconds }: Moment): void {
    const number = this.client.deliveries?.latest ?? null
    if (number === null || number === this.unanswered.at(-1) || this.unanswered.length >= FEWEST_UNANSWERED) return
    if (this.unanswered.push(number) === 1) this.waitingSince = seconds
  }

  /** Takes any datagram from the server. Returns the pause that it ends, if there is one. */
  serverDatagram(end: Moment): PendingPause | null {
    const { server, client, unanswered, lastHeard: start } = this
    this.lastHeard = end
    if (unanswered.length === 0) return null
    this.unanswered = []
    const { deliveries } = client
    if (start === null || deliveries === null || unanswered.length < FEWEST_UNANSWERED) return null
    // Before a round trip has been measured, the difference is minus infinity, and no pause is reported.
    if (!(end.seconds - this.waitingSince - deliveries.roundTrips.least >= SHORTEST_PAUSE)) return null

    const judge: PendingPause['judge'] = () => {
      // A frozen server finds the datagrams in its socket when it wakes up. Lost ones are never acknowledged.
      const acknowledged = unanswered.filter((number) => !deliveries.isWaiting(number))
      if (acknowledged.length * 2 < unanswered.length) {
        return { cause: 'network', evidence: "the client's datagrams were never acknowledged" }
      }
      // SCTP's acknowledgements are cumulative, so they do not show whether the datagram or its resend arrived.
      if (server.side.connection.transport !== 'raknet')
        return { cause: 'unknown', evidence: 'nothing was acknowledged' }
      return { cause: 'server', evidence: 'it did not even acknowledge' }
    }
    // An idle server may have been silent long before it owed an answer, and that time is not part of the pause.
    const seconds = Math.max(start.seconds, this.waitingSince - TICK_SECONDS)
    return { start: { frame: start.frame, seconds }, end, judge }
  }
}
