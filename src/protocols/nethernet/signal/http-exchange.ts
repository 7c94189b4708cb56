import type { Origin } from '../../../model/origin.ts'
import type { Problem } from '../../../model/problem.ts'
import type { RecordBuilder, Recorder } from '../../../records/recorder.ts'
import type { SessionTable } from '../session-table.ts'
import { otherPeer, type SessionEnd } from '../session.ts'
import type { HttpMessage } from './http-reader.ts'
import { HTTP_REQUEST, HTTP_RESPONSE, methodOf, readHttp, type BodyUse } from './http-records.ts'
import { errorCode, SIGNAL_FAULTS, type SignalDissector } from './signal-dissector.ts'
import { bodySignal } from './signal-text.ts'

/**
 * The messages of one TCP connection. `GET /v1/join` asks for the server's data. `POST /v1/join/ID` starts a session
 * with its offer, and gets the answer or an error code. Clients wait for each response before they ask again.
 */
export class HttpExchange {
  /** Who sent the latest request, if it was an offer. */
  private offerer: SessionEnd | null = null

  constructor(
    private readonly recorder: Recorder,
    private readonly sessions: SessionTable,
    private readonly signals: SignalDissector,
  ) {}

  /** `cause` says why the message is not whole. */
  request(origin: Origin, message: HttpMessage, cause: Problem | null): void {
    const { head, body, bytes } = message
    const isOffer =
      head === null ? bytes.indexOf('POST ') === 0 : methodOf(head) === 'POST' && head.url.startsWith('/v1/join')
    const record = this.recorder.begin(HTTP_REQUEST, origin, null, bytes)
    const sender = (this.offerer = isOffer ? this.sessions.offerer(body, record) : null)
    sender?.session.settleRoles(sender, 'c2s')
    const carried = finishRecord(record, message, sender, isOffer ? 'signal' : 'text', cause)
    if (isOffer && body.length > 0)
      this.signals.dissect(carried, sender, bodySignal('CONNECTREQUEST', body, cause !== null), record.frames)
  }

  response(origin: Origin, message: HttpMessage, cause: Problem | null): void {
    const { head, body, bytes } = message
    const sender = this.offerer && otherPeer(this.offerer)
    const isSuccess = head !== null && head.statusCode >= 200 && head.statusCode < 300
    const use = !isSuccess ? 'text' : sender === null ? 'server_data' : 'signal'
    const record = this.recorder.begin(HTTP_RESPONSE, origin, null, bytes)
    const carried = finishRecord(record, message, sender, use, cause)
    if (use !== 'signal' || body.length === 0) return
    const verb = errorCode(body) === null ? 'CONNECTRESPONSE' : 'CONNECTERROR'
    this.signals.dissect(carried, sender, bodySignal(verb, body, cause !== null), record.frames)
  }
}

function finishRecord(
  record: RecordBuilder,
  message: HttpMessage,
  sender: SessionEnd | null,
  use: BodyUse,
  cause: Problem | null,
): Origin {
  if (message.frames.length > 0) record.frames = message.frames
  record.side = sender?.side ?? null
  record.read(SIGNAL_FAULTS, (cursor) => readHttp(cursor, record.type, message, use))
  if (cause !== null) record.addProblem(cause)
  return record.emit()
}
