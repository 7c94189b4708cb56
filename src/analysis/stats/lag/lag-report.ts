// The JSON form of all connections' pauses and movement corrections. docs/stats.md describes each key.
import type { LayerRecord } from '../../../model/record.ts'
import { rounded } from '../../../output/text/words.ts'
import { LIMITS } from '../../../support/limits.ts'
import type { ConnectionLog } from '../connection-log.ts'
import type { Flow } from '../flow.ts'
import type { Moment } from '../moment.ts'
import { ConnectionLag } from './connection-lag.ts'
import type { PacketCount, Pause, PauseCause } from './pause.ts'

export interface PauseReport {
  readonly cause: PauseCause
  readonly evidence: string
  readonly start: number
  readonly duration: number
  /** The first frame after the pause. */
  readonly frame: number
  readonly connections: readonly number[]
  /** The most bytes first. */
  readonly after: readonly PacketCount[]
}

export interface PlayerReport {
  readonly connection: number
  readonly player: string | null
  /** Null if the connection's packets could not be read. */
  readonly corrections: number | null
  readonly first_correction_frame: number | null
}

export interface LagReport {
  readonly stalls: readonly PauseReport[]
  readonly other_pauses: readonly PauseReport[]
  readonly unlisted_pauses: number
  readonly players: readonly PlayerReport[]
}

interface SeenPause extends Pause {
  readonly log: ConnectionLog
  readonly server: string
  readonly after: readonly PacketCount[]
}

/** If the two detectors give one pause different causes, the cause that comes first here wins. */
const PRECEDENCE: readonly PauseCause[] = ['capture', 'network', 'server']

export class LagWatch {
  private readonly connections = new Map<ConnectionLog, ConnectionLag>()
  private readonly pauses: SeenPause[] = []
  /**
   * Pauses of unknown cause have their own limit, so that the many pauses of an idle server never crowd out a stall.
   */
  private readonly counts = { explained: 0, unknown: 0 }

  follow(record: LayerRecord, log: ConnectionLog, sender: Flow, now: Moment): void {
    const lag = this.connections.get(log) ?? this.open(record, log)
    lag?.follow(record, sender, now)
  }

  report(): LagReport {
    for (const lag of this.connections.values()) lag.settle(Infinity)
    const seen = this.pauses.filter(({ log }) => log.matches)
    const pauses = overlapping(seen, ({ log }) => log).flatMap(reconciled)
    const stalls = overlapping(
      pauses.filter(({ cause }) => cause === 'server'),
      ({ server }) => server,
    )
    const others = pauses.filter(({ cause }) => cause !== 'server')
    return {
      stalls: stalls.map(pauseReport),
      other_pauses: others.map((pause) => pauseReport([pause])),
      unlisted_pauses: this.counts.explained + this.counts.unknown - this.pauses.length,
      players: [...this.connections]
        .filter(([log, lag]) => log.matches && (lag.isPlaying || lag.corrections > 0))
        .map(([{ connection, undecrypted }, { corrections, firstCorrection }]) => ({
          connection: connection.number,
          player: connection.player,
          corrections: undecrypted > 0 && corrections === 0 ? null : corrections,
          first_correction_frame: firstCorrection,
        })),
    }
  }

  private open({ type }: LayerRecord, log: ConnectionLog): ConnectionLag | null {
    if ((type.layer !== 'batch' && type.layer !== 'game') || this.connections.size >= LIMITS.listedConnections)
      return null
    const server = log.flows.find(({ side }) => side.direction === 's2c')
    if (server === undefined) return null
    const lag = new ConnectionLag(log, server, (pause, after) => {
      if (++this.counts[pause.cause === 'unknown' ? 'unknown' : 'explained'] > LIMITS.listedPauses) return
      this.pauses.push({ ...pause, after, log, server: server.side.endpoint.text })
    })
    this.connections.set(log, lag)
    return lag
  }
}

/** Groups the pauses that have the same key and overlap in time. The groups are in the order of their starts. */
function overlapping(pauses: readonly SeenPause[], keyOf: (pause: SeenPause) => unknown): SeenPause[][] {
  const groups: SeenPause[][] = []
  const open = new Map<unknown, { readonly members: SeenPause[]; readonly end: number }>()
  for (const pause of pauses.toSorted((a, b) => a.start.seconds - b.start.seconds)) {
    const group = open.get(keyOf(pause))
    if (group !== undefined && pause.start.seconds < group.end) {
      group.members.push(pause)
    } else {
      groups.push([pause])
      open.set(keyOf(pause), { members: groups[groups.length - 1], end: pause.end.seconds })
    }
  }
  return groups
}

/** Merges the overlapping pauses of one connection. Those with a known cause replace those without. */
function reconciled(signs: readonly SeenPause[]): SeenPause[] {
  const explained = signs.filter(({ cause }) => cause !== 'unknown')
  if (explained.length === 0) return signs.slice(0, 1)
  const byPrecedence = (a: Pause, b: Pause): number => PRECEDENCE.indexOf(a.cause) - PRECEDENCE.indexOf(b.cause)
  return overlapping(explained, () => null).map((group) => group.toSorted(byPrecedence)[0])
}

/** For a stall that several connections saw, the times are those of the connection that saw the shortest. */
function pauseReport(pauses: readonly SeenPause[]): PauseReport {
  const lengthOf = ({ start, end }: Pause): number => end.seconds - start.seconds
  const [shortest] = pauses.toSorted((a, b) => lengthOf(a) - lengthOf(b))
  const after = new Map<string, PacketCount>()
  for (const { name, count, bytes } of pauses.flatMap((pause) => pause.after)) {
    const sum = after.get(name) ?? { count: 0, bytes: 0 }
    after.set(name, { name, count: sum.count + count, bytes: sum.bytes + bytes })
  }
  return {
    cause: shortest.cause,
    evidence: shortest.evidence,
    start: rounded(shortest.start.seconds, 6),
    duration: rounded(lengthOf(shortest), 6),
    frame: shortest.end.frame,
    connections: [...new Set(pauses.map(({ log }) => log.connection.number))].sort((a, b) => a - b),
    after: [...after.values()].sort((a, b) => b.bytes - a.bytes),
  }
}
