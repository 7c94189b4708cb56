// RakNet's control messages: all that frames carry apart from batches.
import type { Cursor } from '../../model/cursor.ts'
import { field, list, type Field, type Fields } from '../../model/field.ts'
import type { Direction } from '../../model/json.ts'
import { withHiddenPayload, recordType, type RecordType } from '../../model/record.ts'
import { addressField, guidField, ID, readAddress, type MessageLayout } from './layout.ts'

export const CONNECTION_REQUEST_ID = 0x09
export const REQUEST_ACCEPTED_ID = 0x10
export const DISCONNECTION_ID = 0x15

const TIME = field('time', 'long')
const PING_TIME = field('ping_time', 'long')
const PONG_TIME = field('pong_time', 'long')
const CLIENT_GUID = guidField('client_guid')
const SERVER_GUID = guidField('server_guid')
const SECURITY = field('security', 'bool')
const PASSWORD = field('password', 'bytes', { secrecy: 'secret' })
const CLIENT_ADDRESS = addressField('client_address')
const SERVER_ADDRESS = addressField('server_address')
const SYSTEM_INDEX = field('system_index', 'integer')
const SYSTEM_ADDRESS = addressField('')
const SYSTEM_ADDRESSES = list('system_addresses', SYSTEM_ADDRESS)
const TWO_TIMES = 8 + 8

interface ControlLayout extends MessageLayout {
  /** The message's direction, if only one end sends it. */
  readonly direction: Direction | null
}

function layout(
  name: string,
  body: readonly Field[],
  read: MessageLayout['read'],
  direction: Direction | null = null,
): ControlLayout {
  const describe = (fields: Fields): string =>
    body.length === 0 ? '' : `${body[0].name} ${fields.textOf(body[0].name)}`
  return { type: recordType('control', name, [ID, ...body], describe), read, direction }
}

/** A message with no body, or one that the game never sends. */
function nameOnly(name: string): ControlLayout {
  return layout(name, [], () => {})
}

function readTimes(cursor: Cursor): void {
  cursor.u64(PING_TIME)
  cursor.u64(PONG_TIME)
}

/** There are 10 addresses or 20, and no count. */
function readAddressesAndTimes(cursor: Cursor): void {
  cursor.open(SYSTEM_ADDRESSES)
  while (cursor.left + cursor.missing > TWO_TIMES) readAddress(cursor, SYSTEM_ADDRESS)
  cursor.close()
  readTimes(cursor)
}

function readRequest(cursor: Cursor): void {
  cursor.u64(CLIENT_GUID)
  cursor.u64(TIME)
  cursor.u8(SECURITY)
  if (cursor.left > 0) cursor.run(PASSWORD, cursor.left)
}

function readAccepted(cursor: Cursor): void {
  readAddress(cursor, CLIENT_ADDRESS)
  cursor.u16(SYSTEM_INDEX)
  readAddressesAndTimes(cursor)
}

function readIncoming(cursor: Cursor): void {
  readAddress(cursor, SERVER_ADDRESS)
  readAddressesAndTimes(cursor)
}

const ADDRESSES_AND_TIMES: readonly Field[] = [SYSTEM_ADDRESSES, PING_TIME, PONG_TIME]

export const CONTROL_LAYOUTS: ReadonlyMap<number, ControlLayout> = new Map([
  [0x00, layout('connected_ping', [TIME], (cursor) => cursor.u64(TIME))],
  [0x03, layout('connected_pong', [PING_TIME, PONG_TIME], readTimes)],
  [0x04, nameOnly('detect_lost_connections')],
  [CONNECTION_REQUEST_ID, layout('connection_request', [CLIENT_GUID, TIME, SECURITY, PASSWORD], readRequest, 'c2s')],
  [0x0a, nameOnly('remote_system_requires_public_key')],
  [0x0b, nameOnly('our_system_requires_security')],
  [0x0c, nameOnly('public_key_mismatch')],
  [0x0e, nameOnly('snd_receipt_acked')],
  [0x0f, nameOnly('snd_receipt_loss')],
  [
    REQUEST_ACCEPTED_ID,
    layout('connection_request_accepted', [CLIENT_ADDRESS, SYSTEM_INDEX, ...ADDRESSES_AND_TIMES], readAccepted, 's2c'),
  ],
  [0x13, layout('new_incoming_connection', [SERVER_ADDRESS, ...ADDRESSES_AND_TIMES], readIncoming, 'c2s')],
  [DISCONNECTION_ID, nameOnly('disconnection_notification')],
  [0x16, nameOnly('connection_lost')],
  [0x18, layout('invalid_password', [SERVER_GUID], (cursor) => cursor.u64(SERVER_GUID), 's2c')],
  [0x1b, nameOnly('timestamp')],
  [0x1d, nameOnly('advertise_system')],
])

export const UNKNOWN_CONTROL: RecordType = withHiddenPayload(recordType('control', 'unknown', []))

export const CONTROL_TYPES: readonly RecordType[] = [
  ...[...CONTROL_LAYOUTS.values()].map(({ type }) => type),
  UNKNOWN_CONTROL,
]
