import type { Stamp } from '../../model/origin.ts'
import { COMMON_PROBLEMS, type ProblemKind } from '../../model/problem.ts'
import type { MemoryBudget } from '../../support/memory-budget.ts'
import { LIMITS } from '../../support/limits.ts'
import { RecentTable } from '../../support/recent-table.ts'
import { BufferAccount } from '../flows/buffer-account.ts'
import { agree, FragmentPieces, type FragmentPiece } from './fragment-pieces.ts'
import type { Fragment, IpPacket } from './ip.ts'
import { NET_PROBLEMS } from './problems.ts'

/** Called for each datagram that cannot be completed. The packet holds as much of its start as there is, if any. */
type LossListener = (packet: IpPacket, kind: ProblemKind, message: string) => void

interface PartialDatagram {
  readonly key: string
  readonly first: Stamp
  readonly addresses: Buffer
  readonly pieces: FragmentPieces
  protocol: number
  readonly ttl: number
  /** All its fragments so far duplicate a completed datagram, as they do in a capture of two interfaces. */
  readonly isDuplicate: boolean
}

interface Finished {
  readonly since: number
  readonly start: 0
  readonly end: number
  readonly bytes: Buffer
}

/** Completed datagrams kept to recognise duplicates. A duplicate follows at once, so a few are enough. */
const FINISHED_KEPT = 64

/** Reassembles fragmented IP datagrams. */
export class IpReassembler {
  private readonly waiting = new RecentTable<string, PartialDatagram>()
  private readonly finished = new RecentTable<string, Finished>()
  private readonly held: BufferAccount

  constructor(
    budget: MemoryBudget,
    private readonly onLoss: LossListener,
  ) {
    this.held = new BufferAccount(budget, () => this.evictWhile(() => true))
  }

  /** Returns the whole packet if this fragment completes it. */
  add(packet: IpPacket, { id, offset, isLast }: Fragment, stamp: Stamp): IpPacket | null {
    const addresses = packet.header.subarray(packet.addressesAt, packet.addressesAt + 2 * packet.addressBytes)
    // In IPv6 only the first fragment's protocol counts.
    const key = `${addresses.toString('latin1')}${id} ${packet.addressBytes === 4 ? packet.protocol : ''}`
    const bytes = packet.bytes.subarray(packet.start, packet.start + packet.length)
    const piece: FragmentPiece = { start: offset, end: offset + packet.length, bytes, frame: stamp.number }
    const isDuplicate = this.repeatsFinished(key, piece, stamp)

    let datagram = this.waiting.get(key)
    if (datagram === undefined || (datagram.isDuplicate && !isDuplicate) || !datagram.pieces.add(piece, isLast)) {
      if (datagram !== undefined) this.giveUp(datagram, NET_PROBLEMS.fragments, 'another took its id')
      const { protocol, ttl } = packet
      const pieces = new FragmentPieces(this.held)
      datagram = { key, first: stamp, addresses: Buffer.from(addresses), pieces, protocol, ttl, isDuplicate }
      pieces.add(piece, isLast)
      this.waiting.set(key, datagram)
    }
    if (offset === 0) datagram.protocol = packet.protocol
    if (datagram.pieces.isWhole) return this.finish(datagram, stamp)
    this.evictWhile(() => this.waiting.size > LIMITS.unfinishedDatagrams || this.held.cost > LIMITS.fragmentBytes)
    return null
  }

  /** Discards the datagrams that have waited too long by this frame's time. */
  expire({ elapsed }: Stamp): void {
    for (let oldest; (oldest = this.waiting.oldest) && elapsed > oldest.first.elapsed + LIMITS.fragmentSeconds;) {
      this.giveUp(oldest, NET_PROBLEMS.fragments, `the rest did not come in ${LIMITS.fragmentSeconds} seconds`)
    }
  }

  end(): void {
    for (const datagram of this.waiting.values()) this.giveUp(datagram, NET_PROBLEMS.fragments, 'the capture ended')
  }

  private repeatsFinished(key: string, piece: FragmentPiece, { elapsed }: Stamp): boolean {
    const whole = this.finished.get(key)
    if (whole === undefined || elapsed - whole.since > LIMITS.fragmentSeconds) return false
    return piece.end <= whole.end && agree(whole, piece)
  }

  private finish(datagram: PartialDatagram, stamp: Stamp): IpPacket {
    const packet = this.remove(datagram)
    this.finished.set(datagram.key, { since: stamp.elapsed, start: 0, end: packet.length, bytes: packet.bytes })
    this.finished.trim(FINISHED_KEPT)
    return packet
  }

  private evictWhile(isFull: () => boolean): void {
    for (let oldest; (oldest = this.waiting.oldest) && isFull();) {
      this.giveUp(oldest, COMMON_PROBLEMS.stateLimit, 'the table of IP fragments was full')
    }
  }

  private giveUp(datagram: PartialDatagram, kind: ProblemKind, cause: string): void {
    const packet = this.remove(datagram)
    if (datagram.isDuplicate) return
    const { covered, length } = datagram.pieces
    const share = length === null ? `${covered} bytes but not its last fragment` : `${covered} of its ${length} bytes`
    this.onLoss(packet, kind, `the IP datagram begun in frame ${datagram.first.number} has ${share}, and ${cause}`)
  }

  private remove({ key, addresses, pieces, protocol, ttl }: PartialDatagram): IpPacket {
    this.waiting.delete(key)
    pieces.release()
    const bytes = pieces.join()
    const length = pieces.length ?? bytes.length
    return {
      header: addresses,
      addressesAt: 0,
      addressBytes: addresses.length === 8 ? 4 : 16,
      ttl,
      protocol,
      bytes,
      start: 0,
      length,
      cutOff: length - bytes.length,
      fragment: null,
      frames: pieces.frames,
    }
  }
}
