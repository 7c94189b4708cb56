import type { Argv } from 'yargs'
import packageJson from '../../../package.json' with { type: 'json' }
import { markdownReport } from '../../analysis/check/bug-report.ts'
import { junitReport, textReport } from '../../analysis/check/reports.ts'
import { SEVERITIES, withoutFileNames } from '../../analysis/check/result.ts'
import { checkInput } from '../../api/check.ts'
import { rulesOf } from '../../api/rules.ts'
import { writeJsonList } from '../../output/json/json-list.ts'
import { Trouble } from '../../support/trouble.ts'
import { capturePaths, openInterruptible, withCaptureOperand } from '../capture-operand.ts'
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
import { EXIT, type Terminal } from '../terminal.ts'

const FORMATS = ['text', 'json', 'ndjson', 'markdown', 'junit'] as const
const EXIT_CODES = { pass: EXIT.done, fail: EXIT.found, incomplete: EXIT.trouble }

export function addCheckCommand(cli: Argv, terminal: Terminal): void {
  cli.command(
    'check [capture]',
    'Only the problems, with an exit code for CI',
    (yargs) =>
      withCaptureOperand(yargs)
        .options({
          'fail-on': single({ describe: 'Exit with 1 from this severity on: error (default), warning, note' }),
          ignore: repeatable({ describe: 'Leave out a problem code, or a family such as session' }),
          forbid: repeatable({ describe: 'Fail on each record that matches this filter' }),
          expect: repeatable({ describe: 'Fail if no record matches this filter' }),
          known: single({ describe: 'An earlier -T json report: fail only on problems that it lacks' }),
          rules: single({ describe: 'A JSON file with these options, and rules of your own' }),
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
      if ([paths.includes('-'), flags.rules === '-', flags.known === '-'].filter(Boolean).length > 1)
        throw new Trouble('only one file can be read from standard input')
      const options = readingOptions(flags)
      const fail_on = flags.failOn === undefined ? undefined : oneOf('--fail-on', flags.failOn, SEVERITIES)
      const rules = { ...rulesOf('check', { ...flags, fail_on }, options), known: flags.known }

      const result = await checkInput(() => openInterruptible(paths, terminal), rules, options, terminal.runHooks)

      // A closed pipe ends the process at once, so the verdict comes first.
      terminal.exitCode = EXIT_CODES[result.status]
      const shared = options.anonymize ? withoutFileNames(result, paths) : result
      if (format === 'text') terminal.report(textReport(result, terminal.palette(flags.color)))
      else if (format === 'junit') terminal.out.text(junitReport(shared))
      else if (format === 'markdown') terminal.out.text(markdownReport(shared, packageJson.version))
      else writeJsonList(terminal.out, format === 'json', result.groups)
      for (const note of result.notes) terminal.say(note)
      if (result.unseen !== null) throw new Trouble(result.unseen)
    },
  )
}
