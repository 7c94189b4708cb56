// Opens the live side of a replay: it finds the server, or listens for clients.
import { Ports } from '../../endpoint/ports.ts'
import { LiveClients } from '../../replay/live-clients.ts'
import { LiveServer } from '../../replay/live-server.ts'
import type { LiveSide, LiveSideOptions } from '../../replay/live-side.ts'
import type { Session } from '../../replay/script.ts'
import { listeningAt, serverAt } from '../recording/addresses.ts'
import { loadServerKey, trustNotice } from '../recording/server-key.ts'
import type { ReplayJob } from '../replay.ts'

const RESTART_SECONDS = 120

interface OpenedLiveSide {
  readonly liveSide: LiveSide
  /** Tells the user where to join, once nothing can fail any more. */
  invite(): void
}

export async function reachServer(to: string, job: ReplayJob, options: LiveSideOptions): Promise<OpenedLiveSide> {
  const server = await serverAt(to)
  const waitSeconds = job.wait ?? (job.bisect ? RESTART_SECONDS : 0)
  return {
    liveSide: await LiveServer.reach({ ...options, server, transport: job.transport, waitSeconds }),
    invite() {},
  }
}

export async function listenForClients(
  session: Session,
  job: ReplayJob,
  options: LiveSideOptions,
): Promise<OpenedLiveSide> {
  const { client, onListening } = job
  const { say } = options
  const listening = await listeningAt(String(job.listen ?? 0))
  const serverKey = loadServerKey(say)
  const ports = await Ports.open({ ...listening, withTcp: true })
  const { address: host, port } = ports.localEndpoint
  const runClient = client ? (signal: AbortSignal): Promise<number> => client({ host, port, signal }) : null
  const invite = (): void => {
    if (!ports.isLoopbackOnly) {
      say('this is wider than loopback: whoever can reach that address gets all that the recorded server sent')
    }
    if (!client) {
      say(
        `join ${ports.endpoints.map(({ text }) => text).join(' or ')} with Minecraft ${session.version}; Ctrl-C stops`,
      )
      say(trustNotice(serverKey))
    }
    onListening?.({ host, port })
  }
  return { liveSide: new LiveClients(ports, session, { ...options, serverKey, runClient }), invite }
}
