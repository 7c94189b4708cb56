import type { Cursor } from '../../../model/cursor.ts'
import { ABSENT, enumeration, field, group, type Field, type Fields } from '../../../model/field.ts'
import { withHiddenPayload, recordType, type Describe, type RecordType } from '../../../model/record.ts'
import { listed, quote } from '../../../support/text.ts'
import { integer, long } from '../fields.ts'
import { readServerData, SERVER_DATA_FIELDS } from './server-data.ts'

export const KIND = { request: 0, response: 1, message: 2 } as const
export const SERVER_DATA_OFFSET = 24
export const SIGNAL_OFFSET = 32

const LENGTH = integer('packet_length', 'u16le')
const PACKET_TYPE = enumeration('packet_type', { 0: 'request', 1: 'response', 2: 'message' })
const SENDER = long('sender_id', 'u64le')
const RECIPIENT = long('recipient_id', 'u64le')
const DATA_LENGTH = integer('data_length', 'u32le')
const SERVER_DATA = group('server_data', SERVER_DATA_FIELDS)
const PING = field('ping', 'bool')
const PAYLOAD = field('payload', 'bytes', { secrecy: 'secret' })

interface DiscoveryLayout {
  readonly type: RecordType
  readonly read: (cursor: Cursor) => void
}

function layout(
  name: string,
  fields: Field[],
  readBody: DiscoveryLayout['read'],
  describe: Describe = describeIds,
): DiscoveryLayout {
  // Neither length is trusted: the game declares at most 1140 bytes of a signal, and sends all of it.
  const read = (cursor: Cursor): void => {
    cursor.u16le(LENGTH)
    cursor.u16le(PACKET_TYPE)
    cursor.u64le(SENDER)
    cursor.take(8)
    readBody(cursor)
  }
  return { type: recordType('discovery', name, [LENGTH, PACKET_TYPE, SENDER, ...fields], describe), read }
}

const MESSAGE = layout('discovery_message', [RECIPIENT, DATA_LENGTH, PING], readMessage)
const LAYOUTS = [
  layout('discovery_request', [], () => {}),
  layout('discovery_response', [DATA_LENGTH, SERVER_DATA], readResponse, describeServer),
  { ...MESSAGE, type: withHiddenPayload(MESSAGE.type) },
]
const OTHER = layout('discovery_packet', [PAYLOAD], (cursor) => cursor.run(PAYLOAD, cursor.left))

export const DISCOVERY_TYPES: readonly RecordType[] = [...LAYOUTS, OTHER].map(({ type }) => type)

export function layoutOf(kind: number): DiscoveryLayout {
  return LAYOUTS[kind] ?? OTHER
}

export function isPing(text: Buffer): boolean {
  return text.length === 4 && text.toString('latin1') === 'Ping'
}

function readResponse(cursor: Cursor): void {
  cursor.u32le(DATA_LENGTH)
  if (cursor.left === 0) return
  cursor.open(SERVER_DATA)
  readServerData(cursor)
  cursor.close()
}

function readMessage(cursor: Cursor): void {
  cursor.u64le(RECIPIENT)
  cursor.u32le(DATA_LENGTH)
  if (isPing(cursor.slice(cursor.left))) cursor.tape.add(PING, SIGNAL_OFFSET, cursor.offset, 1)
}

function describeIds(fields: Fields): string {
  const [sender, recipient] = [fields.textOf('sender_id'), fields.textOf('recipient_id')]
  return listed(sender && `from ${sender}`, recipient && `to ${recipient}`, fields.child('ping') !== ABSENT && 'ping')
}

function describeServer(fields: Fields): string {
  const data = fields.child('server_data')
  const text = (name: string): string => fields.textOf(name, data)
  if (text('max_players') === '') return describeIds(fields)
  const players = `${text('players')}/${text('max_players')} players`
  return listed(quote(text('server_name')), quote(text('level_name')), text('game_version'), players)
}
