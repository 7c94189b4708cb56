// Writes RakNet's connected datagrams. protocols/raknet has their readers.
import { IS_ACK, IS_NACK, IS_VALID, type DatagramRange } from '../../protocols/raknet/acknowledgement.ts'
import { IS_SPLIT, isOrdered, isReliable, isSequenced, type Split } from '../../protocols/raknet/frame-set.ts'

export const COUNTER_BITS = 24
export const FRAME_SET_HEADER_BYTES = 4
const FRAME_SET_FLAGS = 0x84
const SPLIT_BYTES = 10
const LONGEST_RANGE_BYTES = 7

/** What RakNet delivers: a batch or a control message, and how it was sent. */
export interface Message {
  readonly reliability: number
  readonly channel: number
  readonly content: Buffer
}

/** A message or a piece of one. Its counters do not wrap, and only those that its reliability needs are written. */
export interface OutgoingFrame extends Message {
  readonly orderIndex: number
  readonly sequenceIndex: number
  readonly split: Split | null
  messageIndex: number
}

/** A frame set, an ACK or a NACK. A query, which starts with 0xfe 0xfd, has the same first bit. */
export function isConnectedDatagram(datagram: Buffer): boolean {
  return (datagram[0] & IS_VALID) !== 0 && !(datagram[0] === 0xfe && datagram[1] === 0xfd)
}

export function frameHeaderBytes(reliability: number, isSplit: boolean): number {
  const order = isSequenced(reliability) ? 7 : isOrdered(reliability) ? 4 : 0
  return 3 + (isReliable(reliability) ? 3 : 0) + order + (isSplit ? SPLIT_BYTES : 0)
}

export function frameBytes({ reliability, split, content }: OutgoingFrame): number {
  return frameHeaderBytes(reliability, split !== null) + content.length
}

export function writeFrameSet(sequence: number, frames: readonly OutgoingFrame[]): Buffer {
  const bytes = Buffer.allocUnsafe(frames.reduce((sum, frame) => sum + frameBytes(frame), FRAME_SET_HEADER_BYTES))
  let at = writeCounter(bytes, sequence, bytes.writeUInt8(FRAME_SET_FLAGS))
  for (const { reliability, channel, content, messageIndex, orderIndex, sequenceIndex, split } of frames) {
    at = bytes.writeUInt8((reliability << 5) | (split === null ? 0 : IS_SPLIT), at)
    at = bytes.writeUInt16BE(content.length * 8, at)
    if (isReliable(reliability)) at = writeCounter(bytes, messageIndex, at)
    if (isSequenced(reliability)) at = writeCounter(bytes, sequenceIndex, at)
    if (isSequenced(reliability) || isOrdered(reliability)) {
      at = bytes.writeUInt8(channel, writeCounter(bytes, orderIndex, at))
    }
    if (split !== null) {
      at = bytes.writeUInt32BE(split.count, at)
      at = bytes.writeUInt16BE(split.id % 2 ** 16, at)
      at = bytes.writeUInt32BE(split.index, at)
    }
    at += content.copy(bytes, at)
  }
  return bytes
}

/** Writes these datagram numbers as ACKs or NACKs, in as many datagrams of at most `longest` bytes as they need. */
export function writeAcknowledgements(kind: 'ack' | 'nack', numbers: readonly number[], longest: number): Buffer[] {
  const ranges = rangesOf(numbers)
  const datagrams: Buffer[] = []
  while (ranges.length > 0) {
    const listed = ranges.splice(0, Math.floor((longest - 3) / LONGEST_RANGE_BYTES))
    const bytes = Buffer.allocUnsafe(3 + listed.length * LONGEST_RANGE_BYTES)
    let at = bytes.writeUInt16BE(listed.length, bytes.writeUInt8(IS_VALID | (kind === 'ack' ? IS_ACK : IS_NACK)))
    for (const { min, max } of listed) {
      at = writeCounter(bytes, min, bytes.writeUInt8(Number(min === max), at))
      if (min !== max) at = writeCounter(bytes, max, at)
    }
    datagrams.push(bytes.subarray(0, at))
  }
  return datagrams
}

/** A range never spans a wrap of the counter. */
function rangesOf(numbers: readonly number[]): DatagramRange[] {
  const ranges: { min: number; max: number }[] = []
  for (const number of numbers.map(wrapped)) {
    const last = ranges.at(-1)
    if (last?.max === number - 1) last.max = number
    else ranges.push({ min: number, max: number })
  }
  return ranges
}

function wrapped(counter: number): number {
  return counter & (2 ** COUNTER_BITS - 1)
}

function writeCounter(bytes: Buffer, counter: number, at: number): number {
  return bytes.writeUIntLE(wrapped(counter), at, 3)
}
