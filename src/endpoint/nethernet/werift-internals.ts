// Every use of werift's internals. werift has no hooks for these, which is why its version is pinned.
import type { Socket } from 'node:dgram'
import { DtlsClient, type RTCDtlsTransport, type RTCSctpTransport } from 'werift'
import { DIAL_DEADLINE_MS } from '../join-failure.ts'
import { waitUntil } from '../waiting.ts'

type Address = readonly [address: string, port: number]

export interface UdpTransport {
  readonly socket: Socket
  onData(datagram: Buffer, from: Address): void
  send(datagram: Buffer, to: Address): Promise<void>
}

interface SctpChunk {
  readonly type: number
  readonly bytes: Buffer
  readonly sentCount?: number
}

export interface Association {
  advertisedRwnd: number
  sackNeeded: boolean
  readonly sackMisOrdered: ReadonlySet<number>
  readonly associationState: number
  readonly sentQueue: { readonly length: number }
  readonly outboundQueue: { readonly length: number }
  readonly srtt: number | undefined
  readonly rttvar: number | undefined
  peerAdvertisedRwnd: number
  scheduleSack(): Promise<void>
  sendSack(): Promise<void>
  /** werift can also call it with no chunk, and then ignores the failure. */
  sendChunk(chunk: SctpChunk | undefined): Promise<void>
  transmit(): Promise<void>
  abort(): Promise<void>
}

/** werift's association states above this one are those of a shutdown. */
export const ESTABLISHED = 4
/** An SCTP HEARTBEAT chunk with an empty Heartbeat Info. */
export const HEARTBEAT: SctpChunk = { type: 4, bytes: Buffer.from('0400000c0001000800000000', 'hex') }
/** In seconds. werift waits 3 at first and never less than 1, where libwebrtc waits 0.5 and 0.4. */
const RETRANSMISSION_TIMEOUT = { handshake: 0.5, least: 0.3 } as const
/** As on RakNet, the window is kept wide enough that random loss does not slow a link to a crawl. */
const LEAST_WINDOW_BYTES = 48 * 1200

/** The UDP transport of each local candidate. Call it after the candidates have been gathered. */
export function udpTransportsOf({ iceTransport }: RTCDtlsTransport): UdpTransport[] {
  const { protocols } = iceTransport.connection as unknown as { protocols: { transport: UdpTransport }[] }
  return protocols.map(({ transport }) => transport)
}

/** The key log's line, once the handshake has come that far. */
export function keyLogLine({ dtls, role }: RTCDtlsTransport): string | null {
  if (dtls?.cipher.masterSecret === undefined) return null
  const { localRandom, remoteRandom, masterSecret } = dtls.cipher
  const clientRandom = role === 'client' ? localRandom : remoteRandom
  return `CLIENT_RANDOM ${clientRandom.serialize().toString('hex')} ${masterSecret.toString('hex')}`
}

/** Call it as soon as werift has made its DTLS socket. */
export function tuneHandshake({ dtls }: RTCDtlsTransport): void {
  if (dtls === undefined) return
  // werift gives a flight 4.5 s to arrive whole, in which a peer retransmits only twice.
  const waitForReady = async (isReady: () => boolean): Promise<void> => {
    await waitUntil(isReady, DIAL_DEADLINE_MS)
    if (!isReady()) throw new Error('a flight of the DTLS handshake stayed incomplete')
  }
  Object.assign(dtls, { waitForReady })
  if (!(dtls instanceof DtlsClient)) return
  // As the client, werift would sleep for 100 ms before its hello.
  const connecting = dtls.connect()
  dtls.connect = () => connecting
  connecting.catch(() => {})
}

/** Tunes werift's SCTP for loss and for bulk, and returns it. `onResend` hears of each retransmitted chunk. */
export function tunedAssociation({ sctp, dtlsTransport }: RTCSctpTransport, onResend: () => void): Association {
  const association = sctp as unknown as Association
  const { sendChunk, transmit } = association
  let window = 0
  let isSackDue = false
  // werift never backs its timer off, so ICE's round trip is used too, to notice when the path has become slower.
  const timeout = (): number => {
    const { associationState, srtt = 0, rttvar = 0 } = association
    const least = associationState === ESTABLISHED ? RETRANSMISSION_TIMEOUT.least : RETRANSMISSION_TIMEOUT.handshake
    return Math.max(least, srtt + 4 * rttvar, 1.5 * (dtlsTransport.iceTransport.connection.nominated?.rtt ?? 0))
  }
  Object.defineProperties(association, {
    rto: { get: timeout, set() {} },
    // The caller's deadline decides when a handshake is given up, and not werift's count of eight tries.
    timer1Failures: { get: () => 0, set() {} },
    cwnd: { get: () => Math.max(window, LEAST_WINDOW_BYTES), set: (bytes: number) => (window = bytes) },
  })
  // werift sends a SACK for every packet. One for each turn of the event loop is enough, unless there is a gap.
  association.scheduleSack = async () => {
    if (association.sackMisOrdered.size > 0) return association.sendSack()
    if (isSackDue) return
    isSackDue = true
    setImmediate(() => {
      isSackDue = false
      void association.sendSack()
    })
  }
  // werift does not probe a closed window.
  association.transmit = () => {
    if (association.sentQueue.length === 0) association.peerAdvertisedRwnd ||= 1
    return transmit.call(association)
  }
  association.sendChunk = (chunk) => {
    if ((chunk?.sentCount ?? 0) > 1) onResend()
    return sendChunk.call(association, chunk)
  }
  return association
}
