import { RecentTable } from '../../../support/recent-table.ts'
import { NO_TABLES, type Tables } from '../names/tables.ts'
import type { Announcement } from './chunk-packets.ts'

/** What the server of one connection has told its client so far. Trackers write these tables, and later packets are read with them. */
export class ServerTables {
  tables: Tables = NO_TABLES
  /** By id, the latest blobs that were announced. Chunks are never decoded late, so this needs no history. */
  readonly blobs = new RecentTable<string, Announcement>()

  learn(changes: Partial<Tables>): void {
    this.tables = { ...this.tables, ...changes }
  }
}
