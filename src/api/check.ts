import { Checker } from '../analysis/check/checker.ts'
import { JoinAttempts } from '../analysis/check/join-attempts.ts'
import { parseKnownProblems } from '../analysis/check/known-problems.ts'
import { codesOf } from '../analysis/check/options.ts'
import type { CheckResult, CheckRules } from '../analysis/check/result.ts'
import { UserRules } from '../analysis/check/user-rules.ts'
import type { ReadingOptions } from '../input/files/capture-reading.ts'
import type { Input } from '../input/files/input.ts'
import { readTextFile } from '../input/files/whole-file.ts'
import type { Severity, ProblemKind } from '../model/problem.ts'
import type { LayerRecord } from '../model/record.ts'
import { GAME_PROBLEMS } from '../protocols/game/problems.ts'
import { adviceFor, kindOf, PROBLEM_KINDS } from '../protocols/registry.ts'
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
  /** The path of an earlier JSON report. The problems in it do not fail the check. */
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
  const checker = checkerFor(rules, options)
  const attempts = new JoinAttempts(PROBLEM_KINDS)
  const sharing = checker.needsWholeRecords ? null : ({ lower: { need: 'problems' } } as const)
  const input = open()
  const isThreaded = sharing !== null && usesTwoThreads(input, options)
  const listener = (record: LayerRecord): void => {
    checker.record(record)
    if (!isThreaded) attempts.record(record)
  }
  const outcome = await run(input, options, hooks, listener, sharing)
  const { name, frames, trouble, problems } = outcome
  if (trouble !== null && frames === 0) throw trouble

  checker.addUnrecorded(problems)
  const failedJoins = (isThreaded ? outcome.failedJoins : attempts.failures()) ?? []
  const wasReadToEnd = trouble === null && frames !== options.frameLimit
  return checker.finish({
    name,
    frames,
    unseen: trouble?.message ?? uncheckedReason(outcome, checker),
    failedJoins: wasReadToEnd ? failedJoins : [],
    advice: trouble === null ? adviceFor(problems) : [],
  })
}

/** Throws Trouble for a bad filter, problem code or earlier report. */
function checkerFor(rules: CheckRules & Pick<CheckOptions, 'known'>, options: ReadingOptions): Checker {
  const { known: path } = rules
  return new Checker({
    filter: filterFrom(rules.filter, options),
    userRules: new UserRules(rules, (text) => filterFrom(text, options), options.anonymize !== undefined),
    known: path === undefined ? null : { path, identities: parseKnownProblems(readTextFile(path), path) },
    ignoredCodes: codesOf(rules.ignore ?? [], PROBLEM_KINDS),
    failOn: (rules.fail_on?.toLowerCase() ?? 'error') as Severity,
  })
}

/**
 * Why part of the input went unchecked, or null. Packets that a reported error hides do not count, since the check
 * already fails on that error.
 */
function uncheckedReason(outcome: Outcome, checker: Checker): string | null {
  const errors = checker.newErrorCodes()
  const errorHidesPackets = outcome.problems.some(
    (problem) => kindOf(problem)?.hidesPackets && errors.has(problem.code),
  )
  const isExcused = (kind: ProblemKind): boolean =>
    errors.has(kind.code) ||
    (kind === GAME_PROBLEMS.afterGap && errorHidesPackets) ||
    (kind === GAME_PROBLEMS.noBody && errors.size > 0)
  const unseen = incompleteReason(outcome, isExcused) ?? checker.unread.reason
  if (unseen !== null) return `not everything could be checked: ${unseen}`
  if (outcome.hasBedrock) return null
  const seen = outcome.hasTraffic ? ', only packets that show no game, such as unanswered pings' : ''
  return `${outcome.name} holds no Bedrock traffic in its ${count(outcome.frames, 'frame')}${seen}`
}
