import type { Cursor } from '../../../model/cursor.ts'
import { ABSENT, field, type Fields } from '../../../model/field.ts'
import { recordType, type RecordType } from '../../../model/record.ts'
import { count, listed, quote } from '../../../support/text.ts'
import { integer } from '../fields.ts'
import { ATTRIBUTE_FIELDS, readAttributes, type StunFacts } from './attributes.ts'

const HEADER_BYTES = 20
const COOKIE = 0x2112a442

export const MESSAGE = { bindingRequest: 0x0001, channelBind: 0x0009, send: 0x0016, data: 0x0017 } as const

const TYPE = integer('type', 'u16')
const LENGTH = integer('message_length', 'u16')
const TRANSACTION = field('transaction_id', 'bytes')
const CHANNEL = integer('channel_number', 'u16')
const DATA_LENGTH = integer('data_length', 'u16')

function stunType(name: string): RecordType {
  return recordType('stun', name, [TYPE, LENGTH, TRANSACTION, ...ATTRIBUTE_FIELDS], describe)
}

const METHODS = { binding: 1, allocate: 3, refresh: 4, create_permission: 8, channel_bind: 9 }
const TYPES = new Map<number, RecordType>([
  ...Object.entries(METHODS).flatMap(([name, method]): [number, RecordType][] => [
    [method, stunType(`${name}_request`)],
    [method | 0x100, stunType(`${name}_success_response`)],
    [method | 0x110, stunType(`${name}_error_response`)],
  ]),
  [0x0011, stunType('binding_indication')],
  [MESSAGE.send, stunType('send_indication')],
  [MESSAGE.data, stunType('data_indication')],
])
const OTHER_MESSAGE = stunType('stun_message')

export const CHANNEL_DATA = recordType('stun', 'channel_data', [CHANNEL, DATA_LENGTH], (fields) =>
  listed(`channel ${fields.textOf('channel_number')}`, count(fields.numberOf('data_length'), 'byte')),
)

export const STUN_TYPES: readonly RecordType[] = [...TYPES.values(), OTHER_MESSAGE, CHANNEL_DATA]

export function isStun(bytes: Buffer): boolean {
  return bytes.length >= 8 && bytes[0] < 0x40 && bytes.readUInt32BE(4) === COOKIE
}

export function stunTypeOf(type: number): RecordType {
  return TYPES.get(type) ?? OTHER_MESSAGE
}

/** u16 type, u16 length of the attributes, the cookie, a 12-byte transaction id, the attributes. */
export function readStun(cursor: Cursor, facts: StunFacts): void {
  cursor.u16(TYPE)
  const length = cursor.u16(LENGTH)
  cursor.take(4)
  cursor.run(TRANSACTION, 12)
  cursor.end = Math.min(cursor.end, HEADER_BYTES + length)
  readAttributes(cursor, facts)
  cursor.take(HEADER_BYTES + length - cursor.offset)
}

export function readChannelData(cursor: Cursor): void {
  cursor.u16(CHANNEL)
  cursor.take(cursor.u16(DATA_LENGTH))
}

function describe(fields: Fields): string {
  const has = (name: string): boolean => fields.child(name) !== ABSENT
  const labelled = (label: string, name: string): string | false => has(name) && `${label} ${fields.textOf(name)}`
  const error = fields.child('error')
  return listed(
    error !== ABSENT && `${fields.textOf('code', error)} ${quote(fields.textOf('reason', error))}`,
    has('username') && `user ${quote(fields.textOf('username'))}`,
    has('ice_controlling') && 'controlling',
    has('ice_controlled') && 'controlled',
    has('use_candidate') && 'use candidate',
    labelled('channel', 'channel_number'),
    labelled('peer', 'xor_peer_address'),
    labelled('relayed', 'xor_relayed_address'),
    labelled('mapped', 'xor_mapped_address'),
  )
}
