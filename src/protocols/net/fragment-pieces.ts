import { firstWhere } from '../../support/binary-search.ts'
import type { BufferAccount } from '../flows/buffer-account.ts'

export interface FragmentPiece {
  /** The fragment's offsets in the datagram. */
  readonly start: number
  readonly end: number
  /** Fewer than `end - start` if the capture cut the frame. */
  readonly bytes: Buffer
  readonly frame: number
}

/** The fragments of one IP datagram, in order and without overlap. */
export class FragmentPieces {
  /** How many of the datagram's bytes have been on the wire. */
  covered = 0
  /** Known once the last fragment has come. */
  length: number | null = null
  private readonly pieces: FragmentPiece[] = []

  constructor(private readonly held: BufferAccount) {}

  get isWhole(): boolean {
    return this.covered === this.length
  }

  get frames(): number[] {
    return this.pieces.map(({ frame }) => frame).sort((a, b) => a - b)
  }

  /** Copies what is new in the piece. Returns false if it contradicts the others, as a piece of another datagram does. */
  add(piece: FragmentPiece, isLast: boolean): boolean {
    const { pieces } = this
    if (piece.end > (this.length ?? Infinity)) return false
    if (isLast && piece.end < (this.length ?? pieces.at(-1)?.end ?? 0)) return false
    let first = firstWhere(pieces.length, (at) => pieces[at].end > piece.start)
    let next = first
    for (; next < pieces.length && pieces[next].start < piece.end; next++) {
      if (!agree(pieces[next], piece)) return false
    }
    if (isLast) this.length = piece.end
    // Trim the piece where it overlaps its neighbours, and replace the pieces that it covers.
    const start = first < next && pieces[first].start <= piece.start ? pieces[first++].end : piece.start
    const end = first < next && pieces[next - 1].end >= piece.end ? pieces[--next].start : piece.end
    if (start >= end) return true
    const bytes = this.held.copy(piece.bytes.subarray(start - piece.start, end - piece.start))
    for (const replaced of pieces.splice(first, next - first, { start, end, bytes, frame: piece.frame })) {
      this.covered -= replaced.end - replaced.start
      this.held.release(replaced.bytes)
    }
    this.covered += end - start
    return true
  }

  /** The datagram's bytes, up to the first that the capture lacks. */
  join(): Buffer {
    const parts: Buffer[] = []
    let reach = 0
    for (const { start, bytes } of this.pieces) {
      if (start !== reach) break
      parts.push(bytes)
      reach += bytes.length
    }
    return Buffer.concat(parts)
  }

  release(): void {
    for (const { bytes } of this.pieces) this.held.release(bytes)
  }
}

/** Whether two pieces have the same bytes wherever the capture holds both. */
export function agree(a: Pick<FragmentPiece, 'start' | 'bytes'>, b: FragmentPiece): boolean {
  const start = Math.max(a.start, b.start)
  const end = Math.min(a.start + a.bytes.length, b.start + b.bytes.length)
  return start >= end || a.bytes.compare(b.bytes, start - b.start, end - b.start, start - a.start, end - a.start) === 0
}
