import type { Endpoint } from '../model/address.ts'
import type { ProxyContext, Service, Tap, Transport } from './context.ts'
import type { Signer } from './login/signer.ts'
import { NetherNetService } from './nethernet/service.ts'
import type { Ports } from './ports.ts'
import { RakNetService } from './raknet/service.ts'
import { answeringTransports, whyUnanswered } from './server-probe.ts'

/** The game pings every second or so, and each ping may go unanswered. */
const DIAGNOSE_EVERY_MS = 5000

export interface ProxyOptions {
  readonly server: Endpoint
  readonly tap: Tap
  say(message: string): void
  /** The lasting key by which NetherNet clients know the proxy. Null passes RakNet's datagrams on, and nothing else. */
  readonly serverKey: Signer | null
}

/** Stands between the clients that reach these ports and one server. */
export class Proxy {
  private readonly services: Service[]
  private readonly diagnosedAt = new Map<Transport, number>()
  private readonly checks = new Set<Promise<void>>()

  constructor(
    private readonly ports: Ports,
    private readonly options: ProxyOptions,
  ) {
    const { server, tap, say, serverKey } = options
    const context: ProxyContext = { server, tap, say, reportUnanswered: (transport) => this.diagnose(transport) }
    this.services = [new RakNetService(context, ports.udp, serverKey === null)]
    if (serverKey !== null) this.services.push(new NetherNetService(context, ports.tcp, serverKey))
  }

  async stop(): Promise<void> {
    await Promise.all([...this.services.map((service) => service.stop()), ...this.checks])
    this.ports.close()
  }

  /** Tells the user, a moment later, if the server does not answer on this transport, or on any. */
  checkServer(wanted: Transport | null, otherwise: string | null = null): void {
    const { server, say } = this.options
    const check = answeringTransports(server).then((found) => {
      const failure = whyUnanswered(server, found, wanted) ?? otherwise
      if (failure !== null) say(failure)
      this.checks.delete(check)
    })
    this.checks.add(check)
  }

  private diagnose(transport: Transport): void {
    if (performance.now() - (this.diagnosedAt.get(transport) ?? -Infinity) < DIAGNOSE_EVERY_MS) return
    this.diagnosedAt.set(transport, performance.now())
    const { server } = this.options
    this.checkServer(transport, `${server.text} answers on ${transport}, but left a client unanswered; see its log`)
  }
}
