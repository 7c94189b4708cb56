import { SERVER_PORTS } from '../../model/bedrock.ts'
import type { Fields } from '../../model/field.ts'
import type { TransportContext } from '../../records/recorder.ts'
import type { Direction } from '../../model/json.ts'
import type { Datagram, Stamp } from '../../model/origin.ts'
import type { Problem } from '../../model/problem.ts'
import { LIMITS } from '../../support/limits.ts'
import { RecentTable } from '../../support/recent-table.ts'
import { FlowTable } from '../flows/flow-table.ts'
import type { UnreadableLog } from '../flows/loss.ts'
import { IS_ACK, IS_NACK } from './acknowledgement.ts'
import { openingMessageOf, type OpeningMessage } from './frame-set.ts'
import {
  CLIENT_ADDRESS,
  MTU,
  RAKNET_VERSION,
  REPLY_1,
  REPLY_2,
  REQUEST_1,
  SERVER_GUID,
  type OfflineLayout,
} from './offline.ts'
import { RakNetSession } from './session.ts'
import { Translations, type FlowDirection } from './translations.ts'

/** Handshake messages this soon after the first frame set are copies and repeats, not a new connection. */
const REPEAT_SECONDS = 2
/** A datagram with a number below this, after a new handshake, starts the numbering afresh. */
const OPENING_DATAGRAMS = 8
/** Two views of an opening message come within this time. A later one is a replay, and a connection of its own. */
const CLOCK_SKEW_SECONDS = 5
/** The offset of the server's GUID in a reply, after the id and the magic. */
const REPLY_GUID_AT = 17
/** How often silent connections are checked for messages that have waited too long. */
const SWEEP_SECONDS = 5

/** Decides which connection a datagram belongs to, and when one pair of addresses starts another. */
export class SessionTracker {
  private readonly table = new FlowTable<string, RakNetSession>((session, byLimit) =>
    session.end(byLimit, this.unreadable),
  )
  private readonly translations = new Translations()
  /** The flows of recent opening messages, by what identifies each. */
  private readonly recentOpenings = new RecentTable<string, FlowDirection & { readonly seconds: number }>()
  private lastSweep = 0
  private datagramsSinceSweep = 0
  private readonly serverPorts: readonly number[]

  constructor(
    private readonly context: TransportContext,
    forcedPorts: readonly number[],
    private readonly unreadable: UnreadableLog,
  ) {
    this.serverPorts = [...SERVER_PORTS, ...forcedPorts]
  }

  /** Moves the clock on to this frame. Connections may end, and emit what they held. */
  tick(stamp: Stamp): void {
    this.table.advance(stamp)
    this.context.held.relieve(stamp)
  }

  /** Every few seconds, times out the missing messages of silent connections, and delivers those queued behind them. */
  sweep(): void {
    const { table } = this
    // The table is walked at most once in as many datagrams as it has entries, so the cost per datagram is constant.
    if (++this.datagramsSinceSweep < table.size || table.seconds - this.lastSweep <= SWEEP_SECONDS) return
    this.lastSweep = table.seconds
    this.datagramsSinceSweep = 0
    for (const session of table.flows()) session.expire()
  }

  /** The datagram as its connection was first seen, which differs on the far side of an address translation. */
  firstViewOf(datagram: Datagram): Datagram {
    const first = this.translations.translate(datagram)
    if (first === datagram || this.find(first) !== undefined) return first
    this.translations.delete(datagram.flow)
    return datagram
  }

  /**
   * Like `firstViewOf`, but it also detects new address translations. `layout` is null for a frame set or an
   * acknowledgement.
   */
  place(datagram: Datagram, layout: OfflineLayout | null): Datagram {
    // A new handshake may be another client's, and two servers that one socket probes at once reply differently.
    if (layout === REQUEST_1 || (layout === REPLY_1 && this.isFromOtherServer(datagram)))
      this.translations.delete(datagram.flow)
    let first = this.firstViewOf(datagram)
    if (first === datagram) {
      const session = this.find(datagram)
      const isEarly = layout !== null || (session?.datagrams ?? 0) < OPENING_DATAGRAMS
      const copied = isEarly
        ? this.translations.originalOf(datagram, layout?.direction ?? this.directionByPort(datagram))
        : null
      const sameOpening = layout === null && !session?.hasBatches ? this.sameOpeningMessage(datagram, session) : null
      const original = sameOpening ?? (session === undefined ? copied : null)
      if (original === null) return datagram
      this.table.end(datagram.flow)
      this.translations.add(datagram, original)
      first = this.firstViewOf(datagram)
    }
    const session = layout === null ? this.find(first) : undefined
    const isForward = session?.sideOf(first).index === 0
    const { source, destination } = datagram
    if (session !== undefined)
      session.connection.alsoSeenAs ??= isForward ? [source, destination] : [destination, source]
    return first
  }

  find({ flow }: Datagram): RakNetSession | undefined {
    return this.table.get(flow)
  }

  isOnServerPort({ source, destination }: Datagram): boolean {
    return this.serverPorts.includes(source.port) || this.serverPorts.includes(destination.port)
  }

  open(datagram: Datagram, fromStart: boolean): RakNetSession {
    const session = this.create(datagram, fromStart)
    this.table.see(datagram.flow, session, 'candidate')
    return session
  }

  forHandshake(datagram: Datagram, direction: Direction): RakNetSession {
    let session = this.find(datagram) ?? this.open(datagram, true)
    if (session.connectedAt !== null) {
      const isRepeat =
        !session.isDisconnected && session.fromStart && this.table.seconds - session.connectedAt < REPEAT_SECONDS
      if (direction === 'c2s' && !isRepeat) session.successor ??= this.create(datagram, true)
      session = session.successor ?? session
    }
    const side = session.sideOf(datagram)
    if (side.direction === null) session.connection.assignRoles(side, direction)
    return session
  }

  /** Keeps what a handshake message says about its connection. */
  learn(session: RakNetSession, layout: OfflineLayout, fields: Fields): void {
    if (layout === REQUEST_1) session.raknetVersion = fields.numberOf(RAKNET_VERSION.name)
    if (layout === REPLY_1 || layout === REPLY_2) session.serverGuid = fields.textOf(SERVER_GUID.name)
    if (layout !== REPLY_2) return
    session.clientAddress = fields.textOf(CLIENT_ADDRESS.name)
    session.isAccepted = true
    session.connection.mtu = fields.numberOf(MTU.name) || null
  }

  forConnected(datagram: Datagram, isFrameSet: boolean): RakNetSession {
    const opening = isFrameSet ? openingMessageOf(datagram.bytes) : null
    const known = this.find(datagram)
    let session = known
    // A repeated opening message shows that the handshake before it was a late copy, as in merged captures.
    const earlier = known?.openingMessages[known.sideOf(datagram).index]
    if (known?.successor && opening !== null && earlier === opening.content) {
      known.successor.connection.sameAs = known.connection
      known.successor = null
    }
    if (session === undefined || (isFrameSet && isReconnect(session, datagram, opening))) {
      session = known?.successor ?? this.create(datagram, known !== undefined || opening?.isRequest === true)
      this.table.see(datagram.flow, session, 'candidate')
    }
    const side = session.sideOf(datagram)
    if (opening !== null) session.openingMessages[side.index] ??= opening.content
    if (side.direction !== null) return session
    const direction = opening === null ? this.directionByPort(datagram) : opening.isRequest ? 'c2s' : 's2c'
    if (direction !== null) session.connection.assignRoles(side, direction)
    return session
  }

  /** Marks the connection as alive. Its first datagram does not establish it, unless the server has accepted it. */
  keepAlive({ flow }: Datagram, session: RakNetSession): Problem | null {
    const isUnconfirmed = session.connectedAt === null && !session.isAccepted
    session.datagrams++
    session.connectedAt ??= this.table.seconds
    return this.table.see(
      flow,
      session,
      isUnconfirmed ? 'candidate' : session.isDisconnected ? 'disconnected' : 'established',
    )
  }

  end(stamp: Stamp): void {
    this.table.endAll(stamp)
  }

  private isFromOtherServer(reply: Datagram): boolean {
    const first = this.translations.translate(reply)
    const session = first === reply ? undefined : this.find(first)
    const guid = (session?.successor ?? session)?.serverGuid
    return (
      Boolean(guid) &&
      reply.bytes.length >= REPLY_GUID_AT + 8 &&
      guid !== String(reply.bytes.readBigUInt64BE(REPLY_GUID_AT))
    )
  }

  /**
   * Finds another flow that has carried this datagram's opening message. The request holds the client's GUID and
   * clock, and the acceptance the client's address and the server's clock, so only a second view or a replay repeats them.
   */
  private sameOpeningMessage(datagram: Datagram, session: RakNetSession | undefined): FlowDirection | null {
    const opening = datagram.bytes[0] & (IS_ACK | IS_NACK) ? null : openingMessageOf(datagram.bytes)
    if (opening === null || datagram.missing > 0 || (opening.isRequest && !session?.clientAddress)) return null
    const key = opening.isRequest
      ? `${session?.serverGuid} ${session?.clientAddress} ${opening.content}`
      : opening.content
    const original = this.recentOpenings.get(key)
    const first = original && original.flow !== datagram.flow ? this.table.get(original.flow) : undefined
    const { seconds } = this.table
    if (original && first && !first.isDisconnected && seconds - original.seconds < CLOCK_SKEW_SECONDS) {
      // The server's side of a translation has the address that the server calls the client by.
      const clients = [original, datagram].map((view) => (opening.isRequest ? view.source : view.destination).text)
      if (first.clientAddress === '' || clients.includes(first.clientAddress)) {
        if (session !== undefined) session.connection.sameAs = first.connection
        return original
      }
    }
    const { flow, source, destination } = datagram
    this.recentOpenings.set(key, { flow, source, destination, seconds })
    this.recentOpenings.trim(LIMITS.candidateFlows)
    return null
  }

  private create({ source, destination, carrier }: Datagram, fromStart: boolean): RakNetSession {
    const connection = this.context.connect('raknet', source, destination)
    return new RakNetSession(connection, carrier, fromStart, this.context, this.table)
  }

  private directionByPort({ source, destination }: Datagram): Direction | null {
    const isToServer = this.serverPorts.includes(destination.port)
    return isToServer === this.serverPorts.includes(source.port) ? null : isToServer ? 'c2s' : 's2c'
  }
}

/** A new connection shows by another opening message or, if the capture lacks that, by a handshake and low numbers. */
function isReconnect(session: RakNetSession, datagram: Datagram, opening: OpeningMessage | null): boolean {
  if (session.connectedAt === null) return false
  const side = session.sideOf(datagram)
  if (opening !== null) {
    const earlier = session.openingMessages[side.index]
    // The capture may have cut either message short.
    const isSame = earlier?.startsWith(opening.content) || opening.content.startsWith(earlier ?? '')
    if (earlier === undefined ? opening.isRequest && !session.fromStart : !isSame) return true
  }
  if (session.successor?.isAccepted !== true || datagram.bytes.length < 4) return false
  const sequence = datagram.bytes.readUIntLE(1, 3)
  return sequence < OPENING_DATAGRAMS && (!session.fromStart || session.streamOf(side).window.hasSeen(sequence))
}
