import type { Origin } from '../../../model/origin.ts'
import { faultsAs, type Problem } from '../../../model/problem.ts'
import type { RecordBuilder, Recorder } from '../../../records/recorder.ts'
import { count } from '../../../support/text.ts'
import type { MemoryBudget } from '../../../support/memory-budget.ts'
import type { KeyStore } from '../../keys/key-store.ts'
import { moveTo, noteSecondView, PathTable, type PathDatagram } from '../path-table.ts'
import { NETHERNET_PROBLEMS } from '../problems.ts'
import type { SessionTable } from '../session-table.ts'
import { otherPeer, type SessionEnd } from '../session.ts'
import { DtlsState, HANDSHAKE_EPOCH, NO_HANDSHAKE } from './dtls-state.ts'
import type { Plaintext } from './epoch-keys.ts'
import { addRecordNumber, CONTENT, firstRecord, startsWithPlainHeader, type WireRecord } from './framing.ts'
import { fragmentBytes, messageOf, readFragment, type Hello } from './handshake.ts'
import { KeyWait, type EncryptedRecord } from './key-wait.ts'
import {
  CONTENTS,
  ENCRYPTED_HANDSHAKE,
  markUndecrypted,
  mayHoldData,
  undecryptedType,
  UNKNOWN_RECORD,
} from './records.ts'

const { authFailed, copy, dtlsMalformed, noKey, wrongKey } = NETHERNET_PROBLEMS
const FAULTS = faultsAs(dtlsMalformed)

/** Reads DTLS records, and passes on the application data of those that it can decrypt. */
export class DtlsDissector {
  /** The paths that have carried DTLS. A path keeps its session when the ufrags change, until a new handshake. */
  private readonly securedPaths = new PathTable()
  private readonly waits = new Set<KeyWait>()

  constructor(
    private readonly recorder: Recorder,
    private readonly budget: MemoryBudget,
    private readonly keys: KeyStore,
    private readonly sessions: SessionTable,
    private readonly checkedPaths: PathTable,
    private readonly onData: (origin: Origin, sender: SessionEnd, bytes: Buffer | null) => void,
  ) {}

  dissect(packet: PathDatagram): boolean {
    const { bytes, missing } = packet
    // RFC 7983 assigns these first bytes to DTLS. On an unknown flow, a whole plaintext header is required.
    if (!(bytes[0] >= 20 && bytes[0] <= 63)) return false
    if (this.senderOf(packet) === null) {
      const wire = startsWithPlainHeader(bytes) ? firstRecord(bytes, missing) : null
      if (wire === null || wire.lacking > missing) return false
    }
    for (let rest = bytes; rest.length > 0;) {
      const wire = firstRecord(rest, missing)
      if (wire === null || wire.lacking > missing) {
        this.unframed(packet, rest, wire)
        break
      }
      this.record(packet, wire)
      rest = rest.subarray(wire.bytes.length)
    }
    return true
  }

  /** Offers the waiting records again, since keys may have been added or their time may be up. */
  retry(now: number): void {
    for (const wait of this.waits) wait.retry(now)
  }

  private senderOf(packet: PathDatagram): SessionEnd | null {
    return this.securedPaths.senderOf(packet) ?? this.checkedPaths.senderOf(packet)
  }

  private unframed(packet: PathDatagram, bytes: Buffer, wire: WireRecord | null): void {
    const record = this.recorder.begin(
      UNKNOWN_RECORD,
      packet,
      this.senderOf(packet)?.side ?? null,
      bytes,
      packet.missing,
    )
    if (wire !== null) {
      record.report(dtlsMalformed, `the record ends ${count(wire.lacking, 'byte')} after its datagram`, 0)
    } else if (packet.missing === 0) {
      record.report(dtlsMalformed, 'these bytes of the datagram start with no DTLS header', 0)
    }
    record.emit()
  }

  private record(packet: PathDatagram, wire: WireRecord): void {
    const { plain, bytes, headerBytes, lacking } = wire
    const sender = this.senderOf(packet)
    if (plain?.epoch === 0) {
      return this.content(packet, sender, wire, { ...plain, content: bytes.subarray(headerBytes) })
    }
    if (sender === null) return this.undecrypted(packet, sender, wire, NO_HANDSHAKE)
    if (lacking > 0) return this.undecrypted(packet, sender, wire, null)
    sender.session.connection.encrypted = true
    if (!this.keys.mayGrow) return void this.decrypt({ packet, sender, wire }, false)
    sender.session.keyWait ??= new KeyWait(this.budget, this.waits, (record, mayWait) => this.decrypt(record, mayWait))
    sender.session.keyWait.offer({ packet, sender, wire })
  }

  /** Returns false, and emits nothing, if the record may hold data and should wait for its secret. */
  private decrypt({ packet, sender, wire }: EncryptedRecord, mayWait: boolean): boolean {
    const state = this.stateOf(sender)
    const result = state.open(sender.side.index, wire)
    if ('code' in result) {
      const isData =
        wire.plain === null
          ? state.epochOf(sender.side.index, wire) > HANDSHAKE_EPOCH
          : wire.plain.type === CONTENT.applicationData
      if (mayWait && isData && (result.code === noKey.code || result.code === wrongKey.code)) return false
      this.undecrypted(packet, sender, wire, result)
    } else {
      sender.session.association?.recordNumber(sender, result.epoch, result.sequence, packet.stamp)
      this.content(packet, sender, wire, result)
    }
    return true
  }

  /** `cause` is null for a record that the capture cut. */
  private undecrypted(packet: PathDatagram, sender: SessionEnd | null, wire: WireRecord, cause: Problem | null): void {
    const { plain } = wire
    const epoch = plain?.epoch ?? (sender && this.stateOf(sender).epochOf(sender.side.index, wire))
    const type = undecryptedType(plain === null && epoch === HANDSHAKE_EPOCH ? CONTENT.handshake : plain?.type)
    const sequence = plain?.sequence ?? null
    const record = this.recorder.begin(type, packet, null, wire.bytes, wire.lacking)
    record.read(FAULTS, (cursor) => {
      addRecordNumber(cursor, epoch, sequence)
      markUndecrypted(cursor, type)
      cursor.take(cursor.left)
    })
    if (cause !== null) this.explain(record, cause)
    if (sender !== null) {
      // A damaged copy must not make the intact record that follows look like a duplicate.
      const isIntact = cause?.code !== authFailed.code
      if (isIntact && mayHoldData(type)) this.checkForCopy(record, sender, wire, sequence)
      this.attribute(record, packet, sender, isIntact && plain?.type === CONTENT.alert)
    }
    const carried = record.emit()
    if (sender !== null && cause === null && mayHoldData(type)) this.onData(carried, sender, null)
  }

  private explain(record: RecordBuilder, cause: Problem): void {
    // The handshake carries no game packets, and many key logs have no secret for it.
    if (record.type === ENCRYPTED_HANDSHAKE && cause.code !== authFailed.code) return
    // A key log that grows during the run would otherwise get both kinds of advice.
    if (cause.code === wrongKey.code && this.recorder.problems.has(noKey.code)) record.report(noKey, cause.message)
    else record.addProblem(cause)
  }

  private content(packet: PathDatagram, sender: SessionEnd | null, wire: WireRecord, plaintext: Plaintext): void {
    const { type, epoch, sequence, content } = plaintext
    if (type === CONTENT.handshake) return this.handshake(packet, sender, wire, plaintext)
    const known = type === CONTENT.applicationData && epoch === 0 ? undefined : CONTENTS[type]
    const record = this.recorder.begin(known?.type ?? UNKNOWN_RECORD, packet, null, content, wire.lacking)
    record.read(FAULTS, (cursor) => {
      addRecordNumber(cursor, epoch, sequence)
      known?.read(cursor)
    })
    record.length = wire.bytes.length + wire.lacking
    if (known === undefined) record.report(dtlsMalformed, `content of type ${type} has no place in epoch ${epoch}`)
    if (sender === null) return void record.emit()
    const isNewData = mayHoldData(record.type) && !this.checkForCopy(record, sender, wire, sequence)
    this.attribute(record, packet, sender, type === CONTENT.alert && epoch > 0)
    const carried = record.emit()
    if (isNewData && content.length > 0) this.onData(carried, sender, content)
  }

  /** Each message of the record, or fragment of one, is a record of its own. */
  private handshake(packet: PathDatagram, sender: SessionEnd | null, wire: WireRecord, plaintext: Plaintext): void {
    const { epoch, sequence } = plaintext
    let rest = plaintext.content
    do {
      const size = fragmentBytes(rest)
      const fragment = rest.subarray(0, size)
      const hello: Hello = { messageSequence: 0 }
      const record = this.recorder.begin(
        messageOf(fragment).type,
        packet,
        null,
        fragment,
        Math.min(size - fragment.length, wire.lacking),
      )
      record.read(FAULTS, (cursor) => {
        addRecordNumber(cursor, epoch, sequence)
        readFragment(cursor, hello, wire.plain === null)
      })
      if (epoch === 0) sender = this.learn(record, packet, sender, hello)
      if (sender !== null) this.attribute(record, packet, sender, false)
      record.emit()
      rest = rest.subarray(size)
    } while (rest.length > 0)
  }

  /** Returns the hello's sender, who may be one end of a new session. */
  private learn(
    record: RecordBuilder,
    packet: PathDatagram,
    sender: SessionEnd | null,
    hello: Hello,
  ): SessionEnd | null {
    const { clientRandom, serverRandom, suite, messageSequence } = hello
    if (clientRandom !== undefined) {
      if (sender === null || !this.stateOf(sender).continuesWith(clientRandom, messageSequence)) {
        sender = this.newHandshake(record, packet, sender)
      }
      this.stateOf(sender).clientHello(sender.side.index, clientRandom)
    } else if (sender !== null && serverRandom !== undefined && suite !== undefined) {
      this.stateOf(sender).serverHello(sender.side.index, serverRandom, suite)
    }
    return sender
  }

  /** The session of a new handshake: that of the path's latest ICE check, or a new one if it already had a handshake. */
  private newHandshake(record: RecordBuilder, packet: PathDatagram, former: SessionEnd | null): SessionEnd {
    const checked = this.checkedPaths.senderOf(packet)
    if (former !== null) this.sessions.end(former.session)
    if (checked !== null && checked.session.dtls === null && !checked.session.isEnded) return checked
    const sender = this.sessions.open('webrtc', record)
    if (checked !== null) {
      this.sessions.setUfrags(sender, checked.ufrag, otherPeer(checked).ufrag)
      if (checked.side.direction !== null) sender.session.presumeRoles(sender, checked.side.direction)
    }
    this.checkedPaths.bind(packet, sender)
    return sender
  }

  /** Assigns the record to its sender, and marks the session and its path as recently seen. */
  private attribute(record: RecordBuilder, packet: PathDatagram, sender: SessionEnd, disconnects: boolean): void {
    const { session, side } = sender
    const isEstablished = this.stateOf(sender).isEstablished && session.stage === 'candidate'
    record.side = side
    this.sessions.heard(session, record, disconnects ? 'disconnected' : isEstablished ? 'established' : session.stage)
    this.securedPaths.bind(packet, sender)
    if (record.problems().some(({ code }) => code === copy.code)) noteSecondView(packet, sender)
    else moveTo(packet, sender)
  }

  private checkForCopy(record: RecordBuilder, sender: SessionEnd, wire: WireRecord, sequence: number | null): boolean {
    const isCopy = this.stateOf(sender).isCopy(sender.side.index, wire, sequence)
    if (isCopy) record.report(copy, 'the same record was seen before, so this one is a copy and not a resend')
    return isCopy
  }

  private stateOf({ session }: SessionEnd): DtlsState {
    return (session.dtls ??= new DtlsState(this.keys))
  }
}
