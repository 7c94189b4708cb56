import type { Cursor } from '../../../model/cursor.ts'
import type { Origin } from '../../../model/origin.ts'
import { faultsAs } from '../../../model/problem.ts'
import type { RecordBuilder, Recorder } from '../../../records/recorder.ts'
import type { RecordType } from '../../../model/record.ts'
import { NETHERNET_PROBLEMS } from '../problems.ts'
import type { SessionTable } from '../session-table.ts'
import type { SessionEnd } from '../session.ts'
import { addCandidate } from './candidate.ts'
import * as records from './records.ts'
import { addSdp } from './sdp.ts'
import type { Signal } from './signal-text.ts'

const MALFORMED = NETHERNET_PROBLEMS.signalMalformed
export const SIGNAL_FAULTS = faultsAs(MALFORMED)

const TYPES = new Map<string | null, RecordType>([
  ['CONNECTREQUEST', records.CONNECT_REQUEST],
  ['CONNECTRESPONSE', records.CONNECT_RESPONSE],
  ['CANDIDATEADD', records.CANDIDATE_ADD],
  ['CONNECTERROR', records.CONNECT_ERROR],
])

/** Reads the signals that LAN discovery and HTTP carry, and tells their session its roles and ufrags. */
export class SignalDissector {
  constructor(
    private readonly recorder: Recorder,
    private readonly sessions: SessionTable,
  ) {}

  /** The sender of a LAN signal between these network ids. */
  senderOf(record: RecordBuilder, { verb, connectionId }: Signal, from: string, to: string): SessionEnd | null {
    if (connectionId === null || !TYPES.has(verb)) return null
    const sender = this.sessions.signaller(connectionId, from, to, record)
    const { session, side } = sender
    this.sessions.heard(session, record)
    // The first signal may have gone to a broadcast address.
    if (!session.isChecked) side.endpoint = record.origin.source
    if (verb === 'CONNECTREQUEST') session.settleRoles(sender, 'c2s')
    if (verb === 'CONNECTRESPONSE') session.settleRoles(sender, 's2c')
    return sender
  }

  dissect(origin: Origin, sender: SessionEnd | null, signal: Signal, frames?: readonly number[]): void {
    if (signal.isPartial && signal.bytes.length === signal.dataStart) return
    const type = TYPES.get(signal.verb) ?? records.UNKNOWN_SIGNAL
    const record = this.recorder.begin(type, origin, sender?.side ?? null, signal.bytes)
    if (frames !== undefined) record.frames = frames
    // A signal that the capture cut short is not reported as malformed.
    const judged = signal.isPartial ? null : record
    record.read(SIGNAL_FAULTS, (cursor) => {
      readEnvelope(cursor, type, signal)
      if (signal.verb === null) judged?.reportAt(MALFORMED, '', 0, 'does not start with a verb and a connection id')
      this.readData(cursor, type, sender, judged)
    })
    record.emit()
  }

  private readData(cursor: Cursor, type: RecordType, sender: SessionEnd | null, judged: RecordBuilder | null): void {
    const { tape, offset, left } = cursor
    if (type === records.CONNECT_REQUEST || type === records.CONNECT_RESPONSE) {
      const ufrag = addSdp(tape, offset, judged)
      if (sender !== null && ufrag !== null) this.sessions.setUfrags(sender, ufrag)
      return cursor.text(records.SDP, left)
    }
    if (type === records.CANDIDATE_ADD) {
      if (!addCandidate(tape, cursor.take(left), cursor.end))
        judged?.reportAt(MALFORMED, '', offset, 'holds no candidate')
      return
    }
    if (type === records.CONNECT_ERROR) {
      const code = errorCode(cursor.bytes.subarray(offset))
      if (code !== null) return tape.add(records.ERROR, cursor.take(left), cursor.end, code)
      judged?.reportAt(MALFORMED, records.ERROR.name, offset, 'is not a decimal code')
    }
    cursor.text(records.TEXT, left)
  }
}

export function errorCode(data: Buffer): number | null {
  const text = data.toString('latin1').trim()
  return /^\d{1,9}$/.test(text) ? Number(text) : null
}

function readEnvelope(cursor: Cursor, type: RecordType, { verb, connectionId, dataStart }: Signal): void {
  if (verb !== null && connectionId !== null) {
    const idStart = verb.length + 1
    if (type === records.UNKNOWN_SIGNAL) cursor.text(records.VERB, verb.length)
    cursor.tape.addBig(records.CONNECTION_ID, idStart, idStart + connectionId.length, BigInt(connectionId))
  }
  cursor.offset = dataStart
}
