import type { GameLayer } from '../../model/clear-packet.ts'
import type { LayerRecord } from '../../model/record.ts'
import { Recorder } from '../../records/recorder.ts'
import { GameDissector, type GameOptions } from '../../protocols/game/game-dissector.ts'
import { NO_JOIN } from '../../rules/stalled-join.ts'
import type { ConnectionLog } from '../stats/connection-log.ts'
import { outcomeOf, isOneWay, type ConnectionOutcome } from '../stats/ending.ts'
import type { Moment } from '../stats/moment.ts'
import { Statistics } from '../stats/statistics.ts'
import { several } from '../../output/text/words.ts'
import type { ProblemGroup } from './result.ts'

/** A healthy client's first MTU probes may go unanswered, so a brief wait proves nothing. */
const TIMEOUT_SECONDS = 5
const RETRY_LIMIT = 3
/** Only a player who is in the game gets or sends these. They are common, for a capture that starts late. */
const IN_GAME: ReadonlySet<string> = new Set(['start_game', 'player_auth_input', 'move_player', 'level_chunk'])

/** Finds out whether clients tried to join and none got in. It stops looking once a client has. */
export class JoinAttempts {
  private hasSucceeded = false
  private readonly statistics = new Statistics(() => true, [])

  record(record: LayerRecord): void {
    if (this.hasSucceeded) return
    this.hasSucceeded = IN_GAME.has(record.type.name)
    this.statistics.record(record)
  }

  /** For the thread that has no game layer: passes every packet on to `next`, and decodes a copy until a client is in. */
  beside(next: GameLayer, options: GameOptions): GameLayer {
    const own = new GameDissector(new Recorder((record) => this.record(record)), options)
    return {
      receiverFor: (connection, fromStart) => {
        const [passed, copy] = [next.receiverFor(connection, fromStart), own.receiverFor(connection, fromStart)]
        return {
          ...passed,
          packet: (packet) => {
            passed.packet(packet)
            if (!this.hasSucceeded) copy.packet(packet)
          },
          learn: (...facts) => [passed, copy].forEach((receiver) => receiver.learn(...facts)),
        }
      },
    }
  }

  /** Needs every record of the capture, and every game packet read. */
  failure(): ProblemGroup | null {
    if (this.hasSucceeded) return null
    const { logs, end } = this.statistics.connectionLogs()
    const attempts = logs
      .filter(({ isBedrock }) => isBedrock)
      .map((log) => ({ log, ending: outcomeOf(log, end, undefined) }))
    if (attempts.some(({ log, ending }) => mayHaveJoined(log, ending))) return null
    const failed = attempts.filter(({ log, ending }) => hasFailed(log, ending, end))
    if (failed.length === 0) return null
    const [{ log, ending }] = failed
    const which = failed.length === 1 ? '' : ` in ${several(failed.length, 'attempt')}, of which this is the first`
    const { severity, code } = NO_JOIN
    const message = `no client got in${which}: ${ending.sentence}`
    const place = { layer: null, name: null, field: null }
    const { frame } = ending.moment ?? log.last
    return { severity, code, ...place, count: 1, frame, connection: log.connection.number, message }
  }
}

/** Whether the connection began before the capture, was sent on to another server, or was captured or logged only in part. */
function mayHaveJoined(log: ConnectionLog, ending: ConnectionOutcome): boolean {
  const { isCaptured, hasReachedGame } = log.handshake
  if (log.connection.isSelective) return true
  return hasReachedGame && (!isCaptured || ending.kind === 'transfer' || isOneWay(log))
}

function hasFailed({ handshake }: ConnectionLog, { kind, moment }: ConnectionOutcome, end: Moment): boolean {
  if (kind !== 'unanswered') return kind !== 'open' && handshake.isCaptured
  return (handshake.progress?.sendings ?? 0) >= RETRY_LIMIT || end.seconds - (moment ?? end).seconds >= TIMEOUT_SECONDS
}
