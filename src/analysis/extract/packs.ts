import type { Fields } from '../../model/field.ts'
import { PackDownload, packIdOf, uuidOf } from '../../protocols/game/content/pack-download.ts'
import { NO_BYTES } from '../../support/bytes.ts'
import { MemoryBudget } from '../../support/memory-budget.ts'
import { LIMITS } from '../../support/limits.ts'
import { RecentTable } from '../../support/recent-table.ts'
import { count } from '../../support/text.ts'
import { fileOf, type Collector, type FileOrigin } from './extracted.ts'

/** Reassembles resource packs. Connections that are sent the same pack add to one download. */
export class Packs {
  private readonly downloads = new Map<string, PackDownload>()
  /** By connection and UUID. */
  private readonly announced = new RecentTable<string, PackDownload>()
  private readonly offered = new Set<string>()
  /** The downloads that gave the wrong hash, and wait for another copy. */
  private readonly failed = new Set<PackDownload>()
  private readonly held = new MemoryBudget(LIMITS.packBytes)

  constructor(private readonly collector: Collector) {}

  offer(fields: Fields): void {
    for (const pack of ['behaviour_packs', 'texture_packs'].flatMap((list) => fields.children(fields.child(list)))) {
      if (this.offered.size < LIMITS.extractedPacks) this.offered.add(uuidOf(fields.textOf('uuid', pack)))
    }
  }

  announce(fields: Fields, { connection }: FileOrigin, isAnonymized: boolean): void {
    const fresh = new PackDownload(fields, this.held, true)
    const key = `${fresh.id} ${fresh.size} ${fresh.statedHash}`
    if (!this.downloads.has(key) && this.downloads.size >= LIMITS.extractedPacks) {
      return this.collector.leaveOut('a pack', `the capture announces more than the limit of ${LIMITS.extractedPacks}`)
    }
    const download = this.downloads.get(key) ?? fresh
    if (isAnonymized && download === fresh) {
      download.close()
      this.collector.leaveOut(`pack ${download.id}`, 'anonymizing has replaced its bytes')
    }
    this.downloads.set(key, download)
    this.announced.set(`${connection} ${uuidOf(download.id)}`, download)
    this.announced.trim(LIMITS.connections)
  }

  piece(fields: Fields, source: FileOrigin): void {
    const { collector } = this
    const id = packIdOf(fields)
    const download = this.announced.get(`${source.connection} ${uuidOf(id)}`)
    if (download === undefined) return collector.leaveOut(`pack ${id}`, 'the capture lacks its resource_pack_data_info')
    const whole = download.add(fields.numberOf('chunk_index'), fields.bytes(fields.child('payload')) ?? NO_BYTES)
    if (whole !== null) {
      const file = fileOf('pack', download.id, source, Buffer.concat(whole.kept))
      if (whole.hash === download.statedHash) return collector.file(file)
      collector.file({ ...file, extension: 'wrong-hash.zip' })
      collector.fail(`pack ${download.id} does not have the SHA-256 that its server stated`)
      this.failed.add(download)
      download.restart()
    } else if (this.held.exhausted) {
      download.close()
      collector.leaveOut(`pack ${id}`, `unfinished packs are past the limit of ${LIMITS.packBytes / 2 ** 20} MiB`)
    }
  }

  end(): void {
    for (const download of this.downloads.values()) {
      const { id, size, received, isOpen } = download
      this.offered.delete(uuidOf(id))
      if (!isOpen || this.failed.has(download)) continue
      this.collector.leaveOut(`pack ${id}`, `the capture has ${received} of its ${count(size, 'byte')}`)
    }
    const cause = 'the client may have it cached, or fetch it from a URL'
    for (const id of this.offered)
      this.collector.note(`pack ${id} was offered, and the capture has no download of it: ${cause}`)
  }
}
