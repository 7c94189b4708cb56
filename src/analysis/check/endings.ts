// Finds the suspect packets of each connection that ended badly, and collects the facts that a bug report needs.
import { opposite, type ConnectionView } from '../../model/connection.ts'
import type { Direction } from '../../model/json.ts'
import type { LayerRecord } from '../../model/record.ts'
import { who } from '../../output/text/words.ts'
import { ENDING_PROBLEMS } from '../../rules/ending.ts'
import { VIOLATION } from '../../rules/violation.ts'
import { terminationIn } from '../stats/termination.ts'
import type { BadEnding, CheckedConnection, ProblemGroup } from './result.ts'
import { ReceivedPackets } from './suspects.ts'

const PROXY_SERVER_SILENT = 'proxy.server_silent'
const SERVER_SILENT: readonly string[] = [ENDING_PROBLEMS.serverSilent.code, PROXY_SERVER_SILENT]
const ENDING_CODES: ReadonlySet<string> = new Set([
  ...[...Object.values(ENDING_PROBLEMS), VIOLATION].map(({ code }) => code),
  PROXY_SERVER_SILENT,
])
/** The most endings and connections that the result lists. The problems of later connections are still counted. */
const MOST_LISTED = 1000

interface Watched {
  /** By the direction in which the packets travel. */
  readonly received: Readonly<Record<Direction, ReceivedPackets>>
  readonly summary: { -readonly [Key in keyof CheckedConnection]: CheckedConnection[Key] }
  hasEnded: boolean
}

export class Endings {
  readonly bad: BadEnding[] = []
  /** These are plain copies, so they do not keep a finished connection's packets in memory. */
  readonly connections: CheckedConnection[] = []
  private readonly watched = new WeakMap<ConnectionView, Watched>()

  constructor(private readonly ignoredCodes: ReadonlySet<string>) {}

  /** Takes every record. `isSelected` says whether its problems are reported. */
  record(record: LayerRecord, isSelected: boolean): void {
    const { side } = record
    if (!side?.direction) return
    if (record.header !== null) {
      const { received, summary } = this.watch(side.connection)
      summary.protocol = side.connection.protocol
      summary.version = side.connection.gameVersion
      received[side.direction].add(record)
      received[opposite(side.direction)].answered(record)
    }
    if (isSelected && record.problems().length > 0) this.noteEnding(record, side.connection, side.direction)
    const { name } = record.type
    if (name !== 'disconnect' && name !== 'transfer') return
    const action = terminationIn(record)?.action
    if (action) this.watch(side.connection).summary.goodbye ??= `${who(side)} ${action}`
  }

  withSuspects(group: ProblemGroup): ProblemGroup {
    const ending = this.bad.find(({ code, connection }) => code === group.code && connection === group.connection)
    return ending === undefined ? group : { ...group, suspects: ending.suspects }
  }

  private watch(connection: ConnectionView): Watched {
    let watched = this.watched.get(connection)
    if (watched !== undefined) return watched
    const { number, transport } = connection
    const summary = { number, transport, protocol: null, version: null, goodbye: null }
    watched = { summary, received: { c2s: new ReceivedPackets(), s2c: new ReceivedPackets() }, hasEnded: false }
    this.watched.set(connection, watched)
    if (this.connections.length < MOST_LISTED) this.connections.push(summary)
    return watched
  }

  private noteEnding(record: LayerRecord, connection: ConnectionView, direction: Direction): void {
    const problem = record.problems().find(({ code }) => ENDING_CODES.has(code) && !this.ignoredCodes.has(code))
    const watched = this.watched.get(connection)
    if (problem === undefined || watched === undefined || watched.hasEnded || this.bad.length >= MOST_LISTED) return
    watched.hasEnded = true
    const { code, message } = problem
    // A game packet has the direction of the end that leaves, but a `connection_end` has that of the end that is
    // blamed.
    const isServer = SERVER_SILENT.includes(code) || (direction === 's2c') === (record.header !== null)
    const from = isServer ? 'c2s' : 's2c'
    const suspects = watched.received[from].suspects(stopTimeOf(record), from)
    const { number: frame } = record.origin.stamp
    this.bad.push({
      connection: connection.number,
      code,
      victim: isServer ? 'server' : 'client',
      frame,
      message,
      suspects,
    })
  }
}

function stopTimeOf(record: LayerRecord): number {
  const fields = record.header === null ? record.fields() : null
  const stated = fields?.numberOf('stopped_at') ?? NaN
  return Number.isNaN(stated)
    ? record.origin.stamp.elapsed - (fields?.numberOf('server_silence_ms') || 0) / 1000
    : stated
}
