import { NONE, type FrameSet, type RakNetFrame, type Split } from '../../protocols/raknet/frame-set.ts'
import { widen } from '../../support/bytes.ts'
import { RangeSet } from '../../support/range-set.ts'
import { COUNTER_BITS, type Message } from './wire.ts'

/** The most datagrams that are NACKed after one gap. The sender's retransmission timer covers any others. */
const LONGEST_GAP = 512
/** The bytes of memory counted for each buffered frame, on top of its content. */
const FRAME_COST = 256

interface OrderingChannel {
  /** The order index that is due. */
  next: number
  readonly waiting: Map<number, Message>
  /** The indexes of the newest sequenced message. */
  newest: { readonly orderIndex: number; readonly index: number }
}

/** The receiving half of a RakNet connection: removes duplicates, reassembles and orders. It keeps the bytes it is given. */
export class Receiver {
  /** The bytes buffered for incomplete splits and for messages that arrived out of order. */
  heldBytes = 0
  /** The datagram numbers to ACK, and those to NACK. The caller empties both. */
  readonly arrived: number[] = []
  readonly missed = new Set<number>()
  private readonly datagrams = new RangeSet()
  private readonly messages = new RangeSet()
  private highestDatagram = -1
  private distinctDatagrams = 0
  private highestMessage = -1
  private readonly splits = new Map<string, Map<number, Buffer>>()
  private readonly channels = new Map<number, OrderingChannel>()

  constructor(private readonly deliver: (message: Message) => void) {}

  get missedDatagrams(): number {
    return this.highestDatagram + 1 - this.distinctDatagrams
  }

  /** No reliable frame is known to be missing. */
  get isWhole(): boolean {
    return this.heldBytes === 0 && (this.highestMessage < 0 || this.messages.covers(0, this.highestMessage))
  }

  frameSet({ sequence, frames }: FrameSet): void {
    const number = widen(sequence, this.highestDatagram, COUNTER_BITS)
    for (let gap = Math.max(this.highestDatagram + 1, number - LONGEST_GAP); gap < number; gap++) this.missed.add(gap)
    this.highestDatagram = Math.max(this.highestDatagram, number)
    this.missed.delete(number)
    this.arrived.push(number)
    const isCopy = this.datagrams.add(number) === 0
    if (!isCopy) this.distinctDatagrams++
    for (const frame of frames) {
      if (frame.messageIndex === NONE ? isCopy : this.isRetransmission(frame.messageIndex)) continue
      const content = frame.split === null ? frame.content : this.reassemble(frame.split, frame.content)
      if (content !== null) this.order(frame, { reliability: frame.reliability, channel: frame.channel, content })
    }
  }

  private isRetransmission(messageIndex: number): boolean {
    const index = widen(messageIndex, this.highestMessage, COUNTER_BITS)
    this.highestMessage = Math.max(this.highestMessage, index)
    return this.messages.add(index) === 0
  }

  private reassemble({ id, count, index }: Split, piece: Buffer): Buffer | null {
    const key = `${id} ${count}`
    const pieces = this.splits.get(key) ?? new Map<number, Buffer>()
    if (pieces.has(index)) return null
    this.splits.set(key, pieces.set(index, piece))
    this.heldBytes += piece.length + FRAME_COST
    if (pieces.size < count) return null
    this.splits.delete(key)
    const content = Buffer.concat([...pieces].sort(([a], [b]) => a - b).map(([, bytes]) => bytes))
    this.heldBytes -= content.length + count * FRAME_COST
    return content
  }

  private order({ orderIndex, sequenced }: RakNetFrame, message: Message): void {
    if (orderIndex === NONE && sequenced === null) return this.deliver(message)
    const channel = this.channelOf(message.channel)
    if (sequenced !== null) {
      const place = { ...sequenced, orderIndex: widen(sequenced.orderIndex, channel.next, COUNTER_BITS) }
      const lead = place.orderIndex - channel.newest.orderIndex || place.index - channel.newest.index
      if (lead <= 0) return
      channel.newest = place
      return this.deliver(message)
    }
    const index = widen(orderIndex, channel.next, COUNTER_BITS)
    if (index < channel.next || channel.waiting.has(index)) return
    channel.waiting.set(index, message)
    this.heldBytes += message.content.length + FRAME_COST
    for (let due; (due = channel.waiting.get(channel.next)) !== undefined;) {
      channel.waiting.delete(channel.next++)
      this.heldBytes -= due.content.length + FRAME_COST
      this.deliver(due)
    }
  }

  private channelOf(number: number): OrderingChannel {
    const channel = this.channels.get(number) ?? { next: 0, waiting: new Map(), newest: { orderIndex: 0, index: -1 } }
    this.channels.set(number, channel)
    return channel
  }
}
