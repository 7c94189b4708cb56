import { SERVER_PORTS } from '../../model/bedrock.ts'
import type { Side } from '../../model/connection.ts'
import type { Fields } from '../../model/fields.ts'
import type { TransportContext } from '../../model/handover.ts'
import type { Direction } from '../../model/json.ts'
import { NO_ORIGIN, type Datagram, type Stamp } from '../../model/origin.ts'
import { greetingOf, type Greeting } from './frame-set.ts'
import { HeldShare } from './held-share.ts'
import { MTU, RAKNET_VERSION, REPLY_2, REQUEST_1, type OfflineLayout } from './offline.ts'
import { SessionTable } from './session-table.ts'
import { Session } from './session.ts'

/** Handshake messages this soon after the first frame set are copies and repeats, not a new connection. */
const REPEAT_SECONDS = 2
/** A datagram with a number below this, after a new handshake, starts the numbering afresh. */
const OPENING_DATAGRAMS = 8
/** One wild time in a capture must not end every connection, so the clock takes no longer step. */
const LONGEST_STEP_SECONDS = 5

/** Decides which connection a datagram belongs to, and when one pair of addresses starts another. */
export class SessionTracker {
  private readonly clock = { stamp: NO_ORIGIN.stamp, seconds: 0 }
  private readonly table: SessionTable
  private readonly serverPorts: readonly number[]

  constructor(
    private readonly context: TransportContext,
    forcedPorts: readonly number[],
  ) {
    this.table = new SessionTable(this.clock, context.held)
    this.serverPorts = [...SERVER_PORTS, ...forcedPorts]
  }

  /** Moves the clock on to this frame. Connections may end, and emit what they held. */
  tick(stamp: Stamp): void {
    const { clock } = this
    clock.seconds += Math.min(Math.max(stamp.elapsed - clock.stamp.elapsed, 0), LONGEST_STEP_SECONDS)
    clock.stamp = stamp
    this.table.sweep()
  }

  find({ flow }: Datagram): Session | undefined {
    return this.table.get(flow)
  }

  isOnServerPort({ source, destination }: Datagram): boolean {
    return this.serverPorts.includes(source.port) || this.serverPorts.includes(destination.port)
  }

  open(datagram: Datagram, fromStart: boolean): Session {
    const session = this.create(datagram, fromStart)
    this.table.add(datagram.flow, session)
    return session
  }

  forHandshake(datagram: Datagram, direction: Direction): Session {
    let session = this.find(datagram) ?? this.open(datagram, true)
    if (session.connectedAt !== null) {
      const isRepeat =
        !session.isClosed && session.fromStart && this.clock.seconds - session.connectedAt < REPEAT_SECONDS
      if (direction === 'c2s' && !isRepeat) session.successor ??= this.create(datagram, true)
      session = session.successor ?? session
    }
    const side = session.sideOf(datagram)
    if (side.direction === null) session.connection.assignRoles(side, direction)
    return session
  }

  /** Keeps what a handshake message says about its connection. */
  learn(session: Session, layout: OfflineLayout, tape: Fields): void {
    if (layout === REQUEST_1) session.raknetVersion = tape.numberOf(RAKNET_VERSION.name)
    if (layout !== REPLY_2) return
    session.isAccepted = true
    session.connection.mtu = tape.numberOf(MTU.name) || null
  }

  forConnected(datagram: Datagram, isFrameSet: boolean): Session {
    const greeting = isFrameSet ? greetingOf(datagram.bytes) : null
    const known = this.find(datagram)
    let session = known
    if (session === undefined || (isFrameSet && isReconnect(session, datagram, greeting))) {
      session = known?.successor ?? this.create(datagram, known !== undefined || greeting?.isRequest === true)
      this.table.add(datagram.flow, session)
    }
    const side = session.sideOf(datagram)
    if (greeting !== null) session.greetings[side.index] ??= greeting.content
    if (side.direction === null) this.guessRoles(side, datagram, greeting)
    return session
  }

  /** Notes that the connection is alive. Returns false if there is no room to keep it safe. */
  carryOn(datagram: Datagram, session: Session): boolean {
    const isStranger = session.connectedAt === null && !session.isAccepted
    session.connectedAt ??= this.clock.seconds
    session.lastActive = this.clock.seconds
    return isStranger || this.table.establish(datagram.flow, session)
  }

  end(stamp: Stamp): void {
    this.clock.stamp = stamp
    this.table.end()
  }

  private create({ source, destination, carrier }: Datagram, fromStart: boolean): Session {
    const connection = this.context.connect('raknet', source, destination)
    return new Session(connection, carrier, fromStart, this.context, this.clock, new HeldShare(this.table.share))
  }

  private guessRoles(side: Side, { source, destination }: Datagram, greeting: Greeting | null): void {
    const isToServer = this.serverPorts.includes(destination.port)
    if (greeting === null && isToServer === this.serverPorts.includes(source.port)) return
    side.connection.assignRoles(side, (greeting?.isRequest ?? isToServer) ? 'c2s' : 's2c')
  }
}

/** A new connection shows by another greeting or, if the capture lacks that, by a handshake and low numbers. */
function isReconnect(session: Session, datagram: Datagram, greeting: Greeting | null): boolean {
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
