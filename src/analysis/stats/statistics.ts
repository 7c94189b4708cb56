import type { Layer } from '../../model/json.ts'
import type { Stamp } from '../../model/origin.ts'
import type { LoggedProblem, ProblemKind } from '../../model/problem.ts'
import { PROXY_REPORT_NAME } from '../../model/proxy-report.ts'
import type { LayerRecord } from '../../model/record.ts'
import { grouped, rounded, several } from '../../output/text/words.ts'
import { CONNECTION_END } from '../../protocols/game/state/connection-end.ts'
import { LIMITS } from '../../support/limits.ts'
import type { ConnectionLog } from './connection-log.ts'
import { connectionReports, type ConnectionReport } from './connection-report.ts'
import { ConnectionTable } from './connection-table.ts'
import { CopyFinder } from './copies.ts'
import { followIce, followRakNet, followSctp, hasProblem } from './delivery.ts'
import type { DatagramFacts, Flow } from './flow.ts'
import { LagWatch, type LagReport } from './lag/lag-report.ts'
import { CaptureClock, type Moment } from './moment.ts'
import { PacketTally, type PacketReport } from './packet-tally.ts'
import { Servers, type ServerReport } from './servers.ts'
import { storedEndingIn } from './stored-ending.ts'
import { Timeline, type TimelineReport } from './timeline.ts'

/** The JSON form of the statistics. docs/stats.md describes each key. */
export interface StatsReport extends LagReport {
  readonly frames: number
  readonly duration: number
  /** Null for a packet log. */
  readonly datagrams: number | null
  readonly bytes: number | null
  readonly connections: readonly ConnectionReport[]
  readonly unlisted_connections: number
  readonly servers: readonly ServerReport[]
  readonly packets: readonly PacketReport[]
  readonly timeline: TimelineReport | null
  readonly problems: readonly ProblemReport[]
  readonly notes: readonly string[]
}

/** The problems of one code. `frame` and `message` are those of the first. */
export type ProblemReport = Pick<LoggedProblem, 'severity' | 'code' | 'count' | 'frame' | 'message'>

/** The layers that read a whole UDP payload. The first such record in a frame decides whose datagram it is. */
const DATAGRAM_LAYERS: ReadonlySet<Layer> = new Set(['raknet', 'query', 'discovery', 'stun', 'dtls'])
const NUMBERED: ReadonlySet<string> = new Set(['frame_set', 'application_data', 'encrypted_record'])

/** The datagram whose records are coming in. It is counted after its last record. */
interface PendingDatagram extends DatagramFacts {
  readonly stamp: Stamp
  /** The numbers of its own record and of all that descend from it. */
  readonly records: Set<number>
  /** Some layer above UDP has read it. */
  isClaimed: boolean
  sender: Flow | null
  matches: boolean
}

/** Listens to every record of a capture. Counts cover the records that `matches` accepts, and conclusions use all records. */
export class Statistics {
  private readonly clock = new CaptureClock()
  private readonly connections = new ConnectionTable()
  private readonly servers = new Servers()
  private readonly packets = new PacketTally()
  private readonly timeline = new Timeline()
  private readonly lag = new LagWatch()
  private readonly copies = new CopyFinder()
  private readonly reasonsByCode: ReadonlyMap<string, string | undefined>
  private datagram: PendingDatagram | null = null
  private datagrams = 0
  private bytes = 0

  constructor(
    private readonly matches: (record: LayerRecord) => boolean,
    problemKinds: readonly ProblemKind[],
  ) {
    this.reasonsByCode = new Map(problemKinds.map(({ code, undecryptedReason }) => [code, undecryptedReason]))
  }

  record(record: LayerRecord): void {
    const { type, side, origin } = record
    // This record is not traffic. Its problems reach the report through the run's problem log.
    if (type === CONNECTION_END) return this.noteStoredEnding(record)
    this.clock.tick(origin.stamp)
    const matches = this.matches(record)
    if (type.layer === 'udp') return this.beginDatagram(record, matches)
    const { now } = this.clock
    const log = side && this.connections.logOf(side.connection, now)
    const sender = side && log && log.flows[side.index]
    if (type.name === PROXY_REPORT_NAME) return log?.followProxy(record, now)
    const datagram = record.parent !== null && this.datagram?.records.has(record.parent) ? this.datagram : null
    if (datagram !== null) {
      datagram.records.add(record.number)
      if (DATAGRAM_LAYERS.has(type.layer)) this.claim(datagram, record, log, sender)
      // A frame can also release records that were waiting for it, even on another connection. Those do not count here.
      datagram.matches ||= matches && sender === datagram.sender
    } else if ((type.layer === 'signal' || side?.connection.isLogged) && sender !== null) {
      log?.hear(sender, now)
    }

    if (type.name === 'batch') this.packets.batch(record)
    else if (type.layer === 'game' && matches) this.packets.packet(record)
    if (log === null || sender === null) {
      if (!datagram?.isCopy) this.servers.follow(record, now, matches)
      return
    }
    log.matches ||= matches || (datagram?.sender === sender && datagram.matches)
    this.follow(record, log, sender, datagram)
  }

  /** `frames` is how many the capture has, of any protocol. */
  report(frames: number, problems: readonly LoggedProblem[] = []): StatsReport {
    this.countDatagram()
    const { now } = this.clock
    const isLog = this.connections.all().some(({ connection }) => connection.isLogged)
    return {
      frames,
      duration: rounded(Math.max(0, now.seconds), 6),
      datagrams: isLog ? null : this.datagrams,
      bytes: isLog ? null : this.bytes,
      connections: connectionReports(this.connections.all(), now),
      unlisted_connections: this.connections.unlisted,
      ...this.lag.report(),
      servers: this.servers.reports(),
      packets: this.packets.reports(),
      timeline: this.timeline.report(),
      // Other problems may be missing here, since no packet is decoded just for the statistics.
      problems: problems
        .filter(({ code }) => code.startsWith('session.'))
        .map(({ severity, code, count, frame, message }) => ({ severity, code, count, frame, message })),
      notes: [...this.limitNotes(), ...this.servers.notes(now)],
    }
  }

  /** What has happened so far on each connection, and the latest moment of the capture. */
  connectionLogs(): { logs: ConnectionLog[]; end: Moment } {
    this.countDatagram()
    return { logs: this.connections.all(), end: this.clock.now }
  }

  private noteStoredEnding(record: LayerRecord): void {
    const { side } = record
    if (side?.connection.isLogged) {
      this.connections.logOf(side.connection, this.clock.now).storedEnding = storedEndingIn(record, side)
    }
  }

  private beginDatagram({ number, origin: { stamp }, length: bytes }: LayerRecord, matches: boolean): void {
    this.countDatagram()
    this.datagram = {
      stamp,
      records: new Set([number]),
      bytes,
      resends: 0,
      isNack: false,
      isCopy: false,
      isNumbered: false,
      isClaimed: false,
      sender: null,
      matches,
    }
  }

  /** Learns whose datagram it is, and whether it is a copy. */
  private claim(datagram: PendingDatagram, record: LayerRecord, log: ConnectionLog | null, sender: Flow | null): void {
    const { layer, name } = record.type
    datagram.isNumbered ||= NUMBERED.has(name)
    if (!datagram.isClaimed && !datagram.isNumbered) {
      datagram.isCopy = this.copies.isCopy(record, sender?.numbered ?? 'unseen')
    }
    if (layer === 'dtls') datagram.isCopy ||= hasProblem(record, 'dtls.copy')
    datagram.isClaimed = true
    if (datagram.sender !== null || sender === null) return
    datagram.sender = sender
    log?.hear(sender, this.clock.now)
  }

  private follow(record: LayerRecord, log: ConnectionLog, sender: Flow, datagram: PendingDatagram | null): void {
    const { layer } = record.type
    const facts = datagram ?? { bytes: 0, resends: 0, isNack: false, isCopy: false, isNumbered: false }
    if (layer === 'raknet') followRakNet(record, sender, log.peerOf(sender), facts)
    else if (layer === 'sctp') followSctp(record, sender, log.peerOf(sender), facts)
    if (facts.isCopy && (DATAGRAM_LAYERS.has(layer) || layer === 'signal')) return
    if (layer === 'stun') followIce(record, sender, log.peerOf(sender))
    if (layer === 'batch' || layer === 'dtls') this.countUndecrypted(record, log)
    log.follow(record, sender, this.clock.now)
    this.lag.follow(record, log, sender, this.clock.now)
  }

  private countUndecrypted(record: LayerRecord, log: ConnectionLog): void {
    for (const { code } of record.problems()) {
      const reason = this.reasonsByCode.get(code)
      if (reason === undefined) continue
      log.undecrypted++
      log.undecryptedReason ||= reason
    }
  }

  private countDatagram(): void {
    const { datagram } = this
    this.datagram = null
    if (datagram === null || !datagram.isClaimed) return
    const { sender, matches, stamp, bytes } = datagram
    sender?.add(datagram, matches)
    if (!matches || datagram.isCopy) return
    this.datagrams++
    this.bytes += bytes
    if (stamp.seconds !== null) this.timeline.add(stamp.elapsed, sender?.side.direction ?? null, bytes)
  }

  private limitNotes(): string[] {
    const { connections, servers } = this
    return [
      connections.unlisted > 0 &&
        `${several(connections.unlisted, 'more connection')} count only in the totals: the list is limited to ` +
          `${grouped(LIMITS.listedConnections)} that last and ${grouped(LIMITS.candidateFlows)} brief ones`,
      servers.unlisted > 0 &&
        `${grouped(servers.unlisted)} more pings and pongs count only in the totals: at most ` +
          `${grouped(LIMITS.listedServers)} servers are listed`,
    ].filter((note) => note !== false)
  }
}
