import { RecentTable } from '../../../support/recent-table.ts'
import { NO_TABLES, type Tables } from '../names/tables.ts'
import type { Announcement } from './chunk-packets.ts'

/** What the server of one connection has told its client so far. Trackers write these tables, and later packets are read with them. */
export class ServerTables {
  tables: Tables = NO_TABLES
  private announced: RecentTable<string, Announcement> | undefined

  /** The most recently announced blobs, by id. Chunks are always decoded at once, so older states need not be kept. */
  get blobs(): RecentTable<string, Announcement> {
    return (this.announced ??= new RecentTable())
  }

  learn(changes: Partial<Tables>): void {
    this.tables = { ...this.tables, ...changes }
  }
}
