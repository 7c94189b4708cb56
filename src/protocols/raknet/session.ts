import { BATCH_ID, FIRST_RAKNET_VERSION } from '../../model/bedrock.ts'
import { peerOf, type Connection, type Side } from '../../model/connection.ts'
import type { BatchReceiver } from '../../model/handover.ts'
import type { TransportContext } from '../../records/recorder.ts'
import type { Origin } from '../../model/origin.ts'
import type { FlowTable } from '../flows/flow-table.ts'
import { BufferAccount } from '../flows/buffer-account.ts'
import type { Loss, UnreadableLog } from '../flows/loss.ts'
import { CONTROL_LAYOUTS, DISCONNECTION_ID, UNKNOWN_CONTROL } from './control.ts'
import type { RakNetFrame } from './frame-set.ts'
import { readMessage } from './layout.ts'
import { unreadableMessage } from './loss.ts'
import { RAKNET_PROBLEMS } from './problems.ts'
import { ReceiverLimits } from './receiver-limits.ts'
import { FrameStream } from './stream.ts'

/** A connection that opens with this many messages of unknown ids, and no batch, is another game's. */
const FOREIGN_OPENING = 3

/** One RakNet connection: its two streams, and where their messages go. */
export class RakNetSession {
  isDisconnected = false
  /** When the first frame set or acknowledgement came. */
  connectedAt: number | null = null
  raknetVersion: number | null = null
  /** The server has sent Open Connection Reply 2. */
  isAccepted = false
  /** The content of each side's opening message (the Connection Request or its acceptance), once it has been seen. */
  readonly openingMessages: (string | undefined)[] = []
  /** The server's GUID, and the client's address as the server sees it. Empty until a reply has given them. */
  serverGuid = ''
  clientAddress = ''
  /** How many frame sets and acknowledgements have come. */
  datagrams = 0
  /** A new handshake on the same addresses, which replaces this session once it carries frames. */
  successor: RakNetSession | null = null
  readonly receiverLimits = new ReceiverLimits()
  private readonly held: BufferAccount
  private readonly streams: (FrameStream | undefined)[] = []
  private receiver: BatchReceiver | null = null
  /** For each side, whether a gap was reported since its last batch. */
  private readonly endsInGap = [false, false]
  /** Calls that wait for the receiver, which is made only for a flow that carries a batch. */
  private missedStarts: readonly Parameters<BatchReceiver['missedStart']>[] = []
  /** The number of the frame set being read. Null while a timeout or the capture's end delivers messages. */
  private parent: number | null = null
  private batches = 0
  private unknownMessages = 0

  constructor(
    readonly connection: Connection,
    private readonly carrier: Origin['carrier'],
    readonly fromStart: boolean,
    private readonly context: TransportContext,
    private readonly clock: Pick<FlowTable<unknown, unknown>, 'stamp' | 'seconds' | 'advance'>,
  ) {
    this.held = new BufferAccount(context.held, (now) => {
      clock.advance(now)
      this.flush(true)
    })
  }

  get hasBatches(): boolean {
    return this.batches > 0
  }

  sideOf({ source }: Origin): Side {
    const { sides } = this.connection
    return sides[0].endpoint.text === source.text ? sides[0] : sides[1]
  }

  streamOf(side: Side): FrameStream {
    return (this.streams[side.index] ??= this.newStream(side))
  }

  reassemble(side: Side, frames: readonly RakNetFrame[], sequence: number, parent: number | null): void {
    this.parent = parent
    this.streamOf(side).reassemble(frames, sequence, this.clock.stamp.number, this.clock.seconds)
    this.parent = null
  }

  expire(): void {
    for (const stream of this.streams) stream?.expire(this.clock.seconds)
  }

  private flush(byLimit: boolean): void {
    const closer = byLimit ? undefined : this.connection.closed?.sideIndex
    for (const stream of this.streams) stream?.flush(byLimit, closer === 1 - stream.side.index)
  }

  end(byLimit: boolean, unreadable: UnreadableLog): void {
    this.flush(byLimit)
    for (const side of this.connectedAt === null || this.connection.sameAs !== null ? [] : this.connection.sides) {
      const loss = this.streamOf(side).unprovenLoss(unreadable.latest(side.endpoint, peerOf(side).endpoint))
      if (loss !== null && !this.endsInGap[side.index]) this.lose(side, loss)
    }
    this.receiver?.end()
  }

  disconnect(side: Side): void {
    this.isDisconnected = true
    this.connection.closed ??= { sideIndex: side.index, stamp: this.clock.stamp }
  }

  /** Takes one whole message. */
  deliver(side: Side, bytes: Buffer, missing: number, frames: readonly number[]): void {
    const length = bytes.length + missing
    this.held.lastDelivery = this.clock.stamp.number
    if (bytes.length > 0 && (bytes[0] !== BATCH_ID || this.isOtherGame))
      return this.control(side, bytes, missing, frames)
    const overtaken = this.streamOf(side).overtakenLoss()
    if (overtaken !== null) this.lose(side, overtaken)
    this.batches++
    this.endsInGap[side.index] = false
    if (missing === 0)
      return this.batchReceiver().batch({ origin: this.originNow(side), side, channel: null, bytes, frames })
    this.lose(
      side,
      unreadableMessage(`the capture cut off ${missing} of its ${length} bytes`, length, bytes.length > 0),
    )
  }

  private newStream(side: Side): FrameStream {
    return new FrameStream(side, this.fromStart, this.held, {
      message: (bytes, missing, frames) => this.deliver(side, bytes, missing, frames),
      loss: (loss) => this.lose(side, loss),
      missedStart: (messages, bytes) => this.missStart(side, messages, bytes),
    })
  }

  private get isOtherGame(): boolean {
    if (this.raknetVersion !== null && this.raknetVersion < FIRST_RAKNET_VERSION) return true
    return this.batches === 0 && this.unknownMessages >= FOREIGN_OPENING
  }

  private control(side: Side, bytes: Buffer, missing: number, frames: readonly number[]): void {
    const layout = CONTROL_LAYOUTS.get(bytes[0])
    if (layout?.direction && side.direction === null) this.connection.assignRoles(side, layout.direction)
    if (bytes[0] === DISCONNECTION_ID) this.disconnect(side)
    const record = this.context.recorder.begin(
      layout?.type ?? UNKNOWN_CONTROL,
      this.originNow(side),
      side,
      bytes,
      missing,
    )
    record.frames = frames
    if (layout !== undefined) {
      readMessage(record, layout)
      record.emit()
      return
    }
    // Among batches, an unknown id is most likely a batch whose first byte was damaged.
    const isAmongBatches = this.batches > 0
    const reason = `a message has the unknown id 0x${bytes.toString('hex', 0, 1)}`
    this.unknownMessages++
    record.report(isAmongBatches ? RAKNET_PROBLEMS.invalid : RAKNET_PROBLEMS.unknown, reason, 0)
    record.emit()
    if (isAmongBatches) this.lose(side, unreadableMessage(reason, bytes.length + missing, false))
  }

  private lose(side: Side, loss: Loss): void {
    if (this.isOtherGame && !loss.byLimit) return
    this.endsInGap[side.index] = true
    this.batchReceiver().gap({ origin: this.originNow(side), side, channel: null, ...loss })
  }

  private missStart(...start: Parameters<BatchReceiver['missedStart']>): void {
    if (this.receiver === null) this.missedStarts = this.missedStarts.concat([start])
    else this.receiver.missedStart(...start)
  }

  private batchReceiver(): BatchReceiver {
    if (this.receiver !== null) return this.receiver
    this.receiver = this.context.receiverFor(this.connection, this.fromStart)
    for (const start of this.missedStarts) this.receiver.missedStart(...start)
    return this.receiver
  }

  /** A message bears the stamp of the frame that released it, even if that frame travels the other way. */
  private originNow(side: Side): Origin {
    const { clock, carrier, parent } = this
    return { stamp: clock.stamp, source: side.endpoint, destination: peerOf(side).endpoint, carrier, parent }
  }
}
