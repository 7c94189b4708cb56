import { faultsAs } from '../../../model/problem.ts'
import type { RecordBuilder, Recorder } from '../../../records/recorder.ts'
import { moveTo, type PathDatagram, type PathTable } from '../path-table.ts'
import { NETHERNET_PROBLEMS } from '../problems.ts'
import type { SessionTable } from '../session-table.ts'
import type { SessionEnd } from '../session.ts'
import type { StunFacts } from './attributes.ts'
import { isStun, MESSAGE, readStun, stunTypeOf } from './records.ts'

export const STUN_FAULTS = faultsAs(NETHERNET_PROBLEMS.stunMalformed)

/** The receiver's ufrag, then the sender's. RFC 8839 allows each 256 characters. */
const ICE_USERNAME = /^([^:]{1,256}):([^:]{1,256})$/

/** Reads STUN, and ties a flow to its session by the ufrags in an ICE check. */
export class StunDissector {
  constructor(
    private readonly recorder: Recorder,
    private readonly sessions: SessionTable,
    private readonly paths: PathTable,
  ) {}

  /** Null if the packet is not STUN. `relayedSender` finds the session of what a TURN indication carries. */
  dissect(
    packet: PathDatagram,
    relayedSender?: (facts: StunFacts) => SessionEnd | null,
  ): (StunFacts & Pick<PathDatagram, 'parent'>) | null {
    if (!isStun(packet.bytes)) return null
    const type = packet.bytes.readUInt16BE(0)
    const facts: StunFacts = {}
    const record = this.recorder.begin(stunTypeOf(type), packet, null, packet.bytes, packet.missing)
    record.read(STUN_FAULTS, (cursor) => readStun(cursor, facts))
    const checker = type === MESSAGE.bindingRequest ? this.iceCheck(record, packet, facts) : null
    const sender = checker ?? relayedSender?.(facts) ?? this.paths.senderOf(packet)
    if (sender !== null) {
      record.side = sender.side
      this.sessions.heard(sender.session, record)
    }
    return { ...facts, parent: record.emit().parent }
  }

  private iceCheck(
    record: RecordBuilder,
    packet: PathDatagram,
    { username = '', controlling, nominates }: StunFacts,
  ): SessionEnd | null {
    const ufrags = ICE_USERNAME.exec(username)
    if (ufrags === null) return null
    const [, remote, own] = ufrags
    // A request to a STUN server may have such a username too, but it has no ICE role attribute.
    const sender =
      this.sessions.checker(own, remote) ?? (controlling === undefined ? null : this.newcomer(record, packet))
    if (sender === null) return null
    const { session } = sender
    this.sessions.setUfrags(sender, own, remote)
    if (controlling !== undefined) session.presumeRoles(sender, controlling ? 'c2s' : 's2c')
    if (session.dtls === null && (nominates || !session.isChecked)) moveTo(packet, sender)
    session.isChecked = true
    this.paths.bind(packet, sender)
    return sender
  }

  /** A session that began with DTLS on this path takes the first ufrags seen there. */
  private newcomer(record: RecordBuilder, packet: PathDatagram): SessionEnd {
    const known = this.paths.senderOf(packet)
    return known?.ufrag === null ? known : this.sessions.open('webrtc', record)
  }
}
