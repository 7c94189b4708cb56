// One run of `record`. This module is the entry of a bundle of its own.
import { setTimeout as sleep } from 'node:timers/promises'
import { inspect } from 'node:util'
import { setFlagsFromString } from 'node:v8'
import { HOW_TO_SHARE } from '../../api/recording/capture-name.ts'
import { startRecorder, type RecorderOptions } from '../../api/recording/recorder.ts'
import { trustNotice } from '../../api/recording/server-key.ts'
import { count } from '../../support/text.ts'
import { Trouble } from '../../support/trouble.ts'
import { EXIT } from '../terminal.ts'
import type { ListLaunch } from './list-process.ts'
import { Notices } from './notices.ts'
import { Outputs } from './outputs.ts'
import { runCommand } from './user-command.ts'

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const
/** How long the list may go on after a signal, unless another comes. */
const LIST_GRACE_MS = 10_000
/** How long to wait for the first notices to be written, so that they come before the command's own output. */
const NOTICES_MS = 100

export interface SessionOptions extends Omit<RecorderOptions, 'say'> {
  /** Only failures and warnings are printed. */
  readonly isQuiet: boolean
  readonly command: readonly string[]
  readonly list: ListLaunch
}

/** Returns the exit code. Trouble is printed here, since the main bundle would not recognise this bundle's class. */
export async function record(options: SessionOptions): Promise<number> {
  // A young generation that stays small frees the datagrams' buffers soon, which halves the full collections.
  setFlagsFromString('--semi-space-growth-factor=1')
  const notices = new Notices()
  try {
    return await run(options, notices)
  } catch (error) {
    if (!(error instanceof Trouble)) throw error
    notices.say(error.message)
    return EXIT.trouble
  } finally {
    await notices.drained()
  }
}

async function run(options: SessionOptions, notices: Notices): Promise<number> {
  const { path, forward, command, isQuiet, list } = options
  const { say } = notices
  const inform = isQuiet ? (): void => {} : say
  let outputs!: Outputs
  const { server, addresses, nearest, warning, serverKey, recording, proxy, stop } = await startRecorder(
    { ...options, say },
    (file) => {
      outputs = new Outputs(file, list, say)
      return (blocks) => outputs.push(blocks)
    },
  )
  const interrupted = nextSignal()
  const listDeadline = (): Promise<unknown> => Promise.race([nextSignal(), sleep(LIST_GRACE_MS, null, { ref: false })])
  // One client's fault inside werift must not end the others' connections.
  process.on('uncaughtException', (error) => say(`a fault was passed over; please report it: ${inspect(error)}`))

  const invitation = `join ${addresses.map(({ text }) => text).join(' or ')} to reach ${server.text}`
  if (command.length === 0) say(`${invitation}; Ctrl-C stops`)
  else inform(invitation)
  if (warning !== null) say(warning)
  if (serverKey === null)
    inform('with --forward the game packets stay encrypted: they will need a key log from either end (--keys)')
  else inform(trustNotice(serverKey))
  const { fileName } = outputs
  inform(fileName === undefined ? 'nothing is kept, since there is no -w FILE' : secretsNotice(fileName, forward))
  proxy.prepare()
  if (list.isView) notices.holdFrom(() => recording.frames > 0)

  let status: number = EXIT.done
  let hasCommandExitedItself = command.length > 0
  try {
    if (command.length > 0) {
      await Promise.race([notices.drained(), sleep(NOTICES_MS)])
      const output = list.isView ? 'ignore' : path === '-' || list.isForPrograms ? 'stderr' : 'inherit'
      const stopped = list.isView
        ? Promise.race([interrupted, outputs.unwanted.then(() => 'SIGTERM' as const)])
        : interrupted
      void stopped.then(() => (hasCommandExitedItself = false))
      status = await runCommand(command, { proxy: nearest, output, interrupted: stopped })
    } else {
      proxy.checkServer(forward ? 'raknet' : null)
      await Promise.race([interrupted, outputs.unwanted])
    }
  } finally {
    await stop(hasCommandExitedItself ? status : undefined)
    await outputs.end(interrupted.then(listDeadline))
    notices.release()
  }
  // Without a command, a closed pipe stops the recording, so none of it is lost.
  const isCutOff = outputs.hasReaderLeft && command.length > 0
  if (isCutOff) say(`${fileName} was closed by its reader, so the capture is not whole`)
  else if (recording.frames === 0) say(`no client came to ${addresses[0].text}, so nothing was recorded`)
  else if (fileName !== undefined && outputs.isWhole && !outputs.hasReaderLeft)
    inform(`${count(recording.frames, 'frame')} went to ${fileName}`)
  return status || (outputs.isWhole && !isCutOff ? EXIT.done : EXIT.trouble)
}

/** The listeners stay, so that no later signal ends the process before the file is finished. */
function nextSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => SIGNALS.forEach((name) => process.on(name, resolve)))
}

function secretsNotice(name: string, isForwarding: boolean): string {
  const secrets = isForwarding ? "the players' tokens" : "the keys and the players' tokens"
  return `${name} will hold ${secrets}; ${HOW_TO_SHARE}`
}
