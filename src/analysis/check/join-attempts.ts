import type { GameLayer } from '../../model/clear-packet.ts'
import type { ConnectionView } from '../../model/connection.ts'
import type { ProblemKind } from '../../model/problem.ts'
import type { LayerRecord } from '../../model/record.ts'
import { GameDissector, type GameOptions } from '../../protocols/game/game-dissector.ts'
import { Recorder } from '../../records/recorder.ts'
import { NO_JOIN } from '../../rules/stalled-join.ts'
import { quote } from '../../support/text.ts'
import type { ConnectionLog } from '../stats/connection-log.ts'
import type { Moment } from '../stats/moment.ts'
import { outcomeOf, isOneWay, stallOf, type ConnectionOutcome } from '../stats/outcome.ts'
import { Statistics } from '../stats/statistics.ts'
import type { ProblemGroup } from './result.ts'

/** A healthy client's first MTU probes may go unanswered, so a brief wait proves nothing. */
const TIMEOUT_SECONDS = 5
const RETRY_LIMIT = 3
/** A client sends these only once it has spawned. */
const SPAWNED: ReadonlySet<string> = new Set([
  'set_local_player_as_initialized',
  'text',
  'command_request',
  'modal_form_response',
])
/**
 * These packets show that a world is loading or being played. They are frequent, so a capture that starts late has them
 * too.
 */
const IN_WORLD: ReadonlySet<string> = new Set(['start_game', 'player_auth_input', 'move_player', 'level_chunk'])
/** Some bots never report their spawn. A client has joined if it still sends packets this long after `player_spawn`. */
const PLAYING_SECONDS = 1

export interface FailedJoin {
  readonly group: ProblemGroup
  /** The join failed in the transport, so the finding holds even if some game packets could not be read. */
  readonly isBeforeGame: boolean
  /** The join failed after `start_game`. */
  readonly wasLoading: boolean
  /** When the client left or was last heard, in seconds. Null if it was not the client that ended the join. */
  readonly clientStoppedAt: number | null
}

/** Finds the clients that tried to join and failed. A connection is no longer followed once its player has joined. */
export class JoinAttempts {
  private readonly joined = new WeakSet<ConnectionView>()
  /** The connections that have had `start_game`, each with the time of its `player_spawn`, or Infinity before that. */
  private readonly loading = new WeakMap<ConnectionView, number>()
  private hasAnyJoined = false
  private readonly statistics: Statistics

  /** The kinds say which problems mean that a record stayed encrypted. Such a client may well have joined. */
  constructor(problemKinds: readonly ProblemKind[]) {
    this.statistics = new Statistics(() => true, problemKinds)
  }

  record(record: LayerRecord): void {
    const connection = record.side?.connection
    if (connection !== undefined && this.joined.has(connection)) return
    this.statistics.record(record)
    if (connection === undefined || !this.showsSpawn(record, connection)) return
    this.joined.add(connection)
    this.hasAnyJoined = true
  }

  private showsSpawn(record: LayerRecord, connection: ConnectionView): boolean {
    const { name } = record.type
    const { elapsed } = record.origin.stamp
    if (name === 'play_status' && record.fields()?.textOf('status') === 'player_spawn')
      this.loading.set(connection, elapsed)
    if (IN_WORLD.has(name) && !this.loading.has(connection)) {
      // Without its `start_game`, the join was over before the capture began.
      if (name !== 'start_game') return true
      this.loading.set(connection, Infinity)
    }
    if (record.header === null || record.side?.direction === 's2c' || name === 'disconnect') return false
    return (
      this.loading.has(connection) &&
      (SPAWNED.has(name) || elapsed - Number(this.loading.get(connection)) >= PLAYING_SECONDS)
    )
  }

  /**
   * For the worker thread, which has no game layer of its own. The result passes every packet on to `next`, and also
   * decodes the packet here until its client has joined.
   */
  beside(next: GameLayer, options: GameOptions): GameLayer {
    const own = new GameDissector(new Recorder((record) => this.record(record)), options)
    return {
      receiverFor: (connection, fromStart) => {
        const [passed, copy] = [next.receiverFor(connection, fromStart), own.receiverFor(connection, fromStart)]
        return {
          ...passed,
          packet: (packet) => {
            passed.packet(packet)
            if (!this.joined.has(connection)) copy.packet(packet)
          },
          learn: (...facts) => [passed, copy].forEach((receiver) => receiver.learn(...facts)),
        }
      },
    }
  }

  /** The failed joins, one for each client. Call it after the last record of the capture. */
  failures(): FailedJoin[] {
    const { logs, end } = this.statistics.connectionLogs()
    const attempts = logs
      .filter(({ isBedrock, connection }) => isBedrock && !this.joined.has(connection) && connection.sameAs === null)
      .map((log) => ({ log, ending: outcomeOf(log, end, undefined) }))
    const isStillLoading = attempts.some(
      ({ log, ending }) => ending.kind === 'open' && this.loading.has(log.connection),
    )
    const hasNobodyJoined =
      !this.hasAnyJoined && !isStillLoading && !attempts.some(({ log, ending }) => mayHaveJoined(log, ending))
    const failed = attempts
      .filter(({ log, ending }) => !mayHaveJoined(log, ending) && hasFailed(log, ending, end))
      .filter(({ log, ending }) => hasNobodyJoined || !isOrdinaryOrReported(log, ending, end))
    const isOnlyClient = hasNobodyJoined && failed.length === 1
    return failed.map(({ log, ending }) => ({
      group: problemOf(log, ending, end, isOnlyClient),
      isBeforeGame: !log.handshake.hasReachedGame && log.undecrypted === 0,
      wasLoading: this.loading.has(log.connection),
      clientStoppedAt: ending.by?.direction === 'c2s' ? (ending.moment ?? log.last).seconds : null,
    }))
  }
}

/**
 * Leaves out a join that failed while loading if its connection has an error, since that error is the better report.
 */
export function unexplainedJoins(failed: readonly FailedJoin[] = [], faulty: ReadonlySet<number | null>): FailedJoin[] {
  return failed.filter(({ wasLoading, group }) => !(wasLoading && faulty.has(group.connection)))
}

function problemOf(log: ConnectionLog, ending: ConnectionOutcome, end: Moment, isOnlyClient: boolean): ProblemGroup {
  const stall = ending.kind === 'unanswered' ? null : stallOf(log, end)
  const cause = stall === null ? ending.sentence : `${stall.sentence}; then ${ending.sentence}`
  return {
    severity: NO_JOIN.severity,
    code: NO_JOIN.code,
    layer: null,
    name: null,
    field: null,
    frame: (ending.moment ?? log.last).frame,
    count: 1,
    connection: log.connection.number,
    message: `${isOnlyClient ? 'no client got in' : `${clientOf(log)} did not get in`}: ${cause}`,
  }
}

function clientOf({ connection: { player, sides } }: ConnectionLog): string {
  const address = sides.find(({ direction }) => direction === 'c2s')?.endpoint.text
  return [player === null ? 'the client' : quote(player), address && `at ${address}`].filter(Boolean).join(' ')
}

/** Whether the connection began before the capture, was sent on to another server, or was captured or logged only in part. */
function mayHaveJoined(log: ConnectionLog, ending: ConnectionOutcome): boolean {
  const { isCaptured, hasReachedGame } = log.handshake
  if (log.connection.isSelective) return true
  return hasReachedGame && (!isCaptured || ending.kind === 'transfer' || isOneWay(log))
}

/** Whether the player cancelled the join, `record` was stopped, or a session rule already reports the missing step. */
function isOrdinaryOrReported(log: ConnectionLog, { kind, by }: ConnectionOutcome, end: Moment): boolean {
  const hasClientLeft = by?.direction === 'c2s' && (kind === 'closed' || kind === 'disconnect')
  const hasStalled = log.termination?.sender.direction !== 's2c' && stallOf(log, end) !== null
  return log.handshake.hasReachedGame && (hasClientLeft || hasStalled || kind === 'stopped')
}

function hasFailed(log: ConnectionLog, ending: ConnectionOutcome, end: Moment): boolean {
  const { handshake } = log
  const stall = ending.kind === 'stopped' ? stallOf(log, end) : ending
  if (stall?.kind !== 'unanswered') return stall !== null && stall.kind !== 'open' && handshake.isCaptured
  const { sendings = 0, askedAgain = 0 } = handshake.progress ?? {}
  const waited = end.seconds - (stall.moment ?? end).seconds
  return stall.isHopeless === true || Math.max(sendings, askedAgain) >= RETRY_LIMIT || waited >= TIMEOUT_SECONDS
}
