import { createHash } from 'node:crypto'
import type { Fields } from '../model/fields.ts'
import type { ProblemKind } from '../model/problem.ts'
import type { HeldBytes } from '../support/held-bytes.ts'
import { LIMITS } from '../support/limits.ts'
import { RecentTable } from '../support/recent-table.ts'
import { bytesOf, frameOf, hashWasRight, reportStoredHashError, serverFields, type SessionRule } from './rule.ts'

const EVIDENCE = "gophertunnel's conn.go and ViaBedrock's ResourcePackDownloadTracker give up. The game was not tried"
const WRONG_SIZE: ProblemKind = {
  code: 'session.pack_size',
  severity: 'warning',
  meaning: 'A piece of a pack does not fit the `size` and `max_chunk_size` of its `resource_pack_data_info`',
  cause: 'The pack changed on disk, or the server cuts it at another size than it announced',
  evidence: EVIDENCE,
}
const WRONG_HASH: ProblemKind = {
  code: 'session.pack_hash',
  severity: 'warning',
  meaning: 'The pieces of a pack do not have the SHA-256 that was announced',
  cause: 'The server hashes another file, or sends the hash as text',
  evidence: EVIDENCE,
}

const UUID_LENGTH = 36

/** A pack that the client has, or fetches from a URL, sends no pieces and is not judged. */
export const PACK_PIECES_RULE: SessionRule = {
  problems: [WRONG_SIZE, WRONG_HASH],
  packets: ['resource_pack_data_info', 'resource_pack_chunk_data'],
  create({ held }) {
    const downloads = new RecentTable<string, PackHasher>()
    return {
      see(record) {
        const fields = serverFields(record)
        if (fields === null) return
        // The id is the UUID, with or without a version after it.
        const id = (fields.textOf('pack_id') || fields.textOf('package_id')).slice(0, UUID_LENGTH).toLowerCase()
        const download = downloads.get(id)
        if (record.type.name === 'resource_pack_data_info') {
          download?.abandon()
          downloads.set(id, new PackHasher(fields, frameOf(record), held))
          return downloads.trim(LIMITS.packDownloads, (oldest) => oldest.abandon())
        }
        const piece = bytesOf(fields, 'payload')
        const fault = piece && download?.add(fields.numberOf('chunk_index'), piece)
        if (fault && !(fault.kind === WRONG_HASH && hashWasRight(record, WRONG_HASH))) {
          record.report(fault.kind, `${fault.fact} in frame ${download?.frame}; clients may give the pack up`)
        }
        reportStoredHashError(record, WRONG_HASH)
      },
      end: () => downloads.values().forEach((download) => download.abandon()),
    }
  },
}

/** Hashes one pack's pieces in order, although they may arrive out of order. */
class PackHasher {
  private readonly size: number
  private readonly pieceSize: number
  private readonly announcedHash: string
  private readonly hash = createHash('sha256')
  private readonly early = new Map<number, Buffer>()
  /** The piece that the hash needs next, or Infinity once the pack is complete or abandoned. */
  private next = 0

  constructor(
    info: Fields,
    readonly frame: number,
    private readonly held: HeldBytes,
  ) {
    this.size = info.numberOf('size') || info.numberOf('compressed_package_size') || 0
    this.pieceSize = info.numberOf('max_chunk_size')
    this.announcedHash = bytesOf(info, 'hash')?.toString('hex', 0, 64) ?? ''
  }

  add(index: number, piece: Buffer): { kind: ProblemKind; fact: string } | null {
    const due = Math.max(0, Math.min(this.pieceSize, this.size - index * this.pieceSize))
    if (piece.length !== due) {
      this.abandon()
      return {
        kind: WRONG_SIZE,
        fact: `piece ${index} has ${piece.length} bytes, and ${due} follow from the sizes given`,
      }
    }
    if (index < this.next || due === 0 || this.early.has(index)) return null
    if (index > this.next) {
      this.early.set(index, this.held.copy(piece))
      if (this.held.exhausted) this.abandon()
      return null
    }
    this.hash.update(piece)
    for (let early; (early = this.early.get(++this.next)); this.early.delete(this.next)) {
      this.hash.update(early)
      this.held.release(early)
    }
    if (this.next * this.pieceSize < this.size) return null
    this.abandon()
    const hash = this.hash.digest('hex')
    return hash === this.announcedHash
      ? null
      : { kind: WRONG_HASH, fact: `the pack's SHA-256 is ${hash}, and not the one announced` }
  }

  abandon(): void {
    for (const piece of this.early.values()) this.held.release(piece)
    this.early.clear()
    this.next = Infinity
  }
}
