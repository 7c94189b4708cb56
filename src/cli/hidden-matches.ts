// An empty result is a claim, so a run that could not see everything says what it missed.
import type { Filter } from '../analysis/filter/filter.ts'
import type { LoggedProblem } from '../model/problem-log.ts'
import { BATCH_PROBLEMS } from '../protocols/batch/problems.ts'
import { GAME_PROBLEMS } from '../protocols/game/problems.ts'
import { kindOf } from '../protocols/registry.ts'
import { count } from '../support/count.ts'
import { listed } from '../support/listed.ts'

const { versionUnknown, nearestSchema, tooOld, unknownId } = GAME_PROBLEMS
const NO_SCHEMA: ReadonlySet<string> = new Set(
  [versionUnknown, nearestSchema, tooOld, unknownId].map(({ code }) => code),
)

/** How much could hide a match of `-Y` or `--layer`, as a line for the user. Null if nothing could. */
export function hiddenMatches(
  problems: readonly LoggedProblem[],
  filter: Filter | null,
  layers: readonly string[] | undefined,
): string | null {
  const showsGame = layers === undefined || layers.some((names) => /game|batch/i.test(names))
  if (!showsGame || (filter === null ? layers === undefined : !filter.mayMatchGame)) return null
  let [gaps, undecrypted, unreadable, withoutSchema] = [0, 0, 0, 0]
  for (const problem of problems) {
    const kind = kindOf(problem)
    if (kind === BATCH_PROBLEMS.gap) gaps += problem.count
    else if (kind?.undecryptedReason !== undefined) undecrypted += problem.count
    else if (kind?.blinds && kind !== GAME_PROBLEMS.afterGap) unreadable += problem.count
    else if (filter !== null && NO_SCHEMA.has(problem.code)) withoutSchema += problem.count
  }
  const hiding = listed(
    gaps > 0 && count(gaps, 'gap'),
    undecrypted > 0 && count(undecrypted, 'undecrypted batch', 'undecrypted batches'),
    unreadable > 0 && count(unreadable, 'unreadable frame or batch', 'unreadable frames or batches'),
    withoutSchema > 0 && `${count(withoutSchema, 'packet')} with no schema`,
  )
  return hiding === '' ? null : `matches may be hidden by ${hiding}; "bedshark check" says where`
}
