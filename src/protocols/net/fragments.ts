import { PIECE_OVERHEAD, type HeldBytes } from '../../support/held-bytes.ts'
import { LIMITS } from '../../support/limits.ts'
import type { Stamp } from '../../model/origin.ts'
import { COMMON_PROBLEMS, type ProblemKind } from '../../model/problem.ts'
import { RecentTable } from '../../support/recent-table.ts'
import { agree, FragmentPieces, type Piece } from './fragment-pieces.ts'
import type { Fragment, IpPacket } from './ip.ts'
import { NET_PROBLEMS } from './problems.ts'

/** Is told of each datagram that is given up. The packet holds as much of its start as there is, if any. */
type LossListener = (packet: IpPacket, kind: ProblemKind, message: string) => void

interface Waiting {
  readonly first: Stamp
  readonly addresses: Buffer
  readonly pieces: FragmentPieces
  protocol: number
  readonly ttl: number
  /** True while all its fragments only repeat a datagram that was finished, as in a capture of two interfaces. */
  readonly isEcho: boolean
  /** Its share of the table's size. */
  bytes: number
}

interface Finished {
  readonly since: number
  readonly start: 0
  readonly end: number
  readonly bytes: Buffer
}

/** A fragment's copy from another interface follows it at once, so few datagrams need remembering. */
const FINISHED_KEPT = 64

/** Puts IP fragments together. */
export class Fragments {
  /** Oldest first. */
  private readonly waiting = new Map<string, Waiting>()
  private readonly finished = new RecentTable<string, Finished>()
  private bytes = 0
  private nextExpiry = Infinity

  constructor(
    private readonly held: HeldBytes,
    private readonly onLoss: LossListener,
  ) {}

  /** Gives the whole packet if this fragment completes it. */
  add(packet: IpPacket, { id, offset, isLast }: Fragment, stamp: Stamp): IpPacket | null {
    const addresses = packet.header.subarray(packet.addressesAt, packet.addressesAt + 2 * packet.addressBytes)
    // In IPv6 only the first fragment's protocol counts.
    const key = `${addresses.toString('latin1')}${id} ${packet.addressBytes === 4 ? packet.protocol : ''}`
    const bytes = packet.bytes.subarray(packet.start, packet.start + packet.length)
    const piece: Piece = { start: offset, end: offset + packet.length, bytes, frame: stamp.number }
    const isEcho = this.repeatsFinished(key, piece, stamp)

    let datagram = this.waiting.get(key)
    if (datagram === undefined || (datagram.isEcho && !isEcho) || !datagram.pieces.add(piece, isLast)) {
      if (datagram !== undefined) this.giveUp(key, datagram, NET_PROBLEMS.fragments, 'another took its id')
      const { protocol, ttl } = packet
      const pieces = new FragmentPieces(this.held)
      datagram = { first: stamp, addresses: Buffer.from(addresses), pieces, protocol, ttl, isEcho, bytes: 0 }
      pieces.add(piece, isLast)
      this.waiting.set(key, datagram)
      this.nextExpiry = Math.min(this.nextExpiry, stamp.elapsed + LIMITS.fragmentSeconds)
    }
    if (offset === 0) datagram.protocol = packet.protocol
    if (datagram.pieces.isWhole) return this.finish(key, datagram, stamp)

    const cost = datagram.pieces.covered + PIECE_OVERHEAD * datagram.pieces.count
    this.bytes += cost - datagram.bytes
    datagram.bytes = cost
    if (this.isOver(1)) this.makeRoom()
    return null
  }

  /** Gives up the datagrams that have waited too long by this frame's time. */
  expire({ elapsed }: Stamp): void {
    if (elapsed <= this.nextExpiry) return
    this.nextExpiry = Infinity
    for (const [key, datagram] of this.waiting) {
      const expiry = datagram.first.elapsed + LIMITS.fragmentSeconds
      if (elapsed <= expiry) {
        this.nextExpiry = expiry
        return
      }
      this.giveUp(key, datagram, NET_PROBLEMS.fragments, `the rest did not come in ${LIMITS.fragmentSeconds} seconds`)
    }
  }

  end(): void {
    for (const [key, datagram] of this.waiting) this.giveUp(key, datagram, NET_PROBLEMS.fragments, 'the capture ended')
  }

  private repeatsFinished(key: string, piece: Piece, { elapsed }: Stamp): boolean {
    const whole = this.finished.get(key)
    if (whole === undefined || elapsed - whole.since > LIMITS.fragmentSeconds) return false
    return piece.end <= whole.end && agree(whole, piece)
  }

  private finish(key: string, datagram: Waiting, stamp: Stamp): IpPacket {
    const packet = this.remove(key, datagram)
    this.finished.set(key, { since: stamp.elapsed, start: 0, end: packet.length, bytes: packet.bytes })
    this.finished.trim(FINISHED_KEPT)
    return packet
  }

  private isOver(share: number): boolean {
    return (
      this.waiting.size > share * LIMITS.unfinishedDatagrams ||
      this.bytes > share * LIMITS.fragmentBytes ||
      this.held.exhausted
    )
  }

  /** Frees more than it must, because finding a Map's oldest entry is slow after many deletions. */
  private makeRoom(): void {
    for (const [key, datagram] of this.waiting) {
      if (!this.isOver(7 / 8)) return
      this.giveUp(key, datagram, COMMON_PROBLEMS.stateLimit, 'the table of IP fragments was full')
    }
  }

  private giveUp(key: string, datagram: Waiting, kind: ProblemKind, cause: string): void {
    const packet = this.remove(key, datagram)
    if (datagram.isEcho) return
    const { covered, length } = datagram.pieces
    const share = length === null ? `${covered} bytes but not its last fragment` : `${covered} of its ${length} bytes`
    this.onLoss(packet, kind, `the IP datagram begun in frame ${datagram.first.number} has ${share}, and ${cause}`)
  }

  private remove(key: string, { addresses, pieces, protocol, ttl, bytes: cost }: Waiting): IpPacket {
    this.waiting.delete(key)
    this.bytes -= cost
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
