import type { DatagramRange } from '../../protocols/raknet/acknowledgement.ts'
import { isOrdered, isReliable, isSequenced, NONE } from '../../protocols/raknet/frame-set.ts'
import { widen } from '../../support/bytes.ts'
import { Queue } from '../queue.ts'
import {
  COUNTER_BITS,
  FRAME_SET_HEADER_BYTES,
  frameBytes,
  frameHeaderBytes,
  writeFrameSet,
  type Message,
  type OutgoingFrame,
} from './wire.ts'

/**
 * The congestion window, in datagrams. The minimum fits a default socket buffer, and keeps random loss from slowing a
 * link to a crawl.
 */
const WINDOW = { least: 48, most: 512 } as const
/** How far message indexes may run ahead of the oldest unacknowledged one. go-raknet and RakLib accept 2048. */
const MESSAGE_WINDOW = 1024
const TIMEOUT_MS = { first: 200, least: 40, most: 4000 } as const
/** The bytes of memory counted for each queued frame, on top of its content. */
const FRAME_COST = 128
/**
 * Both tables map a requested reliability to the one that is sent. An ACK receipt is local to the sender and never
 * appears on the wire, and the pieces of a split must be reliable.
 */
const ON_WIRE = [0, 1, 2, 3, 4, 0, 2, 3]
const WHEN_SPLIT = [2, 4, 2, 3, 4, 2, 2, 3]

interface InFlight {
  readonly sentAt: number
  readonly reliable: readonly OutgoingFrame[]
}

/** The sending half of a RakNet connection: splits, numbers and retransmits. Times are in milliseconds. */
export class Sender {
  /** The bytes that are waiting for room in the window. */
  queuedBytes = 0
  /** How many datagrams were lost, so that their frames had to be sent again. */
  lostDatagrams = 0
  roundTrip: number | null = null
  private readonly queued = new Queue<OutgoingFrame>()
  private readonly lost = new Queue<OutgoingFrame>()
  /** By datagram number, oldest first. */
  private readonly flights = new Map<number, InFlight>()
  /** Message indexes, oldest first. */
  private readonly unacknowledged = new Set<number>()
  private readonly channels = new Map<number, { orderIndex: number; sequenceIndex: number }>()
  private nextDatagram = 0
  private nextMessage = 0
  private nextSplit = 0
  private window: number = WINDOW.least
  /** Losses among the datagrams before this one have already halved the window. */
  private recoveryEnd = 0
  private deviation = 0
  private timeout: number = TIMEOUT_MS.first

  constructor(
    private readonly longestDatagram: number,
    private readonly transmit: (datagram: Buffer) => void,
  ) {}

  /** Everything was sent, and all that is reliable was acknowledged. */
  get isDrained(): boolean {
    return this.queuedBytes === 0 && this.unacknowledged.size === 0
  }

  push({ reliability: asked, channel, content }: Message): void {
    const room = this.longestDatagram - FRAME_SET_HEADER_BYTES
    const isSplit = frameHeaderBytes(asked, false) + content.length > room
    const reliability = (isSplit ? WHEN_SPLIT : ON_WIRE)[asked]
    const { orderIndex, sequenceIndex } = this.takeIndexes(reliability, channel)
    const pieceBytes = room - frameHeaderBytes(reliability, isSplit)
    const count = Math.ceil(content.length / pieceBytes)
    const id = isSplit ? this.nextSplit++ : NONE
    for (let index = 0; index < count; index++) {
      const piece = content.subarray(index * pieceBytes, (index + 1) * pieceBytes)
      const split = isSplit ? { count, id, index } : null
      this.queued.push({ reliability, channel, content: piece, messageIndex: NONE, orderIndex, sequenceIndex, split })
    }
    this.queuedBytes += content.length + count * FRAME_COST
  }

  /** Sends at once, bypassing the queue and the window. */
  sendUnreliablyNow(content: Buffer): void {
    const counters = { messageIndex: NONE, orderIndex: NONE, sequenceIndex: NONE }
    this.transmit(
      writeFrameSet(this.nextDatagram++, [{ reliability: 0, channel: 0, content, split: null, ...counters }]),
    )
  }

  /** Sends all that the window allows, retransmissions first. */
  flush(now: number): void {
    while (this.flights.size < this.window) {
      const frames = this.fillDatagram()
      if (frames.length === 0) return
      const reliable = frames.filter(({ reliability }) => isReliable(reliability))
      if (reliable.length > 0) this.flights.set(this.nextDatagram, { sentAt: now, reliable })
      this.transmit(writeFrameSet(this.nextDatagram++, frames))
    }
  }

  acknowledged(ranges: readonly DatagramRange[], now: number): void {
    let earliest: number | null = null
    for (const [number, { sentAt, reliable }] of this.flightsIn(ranges)) {
      if (this.flights.size * 2 >= this.window && number >= this.recoveryEnd)
        this.window = Math.min(this.window + 1 / 8, WINDOW.most)
      this.flights.delete(number)
      for (const { messageIndex } of reliable) this.unacknowledged.delete(messageIndex)
      earliest ??= sentAt
    }
    if (earliest !== null) this.measure(now - earliest)
  }

  reportedLost(ranges: readonly DatagramRange[]): void {
    for (const [number, flight] of this.flightsIn(ranges)) this.markLost(number, flight)
  }

  /** Treats the datagrams whose timeout has passed as lost. */
  expire(now: number): void {
    const before = this.flights.size
    for (const [number, flight] of this.flights) {
      if (now - flight.sentAt < this.timeout) break
      this.markLost(number, flight)
    }
    if (this.flights.size < before) this.timeout = Math.min(this.timeout * 2, TIMEOUT_MS.most)
  }

  private takeIndexes(reliability: number, channel: number): { orderIndex: number; sequenceIndex: number } {
    const place = this.channels.get(channel) ?? { orderIndex: 0, sequenceIndex: 0 }
    if (isOrdered(reliability)) this.channels.set(channel, { orderIndex: place.orderIndex + 1, sequenceIndex: 0 })
    if (isSequenced(reliability)) this.channels.set(channel, { ...place, sequenceIndex: place.sequenceIndex + 1 })
    return place
  }

  private fillDatagram(): OutgoingFrame[] {
    const frames: OutgoingFrame[] = []
    const [oldest = this.nextMessage] = this.unacknowledged
    for (let room = this.longestDatagram - FRAME_SET_HEADER_BYTES; ;) {
      const isNew = this.lost.first === undefined
      const source = isNew ? this.queued : this.lost
      const frame = source.first
      if (frame === undefined || frameBytes(frame) > room) return frames
      if (isNew && this.nextMessage - oldest >= MESSAGE_WINDOW) return frames
      source.shift()
      frames.push(frame)
      room -= frameBytes(frame)
      if (isNew) this.queuedBytes -= frame.content.length + FRAME_COST
      if (isNew && isReliable(frame.reliability)) this.unacknowledged.add((frame.messageIndex = this.nextMessage++))
    }
  }

  /** A range can span 2^24 numbers, so whichever is shorter is walked: the range, or the flights. */
  private *flightsIn(ranges: readonly DatagramRange[]): Generator<[number, InFlight]> {
    for (const { min, max } of ranges) {
      const last = widen(max, this.nextDatagram, COUNTER_BITS)
      const first = last - (max - min)
      if (max - min > this.flights.size) {
        yield* [...this.flights].filter(([number]) => number >= first && number <= last)
        continue
      }
      for (let number = first; number <= last; number++) {
        const flight = this.flights.get(number)
        if (flight !== undefined) yield [number, flight]
      }
    }
  }

  private markLost(number: number, { reliable }: InFlight): void {
    this.flights.delete(number)
    this.lostDatagrams++
    for (const frame of reliable) this.lost.push(frame)
    if (number < this.recoveryEnd) return
    this.window = Math.max(this.window / 2, WINDOW.least)
    this.recoveryEnd = this.nextDatagram
  }

  /** Updates the timeout as TCP does (RFC 6298). A retransmission has a new number, so no sample is ambiguous. */
  private measure(sample: number): void {
    this.deviation = this.roundTrip === null ? sample / 2 : (3 * this.deviation + Math.abs(this.roundTrip - sample)) / 4
    this.roundTrip = (7 * (this.roundTrip ?? sample) + sample) / 8
    this.timeout = Math.min(this.roundTrip + Math.max(4 * this.deviation, TIMEOUT_MS.least), TIMEOUT_MS.most)
  }
}
