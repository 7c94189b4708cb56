import type { ProblemKind } from '../model/problem.ts'
import { PackDownload, packIdOf, uuidOf } from '../protocols/game/content/pack-download.ts'
import { LIMITS } from '../support/limits.ts'
import { RecentTable } from '../support/recent-table.ts'
import { bytesOf, frameOf, isAnonymized, reportStoredHashError, serverFields, type SessionRule } from './rule.ts'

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

/** A pack that the client has, or fetches from a URL, sends no pieces and is not judged. */
export const PACK_PIECES_RULE: SessionRule = {
  problems: [WRONG_SIZE, WRONG_HASH],
  packets: ['resource_pack_data_info', 'resource_pack_chunk_data'],
  create({ held }) {
    const downloads = new RecentTable<string, [download: PackDownload, frame: number]>()
    return {
      see(record) {
        const fields = serverFields(record)
        if (fields === null) return
        const id = uuidOf(packIdOf(fields))
        const [download, frame] = downloads.get(id) ?? []
        if (record.type.name === 'resource_pack_data_info') {
          download?.close()
          downloads.set(id, [new PackDownload(fields, held), frameOf(record)])
          return downloads.trim(LIMITS.packDownloads, ([oldest]) => oldest.close())
        }
        const piece = bytesOf(fields, 'payload')
        const [kind, fact] = (piece && download && addPiece(download, fields.numberOf('chunk_index'), piece)) ?? []
        if (held.exhausted) download?.close()
        if (kind && !(kind === WRONG_HASH && isAnonymized(record))) {
          record.report(kind, `${fact} in frame ${frame}; clients may give the pack up`)
        }
        reportStoredHashError(record, WRONG_HASH)
      },
      end: () => downloads.values().forEach(([download]) => download.close()),
    }
  },
}

/** Returns what is wrong with the piece or with the pack that it completes, or null. */
function addPiece(download: PackDownload, index: number, piece: Buffer): [kind: ProblemKind, fact: string] | null {
  const due = Math.max(0, Math.min(download.pieceSize, download.size - index * download.pieceSize))
  if (piece.length !== due) {
    download.close()
    return [WRONG_SIZE, `piece ${index} has ${piece.length} bytes, and ${due} follow from the sizes given`]
  }
  const hash = due === 0 ? undefined : download.add(index, piece)?.hash
  if (hash === undefined || hash === download.statedHash) return null
  return [WRONG_HASH, `the pack's SHA-256 is ${hash}, and not the one announced`]
}
