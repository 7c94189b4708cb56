import type { Argv } from 'yargs'
import { runDiff } from '../diff/run.ts'
import {
  FILTER_FLAG,
  CAPTURE_FLAGS,
  chosenFormat,
  COLOR_FLAG,
  formatFlags,
  GAME_FLAGS,
  repeatable,
  single,
} from '../flags.ts'
import type { Terminal } from '../terminal.ts'

const FORMATS = ['text', 'json', 'ndjson', 'markdown', 'junit'] as const
const RULES = 'Rules:'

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
          unordered: repeatable({ describe: 'These packets may come in any order', group: RULES }),
          repeated: repeatable({ describe: 'These packets may also come any number of times', group: RULES }),
          tolerance: single({ describe: 'Floats this close are equal', group: RULES }),
          strict: { type: 'boolean', describe: 'No default rules', group: RULES },
          rules: single({ describe: 'A JSON file with these options, and a filter', group: RULES }),
          learn: {
            type: 'boolean',
            describe: 'Print the narrowest rules under which the runs are equal',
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
      await runDiff(flags, format, terminal)
    },
  )
}
