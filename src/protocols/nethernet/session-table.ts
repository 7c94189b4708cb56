import type { Transport } from '../../model/connection.ts'
import type { TransportContext } from '../../model/handover.ts'
import type { Stamp } from '../../model/origin.ts'
import { COMMON_PROBLEMS } from '../../model/problem.ts'
import type { RecordBuilder } from '../../model/record-builder.ts'
import { LIMITS } from '../../support/limits.ts'
import { RecentTable } from '../../support/recent-table.ts'
import { otherPeer, Session, type Peer, type Stage } from './session.ts'

const CAPACITY = { opening: LIMITS.candidateFlows, live: LIMITS.connections, closed: LIMITS.closedConnections }

/** The sessions that are remembered, and the ids and ufrags by which signals and ICE checks find them. */
export class SessionTable {
  /** Each stage has a table of its own, so a flood of openings pushes out only its like. */
  private readonly stages: Readonly<Record<Stage, RecentTable<Session, Session>>> = {
    opening: new RecentTable(),
    live: new RecentTable(),
    closed: new RecentTable(),
  }
  private readonly peersByAlias = new Map<string, Peer>()
  /** Ending a session emits records, so it waits for `sweep`. */
  private readonly ending: Session[] = []
  private hasReportedFlood = false

  constructor(private readonly context: TransportContext) {}

  /** Gives the sender's end of a new session. A full table is reported on the record. */
  open(transport: Transport, record: RecordBuilder): Peer {
    const { source, destination } = record.origin
    const session = new Session(this.context.connect(transport, source, destination))
    this.heard(session, record)
    return session.peers[0]
  }

  heard(session: Session, record: RecordBuilder, stage: Stage = session.stage): void {
    if (session.isForgotten) return
    const table = this.stages[stage]
    if (stage !== session.stage) this.stages[session.stage].delete(session)
    session.stage = stage
    session.lastHeard = record.origin.stamp.elapsed
    table.set(session, session)
    table.trim(CAPACITY[stage], (oldest) => this.pushOut(oldest, record))
  }

  /** The sender of a LAN signal. */
  signaller(connectionId: string, from: string, to: string, record: RecordBuilder): Peer {
    const known = this.peersByAlias.get(signalAlias(connectionId, from, to))
    if (known !== undefined) return known
    const peer = this.open('nethernet', record)
    this.rename(peer.session, () => (peer.session.signalIds = [connectionId, from, to]))
    return peer
  }

  /** The sender of an ICE check, if signalling or an earlier check has given these ufrags. */
  checker(own: string, remote: string): Peer | undefined {
    const known = this.peersByAlias.get(iceAlias(own, remote)) ?? this.peersByAlias.get(iceAlias(own, null))
    return known ?? this.peersByAlias.get(iceAlias(null, remote))
  }

  setUfrags(peer: Peer, own: string | null, remote: string | null = otherPeer(peer).ufrag): void {
    if (peer.ufrag === own && otherPeer(peer).ufrag === remote) return
    this.rename(peer.session, () => {
      peer.ufrag = own
      otherPeer(peer).ufrag = remote
    })
  }

  forget(session: Session): void {
    if (session.isForgotten) return
    this.rename(session, () => (session.isForgotten = true))
    this.stages[session.stage].delete(session)
    this.ending.push(session)
  }

  /** Ends the sessions that were forgotten, and those that have been silent for too long. */
  sweep(stamp: Stamp): void {
    this.forgetSilentSince(stamp.elapsed - LIMITS.idleSeconds)
    if (this.ending.length === 0) return
    for (const session of this.ending.splice(0)) {
      session.association?.end(stamp)
      session.association = session.dtls = null
    }
  }

  end(stamp: Stamp): void {
    this.forgetSilentSince(Infinity)
    this.sweep(stamp)
  }

  private forgetSilentSince(time: number): void {
    this.forgetOld(this.stages.closed, time)
    this.forgetOld(this.stages.live, time)
    this.forgetOld(this.stages.opening, time)
  }

  private forgetOld(table: RecentTable<Session, Session>, time: number): void {
    while (table.oldest !== undefined && table.oldest.lastHeard < time) this.forget(table.oldest)
  }

  private pushOut(session: Session, record: RecordBuilder): void {
    const { stage, connection } = session
    this.forget(session)
    if (stage === 'closed' || (stage === 'opening' && this.hasReportedFlood)) return
    this.hasReportedFlood ||= stage === 'opening'
    const message =
      stage === 'live'
        ? `connection ${connection.number} is forgotten, at the limit of ${CAPACITY.live} open connections`
        : `at the limit of ${CAPACITY.opening} unfinished joins, each new one from here on pushes out the oldest`
    record.report(COMMON_PROBLEMS.stateLimit, message)
  }

  /** Keeps the aliases in step with a change to what they are made of. */
  private rename(session: Session, change: () => void): void {
    for (const [alias, peer] of aliasesOf(session)) {
      if (this.peersByAlias.get(alias) === peer) this.peersByAlias.delete(alias)
    }
    change()
    for (const [alias, peer] of aliasesOf(session)) this.peersByAlias.set(alias, peer)
  }
}

function aliasesOf({ peers: [first, second], signalIds, isForgotten }: Session): [string, Peer][] {
  const aliases: [string, Peer][] = []
  if (isForgotten) return aliases
  if (first.ufrag !== null || second.ufrag !== null) {
    aliases.push([iceAlias(first.ufrag, second.ufrag), first], [iceAlias(second.ufrag, first.ufrag), second])
  }
  if (signalIds !== null) {
    const [id, from, to] = signalIds
    aliases.push([signalAlias(id, from, to), first], [signalAlias(id, to, from), second])
  }
  return aliases
}

function signalAlias(connectionId: string, from: string, to: string): string {
  return `${connectionId} ${from} ${to}`
}

function iceAlias(own: string | null, remote: string | null): string {
  return `${remote ?? ''}:${own ?? ''}`
}
