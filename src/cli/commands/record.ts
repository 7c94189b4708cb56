import type { Argv } from 'yargs'
import { checkPcapngName, refuseInput } from '../../api/recording/capture-name.ts'
import { Trouble } from '../../support/trouble.ts'
import { EDIT_FLAGS, editOptions } from '../edit-flags.ts'
import { single } from '../flags.ts'
import { checkListFlags, checkViewFlags, LIST_COMMAND, LIST_FLAGS, listRecording } from '../record/live-list.ts'
import type { Terminal } from '../terminal.ts'

const group = 'Recording:'

export function addRecordCommand(cli: Argv, terminal: Terminal): void {
  cli.command(
    'record [server]',
    'Run a proxy in front of a server, and record and list its traffic',
    (yargs) =>
      yargs
        .usage('$0 record HOST[:PORT] -w FILE [--listen [ADDRESS:]PORT] [-- COMMAND…]')
        .positional('server', { type: 'string', describe: 'HOST or HOST:PORT (default port: 19132)' })
        .options({
          w: single({ describe: 'The capture to write, as pcapng with its keys; - is standard output', group }),
          force: { type: 'boolean', describe: 'Replace that file if it exists', group },
          listen: single({ describe: 'Where clients join: PORT or ADDRESS:PORT (default: loopback, 19140)', group }),
          'sign-in': { type: 'boolean', describe: 'Join the server as your own Microsoft account', group },
          follow: {
            type: 'boolean',
            describe: 'Keep a client in the recording when it is transferred to another server',
            group,
          },
          forward: {
            type: 'boolean',
            describe: "Pass RakNet's datagrams untouched, for a server that needs sign-in",
            group,
          },
          wait: single({ describe: 'First wait up to this many seconds for the server to answer', group }),
          quiet: { alias: 'q', type: 'boolean', describe: 'List no packets, and print only failures', group },
          view: { type: 'boolean', describe: 'Browse the recording as it happens, as view does', group },
          ...EDIT_FLAGS,
          cache: {
            type: 'boolean',
            describe: "--no-cache turns the client's blob cache off, so that a replay lacks no blobs",
            group: EDIT_FLAGS.drop.group,
          },
          ...LIST_FLAGS,
        })
        .example('$0 record localhost -w join.pcapng', 'Then join 127.0.0.1:19140')
        .example('$0 record localhost -w join.pcapng --listen 0.0.0.0:19140', 'For a game on another device')
        .example('$0 record play.example.net -w join.pcapng --sign-in', 'For a server that requires sign-in')
        .example('$0 record localhost -w join.pcapng -- node bot.js', 'For as long as a bot runs'),
    async (flags) => {
      const { server, w: path, force = false, listen, forward = false, wait, quiet = false } = flags
      if (server === undefined) throw new Trouble('name the server, as in "bedshark record localhost -w join.pcapng"')
      const { 'sign-in': signIn, follow } = flags
      if (forward && (signIn || follow))
        throw new Trouble(`--forward changes no packet, so it does not go with ${signIn ? '--sign-in' : '--follow'}`)
      const edit = ['drop', 'set', 'pace'].find((name) => flags[name] !== undefined)
      if (signIn && edit !== undefined)
        throw new Trouble(`--sign-in does not go with --${edit}: bedshark sends no altered play under an account`)
      if (wait !== undefined && !(Number(wait) > 0))
        throw new Trouble(`--wait takes a number of seconds above 0; not "${wait}"`)
      if (path !== undefined) checkPcapngName('record', path)
      if (path !== undefined) refuseInput(path, flags.keys ?? [], 'a key file')
      if (quiet && path === undefined) throw new Trouble('with -q and no -w FILE, nothing would be kept or shown')
      if (path === '-' && terminal.host.stdout.isTerminal)
        throw new Trouble('standard output is a terminal: give -w a file, or pipe it')
      if (flags.view && (quiet || path === '-'))
        throw new Trouble('--view takes the screen, so it does not go with -q or -w -')
      const list = flags.view ? checkViewFlags(flags, terminal) : checkListFlags(flags, quiet || path === '-', terminal)
      const command = [flags['--'] ?? []].flat().map(String)
      const waitSeconds = wait === undefined ? undefined : Number(wait)
      // A bundle of its own, so that the proxy and its libraries cost the other commands nothing.
      const { record } = await import('../record/session.ts')
      terminal.exitCode = await record({
        server,
        path,
        force,
        listen,
        forward,
        signIn,
        follow,
        edits: { ...editOptions(flags), cache: flags.cache, gameVersion: flags.gameVersion, schema: flags.schema },
        waitSeconds,
        command,
        list,
        isQuiet: quiet,
      })
      terminal.exitSoon()
    },
  )
  cli.command(
    `${LIST_COMMAND} <flags>`,
    false,
    (yargs) => yargs.positional('flags', { type: 'string', demandOption: true }),
    ({ flags }) => listRecording(flags, terminal.host),
  )
}
