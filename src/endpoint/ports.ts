import { createSocket, type Socket } from 'node:dgram'
import { once } from 'node:events'
import { createServer, type Server } from 'node:net'
import { getSystemErrorMap } from 'node:util'
import { endpoint, type Endpoint } from '../model/address.ts'
import { memoised } from '../support/memoised.ts'
import { Trouble } from '../support/trouble.ts'
import { addressSeenBy, isIPv6, isLoopback, reachableAddresses } from './addresses.ts'
import type { Tap } from './tap.ts'

/** Room for a burst of chunks. */
const RECEIVE_BUFFER_BYTES = 2 ** 21
const TRIES_AT_A_FREE_PORT = 20

export interface ListenOptions {
  /** Binding the first address must succeed. The others are skipped if this machine lacks them, as it may lack IPv6. */
  readonly addresses: readonly string[]
  /** 0 means any free port. */
  readonly port: number
  readonly withTcp: boolean
}

/** The way back to the sender of a datagram. */
export interface ClientPath {
  readonly client: Endpoint
  /** Where the client reaches this process. */
  readonly local: Endpoint
  send(datagram: Buffer): void
}

/** The sockets that clients reach: UDP for RakNet, and TCP for NetherNet's signalling, all on one port. */
export class Ports {
  readonly udp: Socket[] = []
  readonly tcp: Server[] = []

  private constructor(public port: number) {}

  static async open(options: ListenOptions): Promise<Ports> {
    for (let tries = options.port === 0 ? TRIES_AT_A_FREE_PORT : 1; ; tries--) {
      const ports = new Ports(options.port)
      try {
        for (const [index, address] of options.addresses.entries())
          await ports.bind(address, options.withTcp, index > 0)
        return ports
      } catch (error) {
        ports.close()
        if (tries === 1) throw error
      }
    }
  }

  get addresses(): string[] {
    return this.udp.map((socket) => socket.address().address)
  }

  /** Every address and port at which a client can join. */
  get endpoints(): Endpoint[] {
    return this.addresses.flatMap(reachableAddresses).map((address) => endpoint(address, this.port))
  }

  /** Where a client on this machine joins. */
  get localEndpoint(): Endpoint {
    const { endpoints } = this
    return endpoints.find(({ address }) => isLoopback(address)) ?? endpoints[0]
  }

  get isLoopbackOnly(): boolean {
    return this.addresses.every(isLoopback)
  }

  /** The tap sees each datagram that arrives, and each reply. */
  onDatagram(tap: Tap, receive: (datagram: Buffer, path: ClientPath) => void): void {
    for (const socket of this.udp) {
      const bound = socket.address().address
      const localFor = memoised(1024, (address: string) => endpoint(addressSeenBy(address, bound), this.port))
      socket.on('message', (datagram, { address, port }) => {
        // Nothing can be sent to port 0.
        if (port === 0) return
        const [client, local] = [endpoint(address, port), localFor(address)]
        const send = (reply: Buffer): void => {
          if (!this.udp.includes(socket)) return
          tap.datagram(local, client, reply)
          socket.send(reply, port, address)
        }
        tap.datagram(client, local, datagram)
        receive(datagram, { client, local, send })
      })
    }
  }

  close(): void {
    for (const socket of [...this.udp.splice(0), ...this.tcp.splice(0)]) socket.close()
  }

  private async bind(address: string, withTcp: boolean, isOptional: boolean): Promise<void> {
    const socket = udpSocket(address)
    let protocol = 'UDP'
    try {
      await once(socket.bind(this.port, address), 'listening')
      this.port = socket.address().port
      if (withTcp) {
        protocol = 'TCP'
        const server = createServer().listen({ host: address, port: this.port, ipv6Only: isIPv6(address) })
        await once(server, 'listening')
        // A failed accept, such as for lack of file descriptors, concerns only that client.
        this.tcp.push(server.on('error', () => {}))
      }
      this.udp.push(socket)
    } catch (error) {
      socket.close()
      const { code, errno } = error as NodeJS.ErrnoException
      if (isOptional && (code === 'EADDRNOTAVAIL' || code === 'EAFNOSUPPORT')) return
      const cause = CAUSES[code ?? ''] ?? getSystemErrorMap().get(errno ?? 0)?.[1]
      if (cause === undefined) throw error
      throw new Trouble(`cannot listen on ${protocol} ${endpoint(address, this.port).text}: ${cause}`)
    }
  }
}

const CAUSES: Readonly<Record<string, string>> = {
  EADDRINUSE: 'the port is in use; choose another with --listen PORT',
  EACCES: 'the port needs privileges; choose one above 1023 with --listen PORT',
  EADDRNOTAVAIL: 'this machine does not have that address; give one of its own to --listen',
}

/** A socket of this address's family. Its errors are ignored like lost datagrams, unless the caller adds a handler. */
function udpSocket(address: string): Socket {
  const socket = createSocket(isIPv6(address) ? { type: 'udp6', ipv6Only: true } : { type: 'udp4' })
  return socket.on('error', () => {}).once('listening', () => enlargeReceiveBuffer(socket))
}

/** A connected socket hears only the server, and gets an error when nothing listens there. */
export async function socketTo(server: Endpoint): Promise<Socket> {
  const socket = udpSocket(server.address)
  socket.connect(server.port, server.address)
  await once(socket, 'connect').catch((error: unknown) => {
    socket.close()
    throw error
  })
  return socket
}

export function enlargeReceiveBuffer(socket: Socket): void {
  try {
    socket.setRecvBufferSize(RECEIVE_BUFFER_BYTES)
  } catch {
    // Linux lowers a size above its limit, but the BSDs refuse it.
  }
}
