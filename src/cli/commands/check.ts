import type { Argv } from 'yargs'
import { count } from '../../support/text.ts'
import { LIMITS } from '../../support/limits.ts'
import { Trouble } from '../../support/trouble.ts'
import { adviceFor, createRegistry, kindOf, PROBLEM_KINDS } from '../../protocols/registry.ts'
import { GAME_PROBLEMS } from '../../protocols/game/problems.ts'
import type { LayerRecord } from '../../model/record.ts'
import { writeJsonList } from '../../output/json/json-list.ts'
import { ProblemTally, SEVERITIES, type ProblemGroup } from '../../analysis/check/problem-tally.ts'
import { kindsMatching } from '../../analysis/check/codes.ts'
import { JoinAttempts } from '../../analysis/check/join-attempts.ts'
import { junitReport, markdownReport, textReport } from '../../analysis/check/reports.ts'
import { UnreadPackets } from '../../analysis/check/unread-packets.ts'
import { parseRulesFile } from '../../analysis/rules-file/rules-file.ts'
import { readTextFile } from '../../input/files/whole-file.ts'
import { usesTwoThreads } from '../../api/parallel/threaded-reading.ts'
import { capturePaths, openInterruptible, withCaptureOperand } from '../capture-operand.ts'
import { filterFrom } from '../../api/filter.ts'
import {
  FILTER_FLAG,
  CAPTURE_FLAGS,
  chosenFormat,
  COLOR_FLAG,
  formatFlags,
  oneOf,
  readingOptions,
  repeatable,
  single,
} from '../flags.ts'
import { blindSpot, run, type Outcome } from '../../api/run.ts'
import { EXIT, type Terminal } from '../terminal.ts'

const FORMATS = ['text', 'json', 'ndjson', 'markdown', 'junit'] as const

export function addCheckCommand(cli: Argv, terminal: Terminal): void {
  cli.command(
    'check [capture]',
    'Only the problems, with an exit code for CI',
    (yargs) =>
      withCaptureOperand(yargs)
        .options({
          'fail-on': single({ describe: 'Exit with 1 from this severity on: error (default), warning, note' }),
          ignore: repeatable({ describe: 'Leave out a problem code, or a family such as session' }),
          rules: single({ describe: 'A JSON file with ignore, fail_on and filter' }),
          ...formatFlags(FORMATS),
          ...FILTER_FLAG,
          ...COLOR_FLAG,
          ...CAPTURE_FLAGS,
        })
        .example('$0 check join.pcap', 'Which packet is malformed, or wrong for the session')
        .example('$0 check join.pcap -Y \'direction == "s2c"\'', "Only the server's faults"),
    async (flags) => {
      const paths = capturePaths(flags)
      const format = chosenFormat(flags, FORMATS)
      if (paths.includes('-') && flags.rules === '-') throw new Trouble('only one file can be read from standard input')
      const options = readingOptions(flags)
      const known = { registry: createRegistry(options), problemKinds: PROBLEM_KINDS }
      const rules =
        flags.rules === undefined ? {} : parseRulesFile(readTextFile(flags.rules), flags.rules, 'check', known)
      const mildest = oneOf('--fail-on', flags.failOn ?? rules.fail_on ?? 'error', SEVERITIES)
      const failing = SEVERITIES.slice(0, SEVERITIES.indexOf(mildest) + 1)
      const filter = filterFrom(flags.filter ?? rules.filter, options)
      for (const caveat of filter?.caveats ?? []) terminal.say(caveat)
      const tally = new ProblemTally(codesOf([...(rules.ignore ?? []), ...(flags.ignore ?? [])]))
      const unread = new UnreadPackets()
      let attempts = new JoinAttempts()
      // A filter needs whole records, and the second thread sends only their problems.
      const sharing = filter === null ? ({ lower: { need: 'problems' } } as const) : null
      const input = openInterruptible(paths, terminal)
      const isThreaded = sharing !== null && usesTwoThreads(input, options)
      const add = (record: LayerRecord): void => {
        unread.record(record)
        if (!isThreaded || record.type.layer === 'game') attempts.record(record)
        if (filter === null || filter.matches(record)) tally.record(record)
      }
      const outcome = await run(input, options, terminal.runHooks, add, sharing)
      const earlyEnd = outcome.trouble
      if (earlyEnd !== null && outcome.frames === 0) throw earlyEnd
      if (filter === null) tally.addUnrecorded(outcome.problems)
      let trouble = earlyEnd ?? unseenPart(outcome, tally.sorted(), unread.reason)

      if (trouble === null && !attempts.hasSucceeded && outcome.frames !== options.frameLimit) {
        if (isThreaded) {
          // Why nobody got in is told by records that the second thread kept to itself.
          attempts = new JoinAttempts()
          const again = await run(openInterruptible(paths, terminal), options, terminal.runHooks, (record) =>
            attempts.record(record),
          )
          trouble = again.trouble
        }
        const failure = trouble === null ? attempts.failure() : null
        if (failure !== null) tally.add(failure)
      }

      const groups = tally.sorted()
      const { name, frames } = outcome
      const result = { name, frames, groups, ignored: tally.ignored, failing, unseen: trouble?.message ?? null }
      // A closed pipe ends the process at once, so the verdict comes first.
      const hasFailed = groups.some(({ severity }) => failing.includes(severity))
      terminal.exitCode = trouble !== null ? EXIT.trouble : hasFailed ? EXIT.found : EXIT.done
      if (format === 'text') terminal.report(textReport(result, terminal.palette(flags.color)))
      else if (format === 'junit') terminal.out.text(junitReport(result))
      else if (format === 'markdown') terminal.out.text(markdownReport(result))
      else writeJsonList(terminal.out, format === 'json', groups)
      if (tally.isOverLimit) terminal.say(`past the limit of ${LIMITS.problemGroups} groups, only the code is kept`)
      if (earlyEnd === null) for (const line of adviceFor(outcome.problems)) terminal.say(line)
      if (trouble !== null) throw trouble
    },
  )
}

function codesOf(lists: readonly string[]): Set<string> {
  const names = lists.flatMap((list) => list.split(',')).filter((name) => name.trim() !== '')
  return new Set(names.flatMap((name) => kindsMatching(name, PROBLEM_KINDS)).map(({ code }) => code))
}

/** Why a clean result would promise too much. What a reported error hides is no such reason: the error is the result. */
function unseenPart(outcome: Outcome, groups: readonly ProblemGroup[], unread: string | null): Trouble | null {
  const errors = new Set(groups.filter(({ severity }) => severity === 'error').map(({ code }) => code))
  const isBlindedByError = outcome.problems.some((problem) => kindOf(problem)?.blinds && errors.has(problem.code))
  const unseen =
    blindSpot(
      outcome,
      (kind) =>
        errors.has(kind.code) ||
        (kind === GAME_PROBLEMS.afterGap && isBlindedByError) ||
        (kind === GAME_PROBLEMS.noBody && errors.size > 0),
    ) ?? unread
  if (unseen !== null) return new Trouble(`not everything could be checked: ${unseen}`)
  if (outcome.hasBedrock) return null
  const seen = outcome.hasTraffic ? ', only packets that show no game, such as unanswered pings' : ''
  return new Trouble(`${outcome.name} holds no Bedrock traffic in its ${count(outcome.frames, 'frame')}${seen}`)
}
