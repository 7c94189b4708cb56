import type { Fields } from '../../model/fields.ts'
import { count, cut } from '../../support/text.ts'
import { LIMITS } from '../../support/limits.ts'
import { NO_BYTES } from '../../support/bytes.ts'
import { RecentTable } from '../../support/recent-table.ts'
import { fileOf, type Collector, type FileOrigin } from './extracted.ts'

interface Download {
  readonly id: string
  readonly size: number
  readonly hash: string
  /** By their number. Null once the pack is saved or given up. */
  pieces: Map<number, Buffer> | null
  received: number
  /** A copy with the wrong hash has been saved, and another is awaited. */
  hasBadCopy: boolean
}

const LONGEST_ID = 80

/** Reassembles resource packs. Connections that are sent the same pack add to one download. */
export class Packs {
  private readonly downloads = new Map<string, Download>()
  /** By connection and UUID. */
  private readonly announced = new RecentTable<string, Download>()
  private readonly offered = new Set<string>()
  private heldBytes = 0

  constructor(private readonly collector: Collector) {}

  offer(fields: Fields): void {
    for (const pack of ['behaviour_packs', 'texture_packs'].flatMap((list) => fields.children(fields.child(list)))) {
      if (this.offered.size < LIMITS.extractedPacks) this.offered.add(uuidOf(fields.textOf('uuid', pack)))
    }
  }

  announce(fields: Fields, { connection }: FileOrigin): void {
    const id = idOf(fields)
    const size = Number(fields.textOf('size') || fields.textOf('compressed_package_size'))
    const hash = cut(fields.textOf('hash'), LONGEST_ID)
    const key = `${id} ${size} ${hash}`
    if (!this.downloads.has(key) && this.downloads.size >= LIMITS.extractedPacks) {
      return this.collector.leaveOut('a pack', `the capture announces more than the limit of ${LIMITS.extractedPacks}`)
    }
    const download = this.downloads.get(key) ?? { id, size, hash, pieces: new Map(), received: 0, hasBadCopy: false }
    this.downloads.set(key, download)
    this.announced.set(`${connection} ${uuidOf(id)}`, download)
    this.announced.trim(LIMITS.connections)
  }

  piece(fields: Fields, source: FileOrigin): void {
    const id = idOf(fields)
    const download = this.announced.get(`${source.connection} ${uuidOf(id)}`)
    if (download === undefined)
      return this.collector.leaveOut(`pack ${id}`, 'the capture lacks its resource_pack_data_info')
    const { pieces } = download
    const number = fields.numberOf('chunk_index')
    if (pieces === null || pieces.has(number)) return
    const bytes = fields.bytes(fields.child('payload')) ?? NO_BYTES
    pieces.set(number, Buffer.from(bytes))
    download.received += bytes.length
    this.heldBytes += bytes.length
    if (download.received >= download.size) {
      this.save(download, pieces, source)
    } else if (this.heldBytes > LIMITS.packBytes) {
      this.release(download)
      this.collector.leaveOut(`pack ${id}`, `unfinished packs are past the limit of ${LIMITS.packBytes / 2 ** 20} MiB`)
    }
  }

  end(): void {
    for (const { id, size, pieces, received, hasBadCopy } of this.downloads.values()) {
      this.offered.delete(uuidOf(id))
      if (pieces !== null && !hasBadCopy)
        this.collector.leaveOut(`pack ${id}`, `the capture has ${received} of its ${count(size, 'byte')}`)
    }
    for (const uuid of this.offered) {
      this.collector.note(
        `pack ${uuid} was offered, and the capture has no download of it: the client may have it cached, or fetch it from a URL`,
      )
    }
  }

  private save(download: Download, pieces: ReadonlyMap<number, Buffer>, source: FileOrigin): void {
    const zip = Buffer.concat([...pieces].sort(([a], [b]) => a - b).map(([, bytes]) => bytes))
    const file = fileOf('pack', download.id, source, zip)
    this.release(download)
    if (file.digest === download.hash) return this.collector.file(file)
    this.collector.file({ ...file, extension: 'wrong-hash.zip' })
    this.collector.fail(`pack ${download.id} does not have the SHA-256 that its server stated`)
    Object.assign(download, { pieces: new Map(), received: 0, hasBadCopy: true })
  }

  private release(download: Download): void {
    this.heldBytes -= download.received
    download.pieces = null
  }
}

function idOf(fields: Fields): string {
  return cut(fields.textOf('pack_id') || fields.textOf('package_id'), LONGEST_ID)
}

/** A pack's id is its UUID, with or without `_version`. */
function uuidOf(id: string): string {
  return cut(id, LONGEST_ID).split('_')[0].toLowerCase()
}
