// What the command and the library share of one run of `record`. This module is also the library's bundle for it.
import { setTimeout as sleep } from 'node:timers/promises'
import { isLoopback, reachableAddresses } from '../../endpoint/addresses.ts'
import type { Signer } from '../../endpoint/login/signer.ts'
import { Ports } from '../../endpoint/ports.ts'
import { Proxy } from '../../endpoint/proxy/proxy.ts'
import { answeringTransports, whyUnanswered } from '../../endpoint/server-probe.ts'
import { endpoint, type Endpoint } from '../../model/address.ts'
import { count } from '../../support/text.ts'
import { Trouble } from '../../support/trouble.ts'
import { listeningAt, refuseLoop, serverAt } from './addresses.ts'
import { CaptureFile } from './capture-file.ts'
import { Recording } from './recording.ts'
import { loadServerKey } from './server-key.ts'

export { Outlet } from './outlet.ts'

const RETRY_MS = 100

export interface RecorderOptions {
  /** This and `listen` are as the user typed them. */
  readonly server: string
  readonly listen: string | undefined
  readonly path: string | undefined
  readonly force: boolean
  readonly forward: boolean
  readonly waitSeconds: number | undefined
  say(message: string): void
}

/** A proxy that listens, and all that its caller tells the user about it. */
export interface RunningRecorder {
  readonly server: Endpoint
  /** Where clients can join. */
  readonly addresses: readonly Endpoint[]
  /** The one of those for a program on this machine. */
  readonly nearest: Endpoint
  /** Set if other machines can join. */
  readonly warning: string | null
  readonly serverKey: Signer | null
  readonly recording: Recording
  readonly proxy: Proxy
}

/** `outputFor` is called once nothing can fail any more, and returns what takes the capture's blocks. */
export async function startRecorder(
  options: RecorderOptions,
  outputFor: (file: CaptureFile | null) => (blocks: Buffer) => void,
): Promise<RunningRecorder> {
  const { path, forward, waitSeconds, say } = options
  const server = await serverAt(options.server)
  const listening = await listeningAt(options.listen)
  refuseLoop(server, listening)
  if (waitSeconds !== undefined) await waitFor(server, waitSeconds, forward)
  const serverKey = forward ? null : loadServerKey(say)
  const ports = await Ports.open({ ...listening, withTcp: !forward })
  const file = await (path === undefined ? null : CaptureFile.create(path, options.force))?.catch((error: unknown) => {
    ports.close()
    throw error
  })
  const recording = new Recording(outputFor(file ?? null))
  const proxy = new Proxy(ports, {
    server,
    tap: recording,
    onReport: (report) => recording.report(report),
    say,
    serverKey,
  })
  const addresses = ports.addresses.flatMap(reachableAddresses).map((address) => endpoint(address, ports.port))
  const warning = ports.addresses.every(isLoopback) ? null : exposure(server, forward)
  const nearest = addresses.find(({ address }) => isLoopback(address)) ?? addresses[0]
  return { server, addresses, nearest, warning, serverKey, recording, proxy }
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
