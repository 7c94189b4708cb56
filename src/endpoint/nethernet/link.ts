// This module loads werift, so it is imported only when the first NetherNet link is needed.
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises'
import { RTCPeerConnection, type RTCDataChannel, type RTCSctpTransport, type RTCSessionDescription } from 'werift'
import type { Endpoint } from '../../model/address.ts'
import type { Channel } from '../../model/json.ts'
import { LIMITS } from '../../support/limits.ts'
import type { JoinStep } from '../join-failure.ts'
import { mostHeldBytes, newHealth, PROBE_AFTER_MS, type BatchMessage, type Link, type LinkEnding } from '../link.ts'
import { Queue } from '../queue.ts'
import { deferred } from '../waiting.ts'
import { fragment, joinFragments, LABELS, LONGEST_MESSAGE } from './messages.ts'
import { SocketGuard, type SocketGuardOptions } from './socket-guard.ts'
import { ESTABLISHED, HEARTBEAT, tuneHandshake, tunedAssociation, type Association } from './werift-internals.ts'

/** The wait before an ABORT. Some stacks no longer deliver a received message to their program after one. */
const LINGER_MS = 100
/** Nothing acknowledges an ABORT, so it is repeated. */
const ABORTS = 3
/** The bytes of memory counted for each queued message, on top of its length. */
const MESSAGE_COST = 128
/** Subtracting this from the receive window closes it. */
const WHOLE_WINDOW = 2 ** 30
/** Longer than any deadline of the listener or the dialler, which decide when to give up. */
const ICE_WAIT_SECONDS = 600

export interface NetherNetLinkOptions extends SocketGuardOptions {
  /** The peer's end of the signalling. */
  readonly peer: Endpoint
  /** The addresses to bind and offer. */
  readonly addresses: readonly string[]
}

/** One WebRTC connection with NetherNet's two data channels, in either role. */
export class NetherNetLink implements Link {
  readonly transport = 'nethernet'
  readonly health = newHealth()
  onMessage: Link['onMessage'] = () => {}
  onSent: Link['onSent'] = () => {}
  queuedBytes = 0
  hasEnded = false
  private readonly ending = deferred<LinkEnding>()
  readonly ended = this.ending.promise
  private readonly connection: RTCPeerConnection
  private readonly channels = new Map<Channel, RTCDataChannel>()
  private readonly queue = new Queue<readonly [Channel, Buffer]>()
  /** The fragments of the batch that is arriving. */
  private readonly fragments: Buffer[] = []
  private heldBytes = 0
  private association: Association | null = null
  private guard: SocketGuard | null = null
  /**
   * The check runs after the sockets have been read. Otherwise a pause of this process would look like the peer's
   * silence.
   */
  private readonly timer = setInterval(() => setImmediate(() => this.check()), PROBE_AFTER_MS / 2)
  private isPaused = false
  private closing: Promise<void> | null = null

  constructor(private readonly options: NetherNetLinkOptions) {
    this.connection = new RTCPeerConnection({
      iceServers: [],
      iceUseDefaultStunServer: false,
      iceUseIpv4: false,
      iceUseIpv6: false,
      iceAdditionalHostAddresses: [...options.addresses],
      iceIncomingCheckTimeout: ICE_WAIT_SECONDS,
      bundlePolicy: 'max-bundle',
      maxMessageSize: LONGEST_MESSAGE,
    })
    this.connection.onDataChannel.subscribe((channel) => this.attachChannel(channel))
    this.connection.connectionStateChange.subscribe((state) => state === 'failed' && this.end('silent'))
  }

  /** The peer's UDP endpoint, as a capture shows it. Before DTLS starts, it is the peer's signalling endpoint. */
  get peer(): Endpoint {
    return this.guard?.peer ?? this.options.peer
  }

  get isOpen(): boolean {
    return this.channels.get('reliable')?.readyState === 'open'
  }

  /** The step that the link is at, until it is open. */
  get step(): JoinStep {
    if (this.guard === null) return 'signalling'
    const { dtls } = this.sctp.dtlsTransport
    return dtls === undefined ? 'ICE' : this.sctp.sctp.started ? 'SCTP' : 'DTLS'
  }

  get isDrained(): boolean {
    const { association, queuedBytes } = this
    return association === null || queuedBytes + association.sentQueue.length + association.outboundQueue.length === 0
  }

  /** Rejects if werift cannot use the offer. */
  async answer(offer: string): Promise<string> {
    await this.connection.setRemoteDescription({ type: 'offer', sdp: offer })
    return this.describe(await this.connection.createAnswer())
  }

  async offer(): Promise<string> {
    this.attachChannel(this.connection.createDataChannel(LABELS.reliable))
    this.attachChannel(this.connection.createDataChannel(LABELS.unreliable, { ordered: false, maxRetransmits: 0 }))
    return this.describe(await this.connection.createOffer())
  }

  async accept(answer: string): Promise<void> {
    await this.connection.setRemoteDescription({ type: 'answer', sdp: answer })
  }

  /** A batch keeps the fragments that it came in, unless one is too long for the peer. */
  send({ payload, channel, fragments }: BatchMessage): void {
    const longest = Math.min(this.sctp.remoteMaxMessageSize || Infinity, LONGEST_MESSAGE)
    const messages = fragments?.every(({ length }) => length <= longest) ? fragments : fragment(payload, longest)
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

  probe(): void {
    if (this.isOpen) this.association?.sendChunk(HEARTBEAT).catch(() => {})
  }

  close(): Promise<void> {
    return (this.closing ??= this.shutDown())
  }

  private get sctp(): RTCSctpTransport {
    const { sctpTransport } = this.connection
    if (!sctpTransport) throw new Error('it has no data channel section')
    return sctpTransport
  }

  private async describe(description: RTCSessionDescription): Promise<string> {
    const { dtlsTransport } = this.sctp
    this.association = tunedAssociation(this.sctp, () => this.health.resent++)
    const onDtlsSocket = (): void => {
      tuneHandshake(dtlsTransport)
      this.guard?.deliverEarly()
    }
    dtlsTransport.onStateChange.subscribe((state) => {
      // werift makes its DTLS socket just after it announces this state.
      if (state === 'connecting') queueMicrotask(onDtlsSocket)
      if (state === 'closed') this.end('closed')
    })
    await this.connection.setLocalDescription(description)
    this.guard = new SocketGuard(dtlsTransport, this.health, this.options)
    return this.connection.localDescription?.sdp ?? ''
  }

  private attachChannel(dataChannel: RTCDataChannel): void {
    const channel = (['reliable', 'unreliable'] as const).find((name) => LABELS[name] === dataChannel.label)
    if (channel === undefined) return
    this.channels.set(channel, dataChannel)
    dataChannel.onMessage.subscribe((data) =>
      this.receive(channel, Buffer.isBuffer(data) ? data : Buffer.from(`${data}`)),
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
    if (channel === 'unreliable')
      return this.onMessage({ payload: joinFragments([message]), channel, fragments: [message] })
    this.fragments.push(message)
    if ((this.heldBytes += message.length + MESSAGE_COST) > mostHeldBytes()) return this.end('overflow')
    if (message[0] !== 0) return
    const fragments = this.fragments.splice(0)
    this.heldBytes = 0
    this.onMessage({ payload: joinFragments(fragments), channel, fragments })
  }

  /** Gives werift one message at a time, so that the backlog stays in `queue`, where its size is counted. */
  private sendNext(): void {
    const isIdle = (): boolean => [...this.channels.values()].every(({ bufferedAmount }) => bufferedAmount === 0)
    while (this.isOpen && isIdle() && this.queue.first !== undefined) {
      const [channel, message] = this.queue.first
      const dataChannel = this.channels.get(channel)
      if (dataChannel?.readyState === 'connecting') return
      this.queue.shift()
      this.queuedBytes -= message.length + MESSAGE_COST
      // A peer that has not opened its unreliable channel cannot expect anything on it.
      if (dataChannel?.readyState === 'open') dataChannel.send(message)
      this.onSent()
    }
  }

  private check(): void {
    if ((this.association?.associationState ?? 0) > ESTABLISHED) this.end('closed')
    if (!this.isOpen) return
    const { rtt } = this.sctp.dtlsTransport.iceTransport.connection.nominated ?? {}
    if (rtt !== undefined) this.health.roundTripMs = rtt * 1000
    const silence = performance.now() - this.health.heardAt
    if (silence > LIMITS.proxySilenceSeconds * 1000) this.end('silent')
    else if (silence > PROBE_AFTER_MS) this.probe()
  }

  private end(ending: LinkEnding): void {
    if (!this.hasEnded && this.closing === null) this.ending.resolve(ending)
    this.hasEnded = true
  }

  /** An unclean close makes Mojang's server refuse a quick rejoin. */
  private async shutDown(): Promise<void> {
    clearInterval(this.timer)
    if (this.isOpen) {
      await sleep(LINGER_MS)
      for (let sent = 0; sent < ABORTS; sent++) await this.association?.abort()
    }
    this.hasEnded = true
    await nextTurn()
    await this.connection.close()
  }
}
