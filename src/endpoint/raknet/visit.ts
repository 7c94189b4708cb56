import type { Socket } from 'node:dgram'
import type { Endpoint } from '../../model/address.ts'
import { LIMITS } from '../../support/limits.ts'
import { IS_ACK, IS_VALID } from '../../protocols/raknet/acknowledgement.ts'
import { DISCONNECTION_ID } from '../../protocols/raknet/control.ts'
import { greetingOf } from '../../protocols/raknet/frame-set.ts'
import { mostHeldBytes, OTHER_END, SAY, type End, type ProxyContext } from '../context.ts'
import { udpSocket } from '../ports.ts'
import { agreedMtu, OFFLINE_ID, pongWithPort, withServerPort } from './offline.ts'
import { Relay } from './relay.ts'

/** How far a client has come. Of those that are not yet players, the least advanced is evicted first. */
export const STAGE = { pinging: 0, requesting: 1, accepted: 2, playing: 3 } as const

const UNANSWERED_MS = 2000
const EARLY_DATAGRAMS = 64
const QUERY_REQUEST = Buffer.of(0xfe, 0xfd)

export interface VisitOptions {
  readonly client: Endpoint
  /** Where the client reaches the proxy. */
  readonly proxy: Endpoint
  /** The listening socket, which all clients share. */
  readonly socket: Socket
  readonly isForwarding: boolean
  /** Something may be due to be sent. */
  onActivity(): void
}

/** All that one client address does on RakNet, from its first ping on. It has a socket of its own towards the server. */
export class Visit {
  stage: number = STAGE.pinging
  isClosed = false
  readonly heardAt: Record<End, number>
  private readonly upstream: Socket
  /** What the client sent while that socket was being connected. */
  private early: Buffer[] | null = []
  private answer: 'awaited' | 'overdue' | 'heard' = 'awaited'
  private mtu = 0
  /** The server has accepted a connection that no relay serves yet. */
  private isOpening = false
  private greeting: string | undefined
  private relay: Relay | null = null

  constructor(
    private readonly context: ProxyContext,
    private readonly options: VisitOptions,
    now: number,
  ) {
    const { server } = context
    this.heardAt = { client: now, server: now }
    // A connected socket hears only the server, and learns when nothing listens there.
    this.upstream = udpSocket(server.address)
      .on('message', (datagram) => this.fromServer(datagram, performance.now()))
      .on('error', () => this.unanswered())
      .on('connect', () => {
        const early = this.early ?? []
        this.early = null
        for (const datagram of early) this.send('server', datagram)
      })
    this.upstream.connect(server.port, server.address)
  }

  get isOver(): boolean {
    return this.relay?.isOver ?? false
  }

  get isDrained(): boolean {
    return this.relay?.isDrained ?? true
  }

  fromClient(datagram: Buffer, now: number): void {
    const { client, proxy, isForwarding } = this.options
    this.context.tap.datagram(client, proxy, datagram)
    this.heardAt.client = now
    if (!isConnected(datagram)) {
      if (datagram[0] === OFFLINE_ID.request1) this.stage = Math.max(this.stage, STAGE.requesting)
      const namesPort = datagram[0] === OFFLINE_ID.request2 && !isForwarding
      return this.passOffline('client', namesPort ? withServerPort(datagram, this.context.server.port) : datagram)
    }
    if (this.stage === STAGE.accepted && datagram[0] & IS_ACK) this.stage = STAGE.playing
    if (isForwarding) return this.send('server', datagram)
    if (this.isOpening) this.open(datagram)
    this.passConnected('client', datagram, now)
  }

  /** Sends what is due, and gives up an end that is silent. */
  flush(now: number): void {
    if (this.isClosed) return
    this.relay?.flush(now)
    if (now - this.heardAt.server > UNANSWERED_MS) this.unanswered()
    const silent = this.heardAt.client < this.heardAt.server ? 'client' : 'server'
    if (now - this.heardAt[silent] < LIMITS.proxySilenceSeconds * 1000) return
    if (this.relay === null || this.relay.isClosing || this.stage !== STAGE.playing) return this.close()
    this.drop(SAY.silent(silent))
  }

  sayGoodbye(now: number): void {
    this.relay?.sayGoodbye(now)
  }

  close(): void {
    if (!this.isClosed) this.upstream.close()
    this.isClosed = true
    this.relay = null
  }

  private fromServer(datagram: Buffer, now: number): void {
    this.heardAt.server = now
    this.answer = 'heard'
    if (isConnected(datagram)) {
      return this.options.isForwarding ? this.send('client', datagram) : this.passConnected('server', datagram, now)
    }
    if (datagram[0] === OFFLINE_ID.reply2) {
      this.stage = Math.max(this.stage, STAGE.accepted)
      this.mtu = agreedMtu(datagram)
      this.isOpening = true
    }
    const isPong = datagram[0] === OFFLINE_ID.pong
    this.passOffline('server', isPong ? pongWithPort(datagram, this.options.proxy.port) : datagram)
  }

  /** A second Reply 2 may be a mere copy. It starts a new connection only if a new Connection Request follows. */
  private open(datagram: Buffer): void {
    const greeting = datagram[0] & IS_ACK ? undefined : greetingOf(datagram)?.content
    const isServed = this.relay !== null && !this.relay.isClosing
    if (isServed ? greeting === undefined || greeting === this.greeting : datagram[0] & IS_ACK) return
    this.greeting = greeting
    this.isOpening = false
    this.relay = new Relay(this.context, this.options.client, this.mtu, (to, bytes) => this.send(to, bytes))
  }

  private passOffline(from: End, datagram: Buffer): void {
    // raknet-node says goodbye in a bare datagram.
    if (this.relay !== null && datagram.length === 1 && datagram[0] === DISCONNECTION_ID) return this.relay.left(from)
    this.send(OTHER_END[from], datagram)
  }

  private passConnected(from: End, datagram: Buffer, now: number): void {
    if (this.relay === null) return
    this.relay.receive(from, datagram, now)
    const isPlayer = this.stage === STAGE.playing || from === 'server'
    const most = isPlayer ? mostHeldBytes() : LIMITS.strangerBytes
    if (this.relay.heldBytes(from) <= most) return this.options.onActivity()
    if (isPlayer) this.drop(SAY.holdsTooMuch(from))
    else this.close()
  }

  private send(to: End, datagram: Buffer): void {
    const { client, proxy, socket } = this.options
    if (this.isClosed) return
    if (to === 'client') {
      this.context.tap.datagram(proxy, client, datagram)
      socket.send(datagram, client.port, client.address)
    } else if (this.early === null) {
      this.upstream.send(datagram)
    } else if (this.early.length < EARLY_DATAGRAMS) {
      this.early.push(datagram)
    }
  }

  private unanswered(): void {
    if (this.answer !== 'awaited') return
    this.answer = 'overdue'
    this.context.reportUnanswered('RakNet')
  }

  /** The other end is told nothing. It times out, as it would have without the proxy. */
  private drop(cause: string): void {
    this.context.say(SAY.givenUp(this.options.client, cause))
    this.close()
  }
}

/** A frame set, an ACK or a NACK. A query's first byte has the same bits. */
function isConnected(datagram: Buffer): boolean {
  return (datagram[0] & IS_VALID) !== 0 && !(datagram[0] === QUERY_REQUEST[0] && datagram[1] === QUERY_REQUEST[1])
}
