// The records with which one end refuses or ends a connection.
import type { SideView } from '../../model/connection.ts'
import type { Fields } from '../../model/field.ts'
import type { LayerRecord } from '../../model/record.ts'
import { cut, quote } from '../../support/text.ts'
import type { Moment } from './moment.ts'

/** The game's disconnect screen shows far fewer characters than this. */
const LONGEST_MESSAGE = 2000

export interface Termination {
  readonly kind: 'disconnect' | 'transfer' | 'login_failed' | 'refused' | 'failed' | 'closed'
  /** What the sender did. It completes a sentence that starts with "the server" or "the client". */
  readonly action: string
  /** The protocol's own name for the cause. */
  readonly reason?: string
  readonly message?: string
}

export interface SeenTermination extends Termination {
  readonly sender: SideView
  readonly moment: Moment
}

type TerminationReader = (fields: Fields | null) => Termination | null

const text = (fields: Fields | null, name: string, parent?: number): string =>
  cut(fields?.textOf(name, parent) ?? '', LONGEST_MESSAGE)
const closed = (how: string): Termination => ({ kind: 'closed', action: `closed the connection (${how})` })
const refused = (reason: string, why: string): Termination => ({
  kind: 'refused',
  action: `refused the connection: ${why}`,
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

const READERS: ReadonlyMap<string, TerminationReader> = new Map<string, TerminationReader>([
  ...Object.entries(REFUSALS).map(([name, why]): [string, TerminationReader] => [name, () => refused(name, why)]),
  [
    'incompatible_protocol_version',
    (fields) => refused('incompatible_protocol_version', `it speaks RakNet version ${text(fields, 'raknet_version')}`),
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

/** A packet to or from a second split-screen player does not end the connection. */
export function terminationIn(record: LayerRecord): Termination | null {
  const read = READERS.get(record.type.name)
  if (read === undefined || record.header?.sender || record.header?.target) return null
  return read(record.fields())
}

function readDisconnect(fields: Fields | null): Termination {
  const [reason, message] = [text(fields, 'reason'), text(fields, 'message')]
  const named = reason === '' || reason === 'unknown' ? '' : ` (${reason})`
  return {
    kind: 'disconnect',
    action: `sent Disconnect${named}${message && `: ${quote(message, LONGEST_MESSAGE)}`}`,
    ...(reason && { reason }),
    ...(message && { message }),
  }
}

function readTransfer(fields: Fields | null): Termination {
  const address = text(fields, 'server_address')
  const target = address && ` to ${quote(address)}, port ${text(fields, 'port')}`
  return { kind: 'transfer', action: `transferred the player${target}` }
}

function readPlayStatus(fields: Fields | null): Termination | null {
  const reason = text(fields, 'status')
  if (!reason.startsWith('failed_')) return null
  const why = LOGIN_FAILURES[reason]
  return { kind: 'login_failed', action: `refused the login (play_status ${reason})${why ? `: ${why}` : ''}`, reason }
}

function readConnectError(fields: Fields | null): Termination {
  const reason = text(fields, 'error')
  return { kind: 'refused', action: `signalled a connect error${reason && `: ${reason}`}`, ...(reason && { reason }) }
}

function readHttpResponse(fields: Fields | null): Termination | null {
  const status = text(fields, 'status')
  return Number(status) >= 400 ? refused(`http_${status}`, `it answered the offer with HTTP status ${status}`) : null
}

function readAlert(fields: Fields | null): Termination | null {
  const reason = text(fields, 'description')
  if (reason === 'close_notify') return closed('DTLS close_notify')
  return text(fields, 'level') === 'fatal'
    ? { kind: 'failed', action: `sent a fatal DTLS alert: ${reason}`, reason }
    : null
}

function readAbort(fields: Fields | null): Termination {
  const [cause] = fields?.children(fields.child('causes')) ?? []
  if (cause === undefined) return closed('SCTP ABORT')
  const [reason, message] = [text(fields, 'cause', cause), text(fields, 'reason', cause)]
  return { ...closed(`SCTP ABORT, ${message ? quote(message) : reason}`), reason, ...(message && { message }) }
}
