// The records with which one end refuses or ends a connection.
import type { Side } from '../../model/connection.ts'
import { cut, quote } from '../../support/quote.ts'
import type { DissectedRecord } from '../../model/record.ts'
import type { Fields } from '../../model/fields.ts'
import type { Moment } from './moment.ts'

/** Far more than a screen of the game holds. */
const LONGEST_MESSAGE = 2000

export interface Farewell {
  readonly kind: 'disconnect' | 'transfer' | 'login_failed' | 'refused' | 'failed' | 'closed'
  /** What the sender did, to follow "the server". */
  readonly deed: string
  /** The protocol's own name for the cause. */
  readonly reason?: string
  readonly message?: string
}

export interface SeenFarewell extends Farewell {
  readonly sender: Side
  readonly moment: Moment
}

type Reader = (tape: Fields | null) => Farewell | null

const text = (tape: Fields | null, name: string): string => cut(tape?.textOf(name) ?? '', LONGEST_MESSAGE)
const closed = (how: string): Farewell => ({ kind: 'closed', deed: `closed the connection (${how})` })
const refused = (reason: string, why: string): Farewell => ({
  kind: 'refused',
  deed: `refused the connection: ${why}`,
  reason,
})

const REFUSALS = {
  connection_attempt_failed: 'the attempt failed',
  already_connected: 'it already has a connection with this client',
  no_free_incoming_connections: 'it is full',
  connection_banned: 'the client is banned',
  ip_recently_connected: 'this address connected too recently',
  invalid_password: 'the RakNet password is wrong',
}

const LOGIN_FAILURES: Readonly<Record<string, string | undefined>> = {
  failed_client: "the client's version is too old",
  failed_spawn: "the server's version is too old",
  failed_server_full: 'it is full',
}

const READERS: ReadonlyMap<string, Reader> = new Map<string, Reader>([
  ...Object.entries(REFUSALS).map(([name, why]): [string, Reader] => [name, () => refused(name, why)]),
  [
    'incompatible_protocol_version',
    (tape) => refused('incompatible_protocol_version', `it speaks RakNet version ${text(tape, 'raknet_version')}`),
  ],
  ['disconnection_notification', () => closed("RakNet's Disconnection Notification")],
  ['connect_error', readConnectError],
  ['http_response', readHttpResponse],
  ['alert', readAlert],
  ['encrypted_alert', () => closed('an encrypted DTLS alert')],
  ['abort', readAbort],
  ['shutdown', () => closed('SCTP SHUTDOWN')],
  ['disconnect', readDisconnect],
  ['transfer', readTransfer],
  ['play_status', readPlayStatus],
])

/** What is said to or by a second player on a split screen does not end the connection. */
export function farewellIn(record: DissectedRecord): Farewell | null {
  const read = READERS.get(record.type.name)
  if (read === undefined || record.header?.sender || record.header?.target) return null
  return read(record.fields())
}

function readDisconnect(tape: Fields | null): Farewell {
  const [reason, message] = [text(tape, 'reason'), text(tape, 'message')]
  const named = reason === '' || reason === 'unknown' ? '' : ` (${reason})`
  return {
    kind: 'disconnect',
    deed: `sent Disconnect${named}${message && `: ${quote(message, LONGEST_MESSAGE)}`}`,
    ...(reason && { reason }),
    ...(message && { message }),
  }
}

function readTransfer(tape: Fields | null): Farewell {
  const address = text(tape, 'server_address')
  const target = address && ` to ${quote(address)}, port ${text(tape, 'port')}`
  return { kind: 'transfer', deed: `transferred the player${target}` }
}

function readPlayStatus(tape: Fields | null): Farewell | null {
  const reason = text(tape, 'status')
  if (!reason.startsWith('failed_')) return null
  const why = LOGIN_FAILURES[reason]
  return { kind: 'login_failed', deed: `refused the login (play_status ${reason})${why ? `: ${why}` : ''}`, reason }
}

function readConnectError(tape: Fields | null): Farewell {
  const reason = text(tape, 'error')
  return { kind: 'refused', deed: `signalled a connect error${reason && `: ${reason}`}`, ...(reason && { reason }) }
}

function readHttpResponse(tape: Fields | null): Farewell | null {
  const status = text(tape, 'status')
  return Number(status) >= 400 ? refused(`http_${status}`, `it answered the offer with HTTP status ${status}`) : null
}

function readAlert(tape: Fields | null): Farewell | null {
  const reason = text(tape, 'description')
  if (reason === 'close_notify') return closed('DTLS close_notify')
  return text(tape, 'level') === 'fatal' ? { kind: 'failed', deed: `sent a fatal DTLS alert: ${reason}`, reason } : null
}

function readAbort(tape: Fields | null): Farewell {
  const [cause] = tape?.children(tape.child('causes')) ?? []
  if (tape === null || cause === undefined) return closed('SCTP ABORT')
  const [reason, message] = [tape.textOf('cause', cause), cut(tape.textOf('reason', cause), LONGEST_MESSAGE)]
  return { ...closed(`SCTP ABORT, ${message ? quote(message) : reason}`), reason, ...(message && { message }) }
}
