// The only module that loads werift. It is imported when the first NetherNet client comes.
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises'
import {
  parseMessage,
  RTCPeerConnection,
  type RTCDataChannel,
  type RTCSctpTransport,
  type RTCSessionDescription,
} from 'werift'
import { endpoint, type Endpoint } from '../../model/address.ts'
import type { Channel } from '../../model/json.ts'
import { LIMITS } from '../../support/limits.ts'
import { isIPv6 } from '../addresses.ts'
import { mostHeldBytes, type BatchMessage, type Link, type LinkEnding, type Tap } from '../link.ts'
import { enlargeReceiveBuffer } from '../ports.ts'
import { Queue } from '../queue.ts'
import { deferred } from '../waiting.ts'
import { cut, joined, LABELS, LONGEST_MESSAGE } from './messages.ts'
import {
  forgetStunServer,
  keyLogLine,
  markLastChannelUnordered,
  mendedAssociation,
  mendHandshake,
  udpTransportOf,
  useValidPair,
  type Association,
} from './werift-internals.ts'

const CHECK_EVERY_MS = 250
const NOMINATION_MS = 1500
/** For the peer to hand its last message to its program, which some stacks no longer do after an ABORT. */
const LINGER_MS = 100
/** Nothing acknowledges an ABORT, so it is repeated. */
const ABORTS = 3
/** werift's association states above this one are those of a shutdown. */
const ESTABLISHED = 4
/** What a queued message costs besides its bytes. */
const MESSAGE_COST = 128
/** Taken off the receive window, to close it. */
const WHOLE_WINDOW = 2 ** 30

export interface NetherNetLinkOptions {
  readonly peer: Endpoint
  /** The one address that it binds and offers. */
  readonly address: string
  /** Whether the peer may be at this address. Nothing goes to any other. */
  allows(address: string): boolean
  readonly tap: Tap | undefined
}

/** One WebRTC connection with NetherNet's two data channels, in either role. */
export class NetherNetLink implements Link {
  readonly transport = 'nethernet'
  readonly peer: Endpoint
  onMessage: Link['onMessage'] = () => {}
  onSent: Link['onSent'] = () => {}
  queuedBytes = 0
  hasEnded = false
  private readonly ending = deferred<LinkEnding>()
  readonly ended = this.ending.promise
  /** Of the batch that is arriving. */
  private readonly fragments: Buffer[] = []
  private heldBytes = 0
  private readonly connection: RTCPeerConnection
  private readonly channels = new Map<Channel, RTCDataChannel>()
  private readonly queue = new Queue<readonly [Channel, Buffer]>()
  private association: Association | null = null
  /** The addresses and ports that have shown that they know the ICE password, or that a check was sent to. */
  private readonly peers = new Map<string, Endpoint>()
  private readonly timer = setInterval(() => this.check(), CHECK_EVERY_MS)
  private heardAt: number | null = null
  private loggedSecret: Buffer | undefined
  private isPaused = false
  private closing: Promise<void> | null = null

  constructor(private readonly options: NetherNetLinkOptions) {
    this.peer = options.peer
    const { address } = options
    this.connection = new RTCPeerConnection({
      iceServers: [],
      iceUseIpv4: false,
      iceUseIpv6: false,
      iceAdditionalHostAddresses: [address],
      iceInterfaceAddresses: isIPv6(address) ? { udp6: address } : { udp4: address },
      bundlePolicy: 'max-bundle',
      maxMessageSize: LONGEST_MESSAGE,
    })
    this.connection.onDataChannel.subscribe((channel) => this.adopt(channel))
    this.connection.connectionStateChange.subscribe((state) => state === 'failed' && this.end('silent'))
  }

  get isOpen(): boolean {
    return this.channels.get('reliable')?.readyState === 'open'
  }

  get isDrained(): boolean {
    const { sentQueue = [], outboundQueue = [] } = this.association ?? {}
    return this.queuedBytes + sentQueue.length + outboundQueue.length === 0
  }

  /** Rejects if werift cannot use the offer. */
  async answer(offer: string): Promise<string> {
    await this.connection.setRemoteDescription({ type: 'offer', sdp: offer })
    return this.describe(await this.connection.createAnswer())
  }

  async offer(): Promise<string> {
    this.adopt(this.connection.createDataChannel(LABELS.reliable))
    this.adopt(this.connection.createDataChannel(LABELS.unreliable, { ordered: false, maxRetransmits: 0 }))
    markLastChannelUnordered(this.sctp)
    return this.describe(await this.connection.createOffer())
  }

  async accept(answer: string): Promise<void> {
    await this.connection.setRemoteDescription({ type: 'answer', sdp: answer })
  }

  /** A batch keeps the fragments that it came in, unless one is too long for the peer. */
  send({ payload, channel, fragments }: BatchMessage): void {
    const longest = Math.min(this.sctp.remoteMaxMessageSize || Infinity, LONGEST_MESSAGE)
    const messages = fragments?.every(({ length }) => length <= longest) ? fragments : cut(payload, longest)
    if (messages === null) return this.end('oversized')
    for (const message of messages) {
      this.queue.push([messages.length > 1 ? 'reliable' : channel, message])
      this.queuedBytes += message.length + MESSAGE_COST
    }
    this.sendNext()
  }

  /** Closes or opens the receive window, which slows the peer down and loses nothing. */
  pause(isPaused: boolean): void {
    if (this.association === null || isPaused === this.isPaused) return
    this.isPaused = isPaused
    this.association.advertisedRwnd += isPaused ? -WHOLE_WINDOW : WHOLE_WINDOW
    this.association.sackNeeded = true
    void this.association.sendSack()
  }

  close(): Promise<void> {
    return (this.closing ??= this.shutDown())
  }

  private get sctp(): RTCSctpTransport {
    const { sctpTransport } = this.connection
    if (sctpTransport === undefined) throw new Error('it has no data channel section')
    return sctpTransport
  }

  private async describe(description: RTCSessionDescription): Promise<string> {
    const { dtlsTransport } = this.sctp
    this.association = mendedAssociation(this.sctp)
    forgetStunServer(dtlsTransport)
    dtlsTransport.onStateChange.subscribe((state) => {
      // werift makes its DTLS socket just after it announces this state.
      if (state === 'connecting') queueMicrotask(() => mendHandshake(dtlsTransport))
      if (state === 'closed') this.end('closed')
    })
    await this.connection.setLocalDescription(description)
    // It was closed while its socket was being opened.
    if (this.closing !== null) await dtlsTransport.iceTransport.connection.close()
    this.guardSocket()
    return this.connection.localDescription?.sdp ?? ''
  }

  /** werift answers any STUN request and takes DTLS from anyone. This lets only the peer through, and taps both ways. */
  private guardSocket(): void {
    const { dtlsTransport } = this.sctp
    const udp = udpTransportOf(dtlsTransport)
    if (udp === undefined) throw new Error(`no UDP port could be opened at ${this.options.address}`)
    const { socket, onData, send } = udp
    const { allows, tap } = this.options
    const local = endpoint(this.options.address, socket.address().port)
    const password = Buffer.from(dtlsTransport.iceTransport.connection.localPassword)
    const peerAt = (address: string, port: number, isTrusted: () => boolean): Endpoint | undefined => {
      const key = `${address} ${port}`
      if (!this.peers.has(key) && allows(address) && isTrusted()) this.peers.set(key, endpoint(address, port))
      return this.peers.get(key)
    }
    enlargeReceiveBuffer(socket.on('error', () => {}))
    udp.onData = (datagram, from) => {
      const peer = peerAt(...from, () => parseMessage(datagram, password) !== undefined)
      if (peer === undefined) return
      this.heardAt = performance.now()
      tap?.datagram(peer, local, datagram)
      onData(datagram, from)
    }
    udp.send = async (datagram, to) => {
      const peer = peerAt(...to, () => true)
      if (peer === undefined) return
      if (tap !== undefined) this.logSecret(tap)
      tap?.datagram(local, peer, datagram)
      return send(datagram, to)
    }
  }

  /** As DTLS's client, which an answer makes it, the proxy has the secret before either end sends an encrypted record. */
  private logSecret(tap: Tap): void {
    const { dtlsTransport } = this.sctp
    const secret = dtlsTransport.dtls?.cipher.masterSecret
    if (secret === this.loggedSecret) return
    this.loggedSecret = secret
    const line = keyLogLine(dtlsTransport)
    if (line !== null) tap.secret(line)
  }

  private adopt(dataChannel: RTCDataChannel): void {
    const channel = (['reliable', 'unreliable'] as const).find((name) => LABELS[name] === dataChannel.label)
    if (channel === undefined) return
    this.channels.set(channel, dataChannel)
    dataChannel.onMessage.subscribe((data) =>
      this.receive(channel, typeof data === 'string' ? Buffer.from(data) : data),
    )
    dataChannel.bufferedAmountLow.subscribe(() => this.sendNext())
    dataChannel.stateChanged.subscribe((state) => {
      if (state === 'open') this.sendNext()
      if (state === 'closed' && channel === 'reliable') this.end('closed')
    })
  }

  /** Only the reliable channel has fragments. */
  private receive(channel: Channel, message: Buffer): void {
    if (message.length === 0 || this.hasEnded) return
    if (channel === 'unreliable') return this.onMessage({ payload: joined([message]), channel, fragments: [message] })
    this.fragments.push(message)
    if ((this.heldBytes += message.length + MESSAGE_COST) > mostHeldBytes()) return this.end('overflow')
    if (message[0] !== 0) return
    const fragments = this.fragments.splice(0)
    this.heldBytes = 0
    this.onMessage({ payload: joined(fragments), channel, fragments })
  }

  /** One message at a time, since a burst inside werift blocks the event loop. */
  private sendNext(): void {
    const isIdle = (): boolean => [...this.channels.values()].every(({ bufferedAmount }) => bufferedAmount === 0)
    while (this.isOpen && isIdle()) {
      const next = this.queue.shift()
      if (next === undefined) return
      const [channel, message] = next
      const dataChannel = this.channels.get(channel)
      this.queuedBytes -= message.length + MESSAGE_COST
      // A peer that has not opened its unreliable channel cannot expect anything on it.
      if (dataChannel !== undefined && dataChannel.readyState !== 'closed') dataChannel.send(message)
      this.onSent()
    }
  }

  private check(): void {
    // The peer nominates a pair within milliseconds of its last check, if it does at all.
    if (this.heardAt !== null && performance.now() - this.heardAt > NOMINATION_MS) useValidPair(this.sctp.dtlsTransport)
    if ((this.association?.associationState ?? 0) > ESTABLISHED) this.end('closed')
    if (this.heardAt !== null && performance.now() - this.heardAt > LIMITS.proxySilenceSeconds * 1000)
      this.end('silent')
  }

  private end(ending: LinkEnding): void {
    if (this.hasEnded) return
    this.hasEnded = true
    if (this.closing === null) this.ending.resolve(ending)
  }

  /** werift's own `close` goes unnoticed by the peer, and an unclean close makes Mojang's server refuse a quick rejoin. */
  private async shutDown(): Promise<void> {
    clearInterval(this.timer)
    if (this.isOpen && !this.hasEnded) {
      await sleep(LINGER_MS)
      for (let sent = 0; sent < ABORTS; sent++) await this.association?.abort()
    }
    this.hasEnded = true
    await this.connection.sctpTransport?.stop()
    await nextTurn()
    await this.connection.close()
  }
}
