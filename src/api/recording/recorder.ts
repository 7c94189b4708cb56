// One run of `record`, for the command and the library. This module is also the entry of the library's bundle for it.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Signer } from '../../endpoint/login/signer.ts'
import { Ports } from '../../endpoint/ports.ts'
import { chainEdits } from '../../endpoint/proxy/batch-edit.ts'
import { Proxy, type ProxyOptions } from '../../endpoint/proxy/proxy.ts'
import { answeringTransports, whyUnanswered } from '../../endpoint/server-probe.ts'
import { Account } from '../../endpoint/sign-in/account.ts'
import { blankEchoes } from '../../endpoint/sign-in/blank-echoes.ts'
import { accountIdentity } from '../../endpoint/sign-in/identity.ts'
import type { Endpoint } from '../../model/address.ts'
import { count } from '../../support/text.ts'
import { Trouble } from '../../support/trouble.ts'
import { rethrowFromBundle } from '../bundle-errors.ts'
import type { RecordingEdits } from '../replaying/edit-options.ts'
import { listeningAt, refuseLoop, serverAt, type NamedServer } from './addresses.ts'
import { CaptureFile } from './capture-file.ts'
import { Follower } from './follower.ts'
import { Recording } from './recording.ts'
import { loadServerKey } from './server-key.ts'
import { tokenFile } from './token-file.ts'

export { CaptureSink } from './capture-sink.ts'

const RETRY_MS = 100

export interface RecorderOptions {
  /** `server` and `listen` are the texts that the user typed. */
  readonly server: string
  readonly listen: string | undefined
  readonly path: string | undefined
  readonly force: boolean
  readonly forward: boolean
  readonly signIn?: boolean | undefined
  readonly follow?: boolean | undefined
  readonly edits?: RecordingEdits | undefined
  readonly waitSeconds: number | undefined
  say(message: string): void
}

/** A running proxy, and the facts about it that the caller shows to the user. */
export interface RunningRecorder {
  readonly server: Endpoint
  /** Where clients can join. */
  readonly addresses: readonly Endpoint[]
  /** Where a client on this machine joins. */
  readonly nearest: Endpoint
  /** Set if other machines can join. */
  readonly warning: string | null
  readonly serverKey: Signer | null
  readonly recording: Recording
  readonly proxy: Proxy
  /** Stops the proxy, and the proxies of the servers that were followed. */
  stop(commandStatus?: number): Promise<unknown>
}

/**
 * `outputFor` is called after the last step that can fail. It returns the function that receives the capture's blocks.
 */
export async function startRecorder(
  options: RecorderOptions,
  outputFor: (file: CaptureFile | null) => (blocks: Buffer) => void,
): Promise<RunningRecorder> {
  const { path, forward, waitSeconds, say } = options
  const server = await serverAt(options.server)
  const listening = await listeningAt(options.listen)
  refuseLoop(server, listening)
  const editFor = await userEdits(options, (report) => recording.report(report))
  const account = options.signIn ? new Account(tokenFile(say), say) : undefined
  await account?.signIn()
  if (waitSeconds !== undefined) await waitForServer(server, waitSeconds, forward)
  const serverKey = forward ? null : loadServerKey(say)
  const ports = await Ports.open({ ...listening, withTcp: !forward })
  const file = await (path === undefined ? null : CaptureFile.create(path, options.force))?.catch((error: unknown) => {
    ports.close()
    throw error
  })
  const recording = new Recording(outputFor(file ?? null))
  const onReport = recording.report.bind(recording)
  const startProxy = (listeningPorts: Ports, target: NamedServer): Proxy =>
    new Proxy(listeningPorts, {
      server: target,
      tap: recording,
      onReport,
      say,
      serverKey,
      signedInIdentity:
        account && (async (signal) => accountIdentity(await account.credentials(signal), target.name, say)),
      editFor: (client) =>
        chainEdits(
          account && blankEchoes(account.issued),
          editFor?.(client),
          follower?.editFor(client.link.peer, target),
        ),
    })
  const follower = options.follow ? new Follower({ server, ports, startProxy, say, report: onReport }) : undefined
  const proxy = startProxy(ports, server)
  const { endpoints: addresses, localEndpoint: nearest } = ports
  const warning = ports.isLoopbackOnly ? null : exposureWarning(server, options)
  const stop = (status?: number): Promise<unknown> => Promise.all([proxy.stop(status), follower?.stop(status)])
  return { server, addresses, nearest, warning, serverKey, recording, proxy, stop }
}

/** --drop, --set, --pace and --no-cache. They need the dissector, which is loaded only for them. */
async function userEdits(
  { edits = {}, forward, say }: RecorderOptions,
  report: Recording['report'],
): Promise<ProxyOptions['editFor']> {
  if ((edits.drop ?? edits.set ?? edits.pace) === undefined && edits.cache !== false) return undefined
  if (forward)
    throw new Trouble('--forward changes no packet, so it does not go with --drop, --set, --pace or --no-cache')
  const { editsForProxy } = await import('../replaying/replayer.ts')
  try {
    return editsForProxy(edits, report, say)
  } catch (error) {
    return rethrowFromBundle(error)
  }
}

async function waitForServer(server: Endpoint, seconds: number, isForwarding: boolean): Promise<void> {
  const deadline = performance.now() + seconds * 1000
  for (;;) {
    const found = await answeringTransports(server, !isForwarding)
    const failure = whyUnanswered(server, found, isForwarding ? 'raknet' : null)
    if (failure === null) return
    if (performance.now() > deadline) throw new Trouble(`after ${count(seconds, 'second')}, ${failure}`)
    await sleep(RETRY_MS)
  }
}

function exposureWarning(server: Endpoint, { forward, signIn }: RecorderOptions): string {
  const unchecked = `as if from this machine${forward ? '' : ', under any name and with no sign-in'}`
  const how = signIn ? 'as your Microsoft account, and play and chat in your name' : unchecked
  return `this is wider than loopback: whoever can reach that address can join ${server.text} ${how}`
}
