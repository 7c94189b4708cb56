// The client's side of RakNet's handshake.
import type { Socket } from 'node:dgram'
import { endpoint } from '../../model/address.ts'
import { REQUEST_ACCEPTED_ID } from '../../protocols/raknet/control.ts'
import { type DialOptions, startDialTimers } from '../dial-options.ts'
import { JoinFailure } from '../join-failure.ts'
import { socketTo } from '../ports.ts'
import { deferred } from '../waiting.ts'
import * as handshake from './handshake.ts'
import { RakNetLink } from './link.ts'
import { isConnectedDatagram } from './wire.ts'

const NEWEST_VERSION = 11
const STEP = "RakNet's handshake"
const RETRY_MS = { least: 250, most: 2000 } as const
/** Each size is tried this many times before the next smaller one. */
const MTU_STEPS = { sizes: [handshake.MTU.most, 1200, 576], tries: 8 } as const
const REFUSALS: Readonly<Record<string, string>> = {
  connection_attempt_failed: 'the attempt failed',
  no_free_incoming_connections: 'it is full',
  connection_banned: 'this address is banned',
  ip_recently_connected: 'this address has connected too recently',
  incompatible_protocol_version: 'it speaks another RakNet version',
}

export async function dialRakNet(options: DialOptions): Promise<RakNetLink> {
  const socket = await socketTo(options.server).catch(() => null)
  const outcome =
    socket === null
      ? new JoinFailure(STEP, 'there is no route to the server', 'unanswered')
      : await new RakNetDial(socket, options).run()
  if (outcome instanceof JoinFailure) throw outcome
  return outcome
}

class RakNetDial {
  private readonly outcome = deferred<RakNetLink | JoinFailure>()
  private readonly local
  private readonly guid: bigint
  private readonly startedAt = performance.now()
  private version: number
  private link: RakNetLink | null = null
  private retry: NodeJS.Timeout | undefined
  /** Null until Open Connection Reply 1 has arrived. */
  private mtu: number | null = null

  constructor(
    private readonly socket: Socket,
    private readonly options: DialOptions,
  ) {
    this.local = endpoint(socket.address().address, socket.address().port)
    this.guid = options.guid ?? handshake.randomGuid()
    this.version = options.raknetVersion ?? NEWEST_VERSION
  }

  async run(): Promise<RakNetLink | JoinFailure> {
    const { mtu = Infinity } = this.options
    const giveUp = (): void => this.outcome.resolve(this.stuck(this.mtu === null ? 'unanswered' : 'failed'))
    const stopTimers = startDialTimers(this.options, (kind) => this.stuck(kind), giveUp)
    this.socket.on('message', (datagram) => this.receive(datagram))
    this.socket.on('error', ({ code }: NodeJS.ErrnoException) => {
      if (code !== 'ECONNREFUSED') return
      this.link?.reportUnreachable()
      giveUp()
    })
    this.repeat(RETRY_MS.least, (tries) => {
      const size = MTU_STEPS.sizes[Math.floor(tries / MTU_STEPS.tries) % MTU_STEPS.sizes.length]
      this.transmit(handshake.request1(this.version, Math.min(size, mtu)))
    })
    const outcome = await this.outcome.promise
    stopTimers()
    clearInterval(this.retry)
    if (outcome instanceof JoinFailure && this.link === null) this.socket.close()
    else if (outcome instanceof JoinFailure) this.link?.end('closed')
    return outcome
  }

  private stuck(kind: JoinFailure['kind']): JoinFailure {
    const request = this.mtu === null ? 'Open Connection Request 1' : 'the request for a connection'
    return new JoinFailure(STEP, `the server has not answered ${request}`, kind)
  }

  private receive(datagram: Buffer): void {
    const { server, tap, raknetVersion, mtu: mostMtu = Infinity } = this.options
    tap?.datagram(server, this.local, datagram)
    if (isConnectedDatagram(datagram) && this.link !== null) clearInterval(this.retry)
    const message = this.link?.receive(datagram) ? null : handshake.readOffline(datagram)
    if (message === null) return
    const { name, fields } = message
    const mtu = handshake.usableMtu(Math.min(fields.numberOf('mtu'), mostMtu))
    if (name === 'open_connection_reply_1' && this.mtu === null) {
      this.requestConnection(handshake.request2(fields.numberOf('cookie'), server, mtu, this.guid), (this.mtu = mtu))
    } else if (name === 'open_connection_reply_2' && this.mtu !== null) {
      clearInterval(this.retry)
      this.link ??= this.startLink(Math.min(mtu, this.mtu))
    } else if (name === 'incompatible_protocol_version' && raknetVersion === undefined) {
      this.version = fields.numberOf('raknet_version')
    } else if (name in REFUSALS && this.link === null) {
      this.outcome.resolve(new JoinFailure(STEP, `the server refused the connection: ${REFUSALS[name]}`))
    }
  }

  /**
   * Some servers never repeat a lost Reply 2, so after the first timeout the link starts as if the reply had arrived.
   */
  private requestConnection(request2: Buffer, mtu: number): void {
    const wait = Math.min(Math.max(2 * (performance.now() - this.startedAt), RETRY_MS.least), RETRY_MS.most)
    this.repeat(wait, (tries) => {
      this.transmit(request2)
      if (tries > 0) this.link ??= this.startLink(mtu)
    })
  }

  private startLink(mtu: number): RakNetLink {
    const { server } = this.options
    const link: RakNetLink = new RakNetLink({
      peer: server,
      mtu,
      transmit: (datagram) => this.transmit(datagram),
      onHandshake: (content) => {
        if (content[0] !== REQUEST_ACCEPTED_ID) return
        link.sendMessage(handshake.newIncomingConnection(server, handshake.timeIn(content, 'pong_time')))
        link.isOpen = true
        this.outcome.resolve(link)
      },
      // A datagram leaves only in the next turn of the event loop.
      onReleased: () => void setImmediate(() => this.socket.close()),
    })
    void link.ended.then(() => this.outcome.resolve(new JoinFailure(STEP, 'the server hung up')))
    link.sendMessage(handshake.connectionRequest(this.guid))
    return link
  }

  private repeat(everyMs: number, send: (tries: number) => void): void {
    let tries = 0
    clearInterval(this.retry)
    this.retry = setInterval(() => send(++tries), everyMs)
    send(tries)
  }

  private transmit(datagram: Buffer): void {
    this.options.tap?.datagram(this.local, this.options.server, datagram)
    this.socket.send(datagram)
  }
}
