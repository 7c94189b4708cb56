import type { Argv } from 'yargs'
import { count } from '../../support/count.ts'
import { LIMITS } from '../../support/limits.ts'
import { Trouble } from '../../support/trouble.ts'
import { adviceFor, kindOf } from '../../protocols/registry.ts'
import { GAME_PROBLEMS } from '../../protocols/game/problems.ts'
import type { DissectedRecord } from '../../model/record.ts'
import { writeJsonList } from '../../output/json/json-list.ts'
import { ProblemTally, SEVERITIES, type ProblemGroup } from '../../analysis/check/problem-tally.ts'
import { problemText } from '../../analysis/check/problem-text.ts'
import { capturePaths, openInterruptible, withCaptureOperand } from '../capture-operand.ts'
import { FILTER_FLAG, filterFrom } from '../filter-flag.ts'
import { CAPTURE_FLAGS, chosenFormat, COLOR_FLAG, formatFlags, oneOf, readingOptions, single } from '../flags.ts'
import { blindSpot, run, type Outcome } from '../run.ts'
import { EXIT, type Terminal } from '../terminal.ts'

const FORMATS = ['text', 'json', 'ndjson'] as const

export function addCheckCommand(cli: Argv, terminal: Terminal): void {
  cli.command(
    'check [capture]',
    'Only the problems, with an exit code for CI',
    (yargs) =>
      withCaptureOperand(yargs)
        .options({
          'fail-on': single({ describe: 'Exit with 1 from this severity on: error (default), warning, note' }),
          ...formatFlags(FORMATS),
          ...FILTER_FLAG,
          ...COLOR_FLAG,
          ...CAPTURE_FLAGS,
        })
        .example('$0 check join.pcap', 'Which packet is malformed, and where')
        .example('$0 check join.pcap -Y \'direction == "s2c"\'', "Only the server's faults"),
    async (flags) => {
      const paths = capturePaths(flags)
      const format = chosenFormat(flags, FORMATS)
      const mildest = oneOf('--fail-on', flags.failOn ?? 'error', SEVERITIES)
      const failing = SEVERITIES.slice(0, SEVERITIES.indexOf(mildest) + 1)
      const options = readingOptions(flags)
      const filter = filterFrom(flags.filter, options)
      for (const caveat of filter?.caveats ?? []) terminal.say(caveat)
      const tally = new ProblemTally()
      const add = (record: DissectedRecord): void => {
        if (filter === null || filter.matches(record)) tally.record(record)
      }
      // A filter needs whole records, and the second thread sends only their problems.
      const sharing = filter === null ? ({ lower: { need: 'problems' } } as const) : null
      const outcome = await run(openInterruptible(paths, terminal), options, terminal, add, sharing)
      const earlyEnd = outcome.trouble
      if (earlyEnd !== null && outcome.frames === 0) throw earlyEnd
      if (filter === null) tally.addUnrecorded(outcome.problems)
      const groups = tally.sorted()
      const trouble = earlyEnd ?? unseenPart(outcome, groups)

      // A closed pipe ends the process at once, so the verdict comes first.
      const hasFailed = groups.some(({ severity }) => failing.includes(severity))
      terminal.exitCode = trouble !== null ? EXIT.trouble : hasFailed ? EXIT.found : EXIT.done
      if (format === 'text') {
        terminal.out.text(problemText(terminal.palette(flags.color), groups, outcome.frames, trouble === null))
      } else {
        writeJsonList(terminal.out, format === 'json', groups)
      }
      if (tally.isOverLimit) terminal.say(`past the limit of ${LIMITS.problemGroups} groups, only the code is kept`)
      if (earlyEnd === null) for (const line of adviceFor(outcome.problems)) terminal.say(line)
      if (trouble !== null) throw trouble
    },
  )
}

/** Why a clean result would promise too much. What a reported error hides is no such reason: the error is the result. */
function unseenPart(outcome: Outcome, groups: readonly ProblemGroup[]): Trouble | null {
  const errors = new Set(groups.filter(({ severity }) => severity === 'error').map(({ code }) => code))
  const isBlindedByError = outcome.problems.some((problem) => kindOf(problem)?.blinds && errors.has(problem.code))
  const unseen = blindSpot(
    outcome,
    (kind) => errors.has(kind.code) || (kind === GAME_PROBLEMS.afterGap && isBlindedByError),
  )
  if (unseen !== null) return new Trouble(`not everything could be checked: ${unseen}`)
  if (outcome.hasBedrock) return null
  return new Trouble(`${outcome.name} holds no Bedrock traffic in its ${count(outcome.frames, 'frame')}`)
}
