import type { BufferAccount } from '../../flows/buffer-account.ts'
import type { DataHeader } from './data-chunk.ts'
import { Reassembly, type UserMessage } from './reassembly.ts'

/** A message number that seems further ahead than this has wrapped around, and is really an earlier one. */
const HALF_OF_SSNS = 2 ** 15

/** The messages that an ordered stream lacks just before the one that is being delivered. */
export interface Hole {
  readonly messages: number
  /** Bounds on the total size of those messages. */
  readonly fewestBytes: number
  readonly mostBytes: number
  /** The last missing message, with its first byte if that was captured. */
  readonly last: { readonly mostBytes: number; readonly leadByte: number | null }
}

/** One ordered stream's next message number, and the sizes of the incomplete messages that it has discarded. */
export class OrderedStream {
  readonly reassembly: Reassembly
  /** The TSNs of whole messages that wait, by their SSN or MID. */
  readonly waiting = new Map<number, number>()
  next = 0
  /** The sender abandoned the messages up to this one, so they are not counted as lost by the capture. */
  abandoned: number | null = null
  private hasBegun = false
  /** The size of the chunks that were discarded since the last message. */
  discardedBytes = 0
  private lastDiscarded: { readonly number: number; bytes: number; leadByte: number | null } | null = null
  private unseenBytesBefore = 0

  constructor(account: BufferAccount) {
    this.reassembly = new Reassembly(account)
  }

  discardUpTo(tsn: number): void {
    this.reassembly.discardUpTo(tsn, this.noteDiscarded)
  }

  /** Moves past this message. `unseenBytes` is the most that all skipped TSNs of the association can have held. */
  pass({ head, tsn }: UserMessage, unseenBytes: number): Hole | null {
    this.discardUpTo(tsn)
    // Message 0 of a stream is the channel's OPEN or ACK, so missing it loses no game data.
    if (!this.hasBegun && head.number > 0) this.next = 1
    const lost = wrap(head, head.number - this.next)
    const ahead = this.abandoned === null ? 0 : wrap(head, this.abandoned + 1 - this.next)
    const excused = ahead > HALF_OF_SSNS ? 0 : ahead
    if (excused <= lost) this.abandoned = null
    const loss = lost <= excused ? null : this.lossBefore(head, unseenBytes)
    this.hasBegun = true
    this.next = wrap(head, head.number + 1)
    this.discardedBytes = 0
    this.lastDiscarded = null
    this.unseenBytesBefore = unseenBytes
    return loss
  }

  private lossBefore(head: DataHeader, unseenBytes: number): Hole {
    const unseen = unseenBytes - this.unseenBytesBefore
    const remains = this.lastDiscarded?.number === wrap(head, head.number - 1) ? this.lastDiscarded : null
    const { bytes = 0, leadByte = null } = remains ?? {}
    return {
      messages: wrap(head, head.number - this.next),
      fewestBytes: this.discardedBytes,
      mostBytes: this.discardedBytes + unseen,
      last: { mostBytes: bytes + unseen, leadByte },
    }
  }

  private readonly noteDiscarded = ({ head: { number, begins }, bytes }: UserMessage): void => {
    if (this.lastDiscarded?.number !== number) this.lastDiscarded = { number, bytes: 0, leadByte: null }
    if (begins && bytes.length > 0) this.lastDiscarded.leadByte = bytes[0]
    this.lastDiscarded.bytes += bytes.length
    this.discardedBytes += bytes.length
  }
}

/** An SSN has 16 bits, and a MID 32. */
function wrap(head: DataHeader, number: number): number {
  return head.fsn === null ? number & 0xffff : number >>> 0
}
