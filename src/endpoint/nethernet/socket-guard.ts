import { parseMessage, type RTCDtlsTransport } from 'werift'
import { endpoint, type Endpoint } from '../../model/address.ts'
import type { LinkHealth } from '../link.ts'
import { enlargeReceiveBuffer } from '../ports.ts'
import type { Tap } from '../tap.ts'
import { keyLogLine, udpTransportsOf, type UdpTransport } from './werift-internals.ts'

/** A DTLS record starts with its content type, version, epoch and a six-byte number. */
const DTLS = {
  firstType: 20,
  changeCipherSpec: 20,
  handshake: 22,
  applicationData: 23,
  lastType: 63,
  epochAt: 3,
  numberAt: 5,
  /** The content of a handshake record starts with the type of its message. */
  contentAt: 13,
  helloVerifyRequest: 3,
} as const
const EARLY_DATAGRAMS = 8
/** After this many repeats, the last flight of the handshake has very likely arrived. */
const LAST_FLIGHT_REPEATS = 4
/** These all come before the peer's own timeout of a second. */
const COOKIE_REPEATS = { times: 3, everyMs: 250 } as const

export interface SocketGuardOptions {
  /** Whether the peer may be at this address. Nothing is sent to any other address, or accepted from one. */
  allows(address: string): boolean
  readonly tap: Tap | undefined
}

/** In a later epoch than 0, the content is encrypted. */
function isHelloVerifyRequest(datagram: Buffer): boolean {
  const isHello = datagram[0] === DTLS.handshake && datagram[DTLS.contentAt] === DTLS.helloVerifyRequest
  return isHello && datagram.readUInt16BE(DTLS.epochAt) === 0
}

/**
 * Intercepts werift's UDP traffic. It admits only the peer, counts datagrams, and passes both directions to the tap.
 */
export class SocketGuard {
  /** Where the peer's latest DTLS came from. */
  peer: Endpoint | null = null
  /** The endpoints that have proved that they know the ICE password, or to which an ICE check was sent. */
  private readonly peers = new Map<string, Endpoint>()
  /**
   * DTLS datagrams that arrived before werift had a DTLS socket. werift would drop them, so they are delivered later.
   */
  private readonly early: (() => void)[] = []
  private hasLoggedSecret = false
  /** The server's Change Cipher Spec and Finished. */
  private lastFlight: Buffer[] = []
  private dataAttempts = 0
  private cookieTimer: NodeJS.Timeout | undefined
  private highestRecord: number | null = null

  constructor(
    private readonly dtlsTransport: RTCDtlsTransport,
    private readonly health: LinkHealth,
    private readonly options: SocketGuardOptions,
  ) {
    const transports = udpTransportsOf(dtlsTransport)
    if (transports.length === 0) throw new Error('no UDP port could be opened')
    for (const transport of transports) this.guard(transport)
  }

  deliverEarly(): void {
    for (const deliver of this.early.splice(0)) deliver()
  }

  private guard(udp: UdpTransport): void {
    const { socket, onData, send } = udp
    const { tap } = this.options
    const local = endpoint(socket.address().address, socket.address().port)
    const password = Buffer.from(this.dtlsTransport.iceTransport.connection.localPassword)
    enlargeReceiveBuffer(socket)
    udp.onData = (datagram, from) => {
      const peer = this.peerAt(...from, () => parseMessage(datagram, password) !== undefined)
      if (peer === undefined) return
      const isDtls = datagram[0] >= DTLS.firstType && datagram[0] <= DTLS.lastType
      tap?.datagram(peer, local, datagram)
      this.health.heardAt = performance.now()
      this.health.received++
      if (isDtls) this.seeDtls(datagram, peer)
      if (!isDtls || this.dtlsTransport.dtls !== undefined) onData(datagram, from)
      else if (this.early.length < EARLY_DATAGRAMS) this.early.push(() => onData(datagram, from))
    }
    udp.send = async (datagram, to) => {
      const peer = this.peerAt(...to, () => true)
      if (peer === undefined) return
      if (tap !== undefined && !this.hasLoggedSecret) this.logSecret(tap)
      const transmit = (bytes: Buffer): void => {
        tap?.datagram(local, peer, bytes)
        this.health.sent++
        void send(bytes, to).catch(() => {})
      }
      for (const bytes of this.highestRecord === null ? this.whileOpening(datagram) : [datagram]) transmit(bytes)
      if (isHelloVerifyRequest(datagram)) this.repeatCookie(() => transmit(datagram), COOKIE_REPEATS.times)
    }
  }

  /**
   * Repeats a HelloVerifyRequest until the peer sends more DTLS. werift sends it once for each hello, and a peer that
   * doubles its timeout sends only five hellos before the deadline. ICE has proved that the address is the peer's.
   */
  private repeatCookie(send: () => void, times: number): void {
    clearTimeout(this.cookieTimer)
    if (times === 0) return
    this.cookieTimer = setTimeout(() => {
      if (this.dtlsTransport.state !== 'connecting') return
      send()
      this.repeatCookie(send, times - 1)
    }, COOKIE_REPEATS.everyMs)
  }

  private peerAt(address: string, port: number, isTrusted: () => boolean): Endpoint | undefined {
    const key = `${address} ${port}`
    if (!this.peers.has(key) && this.options.allows(address) && isTrusted())
      this.peers.set(key, endpoint(address, port))
    return this.peers.get(key)
  }

  private seeDtls(datagram: Buffer, peer: Endpoint): void {
    this.peer = peer
    clearTimeout(this.cookieTimer)
    if (datagram[0] !== DTLS.applicationData || datagram.length < DTLS.numberAt + 6) return
    // A late record was counted as missed when its successor came.
    const number = datagram.readUIntBE(DTLS.numberAt, 6)
    const gap = Math.max(number - (this.highestRecord ?? number - 1) - 1, -1)
    this.health.missed = Math.max(this.health.missed + gap, 0)
    this.highestRecord = Math.max(number, this.highestRecord ?? 0)
  }

  /**
   * Returns what to send in place of this datagram, until the peer has sent data. If the DTLS server's last flight is
   * lost, the peer asks for it again ever more slowly, and pion deadlocks if a second data record arrives first. So the
   * first few retransmissions of the SCTP INIT are replaced by that flight.
   */
  private whileOpening(datagram: Buffer): readonly Buffer[] {
    const [type] = datagram
    if (this.dtlsTransport.role === 'client') return [datagram]
    if (type === DTLS.changeCipherSpec) this.lastFlight = [datagram]
    else if (type === DTLS.handshake && this.lastFlight.length === 1) this.lastFlight.push(datagram)
    if (type !== DTLS.applicationData || this.dataAttempts++ === 0) return [datagram]
    return this.dataAttempts <= 1 + LAST_FLIGHT_REPEATS ? this.lastFlight : [...this.lastFlight, datagram]
  }

  private logSecret(tap: Tap): void {
    const line = keyLogLine(this.dtlsTransport)
    if (line !== null) tap.secret(line)
    this.hasLoggedSecret = line !== null
  }
}
