// The messages outside frames: pings, and the handshake up to Open Connection Reply 2.
import type { Cursor } from '../../model/cursor.ts'
import { ABSENT, field, type Field, type Fields } from '../../model/field.ts'
import type { Direction } from '../../model/json.ts'
import type { RecordType } from '../../model/record.ts'
import { addressField, datagramType, guidField, ID, readAddress, type MessageLayout } from './layout.ts'
import { describeStatus, readStatus, STATUS_FIELDS } from './server-status.ts'

export const MAGIC_BYTES = Buffer.from('00ffff00fefefefefdfdfdfd12345678', 'hex')
export const IP_AND_UDP_HEADERS = 20 + 8

const MAGIC = field('magic', 'bytes')
const TIME = field('time', 'long')
export const SERVER_GUID = guidField('server_guid')
const GUID = guidField('guid')
const SECURITY = field('security', 'bool')
export const COOKIE = field('cookie', 'integer')
const HAS_CHALLENGE = field('has_challenge', 'bool')
const PADDING = field('padding', 'integer')
const DATA = field('data', 'bytes')
const SERVER_ADDRESS = addressField('server_address')
export const CLIENT_ADDRESS = addressField('client_address')
const CLIENT_GUID = guidField('client_guid')
export const RAKNET_VERSION = field('raknet_version', 'integer')
export const MTU = field('mtu', 'integer')

export interface OfflineLayout extends MessageLayout {
  readonly magicAt: number
  /** The message's direction in a handshake. Null for a message that belongs to no connection. */
  readonly direction: Direction | null
}

interface Definition extends Partial<Pick<OfflineLayout, 'magicAt' | 'direction'>> {
  readonly fields: readonly Field[]
  readonly read: MessageLayout['read']
  readonly describe?: RecordType['describe']
}

function layout(name: string, { fields, read, magicAt = 1, direction = null, describe }: Definition): OfflineLayout {
  return { type: datagramType(name, [ID, MAGIC, ...fields], describe ?? describeHandshake), read, magicAt, direction }
}

function readMagic(cursor: Cursor): void {
  cursor.run(MAGIC, MAGIC_BYTES.length)
}

function readPadding(cursor: Cursor): void {
  const { left } = cursor
  if (left > 0) cursor.tape.add(PADDING, cursor.take(left), cursor.offset, left)
}

function describeHandshake(fields: Fields): string {
  const fact = (label: string, { name }: Field): string[] =>
    fields.child(name) === ABSENT ? [] : [`${label} ${fields.textOf(name)}`]
  return [...fact('version', RAKNET_VERSION), ...fact('MTU', MTU), ...fact('cookie', COOKIE)].join(', ')
}

const PING: Definition = {
  magicAt: 9,
  fields: [TIME, CLIENT_GUID],
  read(cursor) {
    cursor.u64(TIME)
    readMagic(cursor)
    if (cursor.left > 0) cursor.u64(CLIENT_GUID)
  },
}

const REFUSAL: Definition = {
  direction: 's2c',
  fields: [SERVER_GUID],
  read(cursor) {
    readMagic(cursor)
    cursor.u64(SERVER_GUID)
  },
}

const PONG = layout('unconnected_pong', {
  magicAt: 17,
  fields: [TIME, SERVER_GUID, ...STATUS_FIELDS],
  describe: describeStatus,
  read(cursor) {
    cursor.u64(TIME)
    cursor.u64(SERVER_GUID)
    readMagic(cursor)
    readStatus(cursor)
  },
})

export const REQUEST_1 = layout('open_connection_request_1', {
  direction: 'c2s',
  fields: [RAKNET_VERSION, PADDING, MTU],
  read(cursor) {
    readMagic(cursor)
    cursor.u8(RAKNET_VERSION)
    readPadding(cursor)
    cursor.derived(MTU, cursor.offset + cursor.missing + IP_AND_UDP_HEADERS)
  },
})

export const REPLY_1 = layout('open_connection_reply_1', {
  direction: 's2c',
  fields: [SERVER_GUID, SECURITY, COOKIE, MTU, PADDING],
  read(cursor) {
    readMagic(cursor)
    cursor.u64(SERVER_GUID)
    if (cursor.u8(SECURITY) !== 0) cursor.u32(COOKIE)
    cursor.u16(MTU)
    readPadding(cursor)
  },
})

export const REQUEST_2 = layout('open_connection_request_2', {
  direction: 'c2s',
  fields: [COOKIE, HAS_CHALLENGE, SERVER_ADDRESS, MTU, CLIENT_GUID],
  read(cursor) {
    readMagic(cursor)
    if (startsWithCookie(cursor)) {
      cursor.u32(COOKIE)
      cursor.u8(HAS_CHALLENGE)
    }
    readAddress(cursor, SERVER_ADDRESS)
    cursor.u16(MTU)
    cursor.u64(CLIENT_GUID)
  },
})

/** No flag announces the cookie. It is detected by the message's length, or else by where a valid address starts. */
function startsWithCookie({ bytes, offset, left, missing }: Cursor): boolean {
  const length = left + missing
  if (length === 7 + 10 || length === 29 + 10) return false
  if (length === 5 + 7 + 10 || length === 5 + 29 + 10) return true
  return bytes[offset] !== 4 && bytes[offset] !== 6
}

export const REPLY_2 = layout('open_connection_reply_2', {
  direction: 's2c',
  fields: [SERVER_GUID, CLIENT_ADDRESS, MTU, SECURITY],
  read(cursor) {
    readMagic(cursor)
    cursor.u64(SERVER_GUID)
    readAddress(cursor, CLIENT_ADDRESS)
    cursor.u16(MTU)
    cursor.u8(SECURITY)
  },
})

const INCOMPATIBLE = layout('incompatible_protocol_version', {
  magicAt: 2,
  direction: 's2c',
  fields: [RAKNET_VERSION, SERVER_GUID],
  describe: (fields) => `the server speaks version ${fields.textOf(RAKNET_VERSION.name)}`,
  read(cursor) {
    cursor.u8(RAKNET_VERSION)
    REFUSAL.read(cursor)
  },
})

const OUT_OF_BAND = layout('out_of_band_internal', {
  magicAt: 9,
  fields: [GUID, DATA],
  read(cursor) {
    cursor.u64(GUID)
    readMagic(cursor)
    cursor.run(DATA, cursor.left)
  },
})

const LAYOUTS: ReadonlyMap<number, OfflineLayout> = new Map([
  [0x01, layout('unconnected_ping', PING)],
  [0x02, layout('unconnected_ping_open_connections', PING)],
  [0x05, REQUEST_1],
  [0x06, REPLY_1],
  [0x07, REQUEST_2],
  [0x08, REPLY_2],
  [0x0d, OUT_OF_BAND],
  [0x11, layout('connection_attempt_failed', REFUSAL)],
  [0x12, layout('already_connected', REFUSAL)],
  [0x14, layout('no_free_incoming_connections', REFUSAL)],
  [0x17, layout('connection_banned', REFUSAL)],
  [0x19, INCOMPATIBLE],
  [0x1a, layout('ip_recently_connected', REFUSAL)],
  [0x1c, PONG],
])

export const OFFLINE_TYPES: readonly RecordType[] = [...LAYOUTS.values()].map(({ type }) => type)

/** The layout of a payload that has the magic where its id puts it. */
export function offlineLayoutOf(bytes: Buffer): OfflineLayout | null {
  const layout = LAYOUTS.get(bytes[0])
  return layout !== undefined && hasMagicAt(bytes, layout.magicAt) ? layout : null
}

/** Other games use RakNet's magic under ids of their own. */
export function hasMagic(bytes: Buffer): boolean {
  return hasMagicAt(bytes, 1) || hasMagicAt(bytes, 9) || hasMagicAt(bytes, 17)
}

function hasMagicAt(bytes: Buffer, at: number): boolean {
  const end = at + MAGIC_BYTES.length
  return bytes[end - 1] === 0x78 && MAGIC_BYTES.compare(bytes, at, end) === 0
}
