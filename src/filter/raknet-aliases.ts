// tshark's names for RakNet. Each is worked out from the fields of the record that holds the same bytes.
import type { Kind } from '../model/field.ts'
import type { Value } from '../model/json.ts'
import type { LayerRecord } from '../model/record.ts'
import type { Registry } from '../model/registry.ts'
import { fieldsAt } from './field-search.ts'
import { numberOf } from './occurrence.ts'
import { PACKET_ID } from './record-keys.ts'
import { bodyTerm, NOTHING, type RecordTest, type Requirements, type Term } from './term.ts'
import { typeOf, ValueType } from './value-type.ts'

const ANYTHING = new ValueType([], true)

const isFrameSet: RecordTest = ({ type }) => type.layer === 'raknet' && type.name === 'frame_set'
const isAck: RecordTest = ({ type }) => type.layer === 'raknet' && type.name === 'ack'
const isAcknowledgement: RecordTest = ({ type }) => type.layer === 'raknet' && /^n?ack$/.test(type.name)
const isConnected: RecordTest = (record) => isFrameSet(record) || isAcknowledgement(record)
const isOffline: RecordTest = (record) => record.type.layer === 'raknet' && !isConnected(record)
const statesMtu: RecordTest = (record) => isOffline(record) && record.type.name !== 'open_connection_request_1'
const isControl: RecordTest = ({ type }) => type.layer === 'control'
const isMessage: RecordTest = (record) => isOffline(record) || isControl(record)

function values(record: LayerRecord, path: string): Value[] {
  return fieldsAt(record, path.split('.'), ANYTHING).flatMap(({ value }) => value)
}

function computed(where: RecordTest, kind: Kind, valuesOf: (record: LayerRecord) => Value): Term {
  const term = bodyTerm(typeOf(kind), (record) => (where(record) ? valuesOf(record) : null))
  return kind === 'bool' ? { ...term, show: (value) => String(Number(value)) } : term
}

function same(where: RecordTest, kind: Kind, ...paths: string[]): Term {
  return computed(where, kind, (record) => paths.flatMap((path) => values(record, path)))
}

function inHex(digits: number, term: Term): Term {
  return { ...term, show: (value) => hexOf(value, digits) }
}

function hexOf(value: Value, digits: number): string {
  return `0x${Number(value).toString(16).padStart(digits, '0')}`
}

/** A message's id, which a filter may also compare with the message's name. */
function messageId(where: RecordTest, names: readonly string[]): Term {
  const id = same(where, 'integer', 'id')
  return {
    ...id,
    choices: () => names,
    read: (record) =>
      id.read(record).map(({ value, type }) => ({ value: record.type.name, type, stored: Number(value) })),
    show: (_, record) => hexOf(values(record, 'id')[0], 2),
  }
}

/** tshark has a GUID as bytes. */
function guid(path: string): Term {
  const hex = (value: Value): string =>
    BigInt.asUintN(64, BigInt(String(value)))
      .toString(16)
      .padStart(16, '0')
  return computed(isMessage, 'bytes', (record) => values(record, path).map(hex))
}

function objects(record: LayerRecord, path: string): Record<string, Value>[] {
  return values(record, path) as Record<string, Value>[]
}

/** A range of one datagram has no maximum on the wire. */
function maxima(record: LayerRecord): Value[] {
  return objects(record, 'ranges').flatMap(({ min, max }) => (max === undefined || max === min ? [] : max))
}

function reassembledLength(record: LayerRecord): Value {
  return record.channel === null && values(record, 'frames').length > 1 ? record.length : null
}

export function raknetAliases(registry: Registry, requires: Requirements): Record<string, Term> {
  const declared = (name: string, path: string): ValueType => new ValueType(registry.paths(name).get(path) ?? [])
  const flagTypes = new Map(['frame_set', 'ack', 'nack'].map((name) => [name, declared(name, 'flags')]))
  const firstByte = (record: LayerRecord): number[] =>
    fieldsAt(record, ['flags'], flagTypes.get(record.type.name) ?? ANYTHING).map((flags) => Number(numberOf(flags)))
  const bit = (where: RecordTest, mask: number): Term =>
    computed(where, 'bool', (record) => firstByte(record).map((byte) => (byte & mask) !== 0))
  const reliability = declared('frame_set', 'frames.reliability')

  const terms: Record<string, Term> = {
    'raknet.offline.message.id': messageId(isOffline, registry.names('raknet')),
    'raknet.system.message.id': messageId(isControl, registry.names('control')),
    'raknet.proto_ver': same(isOffline, 'integer', 'raknet_version'),
    'raknet.MTU': same(statesMtu, 'integer', 'mtu'),
    'raknet.cookie': inHex(8, same(isOffline, 'integer', 'cookie')),
    'raknet.client.guid': guid('client_guid'),
    'raknet.server_id': guid('server_guid'),
    'raknet.server_id_str': same(isOffline, 'text', 'status'),
    'raknet.timestamp': same(isMessage, 'long', 'time', 'ping_time', 'pong_time'),
    'raknet.use_encryption': same(isMessage, 'bool', 'security'),
    'raknet.client.address': { ...same(isMessage, 'text', 'client_address'), type: typeOf('text', 'address') },
    'raknet.server.address': { ...same(isMessage, 'text', 'server_address'), type: typeOf('text', 'address') },

    'raknet.packet.type': inHex(2, computed(isConnected, 'integer', firstByte)),
    'raknet.packet.is_ACK': bit(isConnected, 0x40),
    'raknet.packet.is_NAK': bit((record) => isConnected(record) && !isAck(record), 0x20),
    'raknet.packet_number': same(isFrameSet, 'integer', 'sequence'),
    'raknet.NACK.record_count': computed(isAcknowledgement, 'integer', (record) => values(record, 'ranges').length),
    'raknet.range.packet_number.min': same(isAcknowledgement, 'integer', 'ranges.min'),
    'raknet.range.packet_number.max': computed(isAcknowledgement, 'integer', maxima),

    'raknet.message.reliability': {
      type: reliability,
      needsBody: true,
      read: (record) => (isFrameSet(record) ? fieldsAt(record, ['frames', 'reliability'], reliability) : NOTHING),
      show: (value) => String([...reliability.forms[0].labels].find(([, name]) => name === value)?.[0] ?? value),
    },
    'raknet.message.has_split_packet': computed(isFrameSet, 'bool', (record) =>
      objects(record, 'frames').map((frame) => 'split' in frame),
    ),
    'raknet.payload.length': same(isFrameSet, 'integer', 'frames.bits'),
    'raknet.reliable.number': same(isFrameSet, 'integer', 'frames.message_index'),
    'raknet.sequencing.index': same(isFrameSet, 'integer', 'frames.sequence_index'),
    'raknet.ordering.index': same(isFrameSet, 'integer', 'frames.order_index'),
    'raknet.ordering.channel': same(isFrameSet, 'integer', 'frames.order_channel'),
    'raknet.split.count': same(isFrameSet, 'integer', 'frames.split.count'),
    'raknet.split.id': same(isFrameSet, 'integer', 'frames.split.id'),
    'raknet.split.index': same(isFrameSet, 'integer', 'frames.split.index'),
  }
  return {
    ...Object.fromEntries(Object.entries(terms).map(([name, term]) => [name, { ...term, requires }])),
    'raknet.reassembled.length': computed(({ type }) => type.layer === 'batch', 'integer', reassembledLength),
    'mcpe.packet.id': inHex(2, PACKET_ID),
  }
}
