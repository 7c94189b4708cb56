import { setTimeout as sleep } from 'node:timers/promises'
import type { Endpoint } from '../../model/address.ts'
import type { AddressedReport } from '../../model/proxy-report.ts'
import { LIMITS } from '../../support/limits.ts'
import { RecentTable } from '../../support/recent-table.ts'
import { count } from '../../support/text.ts'
import type { ClientDetails } from '../dial-options.ts'
import { dial } from '../dial.ts'
import type { GameConnection } from '../game-connection.ts'
import type { JoinFailure } from '../join-failure.ts'
import type { LinkTransport } from '../link.ts'
import { Listener } from '../listener.ts'
import type { ClientIdentity } from '../login/key-exchange.ts'
import { offlineIdentity } from '../login/offline-identity.ts'
import type { Signer } from '../login/signer.ts'
import { ask, connectTo, JOIN_PATH, type Reply } from '../nethernet/http-client.ts'
import type { Ports } from '../ports.ts'
import { answeringTransports, whyUnanswered } from '../server-probe.ts'
import type { Tap } from '../tap.ts'
import type { BatchEdit } from './batch-edit.ts'
import { Forwarder } from './forwarder.ts'
import { Relay } from './relay.ts'

/** The game pings about once a second, so a server that does not answer is diagnosed at most this often. */
const DIAGNOSE_EVERY_MS = 5000
/** The timeout of a NetherNet status request. It allows for two round trips on a slow path. */
const STATUS_MS = 5000
/** How long `stop` waits for datagrams that a client sent just before it exited. */
const LAST_DATAGRAMS_MS = 50

export interface ProxyOptions {
  readonly server: Endpoint
  /** Sees the leg between the clients and the proxy. */
  readonly tap: Tap
  say(message: string): void
  /** The proxy's persistent identity key. If null, the proxy only forwards RakNet datagrams. */
  readonly serverKey: Signer | null
  /** Receives the proxy's reports, which go into the capture beside the client's traffic. */
  onReport(report: AddressedReport): void
  editFor?(client: GameConnection): BatchEdit | undefined
  /**
   * The identity under which every client joins the server, in place of a self-signed one. It may reject with a
   * JoinFailure.
   */
  readonly signedInIdentity?: ((signal: AbortSignal) => Promise<ClientIdentity>) | undefined
}

/** Relays between the clients that reach these ports and one server. */
export class Proxy {
  private readonly forwarder: Forwarder
  private readonly listener: Listener | null = null
  private readonly relays = new Set<Relay>()
  /** The latest join failure of each client. It is removed when the client gets further. */
  private readonly failures = new RecentTable<string, JoinFailure>()
  private readonly diagnosedAt = new Map<LinkTransport, number>()
  private readonly checks = new Set<Promise<void>>()

  constructor(
    private readonly ports: Ports,
    private readonly options: ProxyOptions,
  ) {
    const { server, tap, say, serverKey } = options
    this.forwarder = new Forwarder(server, say, () => this.diagnose('raknet'))
    const forward = this.forwarder.forward.bind(this.forwarder)
    if (serverKey === null) ports.onDatagram(tap, forward)
    else {
      this.listener = new Listener(ports, {
        serverKey,
        tap,
        say,
        onClient: (client, details) => this.relay(client, details),
        onJoinFailure: (client, failure) => {
          options.onReport({ client: client.text, event: 'client_stuck', reason: failure.summary })
          this.failed(client, failure)
        },
        onUnconnected: forward,
        netherNetStatus: async (path) => {
          const reply = await this.askStatus(path)
          if (reply === null) this.diagnose('nethernet')
          return reply
        },
      })
    }
  }

  /**
   * Waits briefly for the data in flight, and then disconnects every client and its server connection. Give the status
   * of the user's command if its exit is the reason for stopping.
   */
  async stop(commandStatus?: number): Promise<void> {
    await sleep(LAST_DATAGRAMS_MS)
    const stopping = this.listener?.stop()
    for (const relay of this.relays) relay.stop(commandStatus)
    await Promise.all([stopping, ...[...this.relays].map(({ finished }) => finished), ...this.checks])
    this.ports.close()
    this.forwarder.stop()
    const failures = this.failures.values().flatMap(({ isOutdated, summary }) => (isOutdated ? [] : summary))
    for (const summary of new Set(failures)) {
      const clients = failures.filter((each) => each === summary).length
      this.options.say(`${count(clients, 'client')} did not get in: ${summary}`)
    }
  }

  /** Loads WebRTC if the server has NetherNet, which would otherwise add half a second to the first join. */
  prepare(): void {
    if (this.listener === null) return
    void this.askStatus(JOIN_PATH).then(async (reply) => {
      if (reply?.status === 200) await import('../nethernet/link.ts')
    })
  }

  /** Tells the user, a moment later, if the server does not answer on this transport, or on any. */
  checkServer(wanted: LinkTransport | null, otherwise: string | null = null): void {
    const { server, say } = this.options
    const check = answeringTransports(server).then((found) => {
      const failure = whyUnanswered(server, found, wanted) ?? otherwise
      if (failure !== null) say(failure)
      this.checks.delete(check)
    })
    this.checks.add(check)
  }

  private relay(client: GameConnection, details: ClientDetails): void {
    const { server, say, editFor, onReport, signedInIdentity } = this.options
    const { peer } = client.link
    const onJoinFailure = (failure: JoinFailure): void => {
      this.failed(peer, failure)
      if (failure.kind === 'unanswered') this.diagnose(details.transport)
    }
    const relay = new Relay(client, {
      dialServer: async (signal) => {
        const identity = signedInIdentity ? await signedInIdentity(signal) : offlineIdentity(details.claims)
        const connection = await dial({ ...details, server, identity, signal, onOverdue: onJoinFailure })
        this.failures.delete(peer.text)
        return connection
      },
      edit: editFor?.(client),
      isSignedIn: signedInIdentity !== undefined,
      say,
      report: (report) => onReport({ client: client.link.peer.text, ...report }),
      onJoinFailure,
    })
    this.relays.add(relay)
    void relay.finished.then(() => this.relays.delete(relay))
  }

  private failed(client: Endpoint, failure: JoinFailure): void {
    this.options.say(`${client.text}: ${failure.summary}`)
    this.failures.set(client.text, failure)
    this.failures.trim(LIMITS.pendingClients)
  }

  private async askStatus(path: string): Promise<Reply | null> {
    const { server } = this.options
    try {
      return await ask(await connectTo(server, AbortSignal.timeout(STATUS_MS)), server, path)
    } catch {
      return null
    }
  }

  private diagnose(transport: LinkTransport): void {
    if (performance.now() - (this.diagnosedAt.get(transport) ?? -Infinity) < DIAGNOSE_EVERY_MS) return
    this.diagnosedAt.set(transport, performance.now())
    this.checkServer(transport, `${this.options.server.text} is running, but left a client unanswered; see its log`)
  }
}
