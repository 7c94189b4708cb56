// --follow. Each server that a transfer names gets its own proxy on a free port, and the client is sent to that port.
// The port therefore identifies a returning client's destination, even if several clients share an address.
import ipaddr from 'ipaddr.js'
import { addressSeenBy, isIPv6, isLoopback, isOwnAddress } from '../../endpoint/addresses.ts'
import { Ports } from '../../endpoint/ports.ts'
import type { BatchEdit } from '../../endpoint/proxy/batch-edit.ts'
import type { Proxy } from '../../endpoint/proxy/proxy.ts'
import { redirectTransfers, type Destination } from '../../endpoint/proxy/transfers.ts'
import { endpoint, type Endpoint } from '../../model/address.ts'
import type { AddressedReport } from '../../model/proxy-report.ts'
import { LIMITS } from '../../support/limits.ts'
import { count, quote } from '../../support/text.ts'
import { Trouble } from '../../support/trouble.ts'
import { isListeningAt, serverAt, type NamedServer } from './addresses.ts'

export interface FollowerOptions {
  /** The server that the user named, and the ports of its proxy. */
  readonly server: NamedServer
  readonly ports: Ports
  startProxy(ports: Ports, server: NamedServer): Proxy
  say(message: string): void
  report(report: AddressedReport): void
}

/** Keeps clients in the recording when a server transfers them. */
export class Follower {
  /** The port of each server's proxy. */
  private readonly portByServer = new Map<string, Promise<number>>()
  private readonly ownPorts: Set<number>
  private readonly proxies: Proxy[] = []
  private isStopped = false

  constructor(private readonly options: FollowerOptions) {
    this.portByServer.set(keyOf(options.server), Promise.resolve(options.ports.port))
    this.ownPorts = new Set([options.ports.port])
  }

  editFor(client: Endpoint, sender: Endpoint): BatchEdit {
    return redirectTransfers(async (destination) => {
      const named = endpoint(destination.host, destination.port).text
      const tell = (outcome: string): void => {
        const reason = `the server has transferred it to ${quote(named)}, ${outcome}`
        this.options.say(`${client.text}: ${reason}`)
        this.options.report({ client: client.text, event: 'transferred', reason })
      }
      try {
        const server = await serverAt(named)
        const entrance = this.entranceFor(client, await this.portFor(server, sender))
        tell(`so record follows it to ${server.text}, through port ${entrance.port}`)
        return entrance
      } catch (error) {
        if (!(error instanceof Trouble)) throw error
        tell(`and it has left the recording: ${error.message}`)
        return null
      }
    })
  }

  async stop(commandStatus?: number): Promise<void> {
    this.isStopped = true
    await Promise.all(this.proxies.map((proxy) => proxy.stop(commandStatus)))
  }

  private async portFor(server: NamedServer, sender: Endpoint): Promise<number> {
    const known = this.portByServer.get(keyOf(server))
    if (known !== undefined) return known
    // A server may send a client back to where it joined, and a proxy must not dial itself.
    if (this.ownPorts.has(server.port) && isListeningAt(this.options.ports.addresses, server.address))
      return server.port
    if (!mayLeadTo(sender.address, server.address))
      throw new Trouble('a server may not lead record to a more private address')
    if (this.portByServer.size > LIMITS.followedServers) {
      throw new Trouble(`record has reached the limit of ${count(LIMITS.followedServers, 'followed server')}`)
    }
    const opening = this.open(server)
    this.portByServer.set(keyOf(server), opening)
    return opening
  }

  private async open(server: NamedServer): Promise<number> {
    const ports = await Ports.open({ addresses: this.options.ports.addresses, port: 0, withTcp: true })
    if (this.isStopped) {
      ports.close()
      throw new Trouble('record is stopping')
    }
    this.ownPorts.add(ports.port)
    this.proxies.push(this.options.startProxy(ports, server))
    return ports.port
  }

  private entranceFor(client: Endpoint, port: number): Destination {
    const { addresses } = this.options.ports
    const bound = addresses.find((address) => isIPv6(address) === isIPv6(client.address)) ?? addresses[0]
    return { host: addressSeenBy(client.address, bound), port }
  }
}

const keyOf = ({ name, text }: NamedServer): string => `${name.toLowerCase()} ${text}`

/** Only a server on this machine may name loopback, and a server on the internet may name only public addresses. */
export function mayLeadTo(sender: string, destination: string): boolean {
  const isPublic = (address: string): boolean => ipaddr.process(address).range() === 'unicast'
  return isOwnAddress(sender) || isPublic(destination) || !(isPublic(sender) || isLoopback(destination))
}
