import { count } from '../../../support/count.ts'
import type { Origin } from '../../../model/origin.ts'
import { faultsAs, type Finding } from '../../../model/problem.ts'
import type { RecordType } from '../../../model/record.ts'
import type { Recorder } from '../../../model/recorder.ts'
import type { KeyStore } from '../../keys/key-store.ts'
import { moveTo, PathTable, type Packet } from '../path-table.ts'
import { NETHERNET_PROBLEMS } from '../problems.ts'
import type { SessionTable } from '../session-table.ts'
import { otherPeer, type Peer } from '../session.ts'
import { DtlsState, HANDSHAKE_EPOCH, NO_HANDSHAKE } from './dtls-state.ts'
import type { Plaintext } from './epoch-keys.ts'
import { CONTENT, firstRecord, startsWithPlainHeader, type WireRecord } from './framing.ts'
import { fragmentBytes, messageOf, readFragment, type Hello } from './handshake.ts'
import { addRecordNumber } from './record-number.ts'
import { closedType, CONTENTS, ENCRYPTED_HANDSHAKE, markClosed, mayHoldData, UNKNOWN_RECORD } from './records.ts'

const { authFailed, copy, dtlsMalformed, noKey, wrongKey } = NETHERNET_PROBLEMS
const FAULTS = faultsAs(dtlsMalformed)

/** Reads DTLS records, and hands on the application data of those that it can open. */
export class DtlsDissector {
  /** New ufrags on a path do not take its DTLS records from their session. Only a new handshake does. */
  private readonly securedPaths = new PathTable()

  constructor(
    private readonly recorder: Recorder,
    private readonly keys: KeyStore,
    private readonly sessions: SessionTable,
    private readonly checkedPaths: PathTable,
    private readonly onData: (origin: Origin, sender: Peer, bytes: Buffer) => void,
  ) {}

  dissect(packet: Packet): boolean {
    const { bytes, missing } = packet
    // RFC 7983 gives DTLS these first bytes. On a flow that is not known, it takes a whole plain header.
    if (!(bytes[0] >= 20 && bytes[0] <= 63)) return false
    if (this.senderOf(packet) === null) {
      const record = startsWithPlainHeader(bytes) ? firstRecord(bytes, missing) : null
      if (record === null || record.lacking > missing) return false
    }
    for (let rest = bytes; rest.length > 0;) {
      const record = firstRecord(rest, missing)
      if (record === null || record.lacking > missing) {
        this.unframed(packet, rest, record)
        break
      }
      this.record(packet, record)
      rest = rest.subarray(record.bytes.length)
    }
    return true
  }

  private senderOf(packet: Packet): Peer | null {
    return this.securedPaths.senderOf(packet) ?? this.checkedPaths.senderOf(packet)
  }

  private unframed(packet: Packet, bytes: Buffer, record: WireRecord | null): void {
    this.recorder.begin(UNKNOWN_RECORD, packet, this.senderOf(packet)?.side ?? null, bytes, packet.missing)
    if (record !== null) {
      this.recorder.report(dtlsMalformed, `the record ends ${count(record.lacking, 'byte')} after its datagram`, 0)
    } else if (packet.missing === 0) {
      this.recorder.report(dtlsMalformed, 'these bytes of the datagram start with no DTLS header', 0)
    }
    this.recorder.emit()
  }

  private record(packet: Packet, record: WireRecord): void {
    const { plain, bytes, headerBytes, lacking } = record
    const sender = this.senderOf(packet)
    if (plain?.epoch === 0) {
      return this.content(packet, sender, record, { ...plain, content: bytes.subarray(headerBytes) })
    }
    if (lacking > 0) return this.closed(packet, sender, record, null)
    if (sender === null) return this.closed(packet, sender, record, NO_HANDSHAKE)
    sender.session.connection.encrypted = true
    const result = this.stateOf(sender).open(sender.side.index, record)
    if ('kind' in result) this.closed(packet, sender, record, result)
    else this.content(packet, sender, record, result)
  }

  /** `refusal` is null for a record that the capture cut. */
  private closed(packet: Packet, sender: Peer | null, record: WireRecord, refusal: Finding | null): void {
    const { recorder } = this
    const { plain } = record
    const epoch = plain?.epoch ?? (sender && this.stateOf(sender).epochOf(sender.side.index, record))
    const type = closedType(plain === null && epoch === HANDSHAKE_EPOCH ? CONTENT.handshake : plain?.type)
    const sequence = plain?.sequence ?? null
    recorder.begin(type, packet, null, record.bytes, record.lacking)
    recorder.read(FAULTS, (cursor) => {
      addRecordNumber(cursor, epoch, sequence)
      markClosed(cursor, type)
      cursor.take(cursor.left)
    })
    if (refusal !== null) this.refuse(type, refusal)
    if (sender !== null) {
      // A damaged copy must not make the sound one that follows look like a repeat.
      const isSound = refusal?.kind !== authFailed
      if (isSound && mayHoldData(type)) this.checkForCopy(sender, record, sequence)
      this.attribute(packet, sender, isSound && plain?.type === CONTENT.alert)
    }
    recorder.emit()
  }

  private refuse(type: RecordType, { kind, message }: Finding): void {
    // No game packet hides in the handshake, and many key logs have no secret for it.
    if (type === ENCRYPTED_HANDSHAKE && kind !== authFailed) return
    // A log that grows during the run would otherwise earn both kinds of advice.
    this.recorder.report(kind === wrongKey && this.recorder.problems.has(noKey.code) ? noKey : kind, message)
  }

  private content(packet: Packet, sender: Peer | null, record: WireRecord, plaintext: Plaintext): void {
    const { recorder } = this
    const { type, epoch, sequence, content } = plaintext
    if (type === CONTENT.handshake) return this.handshake(packet, sender, record, plaintext)
    const known = type === CONTENT.applicationData && epoch === 0 ? undefined : CONTENTS[type]
    recorder.begin(known?.type ?? UNKNOWN_RECORD, packet, null, content, record.lacking)
    recorder.read(FAULTS, (cursor) => {
      addRecordNumber(cursor, epoch, sequence)
      known?.read(cursor)
    })
    recorder.length = record.bytes.length + record.lacking
    if (known === undefined) recorder.report(dtlsMalformed, `content of type ${type} has no place in epoch ${epoch}`)
    if (sender === null) return recorder.emit()
    const isNewData = mayHoldData(recorder.type) && !this.checkForCopy(sender, record, sequence)
    this.attribute(packet, sender, type === CONTENT.alert && epoch > 0)
    recorder.emit()
    if (isNewData && content.length > 0) this.onData(packet, sender, content)
  }

  /** Each message of the record, or fragment of one, is a record of its own. */
  private handshake(packet: Packet, sender: Peer | null, record: WireRecord, plaintext: Plaintext): void {
    const { recorder } = this
    const { epoch, sequence } = plaintext
    let rest = plaintext.content
    do {
      const size = fragmentBytes(rest)
      const fragment = rest.subarray(0, size)
      const hello: Hello = { messageSequence: 0 }
      recorder.begin(messageOf(fragment).type, packet, null, fragment, Math.min(size - fragment.length, record.lacking))
      recorder.read(FAULTS, (cursor) => {
        addRecordNumber(cursor, epoch, sequence)
        readFragment(cursor, hello, record.plain === null)
      })
      if (epoch === 0) sender = this.learn(packet, sender, hello)
      if (sender !== null) this.attribute(packet, sender, false)
      recorder.emit()
      rest = rest.subarray(size)
    } while (rest.length > 0)
  }

  /** Gives the hello's sender, who may be one end of a new session. */
  private learn(packet: Packet, sender: Peer | null, hello: Hello): Peer | null {
    const { clientRandom, serverRandom, suite, messageSequence } = hello
    if (clientRandom !== undefined) {
      if (sender === null || !this.stateOf(sender).continuesWith(clientRandom, messageSequence)) {
        sender = this.newHandshake(packet, sender)
      }
      this.stateOf(sender).clientHello(sender.side.index, clientRandom)
    } else if (sender !== null && serverRandom !== undefined && suite !== undefined) {
      this.stateOf(sender).serverHello(sender.side.index, serverRandom, suite)
    }
    return sender
  }

  /** It belongs to the session of the path's latest ICE check, unless that has had a handshake already. */
  private newHandshake(packet: Packet, former: Peer | null): Peer {
    const checked = this.checkedPaths.senderOf(packet)
    if (former !== null) this.sessions.forget(former.session)
    if (checked !== null && checked.session.dtls === null) return checked
    const sender = this.sessions.open('webrtc', packet)
    if (checked !== null) {
      this.sessions.setUfrags(sender, checked.ufrag, otherPeer(checked).ufrag)
      if (checked.side.direction !== null) sender.session.presumeRoles(sender, checked.side.direction)
    }
    this.checkedPaths.bind(packet, sender)
    return sender
  }

  /** Puts the record that is being built on its side, and keeps the session and its path fresh. */
  private attribute(packet: Packet, sender: Peer, closes: boolean): void {
    const { session, side } = sender
    const isNowLive = this.stateOf(sender).isEstablished && session.stage === 'opening'
    this.recorder.side = side
    this.sessions.heard(session, packet.stamp, closes ? 'closed' : isNowLive ? 'live' : session.stage)
    this.securedPaths.bind(packet, sender)
    moveTo(packet, sender)
  }

  private checkForCopy(sender: Peer, record: WireRecord, sequence: number | null): boolean {
    const isCopy = this.stateOf(sender).isCopy(sender.side.index, record, sequence)
    if (isCopy) this.recorder.report(copy, 'the same record was seen before, so this one is a copy and not a resend')
    return isCopy
  }

  private stateOf({ session }: Peer): DtlsState {
    return (session.dtls ??= new DtlsState(this.keys))
  }
}
