import { BATCH_ID } from '../../model/bedrock.ts'
import type { RangeSet } from '../../support/range-set.ts'
import { DISCONNECTION_ID } from './control.ts'
import type { DatagramWindow } from './datagram-window.ts'
import { NONE, type RakNetFrame } from './frame-set.ts'

/** This many datagrams with new messages after a loss cannot all be retransmissions. */
const ENOUGH_ADVANCES = 16

/**
 * Decides whether the datagrams that one direction lacks can have held a batch. A batch that is lost before a later one
 * leaves a hole in the order indexes, which the reassembler reports. This covers those that leave none.
 */
export class LossProof {
  /** The latest datagrams that raised the highest message index. */
  private readonly advances: number[] = []
  private lowest = Infinity
  private highest = -Infinity
  /** The highest message index on the channel of the batches. The order indexes account for all before it. */
  private lastOrdered = -Infinity
  private batchChannel: number | null = null
  /** The weakest reliability with which this side has sent a batch. */
  private delivery: 'ordered' | 'reliable' | 'unreliable' = 'ordered'
  /** The message with the highest index is the Disconnection Notification, so no other follows. */
  isFinal = false

  constructor(fromStart: boolean) {
    if (fromStart) this.lowest = 0
  }

  /** Takes a frame that is not a retransmission. The numbers are widened. */
  see({ content, split, orderIndex, channel }: RakNetFrame, datagram: number, messageIndex: number): void {
    const id = (split?.index ?? 0) === 0 ? content[0] : NONE
    if (id === BATCH_ID && this.delivery !== 'unreliable') {
      if (messageIndex === NONE) this.delivery = 'unreliable'
      else if (orderIndex === NONE || channel !== (this.batchChannel ??= channel)) this.delivery = 'reliable'
    }
    if (messageIndex === NONE) return
    if (orderIndex !== NONE && channel === (this.batchChannel ?? channel)) {
      this.lastOrdered = Math.max(this.lastOrdered, messageIndex)
    }
    this.lowest = Math.min(this.lowest, messageIndex)
    if (messageIndex <= this.highest) return
    this.highest = messageIndex
    this.isFinal = id === DISCONNECTION_ID
    if (this.advances.at(-1) !== datagram && this.advances.push(datagram) > ENOUGH_ADVANCES) this.advances.shift()
  }

  /** Whether batches may have overtaken a reliable message that has not been seen, as they do if they are not ordered. */
  hasOvertakenHole(seenMessages: RangeSet): boolean {
    return this.delivery !== 'ordered' && this.lowest <= this.highest && !seenMessages.covers(this.lowest, this.highest)
  }

  leavesRoomForBatch(window: DatagramWindow, seenMessages: RangeSet): boolean {
    const { lastUnread } = window
    if (lastUnread === -Infinity) return false
    if (this.delivery === 'unreliable') return true
    const unproven = this.delivery === 'ordered' ? Math.max(this.lastOrdered, this.lowest) : this.lowest
    if (unproven <= this.highest && !seenMessages.covers(unproven, this.highest)) return true
    if (this.isFinal) return false
    // A new message index after the loss proves that the lost datagram held no unseen reliable message.
    // But each datagram that the network lost can make a retransmission look like a new message.
    const later = this.advances.filter((datagram) => datagram > lastUnread).length
    if (later === 0) return true
    const mayHaveArrived = window.missing > 0 || window.lastCut === lastUnread
    return mayHaveArrived && later <= window.takeNetworkLosses(this.advances[0], lastUnread - 1)
  }
}
