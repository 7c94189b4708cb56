import { peerOf, type Connection, type Side } from '../../model/connection.ts'
import type { Batch, BatchReceiver, KeystreamPosition, Gap, Milestone, PacketReceiver } from '../../model/handover.ts'
import type { Finding } from '../../model/problem.ts'
import type { Recorder } from '../../model/recorder.ts'
import type { KeyStore } from '../keys/key-store.ts'
import { beginBatchRecord, emitGapRecord, type Contents } from './batch-record.ts'
import type { Decompressor } from './decompressor.ts'
import { Decryptor } from './decryptor.ts'
import { Era, LAST_CFB8, PROTOCOLS_OF } from './era.ts'
import { isSurelyClear, learnRoles } from './evidence.ts'
import type { KeystreamSearch } from './keystream-search.ts'
import { BATCH_PROBLEMS } from './problems.ts'
import { ALL_FRAMINGS, probe, unpackAs, type Unpacked } from './unpack.ts'

/** What all connections of a capture share. */
export interface BatchServices {
  readonly recorder: Recorder
  readonly keys: KeyStore
  readonly search: KeystreamSearch
  readonly decompressor: Decompressor
}

/**
 * Nothing marks a batch as ciphertext: only its place in the handshake tells. A side is `opening` while the capture
 * holds all that it has sent and none of that could have started encryption, and `sealed` once that has surely started.
 */
type Phase = 'opening' | 'unsure' | 'sealed'

/** So many unreadable batches in a row show an unsure side to be sealed. */
const SURELY_SEALED = 3
/** A client sends fewer batches of play than this while it waits for the server's handshake. */
const SURELY_PLAYING = 2

interface Sender {
  phase: Phase
  unreadable: number
  playBatches: number
  hasSpoken: boolean
  /** Packets right before its next one could not be read. */
  isAfterLoss: boolean
}

/** Decrypts, decompresses and splits the batches of one connection, following its handshake. */
export class BatchStream implements BatchReceiver {
  private readonly era = new Era()
  private readonly senders: readonly Sender[]
  /** NetherNet's batches have no 0xfe, and no cipher of their own. */
  private readonly isRakNet: boolean
  private decryptor: Decryptor | null = null

  constructor(
    private readonly connection: Connection,
    fromStart: boolean,
    private readonly packets: PacketReceiver,
    private readonly services: BatchServices,
  ) {
    const phase = fromStart ? 'opening' : 'unsure'
    this.senders = connection.sides.map(() => ({
      phase,
      unreadable: 0,
      playBatches: 0,
      hasSpoken: false,
      isAfterLoss: false,
    }))
    this.isRakNet = connection.transport === 'raknet'
    if (!fromStart) for (const side of connection.sides) this.era.passSettings(side)
  }

  batch(batch: Batch): void {
    const { decompressor } = this.services
    decompressor.precomputed = batch.precomputed?.inflation ?? null
    this.read(batch)
    decompressor.precomputed = null
  }

  gap(gap: Gap): void {
    const { side } = gap
    emitGapRecord(this.services.recorder, gap)
    this.loseTrack(side)
    if (!this.isRakNet || this.connection.encrypted === false) return
    this.cipherState().skip(side, gap, this.senders[side.index].phase === 'sealed')
  }

  missedStart(side: Side, mostBatches: number, mostBytes: number): void {
    this.cipherState().skip(side, { mostBatches, fewestBytes: 0, mostBytes }, false)
  }

  positionOf(side: Side): KeystreamPosition | null {
    return this.decryptor?.positionOf(side) ?? null
  }

  end(): void {
    this.decryptor = null
  }

  private read(batch: Batch): void {
    const { side, precomputed } = batch
    const payload = this.isRakNet ? batch.bytes.subarray(1) : batch.bytes
    const unpacked = this.unpackIfClear(side, payload)
    if (unpacked !== null) return this.show(batch, { encryption: null, payload, unpacked })
    const decryptor = this.cipherState()
    const opened =
      decryptor.adopt(side, payload, precomputed?.decryption ?? null) ??
      decryptor.open(side, payload, this.era.isMarked(this.connection.protocol))
    if (!Buffer.isBuffer(opened)) return this.showClosed(batch, payload, opened)
    const encryption = decryptor.cipher?.mode ?? 'ctr'
    if (encryption === 'cfb8') this.packets.narrow(0, LAST_CFB8)
    this.seal(side)
    this.show(batch, { encryption, payload: opened, unpacked: this.unpack(side, opened) })
  }

  /** Null if the payload is taken for ciphertext. */
  private unpackIfClear(side: Side, payload: Buffer): Unpacked | null {
    const sender = this.senders[side.index]
    const isClear = !this.isRakNet || this.connection.encrypted === false || sender.phase === 'opening'
    if (isClear) return this.unpack(side, payload)
    if (sender.phase === 'sealed') return null
    const unpacked = probe(payload, ALL_FRAMINGS, this.services.decompressor)
    const isReadable = unpacked !== null && isSurelyClear(payload, unpacked)
    sender.unreadable = isReadable ? 0 : sender.unreadable + 1
    if (sender.unreadable === SURELY_SEALED) this.seal(side)
    return isReadable ? unpacked : null
  }

  private unpack(side: Side, payload: Buffer): Unpacked {
    return unpackAs(payload, this.era.expected(side), this.services.decompressor)
  }

  private show(batch: Batch, contents: Contents & { readonly unpacked: Unpacked }): void {
    const { side } = batch
    const { unpacked } = contents
    const { recorder } = this.services
    const sender = this.senders[side.index]
    this.observe(side, unpacked)
    beginBatchRecord(recorder, batch, contents)
    // The settings are bare, and after a gap or a late start they may be still to come.
    const mayBeSettings = unpacked.framing === 'none' && sender.phase === 'unsure' && !sender.hasSpoken
    sender.hasSpoken = true
    const objection = mayBeSettings ? null : this.era.objectionTo(side, unpacked.framing)
    if (objection !== null) recorder.report(BATCH_PROBLEMS.framing, objection, 0)
    recorder.emit()
    this.passOn(batch, unpacked.packets)
    if (unpacked.flaw !== null) this.loseTrack(side)
  }

  private showClosed(batch: Batch, payload: Buffer, { kind, message }: Finding): void {
    const { recorder } = this.services
    beginBatchRecord(recorder, batch, { encryption: 'closed', payload, unpacked: null })
    recorder.report(kind, message)
    recorder.emit()
    this.loseTrack(batch.side)
  }

  /** Learns what a batch's framing and packets show of a connection whose opening the capture lacks. */
  private observe(side: Side, { framing, compression, flaw, packets }: Unpacked): void {
    if (flaw !== null) return
    if (compression !== 'none') this.connection.compression ??= compression
    if (this.era.protocol === null && this.era.observed === null && framing !== 'none') {
      this.era.observed = framing
      this.packets.narrow(...PROTOCOLS_OF[framing])
    }
    learnRoles(side, packets, this.packets)
  }

  private passOn(batch: Batch, packets: readonly Buffer[]): void {
    const { side } = batch
    const sender = this.senders[side.index]
    let isPlay = packets.length > 0
    for (const packet of packets) {
      const milestone = this.packets.packet(batch, packet, sender.isAfterLoss)
      sender.isAfterLoss = false
      if (milestone === null) continue
      this.learn(side, milestone)
      isPlay = false
    }
    if (!isPlay || !this.isRakNet || this.connection.encrypted !== null) return
    // A server that answers Login with anything but the handshake has chosen not to encrypt.
    const isAnswer = side.direction !== 'c2s' || this.era.protocol === null
    if (isAnswer || ++sender.playBatches === SURELY_PLAYING) this.connection.encrypted = false
  }

  private learn(side: Side, milestone: Milestone): void {
    const { connection } = this
    const isFromClient = milestone.kind === 'settings_request' || milestone.kind === 'login'
    if (side.direction === null) connection.assignRoles(side, isFromClient ? 'c2s' : 's2c')
    this.era.learn(side, milestone)
    if (milestone.kind === 'login') this.era.passSettings(peerOf(side))
    connection.compression = this.era.compression ?? connection.compression
    if (!this.isRakNet || (milestone.kind !== 'login' && milestone.kind !== 'handshake')) return
    const { exchange } = this.cipherState()
    this.cipherState().begin(side)
    // A client may go on in the clear until the server's handshake reaches it, so a Login seals nothing.
    this.doubt(side)
    if (milestone.kind === 'login') {
      exchange.clientKey = milestone.publicKey
    } else {
      exchange.serverKey = milestone.publicKey
      exchange.salt = milestone.salt
      this.seal(side)
    }
  }

  private loseTrack(side: Side): void {
    this.senders[side.index].isAfterLoss = true
    this.doubt(side)
    this.era.passSettings(side)
  }

  private doubt(side: Side): void {
    const sender = this.senders[side.index]
    if (sender.phase === 'opening') sender.phase = 'unsure'
  }

  private seal(side: Side): void {
    this.senders[side.index].phase = 'sealed'
    this.connection.encrypted = true
  }

  private cipherState(): Decryptor {
    return (this.decryptor ??= new Decryptor(this.services.keys, this.services.search))
  }
}
