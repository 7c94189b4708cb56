import { peerOf, type Connection } from '../../model/connection.ts'
import type { RecordBuilder, TransportContext } from '../../records/recorder.ts'
import { datagramFromNowhere, NO_ORIGIN, type Datagram, type Stamp } from '../../model/origin.ts'
import { withHiddenPayload, type RecordType } from '../../model/record.ts'
import { UnreadableLog } from '../flows/loss.ts'
import { ACK, IS_ACK, IS_NACK, IS_VALID, NACK, readAcknowledgement, type DatagramRange } from './acknowledgement.ts'
import { CONTROL_TYPES, DISCONNECTION_ID } from './control.ts'
import { FRAME_SET, NONE, readFrameSet, type FrameSet } from './frame-set.ts'
import { datagramType, PROXY_CLIENT, readMessage, reportSpareBytes } from './layout.ts'
import { hasMagic, OFFLINE_TYPES, offlineLayoutOf, type OfflineLayout } from './offline.ts'
import { RAKNET_PROBLEMS } from './problems.ts'
import { QUERY_TYPES, QueryDissector } from './query.ts'
import { hasUsualFlags, Recogniser } from './recognition.ts'
import { SessionTracker } from './session-tracker.ts'

const UNKNOWN = withHiddenPayload(datagramType('unknown', [], null))
/** raknet-node closes a connection with this id alone in a datagram. */
const BARE_DISCONNECTION = datagramType('disconnection_notification', [], null)

export const RAKNET_TYPES: readonly RecordType[] = [
  ...OFFLINE_TYPES,
  FRAME_SET,
  ACK,
  NACK,
  BARE_DISCONNECTION,
  UNKNOWN,
  ...CONTROL_TYPES,
  ...QUERY_TYPES,
]

/** Finds RakNet among UDP datagrams by their content, and emits a record for each. */
export class RakNetDissector {
  private readonly sessions: SessionTracker
  private readonly queries: QueryDissector
  private readonly recogniser = new Recogniser()

  /** Whatever passes through one of `forcedPorts` is read as RakNet. */
  constructor(
    private readonly context: TransportContext,
    private readonly forcedPorts: readonly number[],
    unreadable: UnreadableLog = new UnreadableLog(),
  ) {
    this.sessions = new SessionTracker(context, forcedPorts, unreadable)
    this.queries = new QueryDissector(context.recorder)
  }

  /** Returns whether the datagram was clearly RakNet, or a query. */
  datagram(datagram: Datagram): boolean {
    const { bytes } = datagram
    const layout = bytes[0] < IS_VALID ? offlineLayoutOf(bytes) : null
    if (layout !== null) this.offline(datagram, layout)
    else if (this.queries.datagram(datagram)) return true
    else if (bytes[0] >= IS_VALID && this.isConnected(datagram)) this.connected(datagram)
    else return false
    this.sessions.sweep()
    return true
  }

  /** Takes a datagram that no dissector has claimed, if its flow, its port or a magic says that it is RakNet's. */
  stray(datagram: Datagram): void {
    const { bytes, source, destination } = datagram
    const isForced = this.forcedPorts.includes(source.port) || this.forcedPorts.includes(destination.port)
    if (isForced ? bytes[0] >= IS_VALID : hasUsualFlags(bytes) && this.sessions.isOnServerPort(datagram)) {
      return this.connected(datagram)
    }
    const first = this.sessions.firstViewOf(datagram)
    const session = this.sessions.find(first)
    const isOtherGame = hasMagic(bytes)
    if (session === undefined && !isForced && !isOtherGame) return
    const side = session?.sideOf(first) ?? null
    const isDisconnection = session !== undefined && bytes.length === 1 && bytes[0] === DISCONNECTION_ID
    const record = this.context.recorder.begin(
      isDisconnection ? BARE_DISCONNECTION : UNKNOWN,
      datagram,
      side,
      bytes,
      datagram.missing,
    )
    if (isDisconnection) {
      session.disconnect(session.sideOf(datagram))
      record.report(RAKNET_PROBLEMS.unknown, 'sent outside a frame, where RakNet does not define it', 0)
    } else if (isOtherGame) {
      record.report(RAKNET_PROBLEMS.unknown, `has RakNet's magic under the id 0x${bytes.toString('hex', 0, 1)}`, 0)
    } else if (datagram.missing === 0) {
      record.report(RAKNET_PROBLEMS.invalid, "has neither RakNet's magic nor the flags of a datagram (byte 0)", 0)
    }
    record.emit()
  }

  /** Reads the content of one frame that comes from no capture. */
  message(bytes: Buffer): void {
    const session = this.sessions.open(datagramFromNowhere(bytes), true)
    session.deliver(session.connection.sides[0], bytes, 0, [NO_ORIGIN.stamp.number])
  }

  end(stamp: Stamp): void {
    this.sessions.end(stamp)
  }

  private isConnected(datagram: Datagram): boolean {
    const session = this.sessions.find(this.sessions.firstViewOf(datagram))
    return session !== undefined || this.recogniser.fits(datagram.bytes, datagram.missing)
  }

  private offline(datagram: Datagram, layout: OfflineLayout): void {
    this.sessions.tick(datagram.stamp)
    const first = layout.direction === null ? datagram : this.sessions.place(datagram, layout)
    const session = layout.direction === null ? null : this.sessions.forHandshake(first, layout.direction)
    const record = this.context.recorder.begin(
      layout.type,
      datagram,
      session?.sideOf(first) ?? null,
      datagram.bytes,
      datagram.missing,
    )
    const isWhole = readMessage(record, layout)
    const fields = record.unmasked()
    if (session !== null && fields !== null) this.sessions.learn(session, layout, fields)
    if (isWhole && fields !== null) session?.receiverLimits.handshake(record, layout, fields)
    showProxiedClient(record, session?.connection, datagram)
    record.emit()
  }

  private connected(datagram: Datagram): void {
    const { bytes, missing } = datagram
    const type = bytes[0] & IS_ACK ? ACK : bytes[0] & IS_NACK ? NACK : FRAME_SET
    this.sessions.tick(datagram.stamp)
    const first = this.sessions.place(datagram, null)
    const session = this.sessions.forConnected(first, type === FRAME_SET)
    const side = session.sideOf(first)
    session.connection.silence.heard(side.index, datagram.stamp, type !== FRAME_SET)
    const set: FrameSet = { sequence: NONE, frames: [] }
    const ranges: DatagramRange[] = []
    const record = this.context.recorder.begin(type, datagram, side, bytes, missing)
    const isWhole = record.read(RAKNET_PROBLEMS, (cursor) => {
      if (type === FRAME_SET) readFrameSet(cursor, set)
      else readAcknowledgement(cursor, ranges)
      reportSpareBytes(record, cursor)
    })
    const overflow = this.sessions.keepAlive(first, session)
    if (overflow !== null) record.addProblem(overflow)
    showProxiedClient(record, session.connection, datagram)
    if (type === ACK) session.streamOf(peerOf(side)).acknowledge(record, ranges)
    const fresh = set.sequence === NONE ? null : session.streamOf(side).arrive(record, set, isWhole)
    if (fresh !== null) {
      const hasAllDatagrams = session.fromStart && session.streamOf(side).window.lastUnread === -Infinity
      session.receiverLimits.frameSet(record, fresh, hasAllDatagrams)
    }
    const { parent } = record.emit()
    if (fresh !== null) session.reassemble(side, fresh, set.sequence, parent)
    if (session.isDisconnected) this.sessions.keepAlive(first, session)
    session.expire()
  }
}

function showProxiedClient(record: RecordBuilder, connection: Connection | undefined, { proxiedFor }: Datagram): void {
  if (proxiedFor === null) return
  record.annotate(PROXY_CLIENT, proxiedFor.text)
  if (connection !== undefined) connection.proxiedFor ??= proxiedFor
}
