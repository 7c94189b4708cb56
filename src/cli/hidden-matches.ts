// An empty result implies that nothing matched, so a run that could not read everything says what it missed.
import type { Filter } from '../filter/filter.ts'
import type { LoggedProblem } from '../model/problem.ts'
import { BATCH_PROBLEMS } from '../protocols/batch/problems.ts'
import { GAME_PROBLEMS } from '../protocols/game/problems.ts'
import { adviceFor, kindOf } from '../protocols/registry.ts'
import { count, listed } from '../support/text.ts'

const { versionUnknown, otherLayout, tooOld, unknownId } = GAME_PROBLEMS
const NO_SCHEMA: ReadonlySet<string> = new Set([versionUnknown, otherLayout, tooOld, unknownId].map(({ code }) => code))

/** The lines for standard error after a run: its advice, and then what may have hidden a match of `-Y` or `--layer`. */
export function caveatsOf(
  problems: readonly LoggedProblem[],
  filter: Filter | null,
  layers: readonly string[] | undefined,
): string[] {
  const advice = adviceFor(problems)
  const hiding = whatHides(problems, filter, layers)
  if (hiding === '') return advice
  const hidden = `matches may be hidden by ${hiding}`
  if (advice.length === 0) return [`${hidden}; "bedshark check" says where`]
  return advice.with(-1, `${advice.at(-1)}; ${hidden}`)
}

function whatHides(
  problems: readonly LoggedProblem[],
  filter: Filter | null,
  layers: readonly string[] | undefined,
): string {
  const showsGame = layers === undefined || layers.some((names) => /game|batch/i.test(names))
  if (!showsGame || (filter === null ? layers === undefined : !filter.mayMatchGame)) return ''
  let [gaps, undecrypted, unreadable, withoutSchema] = [0, 0, 0, 0]
  for (const problem of problems) {
    const kind = kindOf(problem)
    if (kind === BATCH_PROBLEMS.gap) gaps += problem.count
    else if (kind?.undecryptedReason !== undefined) undecrypted += problem.count
    else if (kind?.hidesPackets && kind !== GAME_PROBLEMS.afterGap) unreadable += problem.count
    else if (filter !== null && NO_SCHEMA.has(problem.code)) withoutSchema += problem.count
  }
  return listed(
    gaps > 0 && count(gaps, 'gap'),
    undecrypted > 0 && count(undecrypted, 'undecrypted batch', 'undecrypted batches'),
    unreadable > 0 && count(unreadable, 'unreadable frame or batch', 'unreadable frames or batches'),
    withoutSchema > 0 && `${count(withoutSchema, 'packet')} with no schema`,
  )
}
