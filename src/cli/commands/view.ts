import type { Argv } from 'yargs'
import { TIME_FORMATS } from '../../output/text/time-column.ts'
import { adviceFor } from '../../protocols/registry.ts'
import { count } from '../../support/text.ts'
import { Trouble } from '../../support/trouble.ts'
import { capturePaths, refuseTerminal, withCaptureOperand } from '../capture-operand.ts'
import { FILTER_FLAG, CAPTURE_FLAGS, COLOR_FLAG, oneOf, readingOptions } from '../flags.ts'
import { TIME_FLAG } from '../listing.ts'
import type { Terminal } from '../terminal.ts'

export function addViewCommand(cli: Argv, terminal: Terminal): void {
  cli.command(
    'view [capture]',
    'Browse a capture on the full screen: list, fields and bytes',
    (yargs) =>
      withCaptureOperand(yargs)
        .options({ ...FILTER_FLAG, ...TIME_FLAG, ...COLOR_FLAG, ...CAPTURE_FLAGS })
        .example('$0 view join.pcap', 'Then ? shows the keys')
        .example('$0 record localhost -w - | $0 view -', 'A session as it happens'),
    async (flags) => {
      const paths = capturePaths(flags)
      if (!terminal.isScreen) {
        throw new Trouble(
          'view needs a terminal: use "bedshark CAPTURE -g" for a list, -V for fields, or --ndjson for programs',
        )
      }
      for (const path of paths) refuseTerminal(path, terminal)
      const options = {
        paths,
        reading: readingOptions(flags),
        filter: flags.filter ?? '',
        palette: terminal.palette(flags.color),
        timeFormat: oneOf('-t', flags.t ?? 'r', TIME_FORMATS),
      }
      const { ViewSession } = await import('../view/session.ts')
      const outcome = await new ViewSession(options, terminal).show()
      if (outcome === null) return
      if (outcome.trouble !== null) throw outcome.trouble
      for (const line of adviceFor(outcome.problems)) terminal.say(line)
      if (!outcome.hasTraffic)
        terminal.say(`no RakNet or NetherNet traffic was found in ${count(outcome.frames, 'frame')}`)
    },
  )
}
