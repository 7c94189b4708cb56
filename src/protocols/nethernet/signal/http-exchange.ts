import type { Origin } from '../../../model/origin.ts'
import type { Finding } from '../../../model/problem.ts'
import type { Recorder } from '../../../model/recorder.ts'
import type { SessionTable } from '../session-table.ts'
import { otherPeer, type Peer } from '../session.ts'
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
  private offerer: Peer | null = null

  constructor(
    private readonly recorder: Recorder,
    private readonly sessions: SessionTable,
    private readonly signals: SignalDissector,
  ) {}

  /** `flaw` says why the message is not whole. */
  request(origin: Origin, message: HttpMessage, flaw: Finding | null): void {
    const { head, body, bytes } = message
    const isOffer =
      head === null ? bytes.indexOf('POST ') === 0 : methodOf(head) === 'POST' && head.url.startsWith('/v1/join')
    this.recorder.begin(HTTP_REQUEST, origin, null, bytes)
    const sender = (this.offerer = isOffer ? this.sessions.open('nethernet', origin) : null)
    sender?.session.settleRoles(sender, 'c2s')
    this.finishRecord(message, sender, isOffer ? 'signal' : 'text', flaw)
    if (isOffer && body.length > 0)
      this.signals.dissect(origin, sender, bodySignal('CONNECTREQUEST', body, flaw !== null))
  }

  response(origin: Origin, message: HttpMessage, flaw: Finding | null): void {
    const { head, body, bytes } = message
    const sender = this.offerer && otherPeer(this.offerer)
    const isSuccess = head !== null && head.statusCode >= 200 && head.statusCode < 300
    const use = !isSuccess ? 'text' : sender === null ? 'server_data' : 'signal'
    this.recorder.begin(HTTP_RESPONSE, origin, null, bytes)
    this.finishRecord(message, sender, use, flaw)
    if (use !== 'signal' || body.length === 0) return
    const verb = errorCode(body) === null ? 'CONNECTRESPONSE' : 'CONNECTERROR'
    this.signals.dissect(origin, sender, bodySignal(verb, body, flaw !== null))
  }

  private finishRecord(message: HttpMessage, sender: Peer | null, use: BodyUse, flaw: Finding | null): void {
    const { recorder } = this
    recorder.side = sender?.side ?? null
    recorder.read(SIGNAL_FAULTS, (cursor) => readHttp(cursor, recorder.type, message, use))
    if (flaw !== null) recorder.report(flaw.kind, flaw.message)
    recorder.emit()
  }
}
