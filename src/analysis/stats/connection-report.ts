// The JSON form of a connection. docs/stats.md describes each key.
import type { Compression, SideView } from '../../model/connection.ts'
import type { Transport } from '../../model/json.ts'
import { rounded } from '../../output/text/words.ts'
import type { ConnectionLog } from './connection-log.ts'
import type { Flow } from './flow.ts'
import type { Moment } from './moment.ts'
import { notesOn } from './notes.ts'
import { lastHeard, outcomeOf, type ConnectionOutcome } from './outcome.ts'

const LAST_CLEAR_STEPS: readonly string[] = ['application_data', 'batch', 'server_to_client_handshake']

/** Null stands for what cannot be known, such as resends inside DTLS with no key. */
export interface FlowReport {
  readonly datagrams: number | null
  readonly bytes: number | null
  readonly resends: number | null
  readonly nacks: number | null
  readonly lost: number | null
  readonly missing: number | null
  readonly copies: number | null
  readonly rtt_ms: number | null
  readonly rtt_min_ms: number | null
  readonly rtt_max_ms: number | null
  readonly rtt_samples: number
}

/** The leg between `record` and the server. The counts are of datagrams. */
export interface ServerLegReport {
  readonly sent: number
  readonly resent: number
  readonly received: number
  readonly missed: number
  readonly rtt_ms: number | null
  /** When the server last answered, in seconds since the first frame. */
  readonly last_answer: number
}

export interface ConnectionReport {
  readonly connection: number
  readonly transport: Transport
  readonly bedrock: boolean
  readonly client: string | null
  readonly server: string | null
  readonly proxied_for: string | null
  readonly also_seen_as: { readonly client: string | null; readonly server: string | null } | null
  readonly player: string | null
  readonly protocol: number | null
  readonly version: string | null
  readonly compression: Compression | null
  readonly encrypted: boolean | null
  readonly mtu: number | null
  readonly first_frame: number
  readonly last_frame: number
  readonly start: number
  readonly duration: number
  readonly reached: string | null
  readonly handshake: string
  readonly ended: string
  readonly ending: {
    readonly kind: ConnectionOutcome['kind']
    readonly by: string | null
    readonly frame: number | null
    readonly time: number | null
    readonly reason: string | null
    readonly message: string | null
  }
  /** Only in a recording. The flows below are then those between the client and the proxy. */
  readonly server_leg?: ServerLegReport
  readonly notes: readonly string[]
  readonly c2s: FlowReport | null
  readonly s2c: FlowReport | null
  /** In place of `c2s` and `s2c`, where nothing showed which end is the client. */
  readonly senders?: readonly (FlowReport & { readonly source: string })[]
}

export function connectionReports(logs: readonly ConnectionLog[], captureEnd: Moment): ConnectionReport[] {
  const successors = successorsAmong(logs)
  return logs.filter(({ matches }) => matches).map((log) => connectionReport(log, captureEnd, successors.get(log)))
}

function alsoSeenAt(flow: Flow | undefined): string | null {
  return flow?.side.connection.alsoSeenAs?.[flow.side.index].text ?? null
}

function successorsAmong(logs: readonly ConnectionLog[]): Map<ConnectionLog, ConnectionLog> {
  const successors = new Map<ConnectionLog, ConnectionLog>()
  const latest = new Map<string, ConnectionLog>()
  for (const log of logs) {
    const endpoints = String(log.connection.sides.map(({ endpoint }) => endpoint.text).sort())
    const former = latest.get(endpoints)
    if (former !== undefined && former.last.frame < log.last.frame && log.handshake.hasReachedGame) {
      successors.set(former, log)
    }
    latest.set(endpoints, log)
  }
  return successors
}

function connectionReport(log: ConnectionLog, captureEnd: Moment, successor?: ConnectionLog): ConnectionReport {
  const { connection, flows, first, last } = log
  const [client, server] = ['c2s', 's2c'].map((direction) => flows.find(({ side }) => side.direction === direction))
  const seen = outcomeOf(log, captureEnd, successor)
  const ending: ConnectionOutcome = seen.kind === 'open' ? (log.storedEnding ?? seen) : seen
  const isReadable =
    (connection.transport === 'raknet' && !connection.isLogged) || flows.some(({ deliveries }) => deliveries !== null)
  return {
    connection: connection.number,
    transport: connection.transport,
    bedrock: log.isBedrock,
    client: client?.side.endpoint.text || null,
    server: server?.side.endpoint.text || null,
    proxied_for: connection.proxiedFor?.text ?? null,
    also_seen_as: connection.alsoSeenAs && { client: alsoSeenAt(client), server: alsoSeenAt(server) },
    player: connection.player,
    protocol: connection.protocol,
    version: connection.gameVersion,
    compression: connection.compression,
    encrypted: connection.encrypted,
    mtu: connection.mtu,
    first_frame: first.frame,
    last_frame: last.frame,
    start: rounded(first.seconds, 6),
    duration: rounded(Math.max(0, last.seconds - first.seconds), 6),
    reached: log.handshake.progress?.step.name ?? null,
    handshake: handshakeSentence(log),
    ended: ending.sentence,
    ending: {
      kind: ending.kind,
      by: ending.isByProxy ? 'proxy' : ending.by === undefined ? null : roleOf(ending.by),
      frame: ending.moment?.frame ?? null,
      time: ending.moment === undefined ? null : rounded(ending.moment.seconds, 6),
      reason: ending.reason ?? null,
      message: ending.message ?? null,
    },
    ...serverLegOf(log),
    notes: notesOn(log, ending, captureEnd),
    c2s: client === undefined ? null : flowReport(client, isReadable),
    s2c: server === undefined ? null : flowReport(server, isReadable),
    ...(client === undefined && {
      senders: flows.map((flow) => ({ source: flow.side.endpoint.text, ...flowReport(flow, isReadable) })),
    }),
  }
}

function serverLegOf({ proxy }: ConnectionLog): Pick<ConnectionReport, 'server_leg'> {
  if (proxy?.sent === undefined) return {}
  const { sent, resent = 0, received = 0, missed = 0, rtt_ms = null } = proxy
  return {
    server_leg: { sent, resent, received, missed, rtt_ms, last_answer: rounded(lastHeard(proxy, 'server').seconds, 3) },
  }
}

function roleOf({ direction, endpoint }: SideView): string {
  return direction === null ? endpoint.text : direction === 'c2s' ? 'client' : 'server'
}

function handshakeSentence({ handshake: { progress, isCaptured }, undecrypted }: ConnectionLog): string {
  if (progress === null || (!isCaptured && progress.step.isRoutine && progress.step.stall === undefined)) {
    return 'not in the capture'
  }
  const isHidden = undecrypted > 0 && LAST_CLEAR_STEPS.includes(progress.step.name)
  return `got as far as ${progress.step.words}${isHidden ? '; what follows is encrypted' : ''}`
}

/** `isReadable` says that the transport's numbers and acknowledgements can be read. */
function flowReport({ counted, deliveries, iceRoundTrips, missing, side }: Flow, isReadable: boolean): FlowReport {
  const trips = [deliveries?.roundTrips, iceRoundTrips].find((candidate) => candidate?.count)
  const known = (amount: number): number | null => (isReadable ? amount : null)
  const captured = (amount: number): number | null => (side.connection.isLogged ? null : amount)
  const milliseconds = (seconds?: number): number | null => (seconds === undefined ? null : rounded(seconds * 1000, 3))
  return {
    datagrams: captured(counted.datagrams),
    bytes: captured(counted.bytes),
    resends: known(counted.resends),
    nacks: known(counted.nacks),
    lost: known(deliveries?.lost ?? 0),
    missing: known(missing),
    copies: captured(counted.copies),
    rtt_ms: milliseconds(trips?.median),
    rtt_min_ms: milliseconds(trips?.least),
    rtt_max_ms: milliseconds(trips?.most),
    rtt_samples: trips?.count ?? 0,
  }
}
