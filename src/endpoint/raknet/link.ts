import type { Endpoint } from '../../model/address.ts'
import { BATCH_ID } from '../../model/bedrock.ts'
import { CONNECTION_REQUEST_ID, DISCONNECTION_ID, REQUEST_ACCEPTED_ID } from '../../protocols/raknet/control.ts'
import { isReliable } from '../../protocols/raknet/frame-set.ts'
import { LIMITS } from '../../support/limits.ts'
import { isIPv6 } from '../addresses.ts'
import { mostHeldBytes, newHealth, PROBE_AFTER_MS, type BatchMessage, type Link, type LinkEnding } from '../link.ts'
import { deferred, waitUntil } from '../waiting.ts'
import { connectedPing, connectedPong, CONTROL_ID, timeIn } from './handshake.ts'
import { Reliability } from './reliability.ts'
import { isConnectedDatagram, type Message } from './wire.ts'

const TICK_MS = 10
/** Servers block an address that sends them too many datagrams in a tick, so ACKs are at least this far apart. */
const ACK_EVERY_MS = 2
/**
 * The wait after an ICMP port unreachable. The system reports it ahead of earlier datagrams, which may hold a proper
 * close.
 */
const UNREACHABLE_MS = 100
/** How long a disconnection waits for frames that were sent before it, or for its own acknowledgement. */
const DISCONNECTION_MS = 1000
const RELIABILITY = { unreliable: 0, reliable: 3 } as const
/** RakNet's own control messages, which the link handles and does not pass on. */
const OWN_IDS: readonly number[] = [...Object.values(CONTROL_ID), CONNECTION_REQUEST_ID, REQUEST_ACCEPTED_ID]

export interface RakNetLinkOptions {
  readonly peer: Endpoint
  readonly mtu: number
  transmit(datagram: Buffer): void
  /** Receives each message until `isOpen` is set. */
  onHandshake(content: Buffer): void
  /** The link will send nothing more. */
  onReleased(): void
}

/** A RakNet connection from Open Connection Reply 2 on, in either role. */
export class RakNetLink implements Link {
  readonly transport = 'raknet'
  readonly peer: Endpoint
  readonly health = newHealth()
  onMessage: Link['onMessage'] = () => {}
  onSent: Link['onSent'] = () => {}
  isOpen = false
  private readonly ending = deferred<LinkEnding>()
  readonly ended = this.ending.promise
  private readonly reliability: Reliability
  private readonly timer = setInterval(() => this.flushSoon(), TICK_MS)
  private state: 'running' | 'closing' | 'released' = 'running'
  private isFlushDue = false
  private isPaused = false
  private hasPongs = false
  private pingedAt = -Infinity
  private acknowledgedAt = -Infinity
  private ackTimer: NodeJS.Timeout | null = null
  private unreachableAt: number | null = null
  /** Received messages. They are delivered after their ACK has been sent, since signing a Login takes a while. */
  private readonly inbox: Message[] = []
  /** When the peer's Disconnection Notification came. */
  private peerLeftAt: number | null = null

  constructor(private readonly options: RakNetLinkOptions) {
    const { peer, mtu, transmit } = options
    this.peer = peer
    const counted = (datagram: Buffer): void => {
      this.health.sent++
      transmit(datagram)
    }
    const longestDatagram = mtu - (isIPv6(peer.address) ? 48 : 28)
    this.reliability = new Reliability(longestDatagram, counted, (message) => this.inbox.push(message))
  }

  get queuedBytes(): number {
    return this.reliability.sender.queuedBytes
  }

  get isDrained(): boolean {
    return this.reliability.sender.isDrained
  }

  /** The system says that nothing listens at the peer's port. */
  reportUnreachable(): void {
    this.unreachableAt ??= performance.now()
  }

  probe(): void {
    this.pingedAt = performance.now()
    if (this.state === 'running') this.reliability.sender.sendUnreliablyNow(connectedPing())
  }

  /** Returns false if the datagram is not a frame set, an ACK, a NACK or a disconnection. */
  receive(datagram: Buffer): boolean {
    // raknet-node sends its Disconnection Notification as a bare datagram.
    const isBareDisconnection = datagram.length === 1 && datagram[0] === DISCONNECTION_ID
    if (!isBareDisconnection && !isConnectedDatagram(datagram)) return false
    if (this.state === 'released') return true
    const now = (this.health.heardAt = performance.now())
    this.health.received++
    this.unreachableAt = null
    if (isBareDisconnection) this.peerLeftAt ??= now
    else this.reliability.receive(datagram, now, this.isPaused)
    const mostBytes = this.isOpen ? mostHeldBytes() : LIMITS.pendingClientBytes
    if (this.reliability.receiver.heldBytes > mostBytes) this.end('overflow')
    this.flushSoon()
    return true
  }

  send({ payload, channel, raknet }: BatchMessage): void {
    const { id = BATCH_ID, reliability = RELIABILITY[channel], orderChannel = 0 } = raknet ?? {}
    this.sendMessage(Buffer.concat([Buffer.of(id), payload]), reliability, orderChannel)
  }

  sendMessage(content: Buffer, reliability: number = RELIABILITY.reliable, channel: number = 0): void {
    if (this.state !== 'running') return
    this.reliability.sender.push({ reliability, channel, content })
    this.flushSoon()
  }

  pause(isPaused: boolean): void {
    this.isPaused = isPaused
  }

  async close(): Promise<void> {
    if (this.state !== 'running') return
    this.sendMessage(Buffer.of(DISCONNECTION_ID))
    this.state = 'closing'
    await waitUntil(() => this.isDrained || this.state === 'released', DISCONNECTION_MS)
    this.release()
  }

  /** Ends the link at once. Unless the peer has closed it, the peer gets one Disconnection Notification. */
  end(ending: LinkEnding): void {
    if (this.state === 'running') this.ending.resolve(ending)
    if (this.state === 'running' && this.isOpen && ending !== 'closed') {
      this.reliability.sender.sendUnreliablyNow(Buffer.of(DISCONNECTION_ID))
    }
    this.release()
  }

  private release(): void {
    if (this.state === 'released') return
    this.state = 'released'
    clearInterval(this.timer)
    this.options.onReleased()
  }

  private deliver({ content, reliability, channel: orderChannel }: Message): void {
    const id = content[0]
    if (id === DISCONNECTION_ID) return void (this.peerLeftAt ??= performance.now())
    if (id === CONTROL_ID.ping) return this.reliability.sender.sendUnreliablyNow(connectedPong(timeIn(content, 'time')))
    if (id === CONTROL_ID.pong) this.measure(performance.now() - Number(timeIn(content, 'ping_time')))
    if (!this.isOpen) this.options.onHandshake(content)
    if (!this.isOpen || OWN_IDS.includes(id)) return
    const channel = isReliable(reliability) ? 'reliable' : 'unreliable'
    this.onMessage({ payload: content.subarray(1), channel, raknet: { id, reliability, orderChannel } })
  }

  /** Updates the round-trip time. Some peers echo a wrong time in their pong, so impossible samples are ignored. */
  private measure(sample: number): void {
    if (sample < 0 || sample > LIMITS.proxySilenceSeconds * 1000) return
    this.health.roundTripMs = (3 * (this.health.roundTripMs ?? sample) + sample) / 4
    this.hasPongs = true
  }

  /** Flushes after the sockets have been read. Otherwise a pause of this process would look like loss and silence. */
  private flushSoon(): void {
    if (!this.isFlushDue) setImmediate(() => this.flush(performance.now()))
    this.isFlushDue = true
  }

  private flush(now: number): void {
    this.isFlushDue = false
    if (this.state === 'released') return
    const { reliability, health } = this
    this.acknowledge(now)
    if (this.isOpen && now - this.pingedAt > PROBE_AFTER_MS) this.probe()
    if (this.peerLeftAt === null) reliability.sendDue(now)
    health.resent = reliability.sender.lostDatagrams
    health.missed = reliability.receiver.missedDatagrams
    if (!this.hasPongs) health.roundTripMs = reliability.sender.roundTrip
    this.onSent()
    // Node sends a datagram in its next tick, so the ACK leaves before this runs.
    if (this.inbox.length > 0) process.nextTick(() => this.handOver())
    else this.checkEnding(now)
  }

  private acknowledge(now: number): void {
    if (this.reliability.receiver.arrived.length === 0) return
    if (now - this.acknowledgedAt >= ACK_EVERY_MS) {
      this.acknowledgedAt = now
      return this.reliability.acknowledge()
    }
    this.ackTimer ??= setTimeout(() => {
      this.ackTimer = null
      this.flushSoon()
    }, ACK_EVERY_MS)
  }

  private handOver(): void {
    for (const message of this.inbox.splice(0)) if (this.state !== 'released') this.deliver(message)
  }

  private checkEnding(now: number): void {
    const { peerLeftAt, unreachableAt, reliability } = this
    if (peerLeftAt !== null) {
      const isComplete = reliability.receiver.isWhole && reliability.receiver.arrived.length === 0
      if (isComplete || now - peerLeftAt > DISCONNECTION_MS) this.end('closed')
    } else if (unreachableAt !== null && now - unreachableAt > UNREACHABLE_MS) this.end('unreachable')
    else if (now - this.health.heardAt > LIMITS.proxySilenceSeconds * 1000) this.end('silent')
  }
}
