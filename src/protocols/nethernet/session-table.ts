import { hash } from 'node:crypto'
import type { Transport } from '../../model/json.ts'
import type { RecordBuilder, TransportContext } from '../../records/recorder.ts'
import type { Stamp } from '../../model/origin.ts'
import { COMMON_PROBLEMS } from '../../model/problem.ts'
import { LIMITS } from '../../support/limits.ts'
import { FlowTable, type FlowStage } from '../flows/flow-table.ts'
import { otherPeer, WebRtcSession, type SessionEnd } from './session.ts'

/** The sessions that are remembered, and the ids and ufrags by which signals and ICE checks find them. */
export class SessionTable {
  private readonly table = new FlowTable<WebRtcSession, WebRtcSession>((session, byLimit) =>
    this.onEnd(session, byLimit),
  )
  private readonly peersByAlias = new Map<string, SessionEnd>()
  /** Only the first eviction is reported, since a flood causes one with every datagram. */
  private evictions = 0

  constructor(private readonly context: TransportContext) {}

  /** Returns the sender's end of a new session. A full table is reported on the record. */
  open(transport: Transport, record: RecordBuilder): SessionEnd {
    const { source, destination } = record.origin
    const session = new WebRtcSession(this.context.connect(transport, source, destination))
    this.heard(session, record)
    return session.peers[0]
  }

  heard(session: WebRtcSession, record: RecordBuilder, stage: FlowStage = session.stage): void {
    if (session.isEnded) return
    const { side, origin } = record
    if (side !== null) session.connection.silence.heard(side.index, origin.stamp)
    if (stage === 'disconnected' && side !== null)
      session.connection.closed ??= { sideIndex: side.index, stamp: origin.stamp }
    const before = this.evictions
    const overflow = this.table.see(session, session, (session.stage = stage))
    if (overflow !== null) record.addProblem(overflow)
    if (before > 0 || this.evictions === 0) return
    const message = `at the limit of ${LIMITS.candidateFlows} unfinished joins, each new one from here on evicts the oldest`
    record.report(COMMON_PROBLEMS.stateLimit, message)
  }

  /** The sender of a LAN signal. */
  signaller(connectionId: string, from: string, to: string, record: RecordBuilder): SessionEnd {
    const known = this.peersByAlias.get(signalAlias(connectionId, from, to))
    if (known !== undefined) return known
    const peer = this.open('nethernet', record)
    this.rename(peer.session, () => (peer.session.signalIds = [connectionId, from, to]))
    return peer
  }

  /** The sender of an HTTP offer. A capture with two views of a join holds the same offer twice. */
  offerer(offer: Buffer, record: RecordBuilder): SessionEnd {
    const digest = offer.length === 0 ? null : hash('sha256', offer)
    const known = digest === null ? undefined : this.peersByAlias.get(digest)
    if (known !== undefined && known.session.stage !== 'disconnected') return known
    const peer = this.open('nethernet', record)
    this.rename(peer.session, () => (peer.session.offerDigest = digest))
    return peer
  }

  /** The sender of an ICE check, if signalling or an earlier check has given these ufrags. */
  checker(own: string, remote: string): SessionEnd | undefined {
    const known = this.peersByAlias.get(iceAlias(own, remote)) ?? this.peersByAlias.get(iceAlias(own, null))
    return known ?? this.peersByAlias.get(iceAlias(null, remote))
  }

  setUfrags(peer: SessionEnd, own: string | null, remote: string | null = otherPeer(peer).ufrag): void {
    if (peer.ufrag === own && otherPeer(peer).ufrag === remote) return
    this.rename(peer.session, () => {
      peer.ufrag = own
      otherPeer(peer).ufrag = remote
    })
  }

  advance(stamp: Stamp): void {
    this.table.advance(stamp)
  }

  end(session: WebRtcSession): void {
    this.table.end(session)
  }

  endAll(stamp: Stamp): void {
    this.table.endAll(stamp)
  }

  private onEnd(session: WebRtcSession, byLimit: boolean): void {
    if (byLimit) this.evictions++
    this.rename(session, () => (session.isEnded = true))
    session.keyWait?.retry(Infinity)
    session.association?.end(this.table.stamp)
    session.association = session.dtls = session.keyWait = null
  }

  /** Makes a change to a session's ufrags or signal ids, and updates the index of them. */
  private rename(session: WebRtcSession, change: () => void): void {
    for (const [alias, peer] of aliasesOf(session)) {
      if (this.peersByAlias.get(alias) === peer) this.peersByAlias.delete(alias)
    }
    change()
    for (const [alias, peer] of aliasesOf(session)) this.peersByAlias.set(alias, peer)
  }
}

function aliasesOf({ peers: [first, second], signalIds, offerDigest, isEnded }: WebRtcSession): [string, SessionEnd][] {
  const aliases: [string, SessionEnd][] = []
  if (isEnded) return aliases
  if (first.ufrag !== null || second.ufrag !== null) {
    aliases.push([iceAlias(first.ufrag, second.ufrag), first], [iceAlias(second.ufrag, first.ufrag), second])
  }
  if (offerDigest !== null) aliases.push([offerDigest, first])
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
