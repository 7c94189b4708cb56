// What the trackers that fill a connection's tables have in common.
import { hash } from 'node:crypto'
import { ABSENT, type Fields } from '../../../model/field.ts'
import { isSecretClaim } from '../../../credentials/secrets.ts'
import { cut } from '../../../support/text.ts'
import { contextOf } from '../layout/packet-context.ts'
import type { ServerTables } from '../content/server-tables.ts'
import type { GameState, TrackedRecord, TrackerType } from './tracker.ts'

/** A name is repeated beside every use of its id, so a long name would multiply the output. */
const LONGEST_NAME = 128
/** A capture seldom has more servers. */
const SHARED_TABLES = 8

/** A tracker that reads only well-formed packets from the server. */
export function serverTracker(
  packets: readonly string[],
  learn: (record: TrackedRecord, fields: Fields, server: ServerTables, game: GameState) => void,
): TrackerType {
  return {
    packets,
    create: (game) => ({
      see(record) {
        const fields = record.side?.direction !== 'c2s' && contextOf(record)?.isWhole ? record.unmasked() : null
        if (fields !== null) learn(record, fields, game.server, game)
      },
    }),
  }
}

/** Text that is safe to show beside an id, or null. */
export function nameAt(fields: Fields, row: number): string | null {
  const name = row === ABSENT ? '' : String(fields.value(row))
  return name === '' || isSecretClaim('', name) ? null : shortName(name)
}

export function shortName(name: string): string {
  return cut(name, LONGEST_NAME)
}

/** A server sends every player the same lists, so their tables are built once. */
export class SharedTables<Table> {
  private readonly known: { readonly form: unknown; readonly digest: string; readonly table: Table }[] = []

  /** `form` is whatever else decides how the bytes are read. A null from `build` is not cached. */
  get<Built extends Table | null>(form: unknown, bytes: Buffer, build: () => Built): Table | Built {
    const digest = hash('sha256', bytes)
    const found = this.known.find((entry) => entry.form === form && entry.digest === digest)
    if (found !== undefined) return found.table
    const table = build()
    if (table !== null && this.known.push({ form, digest, table }) > SHARED_TABLES) this.known.shift()
    return table
  }
}
