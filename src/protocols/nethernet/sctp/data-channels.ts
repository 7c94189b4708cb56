import type { BatchReceiver } from '../../../model/handover.ts'
import type { TransportContext } from '../../../records/recorder.ts'
import type { Channel } from '../../../model/json.ts'
import type { Origin } from '../../../model/origin.ts'
import { faultsAs } from '../../../model/problem.ts'
import { count } from '../../../support/text.ts'
import type { Loss } from '../../flows/loss.ts'
import { NETHERNET_PROBLEMS } from '../problems.ts'
import type { SessionEnd, WebRtcSession } from '../session.ts'
import { PAYLOAD_PROTOCOL, PPID, STREAM } from './data-chunk.ts'
import type { BatchReassembler } from './fragments.ts'
import type { Hole } from './ordered-stream.ts'
import type { UserMessage } from './reassembly.ts'
import { CHANNEL_ACK, CHANNEL_MESSAGE, CHANNEL_OPEN, FRAGMENTS_LEFT, readChannelOpen } from './records.ts'

const { badFragment, sctpMalformed, unknownChannel } = NETHERNET_PROBLEMS
export const SCTP_FAULTS = faultsAs(sctpMalformed)

const DCEP = { ack: 2, open: 3 } as const
const CHANNELS = new Map<string, Channel>([
  ['ReliableDataChannel', 'reliable'],
  ['UnreliableDataChannel', 'unreliable'],
])
/** How the client's first message starts: no more fragments, then RequestNetworkSettings, which is six bytes long. */
const FIRST_MESSAGE = Buffer.from('0006c101', 'hex')
const FIRST_MESSAGE_BYTES = 8

/** One direction of an association. */
export interface ChannelSender {
  readonly peer: SessionEnd
  readonly fragments: BatchReassembler
  /** Its latest path, with the chunk that is being read as the parent. */
  origin: Origin
  /** The limit at which this sender's messages were evicted since its last gap, if any. */
  limit: string | null
}

/** Reads the data channels of one association (RFC 8831 and 8832), and hands on the batches of NetherNet's two. */
export class DataChannels {
  /** Null for a channel whose label is not NetherNet's. */
  private readonly labelled = new Map<number, Channel | null>()
  private receiver: BatchReceiver | null = null
  /** The association's start is in the capture, and no message has been skipped since. */
  private isFromStart: boolean | null = null

  constructor(
    private readonly context: TransportContext,
    private readonly session: WebRtcSession,
  ) {}

  sawOpening(): void {
    this.isFromStart ??= true
  }

  message(sender: ChannelSender, message: UserMessage, loss: Hole | null): void {
    const { head, bytes } = message
    if (head.ppid === PPID.dcep && bytes[0] === DCEP.open) return this.open(sender, message)
    if (head.ppid === PPID.dcep && bytes[0] === DCEP.ack) return this.acknowledge(sender, message)
    if (!this.session.isNetherNet && !this.labelled.has(head.stream) && isSettingsRequest(message))
      this.recognise(sender)
    const channel = this.channelOf(head.stream, head.unordered)
    if (loss !== null && channel !== null) this.lose(sender, channel, loss, message)
    this.carry(sender, channel, message)
  }

  /** Reports the reliable channel's incomplete data when the connection or the capture ends. */
  endInside(sender: ChannelSender, stream: number | null, bytes: number): void {
    if (stream !== null && this.channelOf(stream, false) !== 'reliable') return
    const reason = 'the rest of a batch was never sent, or the capture ends before it'
    this.gap(sender, 'reliable', { reason, mostBatches: 1, fewestBytes: bytes, mostBytes: bytes })
  }

  end(): void {
    this.receiver?.end()
  }

  private channelOf(stream: number, unordered: boolean): Channel | null {
    const known = this.labelled.get(stream)
    if (known !== undefined || !this.session.isNetherNet) return known ?? null
    // The channel's OPEN message is not in the capture.
    return unordered || [...this.labelled.values()].includes('reliable') ? 'unreliable' : 'reliable'
  }

  private open(sender: ChannelSender, { head, bytes, frames }: UserMessage): void {
    const record = this.context.recorder.begin(CHANNEL_OPEN, sender.origin, sender.peer.side, bytes)
    record.frames = frames
    record.read(SCTP_FAULTS, (cursor) => {
      cursor.derived(STREAM, head.stream)
      record.channel = CHANNELS.get(readChannelOpen(cursor)) ?? null
      this.labelled.set(head.stream, record.channel)
    })
    if (record.channel !== null) this.recognise(sender)
    record.emit()
  }

  private recognise({ peer }: ChannelSender): void {
    this.session.connection.transport = 'nethernet'
    this.session.settleRoles(peer, 'c2s')
    this.sawOpening()
  }

  private acknowledge(sender: ChannelSender, { head, bytes }: UserMessage): void {
    const record = this.context.recorder.begin(CHANNEL_ACK, sender.origin, sender.peer.side, bytes)
    record.channel = this.labelled.get(head.stream) ?? null
    record.read(SCTP_FAULTS, (cursor) => {
      cursor.derived(STREAM, head.stream)
      cursor.take(1)
    })
    record.emit()
  }

  private carry(sender: ChannelSender, channel: Channel | null, message: UserMessage): void {
    const { head, bytes } = message
    const { origin, fragments, peer } = sender
    const isFragment = channel !== null && hasFragmentByte(message)
    const record = this.context.recorder.begin(CHANNEL_MESSAGE, origin, peer.side, bytes)
    record.channel = channel
    record.frames = message.frames
    record.read(SCTP_FAULTS, (cursor) => {
      cursor.derived(STREAM, head.stream)
      cursor.derived(PAYLOAD_PROTOCOL, head.ppid)
      if (isFragment) cursor.u8(FRAGMENTS_LEFT)
    })
    const due = channel === 'reliable' ? fragments.due : 0
    const isUndue = isFragment && due !== null && bytes[0] !== due
    if (isUndue) {
      const text = `the fragment byte is ${bytes[0]} where ${due} is due, so its batch cannot be read`
      record.report(badFragment, text, 0, FRAGMENTS_LEFT.name)
    } else if (channel === null && head.ppid === PPID.binary && !this.labelled.has(head.stream)) {
      record.report(unknownChannel, `the capture lacks the label of stream ${head.stream}, so it is not read`)
      this.isFromStart = false
    }
    const carried = record.emit()
    if (!isFragment) return

    if (isUndue) {
      const reason = 'a batch is lost to a wrong fragment byte'
      this.gap(sender, channel, {
        reason,
        mostBatches: 2,
        fewestBytes: 0,
        mostBytes: fragments.heldBytes + bytes.length,
      })
    }
    const whole = isUndue ? null : { bytes: bytes.subarray(1), frames: message.frames }
    const batch = channel === 'reliable' ? fragments.add(message) : whole
    if (batch === null || batch.bytes.length === 0) return
    this.batchReceiver().batch({ origin: carried, side: peer.side, channel, ...batch })
  }

  private lose(sender: ChannelSender, channel: Channel, loss: Hole, next: UserMessage): void {
    const { fragments } = sender
    const isReliable = channel === 'reliable'
    const held = isReliable ? fragments.heldBytes : 0
    const takesNext = isReliable && fragments.resumeAfter(loss, hasFragmentByte(next) ? next.bytes : null)
    const lost = count(loss.messages, 'message')
    const reason = takesNext
      ? `the capture lacks all or part of ${lost}, and the next message is skipped because it may be the rest of the same batch`
      : `the capture lacks all or part of ${lost}`
    const mostBatches = loss.messages + Number(takesNext)
    this.gap(sender, channel, {
      reason,
      mostBatches,
      fewestBytes: held + loss.fewestBytes,
      mostBytes: held + loss.mostBytes,
    })
  }

  gap(sender: ChannelSender, channel: Channel, extent: Omit<Loss, 'byLimit'>): void {
    const { origin, peer, limit } = sender
    const reason = limit === null ? extent.reason : `messages were dropped at the limit of ${limit}`
    sender.limit = null
    this.batchReceiver().gap({ ...extent, origin, side: peer.side, channel, reason, byLimit: limit !== null })
  }

  private batchReceiver(): BatchReceiver {
    return (this.receiver ??= this.context.receiverFor(this.session.connection, this.isFromStart === true))
  }
}

/** An empty message travels as one dummy byte under a PPID of its own. */
function hasFragmentByte({ head, bytes }: UserMessage): boolean {
  return head.ppid === PPID.binary && bytes.length > 0
}

function isSettingsRequest({ bytes }: UserMessage): boolean {
  return bytes.length === FIRST_MESSAGE_BYTES && FIRST_MESSAGE.equals(bytes.subarray(0, FIRST_MESSAGE.length))
}
