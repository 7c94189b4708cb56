import type { Cursor } from '../../../model/cursor.ts'
import { enumeration, field } from '../../../model/field.ts'
import { withHiddenPayload, recordType, type RecordType } from '../../../model/record.ts'
import { count, listed, quote } from '../../../support/text.ts'
import { integer } from '../fields.ts'
import { CHUNK_TYPES, FIRST_TSN, LAST_TSN } from './chunks.ts'
import { PAYLOAD_PROTOCOL, STREAM } from './data-chunk.ts'

const CHANNEL_TYPE = enumeration('channel_type', {
  0x00: 'reliable',
  0x01: 'partial_reliable_rexmit',
  0x02: 'partial_reliable_timed',
  0x80: 'reliable_unordered',
  0x81: 'partial_reliable_rexmit_unordered',
  0x82: 'partial_reliable_timed_unordered',
})
const PRIORITY = integer('priority', 'u16')
const RELIABILITY = integer('reliability_parameter', 'u32')
const LABEL = field('label', 'text')
const PROTOCOL = field('protocol', 'text')
const TSN_COUNT = integer('count')
export const FRAGMENTS_LEFT = integer('fragments_left', 'u8')

export const CHANNEL_OPEN = recordType(
  'sctp',
  'data_channel_open',
  [STREAM, CHANNEL_TYPE, PRIORITY, RELIABILITY, LABEL, PROTOCOL],
  (fields) => listed(`stream ${fields.textOf('stream')}`, quote(fields.textOf('label')), fields.textOf('channel_type')),
)
export const CHANNEL_ACK = recordType(
  'sctp',
  'data_channel_ack',
  [STREAM],
  (fields) => `stream ${fields.textOf('stream')}`,
)
export const CHANNEL_MESSAGE = withHiddenPayload(
  recordType('sctp', 'data_channel_message', [STREAM, PAYLOAD_PROTOCOL, FRAGMENTS_LEFT], (fields) => {
    const left = fields.numberOf('fragments_left')
    return listed(`stream ${fields.textOf('stream')}`, left > 0 && `${count(left, 'fragment')} to come`)
  }),
)
/** These two have no bytes. Their side is the one that sent the lost data. */
export const MISSING_DATA = recordType('sctp', 'missing_data', [FIRST_TSN, LAST_TSN, TSN_COUNT], (fields) =>
  listed(count(fields.numberOf('count'), 'chunk'), `from TSN ${fields.textOf('first_tsn')}`),
)
export const DISCARDED_DATA = recordType('sctp', 'discarded_data', [])

export const SCTP_TYPES: readonly RecordType[] = [
  ...CHUNK_TYPES,
  CHANNEL_OPEN,
  CHANNEL_ACK,
  CHANNEL_MESSAGE,
  MISSING_DATA,
  DISCARDED_DATA,
]

/** RFC 8832 section 5.1. Returns the label. */
export function readChannelOpen(cursor: Cursor): string {
  cursor.take(1)
  cursor.u8(CHANNEL_TYPE)
  cursor.u16(PRIORITY)
  cursor.u32(RELIABILITY)
  const labelLength = cursor.u16()
  const protocolLength = cursor.u16()
  const labelStart = cursor.offset
  cursor.text(LABEL, labelLength)
  cursor.text(PROTOCOL, protocolLength)
  return cursor.bytes.toString('utf8', labelStart, labelStart + labelLength)
}

export function addMissingRange(cursor: Cursor, first: number, last: number): void {
  cursor.derived(FIRST_TSN, first >>> 0)
  cursor.derived(LAST_TSN, last >>> 0)
  cursor.derived(TSN_COUNT, last - first + 1)
}
