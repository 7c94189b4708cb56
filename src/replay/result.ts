// What a replay found. These are public types, so they need no types but the language's own.
import type { JsonRecord } from '../model/json.ts'

/**
 * - `finished`: the recording was played to its end.
 * - `kicked`: the server sent a Disconnect, a refusal or a transfer before that.
 * - `closed`: the other end closed the connection before that.
 * - `gone`: it fell silent, or its port closed.
 * - `stalled`: it was alive, but never took a step that the replay waited for.
 * - `refused`: one end turned the other away, as for another game version.
 * - `stopped`: the user interrupted the replay.
 */
export type JoinOutcome = 'finished' | 'kicked' | 'closed' | 'gone' | 'stalled' | 'refused' | 'stopped'

/** One recorded connection, played once. */
export interface ReplayedJoin {
  /** The connection's number in the recording. */
  readonly connection: number
  readonly player: string | null
  readonly outcome: JoinOutcome
  /** One sentence, which names the step. */
  readonly reason: string
  /** How many of the played end's recorded packets the replay reached, and how many there are in all. */
  readonly played: number
  readonly packets: number
}

export interface BisectResult {
  /**
   * - `found`: the failure needs `packets`.
   * - `not_repeated`: the whole recording gives no failure.
   * - `hang`: the whole recording stalls, with both ends alive.
   * - `unsteady`: the same packets gave the failure in one trial and not in another.
   */
  readonly status: 'found' | 'not_repeated' | 'hang' | 'unsteady'
  /** What the first trial ended with. */
  readonly failure: string
  readonly trials: number
  /** As `dissect` gives them, with the recording's frame numbers. */
  readonly packets: readonly JsonRecord[]
  /** What else the trials have shown. */
  readonly notes: readonly string[]
}
