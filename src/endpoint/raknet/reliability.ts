import { IS_ACK, IS_NACK, readAcknowledgement, type DatagramRange } from '../../protocols/raknet/acknowledgement.ts'
import { readFrameSet, type FrameSet } from '../../protocols/raknet/frame-set.ts'
import { readFields } from '../read-fields.ts'
import { Receiver } from './receiver.ts'
import { Sender } from './sender.ts'
import { writeAcknowledgements, type Message } from './wire.ts'

/** RakNet's reliability layer for one connection. It has no clock and no socket of its own. */
export class Reliability {
  readonly sender: Sender
  readonly receiver: Receiver

  constructor(
    private readonly longestDatagram: number,
    private readonly transmit: (datagram: Buffer) => void,
    deliver: (message: Message) => void,
  ) {
    this.sender = new Sender(longestDatagram, transmit)
    this.receiver = new Receiver(deliver)
  }

  /** While it `isPaused`, frame sets are dropped unacknowledged, which makes their sender slow down and try again. */
  receive(datagram: Buffer, now: number, isPaused: boolean = false): void {
    if ((datagram[0] & (IS_ACK | IS_NACK)) === 0) {
      if (isPaused) return
      const set: FrameSet = { sequence: NaN, frames: [] }
      // As in RakNet itself, the frames before a malformed one count.
      readFields(datagram, (cursor) => readFrameSet(cursor, set))
      if (!Number.isNaN(set.sequence)) this.receiver.frameSet(set)
      return
    }
    const ranges: DatagramRange[] = []
    readFields(datagram, (cursor) => readAcknowledgement(cursor, ranges))
    if (datagram[0] & IS_ACK) this.sender.acknowledged(ranges, now)
    else this.sender.reportedLost(ranges)
  }

  /** Sends the ACKs and NACKs that are due. */
  acknowledge(): void {
    const { arrived, missed } = this.receiver
    writeAcknowledgements('nack', [...missed], this.longestDatagram).forEach(this.transmit)
    writeAcknowledgements('ack', arrived.splice(0), this.longestDatagram).forEach(this.transmit)
    missed.clear()
  }

  /** Sends retransmissions and new messages. */
  sendDue(now: number): void {
    this.sender.expire(now)
    this.sender.flush(now)
  }
}
