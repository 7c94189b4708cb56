import type { Argv } from 'yargs'
import { count } from '../../support/count.ts'
import type { DissectedRecord } from '../../model/record.ts'
import { adviceFor } from '../../protocols/registry.ts'
import { capturePaths, openInterruptible, withCaptureOperand } from '../capture-operand.ts'
import { CAPTURE_FLAGS, readingOptions, single } from '../flags.ts'
import { filterFrom } from '../filter-flag.ts'
import { hiddenMatches } from '../hidden-matches.ts'
import { Listing } from '../listing.ts'
import { RECORD_FLAGS } from '../record-output.ts'
import { run, whyIncomplete } from '../run.ts'
import type { Terminal } from '../terminal.ts'
import { WRITE_FLAG, writeLog } from '../write-flag.ts'

export function addListCommand(cli: Argv, terminal: Terminal): void {
  cli.command(
    '$0 [capture]',
    'List what a capture holds',
    (yargs) =>
      withCaptureOperand(yargs)
        .options({
          ...RECORD_FLAGS,
          t: single({ describe: 'Time: r relative, d delta, e epoch, a clock, ad with date, u or ud in UTC' }),
          l: { type: 'boolean', describe: 'Write each record out at once (live input always is)' },
          ...WRITE_FLAG,
          ...CAPTURE_FLAGS,
        })
        .example('$0 join.pcap --layer game', 'Only the game packets')
        .example('$0 join.pcap -Y disconnect -V', 'Why the client was kicked')
        .example('$0 join.pcap --ndjson | jq .name', 'Records for jq')
        .example('tcpdump -U -w - udp | $0 -', 'Live traffic'),
    async (flags) => {
      const paths = capturePaths(flags, false)
      const options = readingOptions(flags)
      if (flags.w !== undefined) return writeLog(flags.w, paths, flags, options, terminal)
      const { isSelected, printer } = new Listing(flags, options, terminal)
      const input = openInterruptible(paths, terminal)
      const show = (record: DissectedRecord): void => {
        if (!isSelected(record)) return
        printer.lead(record)
        printer.body(record)
        if (flags.l || input.isLive) printer.finishRecord?.()
        if (flags.l) terminal.out.flush()
      }
      const lower = { need: 'lines', flags, hasColor: terminal.hasColor(flags.color) } as const
      const sharing = flags.l ? null : { lower, text: { printer, out: terminal.out } }
      const outcome = await run(input, options, terminal, show, sharing)
      const { name, frames, problems, hasTraffic, trouble } = outcome
      printer.end(whyIncomplete(outcome, options))
      if (trouble !== null) throw trouble
      const advice = adviceFor(problems)
      for (const line of advice) terminal.say(line)
      const hidden = hiddenMatches(problems, filterFrom(flags.filter, options), flags.layer)
      if (hidden !== null) terminal.say(hidden)
      if (frames === 0) terminal.say(`${name} holds no frames`)
      else if (!hasTraffic && printer.isEmpty && advice.length === 0 && flags.layer === undefined) {
        terminal.say(
          `no RakNet or NetherNet traffic was found in ${count(frames, 'frame')}; --layer udp lists the datagrams`,
        )
      }
    },
  )
}
