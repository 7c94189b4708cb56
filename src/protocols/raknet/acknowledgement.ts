import type { Cursor } from '../../model/cursor.ts'
import { Fault } from '../../model/problem.ts'
import { ABSENT, field, flagSet, group, list, type Fields } from '../../model/field.ts'
import type { RecordType, SummaryLine } from '../../model/record.ts'
import { datagramType } from './layout.ts'

export const IS_VALID = 0x80
export const IS_ACK = 0x40
/** In an ACK, this bit instead says that an arrival rate follows. */
export const IS_NACK = 0x20

const ACK_FLAGS = flagSet('flags', { valid: IS_VALID, ack: IS_ACK, has_arrival_rate: IS_NACK })
const NACK_FLAGS = flagSet('flags', { valid: IS_VALID, nack: IS_NACK })
const ARRIVAL_RATE = field('arrival_rate', 'float')
const MIN = field('min', 'integer')
const MAX = field('max', 'integer')
const RANGE = group('', [MIN, MAX])
const RANGES = list('ranges', RANGE)
const SHOWN_RANGES = 8

/** How many of the acknowledged datagrams the capture has not shown. Present only if there are any. */
export const MISSING = field('missing', 'integer')

export const ACK: RecordType = datagramType('ack', [ACK_FLAGS, ARRIVAL_RATE, RANGES, MISSING], describeRanges)
export const NACK: RecordType = datagramType('nack', [NACK_FLAGS, RANGES], describeRanges)

/** Datagram numbers of the other direction, both ends included. A range is never expanded: it can span 2^24. */
export interface DatagramRange {
  readonly min: number
  readonly max: number
}

/** Fills `ranges` as it reads, so that those before a fault are kept. */
export function readAcknowledgement(cursor: Cursor, ranges: DatagramRange[]): void {
  const isAck = (cursor.bytes[0] & IS_ACK) !== 0
  const flags = cursor.u8(isAck ? ACK_FLAGS : NACK_FLAGS)
  if (isAck && flags & IS_NACK) cursor.f32(ARRIVAL_RATE)
  cursor.open(RANGES)
  for (let left = cursor.u16(); left > 0; left--) {
    cursor.open(RANGE)
    ranges.push(readRange(cursor))
    cursor.close()
  }
  cursor.close()
}

function readRange(cursor: Cursor): DatagramRange {
  const isSingle = cursor.u8() !== 0
  const min = cursor.u24le(MIN)
  if (isSingle) cursor.offset -= 3
  const max = cursor.u24le(MAX)
  if (max < min) throw new Fault('invalid', MAX.name, cursor.offset - 3, `is ${max}, below the minimum of ${min}`)
  return { min, max }
}

function describeRanges(fields: Fields, line: SummaryLine): undefined {
  // A range's maximum is the row after its minimum.
  let row = fields.find(MAX)
  for (let shown = 0; row !== ABSENT && shown < SHOWN_RANGES; shown++, row = fields.find(MAX, row + 1)) {
    if (fields.number(row) >= fields.number(row - 1)) line.fact().integer(fields.number(row - 1))
    if (fields.number(row) > fields.number(row - 1)) line.text('-').integer(fields.number(row))
  }
  if (fields.childCount(fields.find(RANGES)) > SHOWN_RANGES) line.fact().text('…')
}
