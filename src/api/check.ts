import { Endings } from '../analysis/check/endings.ts'
import { identityOf, parseKnownProblems } from '../analysis/check/known-problems.ts'
import { JoinAttempts, unexplainedJoins } from '../analysis/check/join-attempts.ts'
import { codesOf } from '../analysis/check/options.ts'
import { ProblemTally, SEVERITIES, UnreadPackets } from '../analysis/check/problem-tally.ts'
import { newGroupsOf, type CheckResult, type CheckRules, type ProblemGroup } from '../analysis/check/result.ts'
import { UserRules } from '../analysis/check/user-rules.ts'
import type { ReadingOptions } from '../input/files/capture-reading.ts'
import type { Input } from '../input/files/input.ts'
import { readTextFile } from '../input/files/whole-file.ts'
import type { LayerRecord } from '../model/record.ts'
import { GAME_PROBLEMS } from '../protocols/game/problems.ts'
import { adviceFor, kindOf, PROBLEM_KINDS } from '../protocols/registry.ts'
import { LIMITS } from '../support/limits.ts'
import { count } from '../support/text.ts'
import { checkOptions, openSource, readingOptionsOf } from './arguments.ts'
import { filterFrom } from './filter.ts'
import type { ReadOptions, Source } from './options.ts'
import { usesTwoThreads } from './parallel/threaded-reading.ts'
import { optionKindsOf, rulesOf } from './rules.ts'
import { incompleteReason, run, type Outcome, type RunHooks } from './run.ts'

export interface CheckOptions extends CheckRules, ReadOptions {
  /** The path of a rules file. The other options add to its lists and replace its other values. */
  readonly rules?: string | undefined
  /** The path of an earlier JSON report. Its problems fail nothing. */
  readonly known?: string | undefined
}

/**
 * Finds the problems of a capture or a packet log, and gives the verdict of `bedshark check`.
 * It rejects with Trouble if an option is wrong, or if nothing of the input can be read.
 */
export async function check(source: Source, options: CheckOptions = {}): Promise<CheckResult> {
  checkOptions('check', options, { ...optionKindsOf<CheckOptions>('check'), known: 'a string' })
  const reading = readingOptionsOf(options)
  const rules = rulesOf('check', options, reading)
  try {
    return await checkInput(
      () => openSource(source, options.signal),
      { ...rules, known: options.known },
      reading,
      options,
    )
  } finally {
    options.signal?.throwIfAborted()
  }
}

/** @internal The input is opened only once the rules have been accepted. */
export async function checkInput(
  open: () => Input,
  rules: CheckRules & Pick<CheckOptions, 'known'>,
  options: ReadingOptions,
  hooks: RunHooks,
): Promise<CheckResult> {
  const filter = filterFrom(rules.filter, options)
  const userRules = new UserRules(rules, (text) => filterFrom(text, options), options.anonymize !== undefined)
  const known =
    rules.known === undefined ? new Set<string>() : parseKnownProblems(readTextFile(rules.known), rules.known)
  const ignoredCodes = codesOf(rules.ignore ?? [], PROBLEM_KINDS)
  const tally = new ProblemTally(ignoredCodes)
  const endings = new Endings(ignoredCodes)
  const groupsSoFar = (): ProblemGroup[] =>
    tally
      .sorted()
      .map((group) => ({ ...endings.withSuspects(group), ...(known.has(identityOf(group)) && { known: true }) }))
  const unread = new UnreadPackets()
  const attempts = new JoinAttempts()
  let hasMatched = filter === null
  // A filter needs whole records, and the second thread sends only their problems.
  const sharing = filter === null && userRules.isEmpty ? ({ lower: { need: 'problems' } } as const) : null
  const input = open()
  const isThreaded = sharing !== null && usesTwoThreads(input, options)
  const listener = (record: LayerRecord): void => {
    unread.record(record)
    if (!isThreaded) attempts.record(record)
    const isSelected = filter === null || filter.matches(record)
    endings.record(record, isSelected)
    if (!isSelected) return
    hasMatched = true
    tally.record(record)
    userRules.record(record)
  }
  const outcome = await run(input, options, hooks, listener, sharing)
  const { name, frames, trouble } = outcome
  if (trouble !== null && frames === 0) throw trouble
  if (filter === null) tally.addUnrecorded(outcome.problems)

  let unseen = trouble?.message ?? uncheckedReason(outcome, newGroupsOf({ groups: groupsSoFar() }), unread.reason)
  userRules.problems(frames, unseen === null && hasMatched).forEach((group, index) => tally.add(group, `user ${index}`))
  const failedJoins = (isThreaded ? outcome.failedJoins : attempts.failures()) ?? []
  const isToTheEnd = trouble === null && frames !== options.frameLimit
  const faulty = new Set(tally.sorted().flatMap(({ severity, connection }) => (severity === 'error' ? connection : [])))
  unexplainedJoins(failedJoins, faulty)
    .filter(({ isBeforeGame }) => isToTheEnd && (unseen === null || isBeforeGame))
    .slice(0, LIMITS.problemGroups)
    // The first takes the place of the one that a copy has stored.
    .forEach(({ group }, index) => tally.add(group, index === 0 ? group.code : `${group.code} ${index}`))
  if (unseen === null && !hasMatched && tally.sorted().length === 0) {
    unseen = 'the filter matched no record, so nothing was checked'
  }

  const groups = groupsSoFar()
  const gone = known.size - new Set(groups.filter((group) => group.known).map(identityOf)).size
  const mildest = SEVERITIES.findIndex((severity) => severity === (rules.fail_on?.toLowerCase() ?? 'error'))
  const failing = SEVERITIES.slice(0, mildest + 1)
  const hasFailed = newGroupsOf({ groups }).some(({ severity }) => failing.includes(severity))
  const notes = [
    ...new Set([...(filter?.caveats ?? []), ...userRules.caveats]),
    ...(tally.isOverLimit ? [`past the limit of ${LIMITS.problemGroups} groups, only the code is kept`] : []),
    ...(gone > 0 && unseen === null ? [`${count(gone, 'known problem')} of ${rules.known} did not occur`] : []),
    ...(trouble === null ? adviceFor(outcome.problems) : []),
  ]
  const status = unseen !== null ? 'incomplete' : hasFailed ? 'fail' : 'pass'
  const { connections } = endings
  return {
    status,
    name,
    frames,
    groups,
    endings: endings.bad,
    connections,
    ignored: tally.ignored,
    failing,
    unseen,
    notes,
  }
}

/** Why a clean result would promise too much. Packets that a reported error hides do not count: the error is the result. */
function uncheckedReason(outcome: Outcome, groups: readonly ProblemGroup[], unread: string | null): string | null {
  const errors = new Set(groups.filter(({ severity }) => severity === 'error').map(({ code }) => code))
  const errorHidesPackets = outcome.problems.some(
    (problem) => kindOf(problem)?.hidesPackets && errors.has(problem.code),
  )
  const unseen =
    incompleteReason(
      outcome,
      (kind) =>
        errors.has(kind.code) ||
        (kind === GAME_PROBLEMS.afterGap && errorHidesPackets) ||
        (kind === GAME_PROBLEMS.noBody && errors.size > 0),
    ) ?? unread
  if (unseen !== null) return `not everything could be checked: ${unseen}`
  if (outcome.hasBedrock) return null
  const seen = outcome.hasTraffic ? ', only packets that show no game, such as unanswered pings' : ''
  return `${outcome.name} holds no Bedrock traffic in its ${count(outcome.frames, 'frame')}${seen}`
}
