import { trueClose, peerOf, type Connection, type Side } from '../../model/connection.ts'
import type { Batch, BatchReceiver, Gap } from '../../model/handover.ts'
import type { PacketReceiver } from '../../model/clear-packet.ts'
import type { Origin, Stamp } from '../../model/origin.ts'
import type { Problem } from '../../model/problem.ts'
import type { Recorder } from '../../records/recorder.ts'
import type { MemoryBudget } from '../../support/memory-budget.ts'
import { batchRecord, emitGapRecord, type Contents } from './batch-record.ts'
import type { Decompressor } from './decompressor.ts'
import { Decryptor, type DecryptionServices } from './decryptor.ts'
import { FramingState, LAST_CFB8, PROTOCOLS_OF } from './framing-state.ts'
import { ALL_FRAMINGS, isSurelyClear, learnRoles, probe, unpackAs, type Unpacked } from './unpack.ts'
import { readNegotiation, type Negotiation } from './negotiation.ts'
import { BATCH_PROBLEMS } from './problems.ts'
import { reportReceiverLimits } from './receiver-limits.ts'
import { WaitingBatches, type Successors } from './waiting-batches.ts'

/** What all connections of a capture share. */
export interface BatchServices extends DecryptionServices {
  readonly recorder: Recorder
  readonly held: MemoryBudget
  /** The connections whose batches wait. */
  readonly waiting: Set<WaitingBatches>
  readonly decompressor: Decompressor
  readonly givenProtocol: number | null
  /** The latest frame. */
  readonly now: () => Stamp
}

/**
 * Nothing marks a batch as ciphertext: only its place in the handshake tells. A side is `clear` while the capture holds
 * all that it has sent, and none of that could have started encryption.
 */
type Phase = 'clear' | 'unsure' | 'encrypted'

/** After this many unreadable batches in a row, an `unsure` side is assumed to encrypt. */
const SURELY_ENCRYPTED = 3
/** A client sends fewer batches of play than this while it waits for the server's handshake. */
const SURELY_PLAYING = 2
const MOST_DOUBTFUL_GAPS = 64

interface SideState {
  phase: Phase
  unreadable: number
  playBatches: number
  hasSpoken: boolean
}

/** Decrypts, decompresses and splits the batches of one connection, following its handshake. */
export class BatchStream implements BatchReceiver {
  private readonly framing: FramingState
  private readonly senders: readonly SideState[]
  /** NetherNet's batches have no 0xfe, and no cipher of their own. */
  private readonly isRakNet: boolean
  private readonly waiting: WaitingBatches
  /** For each side, gaps that may have held only control messages. The checksum of that side's next batch decides. */
  private readonly doubtfulGaps: readonly Gap[][] = [[], []]
  private decryptor: Decryptor | null = null

  constructor(
    private readonly connection: Connection,
    fromStart: boolean,
    private readonly packets: PacketReceiver,
    private readonly services: BatchServices,
  ) {
    this.framing = new FramingState(services.givenProtocol)
    const reader = { batch: this.read.bind(this), gap: this.readGap.bind(this) }
    this.waiting = new WaitingBatches(reader, services.held, services.waiting)
    const phase = fromStart ? 'clear' : 'unsure'
    this.senders = connection.sides.map(() => ({
      phase,
      unreadable: 0,
      playBatches: 0,
      hasSpoken: false,
    }))
    this.isRakNet = connection.transport === 'raknet'
    if (!fromStart) for (const side of connection.sides) this.framing.passSettings(side)
  }

  batch(batch: Batch): void {
    const { side, bytes } = batch
    const isInDoubt = this.doubtfulGaps[side.index].length > 0
    if (isInDoubt) this.settleGaps(side, this.cipherState().isNext(side, bytes.subarray(1)))
    this.waiting.batch(batch)
  }

  gap(gap: Gap): void {
    const mayBeNoBatch = gap.fewestBytes === 0 && !gap.byLimit && gap.lastBytes === undefined
    const hasRoom = this.doubtfulGaps[gap.side.index].push(gap) < MOST_DOUBTFUL_GAPS
    if (!mayBeNoBatch || !hasRoom || !this.decryptor?.cipher) this.settleGaps(gap.side, false)
  }

  missedStart(side: Side, mostBatches: number, mostBytes: number): void {
    this.cipherState().skip(side, { mostBatches, fewestBytes: 0, mostBytes }, false)
  }

  end(): void {
    for (const side of this.connection.sides) this.settleGaps(side, false)
    this.waiting.retry(Infinity)
    this.decryptor = null
    const { recorder, now } = this.services
    const { sides, proxyReport } = this.connection
    this.packets.end({
      stamp: now(),
      number: recorder.nextNumber(),
      endpoints: sides.map((side) => side.endpoint),
      closed: trueClose(this.connection),
      proxyReport,
      silences: this.connection.silence.silences(),
    })
  }

  private settleGaps(side: Side, isDisproved: boolean): void {
    for (const gap of this.doubtfulGaps[side.index].splice(0)) if (!isDisproved) this.waiting.gap(gap)
  }

  private read(batch: Batch, isRetry: boolean, mayWait: boolean): boolean {
    const { side } = batch
    const payload = this.isRakNet ? batch.bytes.subarray(1) : batch.bytes
    const unpacked = isRetry ? null : this.unpackIfClear(side, payload)
    if (unpacked !== null) {
      this.show(batch, { encryption: null, payload, unpacked })
      return true
    }
    const decryptor = this.cipherState()
    const isFirst = decryptor.cipher === null
    const successors = (most: number): Successors => this.waiting.successors(side, most)
    const decrypted = decryptor.open({ side, bytes: payload, mayWait, successors })
    if (decrypted === null) return false
    const encryption = decryptor.cipher?.mode ?? 'ctr'
    if (isFirst && encryption === 'cfb8') this.packets.narrow(0, LAST_CFB8)
    if (Buffer.isBuffer(decrypted)) {
      this.markEncrypted(side)
      this.show(batch, { encryption, payload: decrypted, unpacked: this.unpack(side, decrypted) })
    } else {
      this.showUndecrypted(batch, payload, decrypted)
    }
    return true
  }

  private readGap(gap: Gap): void {
    const { side } = gap
    emitGapRecord(this.services.recorder, gap)
    this.noteLoss(side)
    if (!this.isRakNet || this.connection.encrypted === false) return
    this.cipherState().skip(side, gap, this.senders[side.index].phase === 'encrypted')
  }

  /** Null if the payload is assumed to be ciphertext. */
  private unpackIfClear(side: Side, payload: Buffer): Unpacked | null {
    const sender = this.senders[side.index]
    const isClear = !this.isRakNet || this.connection.encrypted === false || sender.phase === 'clear'
    if (isClear) return this.unpack(side, payload)
    if (sender.phase === 'encrypted') return null
    const unpacked = probe(payload, ALL_FRAMINGS, this.services.decompressor)
    const isReadable = unpacked !== null && isSurelyClear(payload, unpacked)
    sender.unreadable = isReadable ? 0 : sender.unreadable + 1
    if (sender.unreadable === SURELY_ENCRYPTED) this.markEncrypted(side)
    return isReadable ? unpacked : null
  }

  private unpack(side: Side, payload: Buffer): Unpacked {
    return unpackAs(payload, this.framing.expected(side), this.services.decompressor)
  }

  private show(batch: Batch, contents: Contents & { readonly unpacked: Unpacked }): void {
    const { side } = batch
    const { unpacked } = contents
    const sender = this.senders[side.index]
    this.observe(side, unpacked)
    const record = batchRecord(this.services.recorder, batch, contents)
    // The network settings are sent uncompressed, and after a gap or a late start they may still follow.
    const mayBeSettings = unpacked.framing === 'none' && sender.phase === 'unsure' && !sender.hasSpoken
    sender.hasSpoken = true
    const mismatch = mayBeSettings ? null : this.framing.mismatchOf(side, unpacked.framing)
    if (mismatch !== null) record.report(BATCH_PROBLEMS.framing, mismatch, 0)
    reportReceiverLimits(record, side, unpacked, this.framing.compression)
    this.passOn(batch, record.emit(), unpacked)
    if (unpacked.problem !== null) this.noteLoss(side)
  }

  private showUndecrypted(batch: Batch, payload: Buffer, why: Problem): void {
    const record = batchRecord(this.services.recorder, batch, { encryption: 'undecrypted', payload, unpacked: null })
    record.addProblem(why)
    record.emit()
    this.noteLoss(batch.side)
  }

  /** Learns what a batch's framing and packets show of a connection whose opening the capture lacks. */
  private observe(side: Side, { framing, compression, problem, packets }: Unpacked): void {
    if (problem !== null) return
    if (compression !== 'none') this.connection.compression ??= compression
    if (this.framing.protocol === null && this.framing.observed === null && framing !== 'none') {
      this.framing.observed = framing
      this.packets.narrow(...PROTOCOLS_OF[framing])
    }
    learnRoles(side, packets, this.framing.assumedProtocol)
  }

  private passOn(batch: Batch, origin: Origin, { packets, bytes: whole }: Unpacked): void {
    const { side, channel, frames } = batch
    const sender = this.senders[side.index]
    const sentPerByte = batch.bytes.length / (whole?.length ?? 1)
    let isPlay = packets.length > 0
    for (const bytes of packets) {
      const number = this.services.recorder.nextNumber()
      this.packets.packet({ origin, side, channel, number, frames, bytes, wireBytes: (bytes.length + 1) * sentPerByte })
      const negotiation = readNegotiation(bytes, this.framing.assumedProtocol)
      if (negotiation === null) continue
      this.learn(side, negotiation)
      isPlay = false
    }
    if (!isPlay || !this.isRakNet || this.connection.encrypted !== null) return
    // A server that answers Login with anything but the handshake has chosen not to encrypt.
    const isAnswer = side.direction !== 'c2s' || this.framing.protocol === null
    if (isAnswer || ++sender.playBatches === SURELY_PLAYING) this.connection.encrypted = false
  }

  private learn(side: Side, negotiation: Negotiation): void {
    const { connection } = this
    const isFromClient = negotiation.kind === 'settings_request' || negotiation.kind === 'login'
    if (side.direction === null) connection.assignRoles(side, isFromClient ? 'c2s' : 's2c')
    this.framing.learn(side, negotiation)
    if (negotiation.kind === 'login') this.framing.passSettings(peerOf(side))
    connection.compression = this.framing.compression ?? connection.compression
    if (!this.isRakNet || (negotiation.kind !== 'login' && negotiation.kind !== 'handshake')) return
    const { exchange } = this.cipherState()
    this.cipherState().begin(side)
    // A client may go on in the clear until the server's handshake reaches it, so a Login proves no encryption.
    this.markUnsure(side)
    if (negotiation.kind === 'login') {
      exchange.clientKey = negotiation.publicKey
    } else {
      exchange.serverKey = negotiation.publicKey
      exchange.salt = negotiation.salt
      this.markEncrypted(side)
    }
  }

  private noteLoss(side: Side): void {
    this.packets.gap(side)
    this.markUnsure(side)
    this.framing.passSettings(side)
  }

  private markUnsure(side: Side): void {
    const sender = this.senders[side.index]
    if (sender.phase === 'clear') sender.phase = 'unsure'
  }

  private markEncrypted(side: Side): void {
    this.senders[side.index].phase = 'encrypted'
    this.connection.encrypted = true
  }

  private cipherState(): Decryptor {
    return (this.decryptor ??= new Decryptor(this.services, this.framing))
  }
}
