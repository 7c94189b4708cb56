import type { Cursor } from '../../../model/cursor.ts'
import { enumeration, field, group, list, type Field, type Fields } from '../../../model/field.ts'
import { withHiddenPayload, recordType, type RecordType } from '../../../model/record.ts'
import { listed, quote } from '../../../support/text.ts'
import { padded } from '../../../support/bytes.ts'
import { integer } from '../fields.ts'
import { DATA, I_DATA, MID, readData, SSN, STREAM, type DataChunk, type Skipped } from './data-chunk.ts'

/** What a chunk means for the association. */
export type ChunkEvent =
  | DataChunk
  /** The sender's initial TSN, the cumulative TSN that it acknowledges, or the last TSN that it abandons. */
  | { readonly kind: 'init' | 'acknowledge'; readonly tsn: number }
  | { readonly kind: 'forward'; readonly tsn: number; readonly skipped: readonly Skipped[] }
  | { readonly kind: 'close' }

interface Chunk {
  readonly type: RecordType
  readonly read: (cursor: Cursor) => ChunkEvent | null
}

const PARAMETER_NAMES = {
  1: 'heartbeat_info',
  7: 'state_cookie',
  13: 'outgoing_ssn_reset_request',
  14: 'incoming_ssn_reset_request',
  16: 'reconfiguration_response',
  0x8000: 'ecn_capable',
  0x8001: 'zero_checksum_acceptable',
  0x8002: 'random',
  0x8003: 'chunk_list',
  0x8004: 'requested_hmac_algorithm',
  0x8008: 'supported_extensions',
  0xc000: 'forward_tsn_supported',
}
const CAUSE_NAMES = {
  1: 'invalid_stream_identifier',
  2: 'missing_mandatory_parameter',
  3: 'stale_cookie',
  4: 'out_of_resource',
  5: 'unresolvable_address',
  6: 'unrecognized_chunk_type',
  7: 'invalid_mandatory_parameter',
  8: 'unrecognized_parameters',
  9: 'no_user_data',
  10: 'cookie_received_while_shutting_down',
  11: 'restart_with_new_addresses',
  12: 'user_initiated_abort',
  13: 'protocol_violation',
}
const CAUSES_WITH_TEXT = [12, 13]

const CHUNK_TYPE = integer('chunk_type', 'u8')
const INITIATE_TAG = integer('initiate_tag', 'u32')
const WINDOW = integer('receiver_window', 'u32')
const OUTBOUND = integer('outbound_streams', 'u16')
const INBOUND = integer('inbound_streams', 'u16')
const INITIAL_TSN = integer('initial_tsn', 'u32')
const CUMULATIVE_TSN = integer('cumulative_tsn', 'u32')
export const FIRST_TSN = integer('first_tsn')
export const LAST_TSN = integer('last_tsn')
const GAP_BLOCK = group('', [FIRST_TSN, LAST_TSN])
const GAP_BLOCKS = list('gap_blocks', GAP_BLOCK)
const DUPLICATE = integer('', 'u32')
const DUPLICATES = list('duplicate_tsns', DUPLICATE)
const NEW_CUMULATIVE_TSN = integer('new_cumulative_tsn', 'u32')
const UNORDERED = field('unordered', 'bool')
const SKIPPED_STREAM = group('', [STREAM, SSN, UNORDERED, MID])
const SKIPPED = list('skipped', SKIPPED_STREAM)
const VALUE = field('value', 'bytes')
const REASON = field('reason', 'text')
const PARAMETERS = list('parameters', group('', [enumeration('type', PARAMETER_NAMES), VALUE]))
const CAUSES = list('causes', group('', [enumeration('cause', CAUSE_NAMES), VALUE, REASON]))
const INIT_FIELDS = [INITIATE_TAG, WINDOW, OUTBOUND, INBOUND, INITIAL_TSN, PARAMETERS]
const CLOSE = { kind: 'close' } as const

function chunk(name: string, fields: Field[], read: Chunk['read'], describe?: (fields: Fields) => string): Chunk {
  return { type: recordType('sctp', name, fields, describe ?? (() => '')), read }
}

// RFC 9260, with RFC 3758 (FORWARD-TSN), RFC 6525 (RE-CONFIG) and RFC 8260 (I-DATA).
const CHUNKS: Readonly<Record<number, Chunk | undefined>> = {
  0: { type: DATA, read: readData },
  1: chunk('init', INIT_FIELDS, readInit, (fields) => `first TSN ${fields.textOf('initial_tsn')}`),
  2: chunk('init_ack', INIT_FIELDS, readInit, (fields) => `first TSN ${fields.textOf('initial_tsn')}`),
  3: chunk('sack', [CUMULATIVE_TSN, WINDOW, GAP_BLOCKS, DUPLICATES], readSack, describeSack),
  4: chunk('heartbeat', [PARAMETERS], (cursor) => readItems(cursor, PARAMETERS)),
  5: chunk('heartbeat_ack', [PARAMETERS], (cursor) => readItems(cursor, PARAMETERS)),
  6: chunk('abort', [CAUSES], (cursor) => readItems(cursor, CAUSES) ?? CLOSE, describeCauses),
  7: chunk('shutdown', [CUMULATIVE_TSN], (cursor) => ({ kind: 'acknowledge', tsn: cursor.u32(CUMULATIVE_TSN) })),
  8: chunk('shutdown_ack', [], () => CLOSE),
  9: chunk('operation_error', [CAUSES], (cursor) => readItems(cursor, CAUSES), describeCauses),
  10: chunk('cookie_echo', [VALUE], readValue),
  11: chunk('cookie_ack', [], () => null),
  14: chunk('shutdown_complete', [], () => CLOSE),
  64: { type: I_DATA, read: readData },
  130: chunk('re_config', [PARAMETERS], (cursor) => readItems(cursor, PARAMETERS)),
  192: chunk('forward_tsn', [NEW_CUMULATIVE_TSN, SKIPPED], readForward, describeForward),
  194: chunk('i_forward_tsn', [NEW_CUMULATIVE_TSN, SKIPPED], readForward, describeForward),
}
export const UNKNOWN_CHUNK: Chunk = {
  type: withHiddenPayload(recordType('sctp', 'unknown_chunk', [CHUNK_TYPE])),
  read: (cursor) => {
    cursor.tape.add(CHUNK_TYPE, 0, 1, cursor.bytes[0])
    return null
  },
}

export const CHUNK_TYPES: readonly RecordType[] = [...Object.values(CHUNKS), UNKNOWN_CHUNK].flatMap(
  (known) => known?.type ?? [],
)

/** Its reader starts after the four bytes of type, flags and length. */
export function chunkOf(type: number): Chunk {
  return CHUNKS[type] ?? UNKNOWN_CHUNK
}

function readInit(cursor: Cursor): ChunkEvent {
  cursor.u32(INITIATE_TAG)
  cursor.u32(WINDOW)
  cursor.u16(OUTBOUND)
  cursor.u16(INBOUND)
  const tsn = cursor.u32(INITIAL_TSN)
  readItems(cursor, PARAMETERS)
  return { kind: 'init', tsn }
}

/** The wire has a gap block as two offsets from the cumulative TSN. */
function readSack(cursor: Cursor): ChunkEvent {
  const tsn = cursor.u32(CUMULATIVE_TSN)
  cursor.u32(WINDOW)
  const blocks = cursor.u16()
  const duplicates = cursor.u16()
  cursor.open(GAP_BLOCKS)
  for (let index = 0; index < blocks; index++) {
    cursor.open(GAP_BLOCK)
    for (const edge of GAP_BLOCK.children) {
      const at = cursor.take(2, edge)
      cursor.tape.add(edge, at, at + 2, (tsn + cursor.bytes.readUInt16BE(at)) >>> 0)
    }
    cursor.close()
  }
  cursor.close()
  cursor.open(DUPLICATES)
  for (let index = 0; index < duplicates; index++) cursor.u32(DUPLICATE)
  cursor.close()
  return { kind: 'acknowledge', tsn }
}

function readForward(cursor: Cursor): ChunkEvent {
  const isInterleaved = cursor.bytes[0] === 194
  const tsn = cursor.u32(NEW_CUMULATIVE_TSN)
  const skipped: Skipped[] = []
  for (cursor.open(SKIPPED); cursor.left > 0; cursor.close()) {
    cursor.open(SKIPPED_STREAM)
    const stream = cursor.u16(STREAM)
    const unordered = isInterleaved ? cursor.u16() & 1 : 0
    if (isInterleaved) cursor.tape.add(UNORDERED, cursor.offset - 2, cursor.offset, unordered)
    const number = isInterleaved ? cursor.u32(MID) : cursor.u16(SSN)
    if (!unordered) skipped.push({ stream, number })
  }
  cursor.close()
  return { kind: 'forward', tsn, skipped }
}

function readValue(cursor: Cursor): null {
  cursor.run(VALUE, cursor.left)
  return null
}

/** Parameters and error causes: u16 code, u16 length (with these four bytes), and a value padded to four. */
function readItems(cursor: Cursor, items: Field): null {
  const [item] = items.children
  for (cursor.open(items); cursor.left > 0; cursor.close()) {
    cursor.open(item)
    const code = cursor.u16(item.children[0])
    const length = cursor.u16()
    if (items === CAUSES && CAUSES_WITH_TEXT.includes(code)) cursor.text(REASON, length - 4)
    else cursor.run(VALUE, length - 4)
    cursor.take(Math.min(cursor.left, padded(length) - length))
  }
  cursor.close()
  return null
}

function describeSack(fields: Fields): string {
  const blocks = fields.children(fields.child('gap_blocks'))
  return listed(
    `to ${fields.textOf('cumulative_tsn')}`,
    ...blocks.slice(0, 8).map((block) => `${fields.textOf('first_tsn', block)}-${fields.textOf('last_tsn', block)}`),
    blocks.length > 8 && '…',
  )
}

function describeForward(fields: Fields): string {
  return `to ${fields.textOf('new_cumulative_tsn')}`
}

function describeCauses(fields: Fields): string {
  const [first] = fields.children(fields.child('causes'))
  if (first === undefined) return ''
  const reason = fields.textOf('reason', first)
  return listed(fields.textOf('cause', first), reason && quote(reason))
}
