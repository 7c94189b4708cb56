import type { HeldBytes } from '../../support/held-bytes.ts'
import { LIMITS } from '../../support/limits.ts'
import { RecentTable } from '../../support/recent-table.ts'
import { HeldShare } from './held-share.ts'
import type { Clock, Session } from './session.ts'

/** How long a closed connection is kept for its last resends and acknowledgements. */
const LINGER_SECONDS = 30
const SWEEP_SECONDS = 5
/** While RakNet holds less than this, an exhausted budget is for another layer to relieve. */
const FAIR_SHARE = LIMITS.heldBytes / 4
/** A connection that holds more than this is the first to give up. */
const HOARD = FAIR_SHARE / 2

/**
 * The sessions by flow. A flow starts as a candidate and is established once it carries on, so a flood of strangers
 * can only push out other strangers.
 */
export class SessionTable {
  /** What all sessions hold together. */
  readonly share: HeldShare
  private readonly established = new Map<string, Session>()
  private readonly candidates = new RecentTable<string, Session>()
  private lastSweep = 0
  private datagramsSinceSweep = 0

  constructor(
    private readonly clock: Clock,
    private readonly held: HeldBytes,
  ) {
    this.share = new HeldShare(held)
  }

  get(flow: string): Session | undefined {
    return this.established.get(flow) ?? this.candidates.get(flow)
  }

  /** Ends the session that the flow had before. */
  add(flow: string, session: Session): void {
    this.get(flow)?.end(false)
    this.established.delete(flow)
    this.candidates.set(flow, session)
    this.candidates.trim(LIMITS.candidateFlows, (oldest) => oldest.end(true))
  }

  /** Returns false if the table is full, and the session has to stay a candidate. */
  establish(flow: string, session: Session): boolean {
    if (this.established.has(flow)) return true
    if (this.established.size >= LIMITS.connections) return false
    this.candidates.delete(flow)
    this.established.set(flow, session)
    return true
  }

  /** Called for every datagram. It walks the table only after as many datagrams as that has entries. */
  sweep(): void {
    if (this.held.exhausted && this.share.bytes > FAIR_SHARE) this.relieve()
    const isDue = this.clock.seconds - this.lastSweep > SWEEP_SECONDS || this.established.size >= LIMITS.connections
    if (++this.datagramsSinceSweep < this.established.size || !isDue) return
    this.lastSweep = this.clock.seconds
    this.datagramsSinceSweep = 0
    const isFull = this.established.size >= LIMITS.connections
    for (const [flow, session] of this.established) {
      const idle = this.clock.seconds - session.lastActive
      const mayGo = session.isClosed ? isFull || idle > LINGER_SECONDS : isFull && idle > LINGER_SECONDS
      if (mayGo || idle > LIMITS.idleSeconds) {
        session.end(false)
        this.established.delete(flow)
      } else {
        session.expire()
      }
    }
  }

  end(): void {
    for (const session of this.all().sort((a, b) => a.connection.number - b.connection.number)) session.end(false)
  }

  /**
   * Hoarders give up first, and then those that have longest delivered nothing, so that a flood does not cost a live
   * connection its messages. Each call frees megabytes, which pays for its walk.
   */
  private relieve(): void {
    const rank = (session: Session): number => (session.held.bytes > HOARD ? -session.held.bytes : session.lastDelivery)
    const holders = this.all().filter((session) => session.held.bytes > 0)
    for (const session of holders.sort((a, b) => rank(a) - rank(b))) {
      if (this.held.hasRoom || this.share.bytes < FAIR_SHARE / 2) return
      session.flush(true)
    }
  }

  private all(): Session[] {
    return [...this.established.values(), ...this.candidates.values()]
  }
}
