import type { LayerRecord } from '../../model/record.ts'
import { NO_JOIN } from '../../rules/no-join.ts'
import type { ConnectionLog } from '../stats/connection-log.ts'
import { endingOf, isOneWay, type Ending } from '../stats/ending.ts'
import type { Moment } from '../stats/moment.ts'
import { Statistics } from '../stats/statistics.ts'
import { several } from '../../output/text/words.ts'
import type { ProblemGroup } from './problem-tally.ts'

/** A healthy client's first MTU probes may go unanswered, so a brief wait proves nothing. */
const TIMEOUT_SECONDS = 5
const RETRY_LIMIT = 3
/** Only a player who is in the game gets or sends these. They are common, for a capture that starts late. */
const IN_GAME: ReadonlySet<string> = new Set(['start_game', 'player_auth_input', 'move_player', 'level_chunk'])

/** Finds out whether clients tried to join and none got in. It rests once one has. */
export class JoinAttempts {
  hasSucceeded = false
  private readonly statistics = new Statistics(() => true, [])

  record(record: LayerRecord): void {
    if (this.hasSucceeded) return
    this.hasSucceeded = IN_GAME.has(record.type.name)
    this.statistics.record(record)
  }

  /** It needs every record of the capture, and every game packet read. */
  failure(): ProblemGroup | null {
    if (this.hasSucceeded) return null
    const { logs, end } = this.statistics.connectionLogs()
    const attempts = logs
      .filter(({ isBedrock }) => isBedrock)
      .map((log) => ({ log, ending: endingOf(log, end, undefined) }))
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

/** It began before the capture, was sent on to another server, or was captured or logged only in part. */
function mayHaveJoined(log: ConnectionLog, ending: Ending): boolean {
  const { isCaptured, hasReachedGame } = log.handshake
  if (log.connection.isSelective) return true
  return hasReachedGame && (!isCaptured || ending.kind === 'transfer' || isOneWay(log))
}

function hasFailed({ handshake }: ConnectionLog, { kind, moment }: Ending, end: Moment): boolean {
  if (kind !== 'unanswered') return kind !== 'open' && handshake.isCaptured
  return (handshake.progress?.sendings ?? 0) >= RETRY_LIMIT || end.seconds - (moment ?? end).seconds >= TIMEOUT_SECONDS
}
