import type { Cursor } from '../../../model/cursor.ts'
import type { RecordBuilder } from '../../../records/recorder.ts'
import { readBody } from '../layout/body.ts'
import type { Layout } from '../layout/layout.ts'
import type { Tables } from '../names/tables.ts'
import { PacketContext } from '../layout/packet-context.ts'

/** A server sends every player the same ones, and they are most of what a join costs to decode. */
const REGISTRIES: ReadonlySet<string> = new Set([
  'crafting_data',
  'creative_content',
  'item_registry',
  'available_commands',
])
/** How many registries to keep: enough for one server, which may send some of them twice. */
const KEPT = 6

interface KnownRegistry {
  readonly layout: Layout
  /** The tables that named its ids. */
  readonly tables: Tables
  readonly cursor: Cursor
}

/** Decodes a registry once, however many joins repeat it. */
export class KnownRegistries {
  private known: KnownRegistry[] = []
  /** Dragonfly gives its recipes new ids for each player. Keeping those would only cost memory. */
  private readonly varying = new Set<Layout>()

  /** As `readBody`. */
  read(record: RecordBuilder, layout: Layout, start: number): void {
    const { context, bytes } = record
    if (!REGISTRIES.has(layout.type.name) || !(context instanceof PacketContext)) return readBody(record, layout, start)
    const { tables } = context
    const same = this.known.find(
      (known) => known.layout === layout && nameAlike(known.tables, tables) && known.cursor.bytes.equals(bytes),
    )
    if (same !== undefined) {
      record.useFields(same.cursor)
      return context.open(record)
    }
    const isVariant = (known: KnownRegistry): boolean =>
      known.layout === layout && known.cursor.bytes.length === bytes.length && !known.cursor.bytes.equals(bytes)
    if (this.known.some(isVariant)) this.varying.add(layout)
    this.known = this.known.filter((known) => !isVariant(known))
    const before = record.problems().length
    readBody(record, layout, start)
    if (this.varying.has(layout) || !context.isWhole || record.problems().length > before) return
    if (this.known.push({ layout, tables, cursor: record.shareFields() }) > KEPT) this.known.shift()
  }
}

/** Connections that got the same lists share the tables that were built from them. */
function nameAlike(a: Tables, b: Tables): boolean {
  return a.blocks === b.blocks && a.items[0] === b.items[0] && a.items[1] === b.items[1]
}
