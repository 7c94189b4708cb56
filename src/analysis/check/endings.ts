// Finds the suspect packets of each connection that ended badly, and collects the facts that a bug report needs.
import { opposite, type ConnectionView } from '../../model/connection.ts'
import type { Direction } from '../../model/json.ts'
import type { LayerRecord } from '../../model/record.ts'
import { who } from '../../output/text/words.ts'
import { ENDING_PROBLEMS } from '../../rules/ending.ts'
import { VIOLATION } from '../../rules/violation.ts'
import { terminationIn } from '../stats/termination.ts'
import type { FailedJoin } from './join-attempts.ts'
import type { BadEnding, CheckedConnection, ProblemGroup } from './result.ts'
import { ReceivedPackets } from './suspects.ts'

const SERVER_SILENT: readonly string[] = [ENDING_PROBLEMS.serverSilent.code, 'proxy.server_silent']
const ENDING_CODES: ReadonlySet<string> = new Set([
  ...[...Object.values(ENDING_PROBLEMS), VIOLATION].map(({ code }) => code),
  ...SERVER_SILENT,
  'proxy.client_gone',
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
  /** By number, the listed connections whose player has not spawned. A failed join is found only at the input's end. */
  private readonly joining = new Map<number | null, Watched>()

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
    if (name === 'set_local_player_as_initialized') this.joining.delete(side.connection.number)
    if (name !== 'disconnect' && name !== 'transfer') return
    const action = terminationIn(record)?.action
    if (action) this.watch(side.connection).summary.goodbye ??= `${who(side)} ${action}`
  }

  withSuspects(group: ProblemGroup): ProblemGroup {
    const ending = this.bad.find(({ code, connection }) => code === group.code && connection === group.connection)
    return ending === undefined ? group : { ...group, suspects: ending.suspects }
  }

  /** The problem of a failed join, with suspects if the client stopped after it was sent game packets. */
  withJoinSuspects({ group, clientStoppedAt }: FailedJoin): ProblemGroup {
    const { code, frame, message, connection } = group
    const watched = this.joining.get(connection)
    if (watched === undefined || clientStoppedAt === null || this.ignoredCodes.has(code)) return group
    const earlier = this.bad.find((ending) => ending.connection === connection && ending.victim === 'client')
    const suspects = earlier?.suspects ?? watched.received.s2c.suspects(clientStoppedAt, 's2c')
    if (suspects.length === 0) return group
    if (!watched.hasEnded && this.bad.length < MOST_LISTED) {
      this.bad.push({ connection: watched.summary.number, code, victim: 'client', frame, message, suspects })
    }
    return { ...group, suspects }
  }

  private watch(connection: ConnectionView): Watched {
    let watched = this.watched.get(connection)
    if (watched !== undefined) return watched
    const { number, transport } = connection
    const summary = { number, transport, protocol: null, version: null, goodbye: null }
    watched = { summary, received: { c2s: new ReceivedPackets(), s2c: new ReceivedPackets() }, hasEnded: false }
    this.watched.set(connection, watched)
    if (this.connections.length >= MOST_LISTED) return watched
    this.connections.push(summary)
    this.joining.set(number, watched)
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
    const victim = isServer ? 'server' : 'client'
    const suspects = watched.received[from].suspects(stopTimeOf(record, victim), from)
    const { number: frame } = record.origin.stamp
    this.bad.push({ connection: connection.number, code, victim, frame, message, suspects })
  }
}

function stopTimeOf(record: LayerRecord, victim: BadEnding['victim']): number {
  const fields = record.header === null ? record.fields() : null
  const stated = fields?.numberOf('stopped_at') ?? NaN
  return Number.isNaN(stated)
    ? record.origin.stamp.elapsed - (fields?.numberOf(`${victim}_silence_ms`) || 0) / 1000
    : stated
}
