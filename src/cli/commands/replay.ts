import type { Argv } from 'yargs'
import { HOW_TO_SHARE } from '../../api/recording/capture-name.ts'
import { runReplay, type ReplayJob } from '../../api/replay.ts'
import { endpoint } from '../../model/address.ts'
import { escapeControls, safeJson } from '../../output/escape.ts'
import { Trouble } from '../../support/trouble.ts'
import { capturePaths, refuseTerminal, withCaptureOperand } from '../capture-operand.ts'
import { EDIT_FLAGS, editOptions, numberFlag } from '../edit-flags.ts'
import { CAPTURE_FLAGS, FILTER_FLAG, GAME_FLAGS, readingOptions, single } from '../flags.ts'
import { joinLine, bisectLines } from '../replay-text.ts'
import { EXIT, type Terminal } from '../terminal.ts'

const group = 'Replaying:'

export function addReplayCommand(cli: Argv, terminal: Terminal): void {
  cli.command(
    'replay [capture]',
    'Play a recorded client to a server, or a recorded server to a client',
    (yargs) =>
      withCaptureOperand(yargs)
        .usage(
          '$0 replay FILE --to HOST[:PORT] [-w NEW]\n$0 replay FILE --listen [ADDRESS:]PORT [-w NEW] [-- COMMAND…]',
        )
        .options({
          to: single({ describe: 'Play the client against this server (default port: 19132)', group }),
          listen: single({ describe: 'Play the server at PORT or ADDRESS:PORT (default address: loopback)', group }),
          w: single({ describe: 'Write the new capture, as pcapng with its keys', group }),
          force: { type: 'boolean', describe: 'Replace that file if it exists', group },
          filter: { ...FILTER_FLAG.filter, describe: 'Play only the connections with a record that matches', group },
          bisect: { type: 'boolean', describe: 'Find the smallest set of packets that causes the failure', group },
          speed: single({ describe: 'How fast to play: 2 is twice the recorded pace, and max has no pauses', group }),
          transport: single({ describe: 'raknet or nethernet (default: whichever the server answers on)', group }),
          wait: single({ describe: 'Wait up to this many seconds for the server to answer', group }),
          timeout: single({ describe: 'Seconds that the other end may take over a step (default: 30)', group }),
          linger: single({ describe: 'Seconds to watch the other end after the last packet', group }),
          json: { type: 'boolean', describe: 'Print the result as JSON', group },
          ...EDIT_FLAGS,
          keys: CAPTURE_FLAGS.keys,
          ...GAME_FLAGS,
          d: CAPTURE_FLAGS.d,
          c: CAPTURE_FLAGS.c,
        })
        .example('$0 replay join.pcapng --to localhost -w new.pcapng', 'Test a server with no bot')
        .example('$0 replay crash.pcapng --listen 19140 --bisect', 'Find the packet that crashes the game'),
    async (flags) => {
      const { to, listen, w: file, force, filter, bisect, keys, gameVersion, schema, reveal, json = false } = flags
      const paths = capturePaths(flags)
      for (const path of paths) refuseTerminal(path, terminal)
      if (file === '-') throw new Trouble("-w takes a file's name, since standard output carries the result")
      const command = [flags['--'] ?? []].flat().map(String)
      const { frameLimit, raknetPorts } = readingOptions(flags)
      const interruption = new AbortController()
      terminal.host.onInterrupt(() => interruption.abort())
      terminal.outlivesReader = true
      const print = (line: string): void => {
        terminal.out.text(`${escapeControls(line)}\n`)
        terminal.out.flush()
      }

      let isFileCutShort = false
      const result = await runReplay(paths, {
        ...{ to, listen, file, force, filter, bisect, keys, gameVersion, schema, reveal, frameLimit, raknetPorts },
        ...editOptions(flags),
        transport: flags.transport?.toLowerCase() as ReplayJob['transport'],
        speed: flags.speed?.toLowerCase() === 'max' ? Infinity : numberFlag('--speed', flags.speed),
        wait: numberFlag('--wait', flags.wait),
        timeout: numberFlag('--timeout', flags.timeout),
        linger: numberFlag('--linger', flags.linger),
        client: command.length > 0 ? commandRunner(command, json || bisect === true) : undefined,
        keepsCapture: false,
        signal: interruption.signal,
        onNotice: (message) => terminal.say(message),
        onCutShort: () => (isFileCutShort = true),
        onJoin: (join) => void (json || print(joinLine(join))),
      }).finally(() => terminal.exitSoon())

      const { status, joins, clientStatus, capture, bisect: found } = result
      const wasInterrupted = interruption.signal.aborted && (to !== undefined || command.length > 0)
      const isIncomplete = wasInterrupted || (isFileCutShort && status === 'pass')
      const verdict = isIncomplete ? EXIT.trouble : status === 'pass' ? EXIT.done : EXIT.found
      terminal.exitCode = (found === null && clientStatus) || verdict
      if (json) terminal.out.text(`${safeJson({ status, joins, clientStatus, bisect: found })}\n`)
      else if (found !== null) bisectLines(found).forEach(print)
      if (capture !== null) terminal.say(`wrote ${capture}, with its keys; ${HOW_TO_SHARE}`)
    },
  )
}

function commandRunner(command: readonly string[], isOutputTaken: boolean): ReplayJob['client'] {
  return async ({ host, port, signal }) => {
    const { runCommand } = await import('../record/user-command.ts')
    const interrupted = new Promise<NodeJS.Signals>((resolve) =>
      signal.addEventListener('abort', () => resolve('SIGTERM')),
    )
    return runCommand(command, {
      proxy: endpoint(host, port),
      output: isOutputTaken ? 'stderr' : 'inherit',
      interrupted,
    })
  }
}
