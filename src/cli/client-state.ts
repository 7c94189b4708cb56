// What `blocks` and `inventory` share: they apply packets to the state of each client, and print it at the end.
import { incompleteReason, GAME_ONLY, run } from '../api/run.ts'
import type { LayerRecord } from '../model/record.ts'
import { adviceFor } from '../protocols/registry.ts'
import { count } from '../support/text.ts'
import { Trouble } from '../support/trouble.ts'
import { capturePaths, openInterruptible } from './capture-operand.ts'
import { CAPTURE_FLAGS, COLOR_FLAG, formatFlags, readingOptions, single, type ReadingFlags } from './flags.ts'
import { EXIT, type Terminal } from './terminal.ts'

export const CLIENT_STATE_FORMATS = ['text', 'json', 'ndjson'] as const

export const CLIENT_STATE_FLAGS = {
  connection: single({ describe: 'Show only the connection with this number' }),
  ...formatFlags(CLIENT_STATE_FORMATS),
  ...COLOR_FLAG,
  ...CAPTURE_FLAGS,
} as const

interface StateTracker<State> {
  see(record: LayerRecord): void
  all(): State[]
  /** How many packets that might change the state could not be read. */
  readonly unread: number
}

/** Prints what it can, and then throws Trouble if the state may be wrong or there is none. */
export async function reportClientState<State>(
  flags: Parameters<typeof capturePaths>[0] & ReadingFlags & { readonly connection: string | undefined },
  terminal: Terminal,
  { subject, contents }: { readonly subject: string; readonly contents: string },
  tracker: StateTracker<State>,
  print: (states: State[]) => void,
): Promise<void> {
  const only = connectionNumber(flags.connection)
  const listener = (record: LayerRecord): void => {
    if (only === null || record.side?.connection.number === only) tracker.see(record)
  }
  const input = openInterruptible(capturePaths(flags), terminal)
  const outcome = await run(input, readingOptions(flags), terminal.runHooks, listener, GAME_ONLY)
  if (outcome.trouble !== null && outcome.frames === 0) throw outcome.trouble

  const states = tracker.all()
  const unread = tracker.unread > 0 ? `${count(tracker.unread, 'packet')} about the ${subject} could not be read` : null
  const doubt = incompleteReason(outcome) ?? unread
  const none =
    states.length === 0 ? `${outcome.name} holds no ${subject}${only === null ? '' : ` on connection ${only}`}` : null
  const reason = doubt === null ? none : `the client may have held other ${contents}: ${doubt}`
  const trouble = outcome.trouble ?? (reason === null ? null : new Trouble(reason))
  if (trouble !== null) terminal.exitCode = EXIT.trouble
  print(states)
  if (outcome.trouble === null) for (const line of adviceFor(outcome.problems)) terminal.say(line)
  if (trouble !== null) throw trouble
}

function connectionNumber(text: string | undefined): number | null {
  if (text === undefined) return null
  if (!/^[1-9]\d*$/.test(text)) throw new Trouble(`--connection takes a number from 1; not "${text}"`)
  return Number(text)
}
