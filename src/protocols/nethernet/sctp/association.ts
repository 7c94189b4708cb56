import type { RecordBuilder, Recorder, TransportContext } from '../../../records/recorder.ts'
import { NO_ORIGIN, type Origin, type Stamp } from '../../../model/origin.ts'
import { COMMON_PROBLEMS } from '../../../model/problem.ts'
import { count } from '../../../support/text.ts'
import type { MemoryBudget } from '../../../support/memory-budget.ts'
import { LIMITS } from '../../../support/limits.ts'
import { NO_BYTES, padded } from '../../../support/bytes.ts'
import { BufferAccount } from '../../flows/buffer-account.ts'
import { lostDatagrams, unreadableTail, type UnreadableLog } from '../../flows/loss.ts'
import { NETHERNET_PROBLEMS } from '../problems.ts'
import type { SessionTable } from '../session-table.ts'
import type { SessionEnd, WebRtcSession } from '../session.ts'
import { chunkOf, UNKNOWN_CHUNK, type ChunkEvent } from './chunks.ts'
import { DataChannels, SCTP_FAULTS, type ChannelSender } from './data-channels.ts'
import type { DataChunk } from './data-chunk.ts'
import { DataFlow } from './data-flow.ts'
import { BatchReassembler } from './fragments.ts'
import { chunkLength, COMMON_HEADER_BYTES, isSctp } from './framing.ts'
import { RecordHoles } from './record-holes.ts'
import { addMissingRange, DISCARDED_DATA, MISSING_DATA } from './records.ts'

const COOKIE_ACK = 11

interface SctpSender extends ChannelSender {
  readonly flow: DataFlow
  readonly account: BufferAccount
  readonly holes: RecordHoles
  /** The latest frame at which TSNs were reported missing. */
  lastMissingFrame: number
}

/** The SCTP association inside one DTLS connection. Each chunk is a record. */
export class SctpAssociation {
  private readonly recorder: Recorder
  private readonly channels: DataChannels
  private readonly senders: readonly SctpSender[]
  private hasData = false

  constructor(
    context: TransportContext,
    private readonly unreadable: UnreadableLog,
    private readonly sessions: SessionTable,
    private readonly session: WebRtcSession,
  ) {
    this.recorder = context.recorder
    this.channels = new DataChannels(context, session)
    this.senders = session.peers.map((peer) => this.newSender(peer, context.held))
  }

  /** `packet` is null if the capture cut it. */
  packet(origin: Origin, { side }: SessionEnd, packet: Buffer | null): void {
    if (packet === null) return void (this.senders[side.index].origin = origin)
    // DTLS that is not known to be NetherNet's may carry anything.
    if (!this.session.isNetherNet && !isSctp(packet)) return
    const sender = this.senders[side.index]
    const receiver = this.senders[1 - side.index]
    let at = COMMON_HEADER_BYTES
    do {
      const length = chunkLength(packet, at)
      if (length === 0) return this.unframed(origin, sender, packet.subarray(at))
      this.chunk(origin, sender, receiver, packet.subarray(at, at + length))
      at += padded(length)
    } while (at < packet.length)
  }

  /** Takes the number of each DTLS record that was decrypted, whatever the record holds. */
  recordNumber({ side }: SessionEnd, epoch: number, sequence: number, stamp: Stamp): void {
    this.senders[side.index].holes.record(epoch, sequence, stamp)
  }

  end(stamp: Stamp): void {
    const { closed } = this.session.connection
    for (const [index, sender] of this.senders.entries()) {
      sender.origin = { ...sender.origin, stamp, parent: null }
      this.finish(sender, closed?.sideIndex === 1 - index)
      const frame = this.unreadable.latest(sender.origin.source, sender.origin.destination)
      const hole = sender.holes.unexplained(this.senders[1 - index].holes)
      if (!this.session.isNetherNet && this.hasData) continue
      if (frame > sender.holes.lastDataFrame) {
        this.channels.gap(sender, 'reliable', unreadableTail(frame))
      } else if (hole !== null && hole.after.number > sender.lastMissingFrame) {
        // Nothing that is sent after the close is delivered.
        if (hole.before.number >= (closed?.stamp.number ?? Infinity)) continue
        const records = hole.first === hole.last ? `record ${hole.first}` : `records ${hole.first} to ${hole.last}`
        const reason = `the capture lacks DTLS ${records}, before frame ${hole.after.number}, which may have held or acknowledged a batch`
        this.channels.gap(sender, 'reliable', lostDatagrams(reason))
      }
    }
    this.channels.end()
  }

  /** RFC 9260, 5.2.4: a whole new handshake replaces the association. An INIT alone does not. */
  private restart(): void {
    for (const sender of this.senders) {
      this.finish(sender, false)
      sender.flow.restart()
    }
  }

  private finish(sender: SctpSender, hasReceiverClosed: boolean): void {
    const { flow, fragments } = sender
    const lacksChunks = flow.end()
    // The capture lost nothing. The sender stopped in the middle of a batch because the receiver had left.
    if (hasReceiverClosed && !lacksChunks) return fragments.discard()
    const unfinished = [...flow.streams].filter(([, { ordered }]) => ordered.discardedBytes > 0)
    if (fragments.due !== null) this.channels.endInside(sender, null, fragments.heldBytes)
    else for (const [id, { ordered }] of unfinished) this.channels.endInside(sender, id, ordered.discardedBytes)
    fragments.discard()
  }

  private newSender(peer: SessionEnd, budget: MemoryBudget): SctpSender {
    const account = new BufferAccount(budget, (stamp, limit) => this.evict(sender, stamp, limit))
    const flow = new DataFlow(account, {
      message: (message, loss) => {
        account.lastDelivery = sender.origin.stamp.number
        this.channels.message(sender, message, loss)
      },
      missing: (...range) => this.missing(sender, ...range),
    })
    const sender: SctpSender = {
      peer,
      flow,
      account,
      fragments: new BatchReassembler(account),
      origin: NO_ORIGIN,
      limit: null,
      holes: new RecordHoles(),
      lastMissingFrame: 0,
    }
    return sender
  }

  private unframed(origin: Origin, sender: SctpSender, bytes: Buffer): void {
    const record = this.recorder.begin(UNKNOWN_CHUNK.type, origin, sender.peer.side, bytes)
    record.report(NETHERNET_PROBLEMS.sctpMalformed, `no chunk fits the last ${count(bytes.length, 'byte')}`, 0)
    record.emit()
  }

  private chunk(origin: Origin, sender: SctpSender, receiver: SctpSender, bytes: Buffer): void {
    const { type, read } = chunkOf(bytes[0])
    let event = null as ChunkEvent | null
    const record = this.recorder.begin(type, origin, sender.peer.side, bytes)
    record.read(SCTP_FAULTS, (cursor) => {
      cursor.take(4)
      event = read(cursor)
    })
    const isNewData = event?.kind === 'data' && this.checkData(record, sender, event)
    if (event?.kind === 'close') this.sessions.heard(this.session, record, 'disconnected')
    sender.origin = record.emit()
    receiver.origin = { ...sender.origin, source: origin.destination, destination: origin.source }
    if (event?.kind === 'data' && isNewData) {
      sender.holes.data(origin.stamp, receiver.holes)
      sender.flow.data(event, origin.stamp)
      sender.account.enforceLimits(origin.stamp, LIMITS.messageBytes)
    }
    if (event?.kind === 'acknowledge') {
      sender.holes.sack(origin.stamp)
      receiver.flow.acknowledge(event.tsn, origin.stamp)
    }
    if (event?.kind === 'forward') sender.flow.forward(event.tsn, event.skipped)
    if (event?.kind === 'init') {
      sender.flow.offerStart(event.tsn, this.hasData)
      this.channels.sawOpening()
    }
    if (bytes[0] === COOKIE_ACK && this.senders.every(({ flow }) => flow.offersRestart)) this.restart()
  }

  /** Reports a retransmission or a stream past the limit. Returns false for a retransmission. */
  private checkData(record: RecordBuilder, { flow }: SctpSender, chunk: DataChunk): boolean {
    this.hasData = true
    const isRepeat = flow.isRepeat(chunk.head)
    if (isRepeat) {
      record.report(NETHERNET_PROBLEMS.resend, `TSN ${chunk.head.tsn} was sent before`)
    } else if (!flow.hasRoomFor(chunk.head)) {
      const message = `stream ${chunk.head.stream} is not read, at the limit of ${LIMITS.sctpStreams} streams`
      record.report(COMMON_PROBLEMS.stateLimit, message)
    }
    return !isRepeat
  }

  private missing(sender: SctpSender, first: number, last: number, isAcknowledged: boolean): void {
    const { origin, peer } = sender
    sender.lastMissingFrame = origin.stamp.number
    const tsns = first === last ? `TSN ${first >>> 0}` : `TSNs ${first >>> 0} to ${last >>> 0}`
    const record = this.recorder.begin(MISSING_DATA, origin, peer.side, NO_BYTES)
    record.read(SCTP_FAULTS, (cursor) => addMissingRange(cursor, first, last))
    const evidence = isAcknowledged ? 'the receiver acknowledged' : 'the sender went on past'
    record.report(NETHERNET_PROBLEMS.missing, `${evidence} ${tsns}, which the capture lacks`)
    record.emit()
  }

  private evict(sender: SctpSender, stamp: Stamp, limit: string): void {
    sender.origin = { ...sender.origin, stamp, parent: null }
    sender.limit = limit
    const record = this.recorder.begin(DISCARDED_DATA, sender.origin, sender.peer.side, NO_BYTES)
    record.report(COMMON_PROBLEMS.stateLimit, `unfinished messages are dropped at the limit of ${limit}`)
    sender.origin = record.emit()
    sender.flow.flush()
    if (sender.fragments.heldBytes > 0) {
      sender.limit = limit
      this.channels.endInside(sender, null, sender.fragments.heldBytes)
    }
    sender.fragments.discard()
  }
}
