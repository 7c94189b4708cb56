import { createHash } from 'node:crypto'
import type { Fields } from '../../../model/field.ts'
import type { MemoryBudget } from '../../../support/memory-budget.ts'
import { cut } from '../../../support/text.ts'

const LONGEST_ID = 80

/** A pack's id is its UUID, with or without `_version`. */
export function packIdOf(fields: Fields): string {
  return cut(fields.textOf('pack_id') || fields.textOf('package_id'), LONGEST_ID)
}

export function uuidOf(id: string): string {
  return cut(id, LONGEST_ID).split('_')[0].toLowerCase()
}

/** Puts the pieces of one resource pack in order and hashes them. They may arrive in any order. */
export class PackDownload {
  readonly id: string
  readonly size: number
  readonly pieceSize: number
  readonly statedHash: string
  received = 0
  private hash = createHash('sha256')
  /** The pieces that are not hashed yet, by index. */
  private readonly pieces = new Map<number, Buffer>()
  /** The piece that the hash needs next, or Infinity once the download is closed. */
  private next = 0

  /** `info` is a `resource_pack_data_info`. Without `keepsBytes`, each piece is released as soon as it is hashed. */
  constructor(
    info: Fields,
    private readonly held: MemoryBudget,
    private readonly keepsBytes: boolean = false,
  ) {
    this.id = packIdOf(info)
    this.size = Number(info.textOf('size') || info.textOf('compressed_package_size'))
    this.pieceSize = info.numberOf('max_chunk_size')
    this.statedHash = info.bytes(info.child('hash'))?.toString('hex', 0, 64) ?? ''
  }

  get isOpen(): boolean {
    return this.next !== Infinity
  }

  /** If the piece completes the pack, returns its SHA-256 and the pieces that were kept, in order. */
  add(index: number, piece: Buffer): { hash: string; kept: Buffer[] } | null {
    if (index < this.next || this.pieces.has(index)) return null
    this.received += piece.length
    this.pieces.set(index, this.held.copy(piece))
    for (let due; !this.keepsBytes && (due = this.pieces.get(this.next)); this.pieces.delete(this.next++)) {
      this.hash.update(due)
      this.held.release(due)
    }
    if (this.received < this.size) return null
    const kept = [...this.pieces].sort(([a], [b]) => a - b).map(([, bytes]) => bytes)
    this.close()
    return { hash: kept.reduce((hash, bytes) => hash.update(bytes), this.hash).digest('hex'), kept }
  }

  /** Releases the pieces, and ignores any that still come. */
  close(): void {
    for (const piece of this.pieces.values()) this.held.release(piece)
    this.pieces.clear()
    this.next = Infinity
  }

  restart(): void {
    this.hash = createHash('sha256')
    this.next = this.received = 0
  }
}
