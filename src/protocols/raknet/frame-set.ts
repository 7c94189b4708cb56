import { BATCH_ID, CLEAR_BYTES } from '../../model/bedrock.ts'
import type { Cursor } from '../../model/cursor.ts'
import { Fault } from '../../model/problem.ts'
import { ABSENT, enumeration, field, flagSet, group, list, type Fields } from '../../model/field.ts'
import { type LayerRecord, type Span, type RecordType, type SummaryLine } from '../../model/record.ts'
import { count } from '../../support/text.ts'
import { CONNECTION_REQUEST_ID, REQUEST_ACCEPTED_ID } from './control.ts'
import { datagramType } from './layout.ts'

/** The value of a counter that a frame does not have. */
export const NONE = -1
const CHANNELS = 32
export const IS_SPLIT = 0x10
/** RakNet ignores this many bytes after the last frame, which are too few to be another. */
const IGNORED_TAIL = 3

const FLAGS = flagSet('flags', { valid: 0x80, packet_pair: 0x10, continuous_send: 0x08, needs_b_and_as: 0x04 })
const SEQUENCE = field('sequence', 'integer')
const RELIABILITY = enumeration('reliability', [
  'unreliable',
  'unreliable_sequenced',
  'reliable',
  'reliable_ordered',
  'reliable_sequenced',
  'unreliable_with_ack_receipt',
  'reliable_with_ack_receipt',
  'reliable_ordered_with_ack_receipt',
])
const BITS = field('bits', 'integer')
const MESSAGE_INDEX = field('message_index', 'integer')
const SEQUENCE_INDEX = field('sequence_index', 'integer')
const ORDER_INDEX = field('order_index', 'integer')
const ORDER_CHANNEL = field('order_channel', 'integer')
const SPLIT_COUNT = field('count', 'integer')
const SPLIT_ID = field('id', 'integer')
const SPLIT_INDEX = field('index', 'integer')
const SPLIT = group('split', [SPLIT_COUNT, SPLIT_ID, SPLIT_INDEX])
const FRAME = group('', [RELIABILITY, BITS, MESSAGE_INDEX, SEQUENCE_INDEX, ORDER_INDEX, ORDER_CHANNEL, SPLIT])
const FRAMES = list('frames', FRAME)
/** Names the frame's content in a fault. It is never shown as a field. */
const CONTENT = field('content', 'bytes')

// Fields that come from the connection's state. Each is present only where it applies.
export const RESENDS = field('resends', 'integer')
export const IS_COPY = field('copy', 'bool')
export const IS_LATE = field('after_ack', 'bool')

export const FRAME_SET: RecordType = {
  ...datagramType('frame_set', [FLAGS, SEQUENCE, FRAMES, RESENDS, IS_COPY, IS_LATE], describeFrameSet),
  hiddenSpans,
}

export const isReliable = (reliability: number): boolean => reliability >= 2 && reliability !== 5
export const isSequenced = (reliability: number): boolean => reliability === 1 || reliability === 4
export const isOrdered = (reliability: number): boolean => reliability === 3 || reliability === 7

export interface Split {
  readonly count: number
  readonly id: number
  readonly index: number
}

export interface RakNetFrame {
  readonly reliability: number
  readonly messageIndex: number
  /** NONE unless it is ordered. A sequenced frame has an order index on the wire, but does not use it up. */
  readonly orderIndex: number
  /** The position of a sequenced frame. Of two frames on one channel, the later frame has the higher pair. */
  readonly sequenced: { readonly orderIndex: number; readonly index: number } | null
  readonly channel: number
  readonly split: Split | null
  /** Borrowed. */
  readonly content: Buffer
  /** Bytes of content that the capture cut off. */
  readonly missing: number
}

export interface FrameSet {
  sequence: number
  readonly frames: RakNetFrame[]
}

/** Fills `set` as it reads, so that the frames before a fault are kept. */
export function readFrameSet(cursor: Cursor, set: FrameSet): void {
  cursor.u8(FLAGS)
  set.sequence = cursor.u24le(SEQUENCE)
  cursor.open(FRAMES)
  while (cursor.left + cursor.missing > IGNORED_TAIL) {
    cursor.open(FRAME)
    set.frames.push(readFrame(cursor))
    cursor.close()
    if (cursor.left === 0 && set.frames[set.frames.length - 1].missing === cursor.missing) break
  }
  cursor.close()
}

function readFrame(cursor: Cursor): RakNetFrame {
  const start = cursor.take(1, RELIABILITY)
  const flags = cursor.bytes[start]
  const reliability = flags >> 5
  cursor.tape.add(RELIABILITY, start, cursor.offset, reliability)
  const length = (cursor.u16(BITS) + 7) >> 3
  if (length === 0) throw new Fault('invalid', BITS.name, start + 1, 'is 0, and a frame cannot be empty')
  const messageIndex = isReliable(reliability) ? cursor.u24le(MESSAGE_INDEX) : NONE
  const sequenceIndex = isSequenced(reliability) ? cursor.u24le(SEQUENCE_INDEX) : NONE
  let sequenced: RakNetFrame['sequenced'] = null
  let orderIndex = NONE
  let channel = 0
  if (isSequenced(reliability) || isOrdered(reliability)) {
    const index = cursor.u24le(ORDER_INDEX)
    if (isOrdered(reliability)) orderIndex = index
    else sequenced = { orderIndex: index, index: sequenceIndex }
    channel = cursor.u8(ORDER_CHANNEL)
    if (channel >= CHANNELS) {
      throw new Fault('invalid', ORDER_CHANNEL.name, cursor.offset - 1, `is ${channel}, of only ${CHANNELS} channels`)
    }
  }
  const split = flags & IS_SPLIT ? readSplit(cursor) : null
  const beyond = length - cursor.left
  const missing = beyond > 0 && beyond <= cursor.missing ? beyond : 0
  const content = cursor.slice(length - missing, CONTENT)
  return { reliability, messageIndex, orderIndex, sequenced, channel, split, content, missing }
}

function readSplit(cursor: Cursor): Split {
  cursor.open(SPLIT)
  const split = { count: cursor.u32(SPLIT_COUNT), id: cursor.u16(SPLIT_ID), index: cursor.u32(SPLIT_INDEX) }
  if (split.index >= split.count) {
    const message = `is ${split.index}, in a split of ${count(split.count, 'piece')}`
    throw new Fault('invalid', SPLIT_INDEX.name, cursor.offset - 4, message)
  }
  cursor.close()
  return split
}

/** Each end's opening message: the Connection Request, or its acceptance. */
export interface OpeningMessage {
  readonly isRequest: boolean
  /** The message in hex. It contains timestamps, so a reconnect differs from a resend. */
  readonly content: string
}

/** The opening message that an unread frame set starts with, if it does. */
export function openingMessageOf(bytes: Buffer): OpeningMessage | null {
  const reliability = bytes[4] >> 5
  const at = 4 + 3 + (isReliable(reliability) ? 3 : 0) + (isOrdered(reliability) ? 4 : 0)
  const isRequest = bytes[at] === CONNECTION_REQUEST_ID
  if ((!isRequest && bytes[at] !== REQUEST_ACCEPTED_ID) || bytes[4] & IS_SPLIT || isSequenced(reliability)) return null
  if (bytes.readUIntLE(isReliable(reliability) ? 7 : 1, 3) !== 0) return null
  return { isRequest, content: bytes.toString('hex', at, at + (bytes.readUInt16BE(5) >> 3)) }
}

const RELIABILITY_WORDS = [...RELIABILITY.labels.values()].map((name) => name.replaceAll('_', ' '))

function describeFrameSet(fields: Fields, line: SummaryLine): undefined {
  const frames = fields.find(FRAMES)
  if (frames === ABSENT) return
  const frameCount = fields.childCount(frames)
  const sequence = fields.number(fields.find(SEQUENCE))
  line.fact().text('#').integer(sequence)
  line.fact().integer(frameCount)
  line.text(frameCount === 1 ? ' frame' : ' frames')
  const reliability = commonReliability(fields, frames)
  if (reliability !== NONE) line.fact().text(RELIABILITY_WORDS[reliability])
  const index = fields.find(SPLIT_INDEX, frames)
  if (index === ABSENT) return
  line.fact().text('piece ')
  line.integer(fields.number(index) + 1).text(' of ')
  line.integer(fields.number(fields.find(SPLIT_COUNT, frames)))
}

function commonReliability(fields: Fields, frames: number): number {
  let common = NONE
  for (let frame = frames + 1; frame < fields.next(frames); frame = fields.next(frame)) {
    // The reliability is a frame's first field. A frame that was cut before it has no fields at all.
    if (fields.next(frame) === frame + 1 || (common !== NONE && fields.number(frame + 1) !== common)) return NONE
    common = fields.number(frame + 1)
  }
  return common
}

/** RakNet's pings, the end of its handshake, and its disconnection. */
const HARMLESS_MESSAGES: ReadonlySet<number> = new Set([0x00, 0x03, 0x10, 0x13, 0x15])

/** This layer cannot tell whether a batch is encrypted, or which message a fragment belongs to. */
function hiddenSpans(record: LayerRecord): Span[] {
  const [fields, { bytes }] = [record.fields(), record]
  const contents = fields?.children(fields.child('frames')).flatMap((frame) => {
    const last = fields.children(frame).at(-1)
    const start = fields.end(last ?? frame)
    const id = fields.numberOf('index', fields.child('split', frame)) > 0 ? NaN : bytes[start]
    return HARMLESS_MESSAGES.has(id) ? [] : { start: id === BATCH_ID ? start + 1 : start, end: fields.end(frame) }
  })
  return [...(contents ?? []), { start: Math.max(record.bytesRead(), CLEAR_BYTES), end: bytes.length }]
}
