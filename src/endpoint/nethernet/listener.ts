import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { Socket } from 'node:net'
import { Duplex } from 'node:stream'
import { endpoint, type Endpoint } from '../../model/address.ts'
import { LIMITS } from '../../support/limits.ts'
import { isLoopback, isOwnAddress } from '../addresses.ts'
import type { ClientDetails } from '../dial-options.ts'
import { JoinFailure, STEP_OVERDUE_MS } from '../join-failure.ts'
import type { Link } from '../link.ts'
import type { ListenerOptions } from '../listener-options.ts'
import type { Ports } from '../ports.ts'
import { addressesFor, withoutCandidates } from './candidates.ts'
import { bodyOf, JOIN_PATH, type Reply } from './http-client.ts'
import { serverToken, verifyIdentity, withIdentity, withoutIdentity } from './identity.ts'
import type { NetherNetLink } from './link.ts'
import { webRtcFailure } from './webrtc-failure.ts'

/** The first byte of a TLS hello. The game tries HTTPS first, and goes on to HTTP once it is turned away. */
const TLS_HANDSHAKE = 22
const IDLE_MS = 30_000
/**
 * A network id has no documented format. It is limited to one path segment, so that no other path of the server can be
 * reached.
 */
const OFFER_PATH = /^\/v1\/join\/(?!(\.|%2e){1,2}(\?|$))[^/\\?]+(\?|$)/i
/** How long a player has to answer the game's question whether to trust the server's key. */
const PROMPT_MS = 120_000

interface SocketEnds {
  readonly client: Endpoint
  readonly local: Endpoint
}

/** The server's side of NetherNet's direct join: answers HTTP signalling, and starts a link for each offer. */
export class NetherNetListener {
  private readonly http = createServer((request, response) => void this.serve(request, response))
  /** This map and the next are ordered oldest first. */
  private readonly connections = new Map<Duplex, SocketEnds>()
  /** Links whose client has sent nothing yet, and their deadlines. */
  private readonly pending = new Map<Link, NodeJS.Timeout[]>()
  private isStopped = false

  constructor(
    ports: Ports,
    private readonly options: ListenerOptions,
    private readonly acceptLink: (link: Link, details: ClientDetails) => void,
  ) {
    for (const server of ports.tcp) server.on('connection', (socket) => this.accept(socket))
  }

  async stop(): Promise<void> {
    this.isStopped = true
    for (const connection of this.connections.keys()) connection.destroy()
    await Promise.all([...this.pending.keys()].map((link) => this.abandon(link)))
  }

  private accept(socket: Socket): void {
    const { remoteAddress, remotePort, localAddress, localPort } = socket.on('error', () => {})
    if (this.isStopped || !remoteAddress || !remotePort || !localAddress || !localPort) return void socket.destroy()
    const ends = { client: endpoint(remoteAddress, remotePort), local: endpoint(localAddress, localPort) }
    const connection = this.tapped(socket, ends)
    if (this.connections.size >= LIMITS.pendingClients) this.drop([...this.connections.keys()][0])
    this.connections.set(connection, ends)
    socket.setTimeout(IDLE_MS, () => this.drop(connection)).once('close', () => this.drop(connection))
    this.http.emit('connection', connection)
  }

  private drop(connection: Duplex): void {
    this.connections.delete(connection)
    connection.destroy()
  }

  /** Wraps the socket, so that the tap sees all its bytes. */
  private tapped(socket: Socket, { client, local }: SocketEnds): Duplex {
    const tap = this.options.tap.connection(client, local)
    const connection = new Duplex({
      read: () => void socket.resume(),
      write(bytes: Buffer, _, done): void {
        tap.data('server', bytes)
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

  /** If there is no reply, the connection is closed, which makes the client fall back to RakNet. */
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
    // A web page could otherwise join through the browser of this machine. Only a browser sends this header.
    if (request.headers.origin !== undefined) return refusal(403, 'web pages may not join')
    if (method === 'GET' && url.split('?')[0] === JOIN_PATH) return this.options.netherNetStatus(url)
    if (method !== 'POST' || !OFFER_PATH.test(url)) return refusal(404, 'not found')
    return this.answer(ends, url, (await bodyOf(request)).toString())
  }

  private async answer(ends: SocketEnds, offerPath: string, offer: string): Promise<Reply | null> {
    const refuse = (cause: string): Reply => {
      this.options.onJoinFailure(ends.client, new JoinFailure('signalling', `the client's offer is refused: ${cause}`))
      return refusal(400, cause)
    }
    if (!offer.startsWith('v=')) return refuse('it is not SDP')
    const claims = verifyIdentity(offer)
    if (claims === 'invalid') return refuse('its identity has not signed its fingerprint')
    const { NetherNetLink } = await import('./link.ts')
    if (this.isStopped) return null
    const { serverKey, tap } = this.options
    const { client, local } = ends
    // A local client is offered this machine's LAN addresses too, but other machines must not be admitted through them.
    const allows = isLoopback(local.address) ? isOwnAddress : (): boolean => true
    const link = new NetherNetLink({
      addresses: addressesFor(client.address, local.address),
      peer: client,
      allows,
      tap,
    })
    this.awaitClient(link, {
      transport: 'nethernet',
      offerPath,
      claims: claims === 'absent' ? undefined : claims,
    })
    try {
      const answer = await link.answer(withoutCandidates(withoutIdentity(offer)))
      const body = Buffer.from(withIdentity(answer, serverToken(serverKey), serverKey))
      return { status: 200, type: 'application/sdp', body }
    } catch (error) {
      void this.abandon(link)
      return refuse(`it cannot be used: ${(error as Error).message}`)
    }
  }

  /** The client is accepted at its first message and no sooner, since the player may be reading the trust prompt. */
  private awaitClient(link: NetherNetLink, details: ClientDetails): void {
    let stuck: JoinFailure | undefined
    const report = (kind: JoinFailure['kind']): void => {
      if (stuck !== undefined) stuck.isOutdated = true
      stuck = webRtcFailure(link.step, 'client', link.peer.address, kind)
      this.options.onJoinFailure(link.peer, stuck)
    }
    const giveUp = (): void => {
      if (!this.pending.has(link)) return
      report('failed')
      void this.abandon(link)
    }
    if (this.pending.size >= LIMITS.pendingClients) void this.abandon([...this.pending.keys()][0])
    this.pending.set(link, [setTimeout(report, STEP_OVERDUE_MS, 'overdue'), setTimeout(giveUp, PROMPT_MS)])
    void link.ended.then(giveUp)
    link.onMessage = (first) => {
      link.onMessage = () => {}
      if (stuck !== undefined) stuck.isOutdated = true
      this.forget(link)
      this.acceptLink(link, details)
      link.onMessage(first)
    }
  }

  private forget(link: Link): void {
    this.pending.get(link)?.forEach(clearTimeout)
    this.pending.delete(link)
  }

  private abandon(link: Link): Promise<void> {
    this.forget(link)
    return link.close()
  }
}

function refusal(status: number, text: string): Reply {
  return { status, type: 'text/plain', body: Buffer.from(text) }
}
