// The list of `record`. It runs in a process of its own, which reads the recording from its standard input, so that
// neither a slow terminal nor a fault in dissection can hold up the traffic.
import type { InferredOptionTypes } from 'yargs'
import { run, whyIncomplete } from '../../api/run.ts'
import { openInput } from '../../input/files/input.ts'
import { LAYERS } from '../../model/json.ts'
import type { LayerRecord } from '../../model/record.ts'
import { adviceFor } from '../../protocols/registry.ts'
import { Trouble } from '../../support/trouble.ts'
import { CAPTURE_FLAGS, GAME_FLAGS, readingOptions, repeatable } from '../flags.ts'
import type { Host } from '../host.ts'
import { Listing, LISTING_FLAGS } from '../listing.ts'
import { RECORD_FLAGS } from '../record-output.ts'
import { Terminal } from '../terminal.ts'
import type { ListLaunch } from './list-process.ts'

export const LIST_COMMAND = 'record-list'
/** With -g, how long a run of one packet is folded before its line is shown. */
const LONGEST_RUN_MS = 1000

export const LIST_FLAGS = {
  ...RECORD_FLAGS,
  layer: repeatable({ describe: `Only these, with commas: ${LAYERS.join(', ')} (default: game)` }),
  ...LISTING_FLAGS,
  l: { type: 'boolean', hidden: true },
  keys: { ...CAPTURE_FLAGS.keys, describe: 'With --forward: a key log, which is read as it grows' },
  ...GAME_FLAGS,
} as const

/** The flags of the list that `view` has too. */
const VIEW_FLAGS = ['filter', 't', 'color', 'keys', 'reveal', 'game-version', 'schema'] as const

type Flags = InferredOptionTypes<typeof LIST_FLAGS> & {
  readonly isQuiet?: boolean
  readonly follow?: boolean | undefined
}

/** Throws Trouble for a bad flag now, before anything listens. Returns how to start the list. */
export function checkListFlags(flags: Flags, isQuiet: boolean, terminal: Terminal): ListLaunch {
  const isForPrograms = Boolean(flags.json || flags.ndjson || flags.e || (flags.format ?? 'text') !== 'text')
  // Twenty lines a second of player_auth_input would push all else off the screen.
  const g = flags.g ?? !(isForPrograms || flags.V || flags.x || flags.layer)
  const settled = { ...flags, g, layer: flags.layer ?? (g ? undefined : ['game']), isQuiet }
  new Listing(settled, readingOptions(settled), { out: terminal.out, palette: () => terminal.palette(false), say() {} })
  return { args: [LIST_COMMAND, JSON.stringify(settled)], isQuiet, isForPrograms, isView: false }
}

/** Like `checkListFlags`, for --view. */
export function checkViewFlags(flags: Flags, terminal: Terminal): ListLaunch {
  if (!terminal.isScreen) throw new Trouble('--view needs a terminal')
  if (checkListFlags(flags, false, terminal).isForPrograms)
    throw new Trouble('--view shows a browser, and prints no JSON or columns')
  const passed = VIEW_FLAGS.flatMap((name) => [flags[name] ?? []].flat().map((value) => `--${name}=${value}`))
  return { args: ['view', '-', ...passed], isQuiet: false, isForPrograms: false, isView: true }
}

export async function listRecording(json: string, host: Host): Promise<void> {
  // No line of progress, since the proxy and the user's command write to the same terminal.
  const terminal = new Terminal({ ...host, stderr: { ...host.stderr, isTerminal: false } })
  const flags = JSON.parse(json) as Flags
  const options = readingOptions(flags)
  const listing = flags.isQuiet ? null : new Listing(flags, options, terminal)
  // Ctrl-C reaches this process too. It is ignored, so that the list runs to the end of its input.
  process.on('SIGINT', () => {}).on('SIGTERM', () => {})
  const input = { ...openInput('-', undefined, host.stdin), name: 'the recording' }
  if (listing !== null) listing.isEager = true
  const showRun = (): void => {
    listing?.lines?.end()
    terminal.out.flush()
  }
  if (flags.g) setInterval(showRun, LONGEST_RUN_MS).unref()
  const outcome = await run(input, options, terminal.runHooks, (record) => {
    listing?.see(record)
    // With --follow, the proxy says what became of each transfer.
    if (record.type.name === 'transfer' && !flags.follow) terminal.say(transferNotice(record))
  })
  listing?.printer.end(whyIncomplete(outcome, options))
  terminal.out.flush()
  if (outcome.trouble !== null) throw outcome.trouble
  if (listing !== null) for (const line of adviceFor(outcome.problems)) terminal.say(line)
}

function transferNotice(record: LayerRecord): string {
  const fields = record.fields()
  const [address, port] = ['server_address', 'port'].map((name) => fields?.textOf(name))
  const place = address && port ? `to ${address}:${port}` : 'elsewhere'
  return `the server has transferred ${record.origin.destination.text} ${place}, so that client has left the recording; --follow would keep it`
}
