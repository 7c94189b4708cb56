// All that the proxy reaches for inside werift, which has no hooks for these. It is why werift's version is pinned.
import type { Socket } from 'node:dgram'
import type { DtlsSocket, RTCDtlsTransport, RTCSctpTransport } from 'werift'

type Address = readonly [address: string, port: number]

export interface UdpTransport {
  readonly socket: Socket
  onData(datagram: Buffer, from: Address): void
  send(datagram: Buffer, to: Address): Promise<void>
}

interface InboundStream {
  popMessages(): Generator<unknown>
  pruneChunks(tsn: number): number
  readonly reassembly: { readonly flags: number }[]
}

export interface Association {
  advertisedRwnd: number
  sackNeeded: boolean
  rto: number
  readonly associationState: number
  flightSize: number
  peerAdvertisedRwnd: number
  readonly sentQueue: readonly { readonly acked: boolean; readonly retransmit: boolean; readonly bookSize: number }[]
  readonly outboundQueue: readonly unknown[]
  getInboundStream(id: number): InboundStream
  updateRto(roundTrip: number): void
  transmit(): Promise<void>
  sendSack(): Promise<void>
  abort(): Promise<void>
  readonly srtt: number
  readonly rttvar: number
}

const HANDSHAKE = 22
const APPLICATION_DATA = 23
const HELLO_VERIFY_REQUEST = 3
const UNORDERED = 4
const PAIR_SUCCEEDED = 3
const DATA_CHANNEL_OPEN = 3
/** In seconds. werift waits 3 at first and never less than 1, where libwebrtc waits 0.5 and 0.4. */
const RETRANSMISSION_TIMEOUT = { first: 0.5, least: 0.3 } as const

/** Without this, werift asks Google's STUN server, even when it is given no ICE servers. */
export function forgetStunServer({ iceTransport }: RTCDtlsTransport): void {
  delete iceTransport.connection.stunServer
}

/** There is one once candidates have been gathered. */
export function udpTransportOf({ iceTransport }: RTCDtlsTransport): UdpTransport | undefined {
  return (iceTransport.connection as unknown as { protocols: { transport: UdpTransport }[] }).protocols[0]?.transport
}

/** libdatachannel now and then fails to nominate a pair, and werift would wait for ever. Any valid pair may be used. */
export function useValidPair({ iceTransport: { connection } }: RTCDtlsTransport): void {
  const pair = connection.checkList.find(({ state }) => state === PAIR_SUCCEEDED)
  if (connection.nominated !== undefined || pair === undefined) return
  pair.nominated = true
  ;(connection as unknown as { checkComplete(checked: typeof pair): void }).checkComplete(pair)
}

/** The key log's line, once the handshake has come that far. */
export function keyLogLine({ dtls, role }: RTCDtlsTransport): string | null {
  if (dtls?.cipher.masterSecret === undefined) return null
  const { localRandom, remoteRandom, masterSecret } = dtls.cipher
  const clientRandom = role === 'client' ? localRandom : remoteRandom
  return `CLIENT_RANDOM ${clientRandom.serialize().toString('hex')} ${masterSecret.toString('hex')}`
}

/** Mends how werift's DTLS handshake recovers from loss. */
export function mendHandshake({ dtls, role }: RTCDtlsTransport): void {
  if (dtls === undefined) return
  numberRecordsAfresh(dtls)
  if (role !== 'client') return
  ignoreLateFlights(dtls)
  // Every WebRTC server asks for a certificate. Unless told so, werift goes on without a request that was lost.
  dtls.options.certificateRequest = true
}

/** As the client, werift fails on a second HelloVerifyRequest, and makes new keys on a flight that comes again too late. */
function ignoreLateFlights(socket: DtlsSocket): void {
  const handle = socket.onHandleHandshakes
  socket.onHandleHandshakes = async (messages) => {
    if (socket.connected) return
    await handle(
      messages.filter(({ msg_type }) => msg_type !== HELLO_VERIFY_REQUEST || socket.dtls.cookie === undefined),
    )
  }
}

/**
 * werift retransmits a handshake record under its old number, and gives the number of Finished to a later record too.
 * Peers drop both as replays, so a handshake whose last flight is lost would hang.
 */
function numberRecordsAfresh(dtls: DtlsSocket): void {
  const { cipher } = dtls
  const transport: { send(datagram: Buffer, to?: Address): Promise<void> } = dtls.transport
  const encrypt = cipher.encryptPacket.bind(cipher)
  const { send } = transport
  let nextClear = 0
  let nextEncrypted = 0
  let encryptFinished: (() => Buffer) | null = null
  cipher.encryptPacket = (record) => {
    const { fragment, recordLayerHeader: header } = record
    if (header.contentType === HANDSHAKE) {
      encryptFinished = () => cipher.encryptPacket(Object.assign(record, { fragment })).serialize()
    }
    header.sequenceNumber = nextEncrypted++
    return encrypt(record)
  }
  transport.send = (datagram, to) => {
    if (datagram[0] === APPLICATION_DATA) return send(datagram, to)
    // A record's header is type, version (2), epoch (2), number (6) and length (2).
    if (datagram.readUInt16BE(3) > 0) return send(encryptFinished?.() ?? datagram, to)
    const copy = Buffer.from(datagram)
    for (let at = 0; at < copy.length; at += 13 + copy.readUInt16BE(at + 11)) copy.writeUIntBE(nextClear++, at + 5, 6)
    return send(copy, to)
  }
}

/** werift's OPEN says "ordered" of any channel that limits its retransmissions, and go-nethernet refuses that. */
export function markLastChannelUnordered(transport: RTCSctpTransport): void {
  const open = (transport as unknown as { dataChannelQueue: [unknown, number, Buffer][] }).dataChannelQueue.at(-1)?.[2]
  if (open?.[0] === DATA_CHANNEL_OPEN) open[1] |= 0x80
}

/** Mends how werift's SCTP recovers from loss, and returns it. */
export function mendedAssociation({ sctp }: RTCSctpTransport): Association {
  const association = sctp as unknown as Association
  const { getInboundStream, updateRto, transmit } = association
  const mended = new WeakSet<InboundStream>()
  association.getInboundStream = (id) => {
    const stream = getInboundStream.call(association, id)
    if (!mended.has(stream)) mendStream(stream)
    mended.add(stream)
    return stream
  }
  // werift's count of the bytes in flight grows with each retransmission of a chunk that a gap report had
  // acknowledged, until it sends no more. Nor does it probe a closed window.
  association.transmit = () => {
    const inFlight = association.sentQueue.filter(({ acked, retransmit }) => !acked && !retransmit)
    association.flightSize = inFlight.reduce((sum, { bookSize }) => sum + bookSize, 0)
    if (association.sentQueue.length === 0) association.peerAdvertisedRwnd ||= 1
    return transmit.call(association)
  }
  association.rto = RETRANSMISSION_TIMEOUT.first
  association.updateRto = (roundTrip) => {
    updateRto.call(association, roundTrip)
    association.rto = Math.max(association.srtt + 4 * association.rttvar, RETRANSMISSION_TIMEOUT.least)
  }
  return association
}

function mendStream(stream: InboundStream): void {
  const { popMessages, pruneChunks } = stream
  // After one message werift stops at any break in the TSNs, such as the other channel makes, and leaves whole
  // messages waiting for the next one. The last Disconnect has no next one.
  stream.popMessages = function* () {
    for (let next; !(next = popMessages.call(stream).next()).done;) yield next.value
  }
  // When the peer gives up an unreliable message, werift also discards the pieces of a reliable one.
  stream.pruneChunks = (tsn) => (stream.reassembly[0]?.flags & UNORDERED ? pruneChunks.call(stream, tsn) : 0)
}
