import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { Server, Socket } from 'node:net'
import { Duplex } from 'node:stream'
import { endpoint, type Endpoint } from '../../model/address.ts'
import { LIMITS } from '../../support/limits.ts'
import { SAY, type ProxyContext, type Service } from '../context.ts'
import type { Signer } from '../login/signer.ts'
import { ask, bodyOf, connectTo, JOIN_PATH, type Reply } from './http-client.ts'
import { verifyIdentity } from './identity.ts'
import { Relay } from './relay.ts'

/** The first byte of a TLS hello. The game tries HTTPS first, and goes on to HTTP once it is turned away. */
const TLS_HANDSHAKE = 22
const STATUS_MS = 2000
const CONNECTION_MS = 30_000
const DRAIN_MS = 1000

interface Ends {
  readonly client: Endpoint
  readonly proxy: Endpoint
}

/** The NetherNet half of the proxy: answers HTTP signalling, and starts a relay for each offer. */
export class NetherNetService implements Service {
  private readonly http = createServer((request, response) => void this.serve(request, response))
  /** Oldest first, as are the relays. */
  private readonly connections = new Map<Duplex, Ends>()
  private readonly relays = new Set<Relay>()
  private isStopped = false

  constructor(
    private readonly context: ProxyContext,
    listeners: readonly Server[],
    private readonly serverKey: Signer,
  ) {
    for (const listener of listeners) listener.on('connection', (socket) => this.accept(socket))
  }

  async stop(): Promise<void> {
    this.isStopped = true
    for (const connection of this.connections.keys()) connection.destroy()
    await Promise.all([...this.relays].map((relay) => relay.close(DRAIN_MS)))
  }

  private accept(socket: Socket): void {
    const { remoteAddress, remotePort, localAddress, localPort } = socket.on('error', () => {})
    if (this.isStopped || !remoteAddress || !remotePort || !localAddress || !localPort) return void socket.destroy()
    const ends = { client: endpoint(remoteAddress, remotePort), proxy: endpoint(localAddress, localPort) }
    const connection = this.tapped(socket, ends)
    if (this.connections.size >= LIMITS.proxiedStrangers) this.drop([...this.connections.keys()][0])
    this.connections.set(connection, ends)
    const timer = setTimeout(() => this.drop(connection), CONNECTION_MS)
    socket.once('close', () => {
      clearTimeout(timer)
      this.drop(connection)
    })
    this.http.emit('connection', connection)
  }

  private drop(connection: Duplex): void {
    this.connections.delete(connection)
    connection.destroy()
  }

  /** The socket, with all its bytes shown to the tap. */
  private tapped(socket: Socket, { client, proxy }: Ends): Duplex {
    const tap = this.context.tap.connection(client, proxy)
    const connection = new Duplex({
      read: () => void socket.resume(),
      write(bytes: Buffer, _, done): void {
        tap.data('proxy', bytes)
        socket.write(bytes, done)
      },
      final: (done) => void socket.end(done),
      destroy(_, done): void {
        socket.destroy()
        tap.close()
        done(null)
      },
    })
    socket.on('data', (bytes) => {
      tap.data('client', bytes)
      if (socket.bytesRead === bytes.length && bytes[0] === TLS_HANDSHAKE) connection.destroy()
      else if (!connection.push(bytes)) socket.pause()
    })
    return connection
  }

  /** With no reply the connection is just closed, which is what makes a client go on to RakNet. */
  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const reply = await this.replyTo(request).catch(() => null)
    if (reply === null) return void response.destroy()
    const { status, type, body } = reply
    response.writeHead(status, { ...(type && { 'Content-Type': type }), 'Content-Length': body.length }).end(body)
  }

  private async replyTo(request: IncomingMessage): Promise<Reply | null> {
    const { method, url = '' } = request
    const ends = this.connections.get(request.socket)
    if (ends === undefined) return null
    if (method === 'GET' && url.split('?')[0] === JOIN_PATH) return this.status(url)
    if (method !== 'POST' || !/^\/v1\/join\/[\w-]+(\?|$)/.test(url)) return refusal(404, 'not found')
    return this.answer(ends, url, (await bodyOf(request)).toString())
  }

  private async status(path: string): Promise<Reply | null> {
    const { server } = this.context
    try {
      return await ask(await connectTo(server, AbortSignal.timeout(STATUS_MS)), server, path)
    } catch {
      this.context.reportUnanswered('NetherNet')
      return null
    }
  }

  private async answer(ends: Ends, path: string, offer: string): Promise<Reply | null> {
    const refuse = (cause: string): Reply => {
      this.context.say(`the offer of ${ends.client.address} is refused: ${cause}`)
      return refusal(400, cause)
    }
    if (!offer.startsWith('v=')) return refuse('it is not SDP')
    const claims = verifyIdentity(offer)
    if (claims === 'invalid') return refuse('its identity has not signed its fingerprint')
    const { Link } = await import('./link.ts')
    if (this.isStopped) return null
    this.makeRoom()
    const relay: Relay = new Relay(this.context, {
      ...ends,
      path,
      claims: claims === 'absent' ? null : claims,
      serverKey: this.serverKey,
      createLink: (options) => new Link(options),
      onPlaying: () => this.hasSeat(),
      onClosed: () => void this.relays.delete(relay),
    })
    this.relays.add(relay)
    try {
      return { status: 200, type: 'application/sdp', body: Buffer.from(await relay.answer(offer)) }
    } catch (error) {
      void relay.close()
      return refuse(`it cannot be used: ${(error as Error).message}`)
    }
  }

  private makeRoom(): void {
    const strangers = [...this.relays].filter(({ isPlaying }) => !isPlaying)
    if (strangers.length < LIMITS.proxiedStrangers) return
    this.relays.delete(strangers[0])
    void strangers[0].close()
  }

  private hasSeat(): boolean {
    const hasSeat = [...this.relays].filter(({ isPlaying }) => isPlaying).length < LIMITS.proxiedPlayers
    if (!hasSeat) this.context.say(SAY.full())
    return hasSeat
  }
}

function refusal(status: number, text: string): Reply {
  return { status, type: 'text/plain', body: Buffer.from(text) }
}
