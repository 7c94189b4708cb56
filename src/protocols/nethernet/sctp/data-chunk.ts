import type { Cursor } from '../../../model/cursor.ts'
import { enumeration, flagSet, type Fields } from '../../../model/field.ts'
import { withHiddenPayload, recordType } from '../../../model/record.ts'
import { count, listed } from '../../../support/text.ts'
import { integer } from '../fields.ts'

export const PPID = { dcep: 50, binary: 53 } as const

export interface DataHeader {
  readonly tsn: number
  readonly stream: number
  /** The SSN or MID of its message. */
  readonly number: number
  /** The fragment's sequence number within its message. Only I-DATA chunks have one. */
  readonly fsn: number | null
  /** I-DATA gives it on the first piece only. */
  readonly ppid: number
  readonly begins: boolean
  readonly ends: boolean
  readonly unordered: boolean
}

/** A DATA or I-DATA chunk. */
export interface DataChunk {
  readonly kind: 'data'
  readonly head: DataHeader
  /** Borrowed. */
  readonly bytes: Buffer
}

const PPID_NAMES = { 50: 'dcep', 51: 'string', 53: 'binary', 56: 'string_empty', 57: 'binary_empty' }

export const STREAM = integer('stream', 'u16')
export const PAYLOAD_PROTOCOL = enumeration('ppid', PPID_NAMES)
const DATA_FLAGS = flagSet('flags', { ending: 1, beginning: 2, unordered: 4, immediate: 8 })
const TSN = integer('tsn', 'u32')
export const SSN = integer('ssn', 'u16')
export const MID = integer('mid', 'u32')
const FSN = integer('fsn', 'u32')
const DATA_LENGTH = integer('data_length')

export const DATA = withHiddenPayload(
  recordType('sctp', 'data', [DATA_FLAGS, TSN, STREAM, SSN, PAYLOAD_PROTOCOL, DATA_LENGTH], describe),
)
export const I_DATA = withHiddenPayload(
  recordType('sctp', 'i_data', [DATA_FLAGS, TSN, STREAM, MID, PAYLOAD_PROTOCOL, FSN, DATA_LENGTH], describe),
)

export function readData(cursor: Cursor): DataChunk {
  const isInterleaved = cursor.bytes[0] !== 0
  const flags = cursor.bytes[1]
  const begins = (flags & 2) !== 0
  cursor.tape.add(DATA_FLAGS, 1, 2, flags)
  const tsn = cursor.u32(TSN)
  const stream = cursor.u16(STREAM)
  if (isInterleaved) cursor.take(2)
  const number = isInterleaved ? cursor.u32(MID) : cursor.u16(SSN)
  const ppid = begins || !isInterleaved ? cursor.u32(PAYLOAD_PROTOCOL) : 0
  const fsn = !isInterleaved ? null : begins ? 0 : cursor.u32(FSN)
  cursor.derived(DATA_LENGTH, cursor.left)
  const head = { tsn, stream, number, fsn, ppid, begins, ends: (flags & 1) !== 0, unordered: (flags & 4) !== 0 }
  return { kind: 'data', head, bytes: cursor.slice(cursor.left) }
}

function describe(fields: Fields): string {
  const flags = fields.numberOf('flags')
  const length = fields.numberOf('data_length')
  if (Number.isNaN(length)) return ''
  return listed(
    `TSN ${fields.textOf('tsn')}`,
    `stream ${fields.textOf('stream')}`,
    (flags & 4) !== 0 && 'unordered',
    ['middle piece', 'last piece', 'first piece', ''][flags & 3],
    count(length, 'byte'),
  )
}

/** The last ordered message of a stream that its sender has given up, by its SSN or MID. */
export type Skipped = Pick<DataHeader, 'stream' | 'number'>
