// Plays the recorded clients against a live server.
import { dial } from '../endpoint/dial.ts'
import { JoinFailure } from '../endpoint/join-failure.ts'
import type { LinkTransport } from '../endpoint/link.ts'
import { offlineIdentity } from '../endpoint/login/offline-identity.ts'
import { answeringTransports } from '../endpoint/server-probe.ts'
import type { Tap } from '../endpoint/tap.ts'
import { waitUntil } from '../endpoint/waiting.ts'
import type { Endpoint } from '../model/address.ts'
import { count } from '../support/text.ts'
import { Trouble } from '../support/trouble.ts'
import {
  playbackOptions,
  STOPPED,
  type Round,
  type RoundOptions,
  type LiveSide,
  type LiveSideOptions,
} from './live-side.ts'
import { claimsOf } from './login.ts'
import { Peer, type PeerEnding } from './peer.ts'
import { Playback, type PlayedJoin } from './playback.ts'
import { PlayedClient } from './played-client.ts'
import type { Session } from './script.ts'

const RETRY_MS = 100
const TRANSPORT_NAMES = { raknet: 'RakNet', nethernet: 'NetherNet' } as const

export interface LiveServerOptions extends LiveSideOptions {
  readonly server: Endpoint
  /** Without it, the transport on which the server answers is used. */
  readonly transport: LinkTransport | undefined
  /** How long to wait for the server to answer, before each round. */
  readonly waitSeconds: number
}

export class LiveServer implements LiveSide {
  private constructor(
    private readonly options: LiveServerOptions,
    /** Null after each round, so that the next one checks whether the server has survived. */
    private transport: LinkTransport | null,
  ) {}

  /** Throws Trouble if the server does not answer. */
  static async reach(options: LiveServerOptions): Promise<LiveServer> {
    return new LiveServer(options, await answeringTransport(options))
  }

  /** Each player joins at the recorded time, but waits for the players who had left by then in the recording. */
  async play(sessions: readonly Session[], options: RoundOptions): Promise<Round> {
    const transport = this.transport ?? (await answeringTransport(this.options))
    const startedAt = performance.now()
    const joins: Promise<PlayedJoin>[] = []
    for (const session of sessions) {
      const [{ at, number }] = session.packets
      const earlier = joins.filter((_, index) => (sessions[index].packets.at(-1)?.number ?? 0) < number)
      const join = async (): Promise<PlayedJoin> => {
        const dueAt = startedAt + (at - sessions[0].packets[0].at) / options.speed
        await Promise.all(earlier)
        await waitUntil(() => this.options.signal.aborted, dueAt - performance.now())
        const played = await this.join(session, transport, options)
        options.onJoin?.(played)
        return played
      }
      joins.push(join())
    }
    this.transport = null
    return { joins: await Promise.all(joins), clientStatus: null }
  }

  async close(): Promise<void> {}

  private async join(session: Session, transport: LinkTransport, options: RoundOptions): Promise<PlayedJoin> {
    const { server, signal, timeoutMs } = this.options
    const { capture } = options
    const login = session.packets.find(({ name }) => name === 'login')
    let latest: readonly Endpoint[] = []
    const tap: Tap = {
      datagram: (source, destination, bytes) => {
        latest = [source, destination]
        capture.datagram(source, destination, bytes)
      },
      connection: (...ends) => capture.connection(...ends),
      secret: (line) => capture.secret(line),
    }
    const identity = offlineIdentity(login && claimsOf(login))
    const connection = await dial({ transport, server, identity, tap, signal }).catch((error: unknown) => {
      if (error instanceof JoinFailure) return error
      throw error
    })
    if (connection instanceof JoinFailure) {
      return unplayed(session, signal.aborted ? STOPPED : { outcome: 'refused', cause: connection.summary })
    }

    const peer = new Peer(connection, 'server', session, timeoutMs)
    const stop = (): void => peer.end(STOPPED)
    const ownAddress = (): string => latest.find(({ text }) => text !== connection.link.peer.text)?.text ?? ''
    if (signal.aborted) stop()
    signal.addEventListener('abort', stop)
    try {
      const playedRole = new PlayedClient(session, server, options.isTrial)
      return await new Playback(session, peer, playedRole, playbackOptions(options, ownAddress)).run()
    } finally {
      signal.removeEventListener('abort', stop)
      await connection.close(0)
    }
  }
}

function unplayed({ connection, player, packets }: Session, ending: PeerEnding): PlayedJoin {
  const total = packets.filter(({ from }) => from === 'client').length
  const { outcome, cause: reason } = ending
  return { connection, player, outcome, reason, played: 0, packets: total, ending, reached: 0 }
}

async function answeringTransport(options: LiveServerOptions): Promise<LinkTransport> {
  const { server, transport, waitSeconds, signal, say } = options
  const deadline = performance.now() + waitSeconds * 1000
  for (let tries = 0; ; tries++) {
    const found = await answeringTransports(server, transport === undefined)
    const usable = found.find((answering) => answering === (transport ?? answering))
    if (usable !== undefined) return usable
    if (signal.aborted) throw new Trouble(STOPPED.cause)
    if (performance.now() > deadline) {
      const where = transport === undefined ? 'RakNet (UDP) or NetherNet (TCP)' : TRANSPORT_NAMES[transport]
      const after = waitSeconds > 0 ? `after ${count(waitSeconds, 'second')}, ` : ''
      throw new Trouble(
        `${after}nothing answers at ${server.text} on ${where}: start the server, or give --wait SECONDS`,
      )
    }
    if (tries === 0) say(`waiting up to ${count(waitSeconds, 'second')} for ${server.text} to answer`)
    await waitUntil(() => signal.aborted, RETRY_MS)
  }
}
