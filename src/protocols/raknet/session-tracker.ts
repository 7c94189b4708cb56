import { SERVER_PORTS } from '../../model/bedrock.ts'
import type { Side } from '../../model/connection.ts'
import type { Fields } from '../../model/fields.ts'
import type { TransportContext } from '../../model/handover.ts'
import type { Direction } from '../../model/json.ts'
import type { Datagram, Stamp } from '../../model/origin.ts'
import type { Problem } from '../../model/problem.ts'
import { FlowTable } from '../flows/flow-table.ts'
import type { UnreadableLog } from '../flows/unreadable-log.ts'
import { greetingOf, type Greeting } from './frame-set.ts'
import { MTU, RAKNET_VERSION, REPLY_2, REQUEST_1, type OfflineLayout } from './offline.ts'
import { RakNetSession } from './session.ts'

/** Handshake messages this soon after the first frame set are copies and repeats, not a new connection. */
const REPEAT_SECONDS = 2
/** A datagram with a number below this, after a new handshake, starts the numbering afresh. */
const OPENING_DATAGRAMS = 8
/** How often silent connections are checked for messages that have waited too long. */
const SWEEP_SECONDS = 5

/** Decides which connection a datagram belongs to, and when one pair of addresses starts another. */
export class SessionTracker {
  private readonly table = new FlowTable<string, RakNetSession>((session, byLimit) =>
    session.end(byLimit, this.unreadable),
  )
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

  /** Now and then, delivers what silent connections have waited too long with. */
  sweep(): void {
    const { table } = this
    // A walk of the table waits for as many datagrams as it has entries, which keeps the cost of each constant.
    if (++this.datagramsSinceSweep < table.size || table.seconds - this.lastSweep <= SWEEP_SECONDS) return
    this.lastSweep = table.seconds
    this.datagramsSinceSweep = 0
    for (const session of table.flows()) session.expire()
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
    if (layout !== REPLY_2) return
    session.isAccepted = true
    session.connection.mtu = fields.numberOf(MTU.name) || null
  }

  forConnected(datagram: Datagram, isFrameSet: boolean): RakNetSession {
    const greeting = isFrameSet ? greetingOf(datagram.bytes) : null
    const known = this.find(datagram)
    let session = known
    if (session === undefined || (isFrameSet && isReconnect(session, datagram, greeting))) {
      session = known?.successor ?? this.create(datagram, known !== undefined || greeting?.isRequest === true)
      this.table.see(datagram.flow, session, 'candidate')
    }
    const side = session.sideOf(datagram)
    if (greeting !== null) session.greetings[side.index] ??= greeting.content
    if (side.direction === null) this.guessRoles(side, datagram, greeting)
    return session
  }

  /** Marks the connection as alive. Its first datagram does not establish it, unless the server has accepted it. */
  keepAlive({ flow }: Datagram, session: RakNetSession): Problem | null {
    const isStranger = session.connectedAt === null && !session.isAccepted
    session.connectedAt ??= this.table.seconds
    return this.table.see(
      flow,
      session,
      isStranger ? 'candidate' : session.isDisconnected ? 'disconnected' : 'established',
    )
  }

  end(stamp: Stamp): void {
    this.table.endAll(stamp)
  }

  private create({ source, destination, carrier }: Datagram, fromStart: boolean): RakNetSession {
    const connection = this.context.connect('raknet', source, destination)
    return new RakNetSession(connection, carrier, fromStart, this.context, this.table)
  }

  private guessRoles(side: Side, { source, destination }: Datagram, greeting: Greeting | null): void {
    const isToServer = this.serverPorts.includes(destination.port)
    if (greeting === null && isToServer === this.serverPorts.includes(source.port)) return
    side.connection.assignRoles(side, (greeting?.isRequest ?? isToServer) ? 'c2s' : 's2c')
  }
}

/** A new connection shows by another greeting or, if the capture lacks that, by a handshake and low numbers. */
function isReconnect(session: RakNetSession, datagram: Datagram, greeting: Greeting | null): boolean {
  if (session.connectedAt === null) return false
  const side = session.sideOf(datagram)
  if (greeting !== null) {
    const earlier = session.greetings[side.index]
    if (earlier === undefined ? greeting.isRequest && !session.fromStart : !agree(earlier, greeting.content))
      return true
  }
  if (session.successor?.isAccepted !== true || datagram.bytes.length < 4) return false
  const sequence = datagram.bytes.readUIntLE(1, 3)
  return sequence < OPENING_DATAGRAMS && (!session.fromStart || session.streamOf(side).window.hasSeen(sequence))
}

/** The capture may have cut either greeting short. */
function agree(a: string, b: string): boolean {
  return a.startsWith(b) || b.startsWith(a)
}
