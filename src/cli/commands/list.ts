import type { Argv } from 'yargs'
import { count } from '../../support/count.ts'
import { CaptureReading } from '../../input/files/capture-reading.ts'
import { capturePath, openInterruptible, readToEnd, withCaptureOperand } from '../capture-run.ts'
import { CAPTURE_FLAGS, readingOptions, single } from '../flags.ts'
import { Listing } from '../list/listing.ts'
import { isWorthTwoThreads, ThreadedReading } from '../list/threaded-reading.ts'
import { RECORD_FLAGS } from '../record-output.ts'
import type { Terminal } from '../terminal.ts'
import { tuneV8 } from '../tune-v8.ts'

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
          ...CAPTURE_FLAGS,
        })
        .example('$0 join.pcap --layer game', 'Only the game packets')
        .example('$0 join.pcap -Y disconnect -V', 'Why the client was kicked')
        .example('$0 join.pcap --ndjson | jq .name', 'Records for jq')
        .example('tcpdump -U -w - udp | $0 -', 'Live traffic'),
    async (flags) => {
      const path = capturePath(flags)
      const options = readingOptions(flags)
      const listing = new Listing(flags, options, terminal)
      const input = openInterruptible(path, terminal)
      const isThreaded = isWorthTwoThreads(input) && !flags.l
      if (!isThreaded) tuneV8()
      const reading = isThreaded
        ? new ThreadedReading(input, options, flags, listing, terminal)
        : new CaptureReading(input, options, (record) => {
            listing.record(record)
            if (flags.l) terminal.out.flush()
          })
      const trouble = await readToEnd(reading, terminal)
      listing.printer.end()
      if (trouble !== null) throw trouble
      const { advice, frames } = reading
      for (const line of advice) terminal.say(line)
      if (frames === 0) terminal.say(`${input.name} holds no frames`)
      else if (!listing.hasTraffic && advice.length === 0 && flags.layer === undefined) {
        terminal.say(
          `no RakNet or NetherNet traffic was found in ${count(frames, 'frame')}; --layer udp lists the datagrams`,
        )
      }
    },
  )
}
