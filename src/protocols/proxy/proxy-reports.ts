// The reports that `record` and `replay` add to a capture, about the server's leg and the true end of each connection.
import { NOWHERE } from '../../model/address.ts'
import { peerOf, type Connection } from '../../model/connection.ts'
import { enumeration, field, type Field } from '../../model/field.ts'
import { isObject } from '../../model/json.ts'
import { withoutTokens } from '../../credentials/masked-fields.ts'
import type { Frame, Stamp } from '../../model/origin.ts'
import { faultsAs, type ProblemKind } from '../../model/problem.ts'
import { recordType, type RecordType } from '../../model/record.ts'
import type { Recorder } from '../../records/recorder.ts'
import { parseObject } from '../../model/jwt.ts'
import { NO_BYTES } from '../../support/bytes.ts'
import { LIMITS } from '../../support/limits.ts'
import { RecentTable } from '../../support/recent-table.ts'
import { cut } from '../../support/text.ts'
import * as model from '../../model/proxy-report.ts'

const LINK_RAW_IP = 101
const IPV4 = { first: 0x45, protocolAt: 9, headerBytes: 20 } as const
const LONGEST_REASON = 1000
/** A connection's first report follows its opening within seconds, so only this many of the latest are searched. */
const RECENT_CONNECTIONS = 4096

export const PROXY_PROBLEMS = {
  serverSilent: {
    code: 'proxy.server_silent',
    severity: 'error',
    meaning: 'The server stopped answering `record` or `replay`, with no goodbye',
    cause: 'The server crashed or hangs, often on one of the last packets that it was sent',
  },
  serverStalled: {
    code: 'proxy.server_stalled',
    severity: 'warning',
    meaning: 'The server left `record` unanswered for four seconds. If it never answered again, an error follows',
    cause: 'The server was blocked or paused, or the path to it was down',
  },
  clientGone: {
    code: 'proxy.client_gone',
    severity: 'warning',
    meaning: 'The client never disconnected: its command exited with a failure, or it stopped answering `replay`',
    cause: 'The client crashed or gave up, often on one of the last packets that it was sent',
  },
  dropped: {
    code: 'proxy.dropped',
    severity: 'error',
    meaning: '`record` or `replay` gave up: the server could not be reached, a replay stalled, or a limit was met',
    cause:
      "The server is down or refused the proxy's connection, or an end left out a step. The message names the step",
  },
  edited: {
    code: 'proxy.edited',
    severity: 'warning',
    meaning: 'This is not plain traffic: `record` or `replay` dropped, changed or delayed packets',
    cause: '`--drop`, `--set`, `--pace`, `--no-cache` or `--bisect`. The message says what was done',
  },
} as const satisfies Record<string, ProblemKind>

const FIELDS: readonly Field[] = [
  enumeration('event', model.PROXY_EVENTS),
  enumeration('ended_by', model.PROXY_ENDERS),
  enumeration('cause', model.PROXY_CAUSES),
  field('reason', 'text', { type: 'sentence' }),
  ...['client_silence_ms', 'server_silence_ms', 'sent', 'resent', 'received', 'missed'].map((name) =>
    field(name, 'integer'),
  ),
  field('rtt_ms', 'double'),
]

/** Like a gap it is no packet, so it is in the batch layer. */
export const PROXY_REPORT: RecordType = recordType(
  'batch',
  model.PROXY_REPORT_NAME,
  FIELDS,
  (fields) => fields.textOf('reason') || fields.textOf('event'),
)

/** Turns reports into records, and notes each on its connection. */
export class ProxyReports {
  private readonly recent: Connection[] = []
  /** By the client's endpoint. */
  private readonly reported = new RecentTable<string, Connection>()

  constructor(private readonly recorder: Recorder) {}

  opened(connection: Connection): void {
    this.recent[connection.number % RECENT_CONNECTIONS] = connection
  }

  /** Returns whether the frame holds a report. */
  frame({ linkType, bytes, stamp }: Frame): boolean {
    if (linkType !== LINK_RAW_IP || bytes[0] !== IPV4.first || bytes[IPV4.protocolAt] !== model.REPORT_IP_PROTOCOL) {
      return false
    }
    const { client, ...json } = parseObject(bytes.toString('utf8', IPV4.headerBytes)) ?? {}
    if (typeof client !== 'string') return false
    const isFirst = json.event === 'connected' || json.event === 'client_stuck'
    const connection = (isFirst ? undefined : this.reported.get(client)) ?? this.latestWith(client)
    if (connection === undefined) return this.report(stamp, null, json)
    if (json.event === 'ended') this.reported.delete(client)
    else this.reported.set(client, connection)
    this.reported.trim(LIMITS.connections)
    const clientSide = connection.sides.find(({ endpoint }) => endpoint.text === client)
    if (clientSide?.direction === null) connection.assignRoles(clientSide, 'c2s')
    return this.report(stamp, connection, json)
  }

  /** Returns false if `json` is no report. */
  report(stamp: Stamp, connection: Connection | null, json: unknown): boolean {
    const report = validReport(json)
    if (report === null) return false
    if (connection !== null && report.event !== 'edited') connection.proxyReport = { ...report, stamp }
    const side = connection?.sides.find(({ direction }) => direction === 's2c') ?? null
    const [source, destination] = side === null ? [NOWHERE, NOWHERE] : [side.endpoint, peerOf(side).endpoint]
    const record = this.recorder.begin(
      PROXY_REPORT,
      { stamp, source, destination, carrier: null, parent: null },
      side,
      NO_BYTES,
    )
    record.read(faultsAs(PROXY_PROBLEMS.dropped), (cursor) => {
      for (const declared of FIELDS) {
        const value = report[declared.name as keyof model.ProxyReport]
        if (typeof value === 'number') cursor.derived(declared, value)
        else if (value !== undefined && declared.kind === 'text') cursor.tape.addText(declared, 0, 0, value)
        else if (value !== undefined) cursor.derived(declared, [...declared.labels.values()].indexOf(value))
      }
    })
    const kind = problemOf(report)
    if (kind !== null) record.report(kind, report.reason ?? kind.meaning)
    record.emit()
    return true
  }

  private latestWith(client: string): Connection | undefined {
    const found = this.recent.filter(({ sides }) => sides.some(({ endpoint }) => endpoint.text === client))
    return found.sort((a, b) => b.number - a.number)[0]
  }
}

/** Only the keys that have a value of the right kind. A later release may write other events and causes. */
function validReport(json: unknown): model.ProxyReport | null {
  if (!isObject(json)) return null
  const entries = FIELDS.flatMap(({ name, kind, labels }) => {
    const value = json[name]
    if (kind === 'text') return typeof value === 'string' ? [[name, withoutTokens(cut(value, LONGEST_REASON))]] : []
    if (kind === 'enum') return [...labels.values()].includes(value as string) ? [[name, value]] : []
    const isValid = typeof value === 'number' && value >= 0 && (kind === 'double' || value >>> 0 === value)
    return isValid ? [[name, value]] : []
  })
  const report = Object.fromEntries(entries)
  return 'event' in report ? (report as model.ProxyReport) : null
}

function problemOf(report: model.ProxyReport): ProblemKind | null {
  if (report.event === 'edited') return PROXY_PROBLEMS.edited
  if (report.event === 'server_silent') return PROXY_PROBLEMS.serverStalled
  if (model.hasServerVanished(report)) return PROXY_PROBLEMS.serverSilent
  if (report.ended_by === 'client' && report.cause === 'unreachable') return PROXY_PROBLEMS.clientGone
  return report.ended_by === 'proxy' && report.cause !== 'stopped' ? PROXY_PROBLEMS.dropped : null
}
