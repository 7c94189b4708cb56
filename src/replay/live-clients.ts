// Listens for live clients, and plays the recorded server to each.
import { setTimeout as sleep } from 'node:timers/promises'
import { Listener } from '../endpoint/listener.ts'
import type { Signer } from '../endpoint/login/signer.ts'
import type { ClientPath, Ports } from '../endpoint/ports.ts'
import { randomGuid, readOffline, unconnectedPong } from '../endpoint/raknet/handshake.ts'
import type { Tap } from '../endpoint/tap.ts'
import { waitUntil } from '../endpoint/waiting.ts'
import { Trouble } from '../support/trouble.ts'
import {
  playbackOptions,
  STOPPED,
  type Round,
  type RoundOptions,
  type LiveSide,
  type LiveSideOptions,
} from './live-side.ts'
import { Peer, type PeerEnding } from './peer.ts'
import { Playback, type PlayedJoin } from './playback.ts'
import { PlayedServer } from './played-server.ts'
import type { Session } from './script.ts'

const SERVER_NAME = 'bedshark replay'
const MAX_PLAYERS = 10
/** How long to wait for datagrams that a client sent just before it exited. */
const LAST_DATAGRAMS_MS = 50
/** How long a client that has left may take to exit, so that its status can be read. */
const EXIT_MS = 5000
/** Once the player has joined again, the previous connection counts as gone after this much silence. */
const REJOINED_SILENCE_MS = 1000

export interface LiveClientsOptions extends LiveSideOptions {
  readonly serverKey: Signer
  /** Runs the user's client until it exits or the signal stops it, and returns its exit status. */
  readonly runClient: ((signal: AbortSignal) => Promise<number>) | null
}

/** The user's client, while it runs. */
interface RunningClient {
  status: number | null
  readonly exited: Promise<unknown>
  stop(): void
}

export class LiveClients implements LiveSide {
  private readonly listener: Listener
  private readonly guid = randomGuid()
  /** Clients that have connected, and that no playback has taken yet. */
  private readonly waiting: Peer[] = []
  private readonly playing = new Set<Peer>()
  private capture: Tap | null = null
  /**
   * The traffic of the current trial, if a person is playing. The player may join again before the trial has noticed
   * the crash, and the next trial's capture needs the start of that connection.
   */
  private trialTraffic: { datagrams: Parameters<Tap['datagram']>[]; secrets: string[] } | null = null

  /** `session` gives the game version that the server states. */
  constructor(
    private readonly ports: Ports,
    private readonly session: Session,
    private readonly options: LiveClientsOptions,
  ) {
    const { serverKey, say, timeoutMs, signal } = options
    const { protocol, version } = session
    const status = { name: SERVER_NAME, protocol, version, level: '', players: 0, maxPlayers: MAX_PLAYERS, gameType: 0 }
    this.listener = new Listener(ports, {
      serverKey,
      say,
      tap: {
        datagram: (source, destination, bytes) => {
          this.capture?.datagram(source, destination, bytes)
          this.trialTraffic?.datagrams.push([source, destination, Buffer.from(bytes)])
        },
        connection: (...ends) => this.capture?.connection(...ends) ?? { data() {}, close() {} },
        secret: (line) => {
          this.capture?.secret(line)
          this.trialTraffic?.secrets.push(line)
        },
      },
      onClient: (connection) => {
        if (this.trialTraffic !== null) for (const peer of this.playing) peer.silenceMs = REJOINED_SILENCE_MS
        this.waiting.push(new Peer(connection, 'client', session, timeoutMs))
      },
      onJoinFailure: (client, failure) => say(`${client.text}: ${failure.summary}`),
      onUnconnected: (datagram, path) => this.answerPing(datagram, path),
      netherNetStatus: async () => ({
        status: 200,
        type: 'application/json',
        body: Buffer.from(JSON.stringify(status)),
      }),
    })
    signal.addEventListener('abort', () => this.endAll(STOPPED))
  }

  /** A trial is one join. Otherwise every client is served, until the user's client exits or the replay is stopped. */
  async play([session]: readonly Session[], options: RoundOptions): Promise<Round> {
    const { signal } = this.options
    this.capture = options.capture
    if (options.isTrial && this.options.runClient === null) this.carryOver(options.capture)
    const client = this.startClient()
    const isOver = (): boolean => signal.aborted || (client !== null && client.status !== null)
    const joins: Promise<PlayedJoin>[] = []
    while (!isOver() && !(options.isTrial && joins.length > 0)) {
      await waitUntil(() => this.waiting.length > 0 || isOver())
      const peer = this.waiting.shift()
      if (peer !== undefined) joins.push(this.serve(session, peer, options))
    }
    const played = await Promise.all(joins)
    if (client === null) return { joins: played, clientStatus: null }

    const hasLeftFirst = played.every(({ outcome }) => outcome === 'closed' || outcome === 'gone')
    if (options.isTrial && hasLeftFirst) await waitUntil(isOver, EXIT_MS)
    const { status } = client
    client.stop()
    await client.exited
    if (options.isTrial && played.length === 0 && !signal.aborted) {
      throw new Trouble(`the client exited with status ${status} before it joined`)
    }
    return { joins: played, clientStatus: options.isTrial && !hasLeftFirst ? null : status }
  }

  async close(): Promise<void> {
    await this.listener.stop()
    await Promise.all(this.waiting.splice(0).map(({ connection }) => connection.close(0)))
    this.ports.close()
  }

  /** Gives the new trial's capture the start of each connection that opened during the last trial. */
  private carryOver(capture: Tap): void {
    const early = this.waiting.splice(0).filter(({ ending }) => ending === null)
    const addresses = early.map(({ connection }) => connection.link.peer.text)
    const { datagrams = [], secrets = [] } = (early.length > 0 && this.trialTraffic) || {}
    for (const line of secrets) capture.secret(line)
    for (const [source, destination, bytes] of datagrams) {
      if (addresses.includes(source.text) || addresses.includes(destination.text))
        capture.datagram(source, destination, bytes)
    }
    this.waiting.push(...early)
    this.trialTraffic = { datagrams: [], secrets: [] }
  }

  private startClient(): RunningClient | null {
    const { runClient, signal } = this.options
    if (runClient === null) return null
    for (const { connection } of this.waiting.splice(0)) void connection.close(0)
    const stopping = new AbortController()
    const run = async (): Promise<void> => {
      let status = 1
      try {
        status = await runClient(AbortSignal.any([signal, stopping.signal]))
      } finally {
        await sleep(LAST_DATAGRAMS_MS)
        this.endAll({ outcome: status === 0 ? 'closed' : 'gone', cause: `the client exited with status ${status}` })
        client.status = status
      }
    }
    const client: RunningClient = { status: null, exited: run(), stop: () => stopping.abort() }
    // `play` awaits it later.
    client.exited.catch(() => {})
    return client
  }

  private async serve(session: Session, peer: Peer, options: RoundOptions): Promise<PlayedJoin> {
    const address = (): string => peer.connection.link.peer.text
    const onPlayed = (): void => {
      if (options.lingerMs === Infinity) this.options.say(`${address()} has been sent all of the recording`)
    }
    this.playing.add(peer)
    if (this.options.signal.aborted) peer.end(STOPPED)
    const playedRole = new PlayedServer(session, peer, options.isTrial)
    const played = await new Playback(session, peer, playedRole, {
      ...playbackOptions(options, address),
      onPlayed,
    }).run()
    this.playing.delete(peer)
    options.onJoin?.(played)
    return played
  }

  private endAll(ending: PeerEnding): void {
    for (const peer of [...this.playing, ...this.waiting]) peer.end(ending)
  }

  private answerPing(datagram: Buffer, { local, send }: ClientPath): void {
    const message = readOffline(datagram)
    if (!message?.name.startsWith('unconnected_ping')) return
    const { protocol, version } = this.session
    const game = ['MCPE', SERVER_NAME, protocol, version, 0, MAX_PLAYERS]
    const status = [...game, this.guid, SERVER_NAME, 'Survival', 1, local.port, local.port, ''].join(';')
    send(unconnectedPong(BigInt(message.fields.textOf('time')), this.guid, status))
  }
}
