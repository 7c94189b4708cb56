// One run of `record`. This module is the entry of a bundle of its own.
import { setTimeout as sleep } from 'node:timers/promises'
import { inspect } from 'node:util'
import { setFlagsFromString } from 'node:v8'
import { endpoint, type Endpoint } from '../../model/address.ts'
import { count } from '../../support/text.ts'
import { Trouble } from '../../support/trouble.ts'
import { isLoopback, reachableAddresses } from '../../endpoint/addresses.ts'
import { Ports } from '../../endpoint/ports.ts'
import { Proxy } from '../../endpoint/proxy/proxy.ts'
import { answeringTransports, whyUnanswered } from '../../endpoint/server-probe.ts'
import { EXIT } from '../terminal.ts'
import { CaptureFile } from './capture-file.ts'
import type { ListLaunch } from './list-process.ts'
import { Notices } from './notices.ts'
import { Outputs } from './outputs.ts'
import { listeningAt, refuseLoop, serverAt } from './places.ts'
import { Recording } from './recording.ts'
import { fingerprintOf, loadServerKey } from './server-key.ts'
import { runCommand } from './user-command.ts'

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const
/** How long the list may go on after a signal, unless another comes. */
const LIST_GRACE_MS = 10_000
const RETRY_MS = 100

export interface RecordOptions {
  readonly server: string
  readonly path: string | undefined
  readonly force: boolean
  readonly listen: string | undefined
  readonly forward: boolean
  readonly waitSeconds: number | null
  readonly command: readonly string[]
  readonly list: ListLaunch
}

/** Returns the exit code. Trouble is told here, since the main bundle would not know this bundle's class. */
export async function record(options: RecordOptions): Promise<number> {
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

async function run(options: RecordOptions, notices: Notices): Promise<number> {
  const { path, forward, command, waitSeconds } = options
  const { say } = notices
  const server = await serverAt(options.server)
  const listening = await listeningAt(options.listen)
  refuseLoop(server, listening)
  if (waitSeconds !== null) await waitFor(server, waitSeconds, forward)
  const serverKey = forward ? null : loadServerKey(say)
  const ports = await Ports.open({ ...listening, withTcp: !forward })
  const file = await (path === undefined ? null : CaptureFile.create(path, options.force))?.catch((error: unknown) => {
    ports.close()
    throw error
  })

  const interrupted = nextSignal()
  const impatience = interrupted.then(() => Promise.race([nextSignal(), sleep(LIST_GRACE_MS, null, { ref: false })]))
  const outputs = new Outputs(file ?? null, options.list, say)
  const recording = new Recording((blocks) => outputs.push(blocks))
  const proxy = new Proxy(ports, { server, tap: recording, say, serverKey })
  // werift leaves some of its errors unhandled, and one client's must not end the others' connections.
  process.on('uncaughtException', (error) => say(`a fault was passed over; please report it: ${inspect(error)}`))

  const places = ports.addresses.flatMap(reachableAddresses).map((address) => endpoint(address, ports.port))
  say(
    `join ${places.map(({ text }) => text).join(' or ')} to reach ${server.text}${command.length > 0 ? '' : '; Ctrl-C stops'}`,
  )
  if (!ports.addresses.every(isLoopback)) say(exposure(server, forward))
  if (serverKey === null)
    say('with --forward the game packets stay encrypted: they will need a key log from either end (--keys)')
  else say(`over NetherNet the game may ask you to trust the key with SHA-256 ${fingerprintOf(serverKey)}`)
  say(file ? secrecy(file.name, forward) : 'nothing is kept, since there is no -w FILE')

  let status: number = EXIT.done
  try {
    if (command.length > 0) {
      const isOutputTaken = path === '-' || options.list.isForPrograms
      await Promise.race([notices.drained(), sleep(RETRY_MS)])
      status = await runCommand(command, {
        proxy: places.find(({ address }) => isLoopback(address)) ?? places[0],
        isOutputTaken,
        interrupted,
      })
    } else {
      proxy.checkServer(forward ? 'raknet' : null)
      await Promise.race([interrupted, outputs.unwanted])
    }
  } finally {
    await proxy.stop()
    await outputs.end(impatience)
  }
  if (recording.frames === 0) say(`no client came to ${places[0].text}, so nothing was recorded`)
  else if (file && outputs.isWhole) say(`${count(recording.frames, 'frame')} went to ${file.name}`)
  return status || (outputs.isWhole ? EXIT.done : EXIT.trouble)
}

/** The listeners stay, so that no later signal ends the process before the file is finished. */
function nextSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => SIGNALS.forEach((name) => process.on(name, resolve)))
}

async function waitFor(server: Endpoint, seconds: number, isForwarding: boolean): Promise<void> {
  const deadline = performance.now() + seconds * 1000
  for (;;) {
    const found = await answeringTransports(server, !isForwarding)
    const failure = whyUnanswered(server, found, isForwarding ? 'raknet' : null)
    if (failure === null) return
    if (performance.now() > deadline) throw new Trouble(`after ${count(seconds, 'second')}, ${failure}`)
    await sleep(RETRY_MS)
  }
}

function exposure(server: Endpoint, isForwarding: boolean): string {
  const signIn = isForwarding ? '' : ', under any name and with no sign-in'
  return `this is wider than loopback: whoever can reach that address can join ${server.text} as if from this machine${signIn}`
}

function secrecy(name: string, isForwarding: boolean): string {
  const secrets = isForwarding ? "the players' tokens" : "the keys and the players' tokens"
  return `${name} will hold ${secrets}; for a copy to share, run: bedshark FILE -w shared.pcapng --anonymize`
}
