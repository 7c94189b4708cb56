import { NOWHERE } from '../../model/address.ts'
import type { PacketLayer, PacketReceiver, StoredEnding } from '../../model/clear-packet.ts'
import { Connection, peerOf, type Side } from '../../model/connection.ts'
import type { LogEntry, LoggedPacket, StoredProblem, StoredReport, LoggedRoute } from '../../model/log-entry.ts'
import type { Origin, Stamp } from '../../model/origin.ts'
import { problem, type Problem, type ProblemKind } from '../../model/problem.ts'
import type { RecordType } from '../../model/record.ts'
import type { Recorder } from '../../records/recorder.ts'
import { LIMITS } from '../../support/limits.ts'
import { NO_BYTES } from '../../support/bytes.ts'
import { RangeSet } from '../../support/range-set.ts'
import { RecentTable } from '../../support/recent-table.ts'
import { PACKET_ID, readHeader } from '../login/header.ts'
import { LOG_PROBLEMS } from './problems.ts'

export interface LogContext {
  readonly recorder: Recorder
  readonly game: PacketLayer
  readonly gapType: RecordType
  kindOf(code: string): ProblemKind | undefined
  nextNumber(): number
  proxyReport(stamp: Stamp, connection: Connection | null, report: unknown): void
}

interface LogSession {
  readonly connection: Connection
  /** Created at the first packet, which tells whether the log holds the start of the join. */
  receiver: PacketReceiver | null
  /** What the connection has carried so far: nothing, only the network settings, or other packets too. */
  stage: 'nothing' | 'settings' | 'more'
  hasAskedForSettings: boolean
  lastStamp?: Stamp
  isCopy?: boolean | undefined
  stored?: StoredEnding
  /** For each side: how many gaps of unknown connection were reported to it. -1 if a gap of that side is pending. */
  readonly gapsTold: [number, number]
}

/** Sorts the entries of a packet log into connections, and passes their packets to the game layer. */
export class LogDissector {
  private readonly sessions = new RecentTable<string, LogSession>()
  private readonly numbers = new RangeSet()
  /** The problems that were found when the log was written, with their frames. The packets may raise some of them again. */
  private readonly stored = new Map<string, [Problem, number]>()
  private unplacedGaps = 0
  private latestStamp: Stamp | undefined

  constructor(private readonly context: LogContext) {}

  entry(stamp: Stamp, entry: LogEntry, bytes: Buffer): void {
    if (entry.kind === 'restart') this.end()
    else if (entry.kind === 'packet') this.packet(stamp, entry, bytes)
    else if (entry.kind === 'proxy_report') this.proxyReport(stamp, entry)
    else this.problem(stamp, entry)
  }

  end(): void {
    this.sessions.trim(0, (session) => this.close(session))
    const { problems } = this.context.recorder
    for (const [code, found] of this.stored) if (!problems.has(code)) problems.add(...found)
  }

  private packet(stamp: Stamp, { route, notes, protocols, isAfterGap }: LoggedPacket, bytes: Buffer): void {
    this.latestStamp = stamp
    const id = route.direction === 's2c' ? null : readHeader(bytes)?.id
    const asksForSettings = id === PACKET_ID.requestNetworkSettings
    const former = this.sessions.get(route.connection)
    const opens = asksForSettings || (id === PACKET_ID.login && !former?.hasAskedForSettings)
    // A name such as an address may be used again by a later connection.
    if (opens && route.number === undefined && former?.stage === 'more') {
      this.sessions.delete(route.connection)
      this.close(former)
    }

    const session = this.sessionOf(route)
    const side = sideOf(session.connection, route)
    if (session.receiver === null) {
      session.connection.isSelective = route.isSelective ?? false
      session.receiver = this.context.game.receiverFor(session.connection, opens && !route.isSelective)
      // Packets that were lost before this connection opened cannot belong to it.
      for (const at of opens ? [0, 1] : []) if (session.gapsTold[at] === 0) session.gapsTold[at] = this.unplacedGaps
    }
    session.lastStamp = stamp
    session.isCopy = route.isCopy
    session.hasAskedForSettings ||= asksForSettings
    const isSettings = asksForSettings || readHeader(bytes)?.id === PACKET_ID.networkSettings
    session.stage = isSettings && session.stage !== 'more' ? 'settings' : 'more'

    const { receiver, gapsTold } = session
    if (protocols !== undefined) receiver.narrow(...protocols)
    if (isAfterGap) gapsTold[side.index] = -1
    for (const each of session.connection.sides) if (gapsTold[each.index] !== this.unplacedGaps) receiver.gap(each)
    gapsTold.fill(this.unplacedGaps)
    const number = this.context.recorder.nextNumber()
    const [origin, channel] = [originOf(stamp, side), route.channel ?? null]
    receiver.packet({ origin, side, channel, number, frames: [stamp.number], bytes, wireBytes: bytes.length, notes })
  }

  private problem(stamp: Stamp, { kind, route, code, message, stopped }: StoredProblem): void {
    const { recorder, gapType, kindOf } = this.context
    const known = kindOf(code)
    if (kind === 'problem') {
      const ended = route && this.sessions.get(route.connection)
      if (known && ended?.lastStamp && route?.direction && stopped !== undefined) {
        ended.stored = { kind: known, blamed: route.direction, message, stoppedAt: ended.lastStamp.elapsed + stopped }
      } else if (known?.hidesPackets) recorder.problems.add(problem(known, message), stamp.number)
      else if (known !== undefined && !this.stored.has(code))
        this.stored.set(code, [problem(known, message), stamp.number])
      return
    }
    const session = route && this.sessionOf(route)
    const side = session && sideOf(session.connection, route)
    if (session === null || side === null) this.unplacedGaps++
    else if (session.receiver === null) session.gapsTold[side.index] = -1
    else session.receiver.gap(side)
    const record = recorder.begin(gapType, originOf(stamp, side), side, NO_BYTES)
    record.channel = route?.channel ?? null
    record.report(known?.hidesPackets ? known : LOG_PROBLEMS.damaged, message)
    record.emit()
  }

  private proxyReport(stamp: Stamp, { route, report }: StoredReport): void {
    const side = route && sideOf(this.sessionOf(route).connection, route)
    this.context.proxyReport(stamp, side?.connection ?? null, report)
  }

  private sessionOf({ connection: name, number: wanted, transport = 'unknown' }: LoggedRoute): LogSession {
    const known = this.sessions.get(name)
    if (known === undefined) this.sessions.trim(LIMITS.connections - 1, (idlest) => this.close(idlest))
    const session = known ?? this.open(new Connection(this.numberFor(wanted), transport, NOWHERE, NOWHERE))
    this.sessions.set(name, session)
    return session
  }

  private open(connection: Connection): LogSession {
    connection.isLogged = true
    return { connection, receiver: null, stage: 'nothing', hasAskedForSettings: false, gapsTold: [0, 0] }
  }

  private numberFor(wanted: number | undefined): number {
    let number = wanted ?? this.context.nextNumber()
    while (this.numbers.add(number) === 0) number = this.context.nextNumber()
    return number
  }

  /** A log does not say when a connection closed, so it counts as ending with its last packet. */
  private close({ connection, receiver, lastStamp: stamp, isCopy, stored }: LogSession): void {
    if (stamp === undefined) return
    const endpoints = connection.sides.map(({ endpoint }) => endpoint)
    const logEnd = isCopy ? undefined : this.latestStamp
    receiver?.end({
      stamp,
      logEnd,
      stored,
      number: this.context.recorder.nextNumber(),
      endpoints,
      closed: null,
      proxyReport: connection.proxyReport,
    })
  }
}

/** Also learns the roles and endpoints that the route states. */
function sideOf(connection: Connection, { direction, source, destination }: LoggedRoute): Side {
  const [first, second] = connection.sides
  const isSecond =
    first.direction === null || direction === null
      ? source !== undefined && source.text === second.endpoint.text
      : direction === second.direction
  const side = isSecond ? second : first
  if (direction !== null && side.direction === null) connection.assignRoles(side, direction)
  side.endpoint = source ?? side.endpoint
  peerOf(side).endpoint = destination ?? peerOf(side).endpoint
  return side
}

function originOf(stamp: Stamp, side: Side | null): Origin {
  const [source, destination] = side === null ? [NOWHERE, NOWHERE] : [side.endpoint, peerOf(side).endpoint]
  return { stamp, source, destination, carrier: null, parent: null }
}
