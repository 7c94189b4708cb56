import type { Argv } from 'yargs'
import { count } from '../../support/text.ts'
import type { LayerRecord } from '../../model/record.ts'
import { Trouble } from '../../support/trouble.ts'
import { capturePaths, openInterruptible, withCaptureOperand } from '../capture-operand.ts'
import { CAPTURE_FLAGS, readingOptions } from '../flags.ts'
import { caveatsOf } from '../hidden-matches.ts'
import { Listing, LISTING_FLAGS, type WorkerListSetup } from '../listing.ts'
import { RECORD_FLAGS } from '../record-output.ts'
import { run, whyIncomplete } from '../../api/run.ts'
import type { Terminal } from '../terminal.ts'
import { WRITE_FLAG, writeLog } from '../write-flag.ts'

/** A folded run is printed when it ends, and on live input it might not. */
const LONGEST_LIVE_RUN_MS = 1000

export function addListCommand(cli: Argv, terminal: Terminal): void {
  cli.command(
    '$0 [capture]',
    'List what a capture holds',
    (yargs) =>
      withCaptureOperand(yargs)
        .options({
          ...RECORD_FLAGS,
          ...LISTING_FLAGS,
          l: { type: 'boolean', describe: 'Print each record at once, as is always done for live input' },
          ...WRITE_FLAG,
          ...CAPTURE_FLAGS,
        })
        .example('$0 join.pcap -g', 'Only the game packets')
        .example('$0 join.pcap -Y disconnect -B 10', 'What came before the kick')
        .example('$0 join.pcap -Y disconnect -V', 'Why the client was kicked')
        .example('$0 join.pcap --ndjson | jq .name', 'Records for jq')
        .example('tcpdump -U -w - udp | $0 -', 'Live traffic'),
    async (flags) => {
      const paths = capturePaths(flags, false)
      const options = readingOptions(flags)
      if (flags.w !== undefined) return writeLog(flags.w, paths, flags, options, terminal)
      if (flags.force) throw new Trouble('--force lets -w replace a file: add -w FILE')
      const listing = new Listing(flags, options, terminal)
      const { printer, lines } = listing
      const input = openInterruptible(paths, terminal)
      listing.isEager = flags.l || input.isLive
      const show = (record: LayerRecord): void => {
        listing.see(record)
        if (flags.l) terminal.out.flush()
      }
      const setup: WorkerListSetup = { flags, hasColor: terminal.hasColor(flags.color) }
      const lower = { need: 'lines', setup } as const
      const sharing = flags.l || !listing.isStateless ? null : { lower, text: { printer, out: terminal.out } }
      const showRun = (): void => {
        lines?.end()
        terminal.out.flush()
      }
      const timer = input.isLive && flags.g ? setInterval(showRun, LONGEST_LIVE_RUN_MS) : undefined
      const outcome = await run(input, options, terminal.runHooks, show, sharing).finally(() => clearInterval(timer))
      const { name, frames, problems, hasTraffic, trouble } = outcome
      printer.end(whyIncomplete(outcome, options))
      if (trouble !== null) throw trouble
      const caveats = caveatsOf(problems, listing.filter, flags.layer ?? (flags.grep || flags.g ? ['game'] : undefined))
      for (const line of caveats) terminal.say(line)
      if (frames === 0) terminal.say(`${name} holds no frames`)
      else if (!hasTraffic && printer.isEmpty && caveats.length === 0 && flags.layer === undefined) {
        terminal.say(
          `no RakNet or NetherNet traffic was found in ${count(frames, 'frame')}; --layer udp lists the datagrams`,
        )
      }
    },
  )
}
