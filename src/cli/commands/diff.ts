import type { Argv } from 'yargs'
import { everyDifference } from '../../analysis/diff/difference.ts'
import { junitReport, markdownReport, textReport } from '../../analysis/diff/reports/formats.ts'
import { Summary } from '../../analysis/diff/reports/summary.ts'
import { AMOUNT } from '../../analysis/rules-file/rule-table.ts'
import { learnFromInputs } from '../../api/diff-learning.ts'
import { compareInputs } from '../../api/diff.ts'
import { rulesOf } from '../../api/rules.ts'
import { openInput } from '../../input/files/input.ts'
import { JsonList } from '../../output/json/json-list.ts'
import { Trouble } from '../../support/trouble.ts'
import { refuseTerminal } from '../capture-operand.ts'
import {
  CAPTURE_FLAGS,
  FILTER_FLAG,
  chosenFormat,
  COLOR_FLAG,
  formatFlags,
  GAME_FLAGS,
  readingOptions,
  repeatable,
  single,
} from '../flags.ts'
import { EXIT, type Terminal } from '../terminal.ts'

const FORMATS = ['text', 'json', 'ndjson', 'markdown', 'junit'] as const
const RULES = 'Rules:'
const EXIT_CODES = { pass: EXIT.done, fail: EXIT.found, incomplete: EXIT.trouble }

export function addDiffCommand(cli: Argv, terminal: Terminal): void {
  cli.command(
    'diff <a> <b> [more..]',
    'Compare the game packets of two captures',
    (yargs) =>
      yargs
        .positional('a', { type: 'string', demandOption: true, describe: "A capture, bedshark's NDJSON, or -" })
        .positional('b', { type: 'string', demandOption: true, describe: 'The one to compare it with' })
        .positional('more', { type: 'string', array: true, describe: 'With --learn: further runs' })
        // Without this, yargs takes a lone dash for a flag.
        .nargs({ a: 1, b: 1 })
        .options({
          ignore: repeatable({ describe: 'Leave out a packet, a field (move_player.pitch) or noise', group: RULES }),
          shape: repeatable({
            describe: 'Compare the kinds, flags and frequency of a packet, but not its values',
            group: RULES,
          }),
          unordered: repeatable({ describe: 'These packets may come in any order', group: RULES }),
          repeated: repeatable({ describe: 'These packets may also come any number of times', group: RULES }),
          interleaved: {
            type: 'boolean',
            describe: 'After the join, compare the order only among packets of the same name',
            group: RULES,
          },
          'unmatched-places': single({
            describe: 'How many chunks and sub-chunks may be missing from one of the runs',
            group: RULES,
          }),
          margin: single({
            describe: 'Accept missing packets in this many seconds at the end of a connection',
            group: RULES,
          }),
          until: single({
            describe: 'Compare each connection up to the first match of a filter, or to spawn',
            group: RULES,
          }),
          tolerance: single({ describe: 'Treat floats as equal if they differ by at most this much', group: RULES }),
          strict: { type: 'boolean', describe: 'Turn off the default rules', group: RULES },
          rules: single({ describe: 'A JSON file with these options, and a filter', group: RULES }),
          learn: {
            type: 'boolean',
            describe: 'Print rules under which the runs are equal',
            group: RULES,
          },
          ...FILTER_FLAG,
          ...formatFlags(FORMATS),
          ...COLOR_FLAG,
          keys: CAPTURE_FLAGS.keys,
          ...GAME_FLAGS,
          d: CAPTURE_FLAGS.d,
          n: CAPTURE_FLAGS.n,
        })
        .example('$0 diff before.pcap after.pcap', 'What changed on the wire')
        .example('$0 diff baseline.ndjson join.pcap --rules rules.json -T junit', 'Against a baseline, for CI')
        .example('$0 diff --learn run1.pcap run2.pcap > rules.json', 'Rules for what differs by chance'),
    async (flags) => {
      const format = chosenFormat(flags, FORMATS)
      const paths = [flags.a, flags.b, ...(flags.more ?? [])]
      if ([...paths, flags.rules, flags.schema, ...(flags.keys ?? [])].filter((path) => path === '-').length > 1) {
        throw new Trouble('standard input can be read only once: give - for one file only')
      }
      if (paths.length > 2 && !flags.learn) throw new Trouble(`diff compares two files, and ${paths[2]} is a third`)
      if (flags.learn && format !== 'text' && format !== 'json')
        throw new Trouble(`--learn writes a rules file, not ${format}`)
      for (const path of paths) refuseTerminal(path, terminal)
      const inputs = paths.map((path) => ({
        name: path === '-' ? 'standard input' : path,
        open: () => openInput(path, undefined, terminal.host.stdin),
      }))
      const reading = readingOptions(flags)
      const [ignore, shape, unordered, repeated] = [flags.ignore, flags.shape, flags.unordered, flags.repeated].map(
        splitNames,
      )
      const amounts = {
        tolerance: amountOf('--tolerance', flags.tolerance, 0.001),
        margin: amountOf('--margin', flags.margin, 2),
        unmatched_places: amountOf('--unmatched-places', flags.unmatchedPlaces, 100),
      }
      const rules = rulesOf('diff', { ...flags, ignore, shape, unordered, repeated, ...amounts }, reading)
      if (flags.learn) {
        const { commented, json, remarks } = await learnFromInputs(inputs, rules, reading, terminal.runHooks)
        terminal.out.text(format === 'json' ? json : commented)
        if (inputs.length > 2) for (const remark of remarks) terminal.say(remark)
        return
      }

      const list = format === 'json' || format === 'ndjson' ? new JsonList(terminal.out, format === 'json') : null
      const summary = new Summary()
      // A closed pipe ends the process in the middle of the list, so the exit code must be known by then.
      const begin = (isComplete: boolean): void => void (terminal.exitCode = isComplete ? EXIT.found : EXIT.trouble)
      const observer = list === null ? summary : { ...everyDifference((difference) => list.add(difference)), begin }
      const outcome = await compareInputs(inputs, rules, reading, terminal.runHooks, observer)
      terminal.exitCode = EXIT_CODES[outcome.status]
      if (list !== null) list.end()
      else if (format === 'text') terminal.report(textReport(summary, outcome, terminal.palette(flags.color)))
      else terminal.out.text((format === 'junit' ? junitReport : markdownReport)(summary, outcome))
      for (const line of [...outcome.gaps, ...outcome.advice]) terminal.say(line)
    },
  )
}

/** Commas separate names, except within the brackets of an entry's key. */
function splitNames(lists: readonly string[] = []): string[] {
  return lists.flatMap((list) => list.trim().split(/\s*,\s*(?![^[]*\])/))
}

function amountOf(flag: string, text: string | undefined, example: number): number | undefined {
  const amount = text === undefined ? undefined : Number(text.trim() || NaN)
  if (amount === undefined || AMOUNT.fits(amount)) return amount
  throw new Trouble(`${flag} takes ${AMOUNT.form}, such as ${example}; not "${text}"`)
}
