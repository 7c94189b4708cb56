import type { Cursor } from '../../../model/cursor.ts'
import type { Fields } from '../../../model/field.ts'
import type { RecordBuilder } from '../../../records/recorder.ts'
import type { LayerRecord, RecordContext, SummaryLine } from '../../../model/record.ts'
import type { Layout } from './layout.ts'
import type { NameSource } from '../names/id-parts.ts'
import type { Tables } from '../names/tables.ts'
import { ChunkContent } from '../content/chunk-content.ts'
import type { ChunkFacts } from '../content/chunk-facts.ts'
import { CHUNK_PACKETS } from '../content/chunk-packets.ts'
import { describeChunks } from '../content/chunk-summary.ts'
import { COMMAND_CONTENT, writeUsage } from '../content/command-usage.ts'
import { writeAnswers } from '../content/forms.ts'
import type { ServerTables } from '../content/server-tables.ts'
import type { Release } from './releases.ts'

/** A game packet's place in its connection: the tables of that moment, and what they let its payload say. */
export class PacketContext implements RecordContext, NameSource {
  /** The connection's tables as they were before this packet. */
  readonly tables: Tables
  /** The layout by which the fields were read. */
  layout: Layout | null = null
  /** The fields were read to the packet's end with no fault, so their values can be trusted. */
  isWhole = false
  /** Set for a whole `level_chunk`, `subchunk` or `client_cache_miss_response`. */
  chunks: ChunkFacts | null = null
  hasContent = false
  /** How much of the budget for decoded values it takes to open the payload. */
  payloadValues = 0

  constructor(
    private readonly server: ServerTables,
    private readonly protocol: number | null,
    /** Null while the connection's version is not known. */
    private readonly release: Release | null,
  ) {
    this.tables = server.tables
  }

  packetName(id: number): string | undefined {
    return this.release?.packets[id]?.name
  }

  /** Opens the payload of a whole packet, and reports what is wrong with it. */
  open(record: RecordBuilder): void {
    const { tables, protocol, server } = this
    const { bytes, type } = record
    this.isWhole = true
    const fields = type.content === null ? null : record.unmasked()
    if (fields === null) return
    const read = CHUNK_PACKETS.get(type.name)
    if (read === undefined) {
      this.hasContent = type.content === COMMAND_CONTENT || tables.forms.has(fields.numberOf('form_id'))
      return
    }
    const tally = { values: 0 }
    const { facts, problems } = read({
      bytes,
      tally,
      fields,
      protocol,
      tables,
      announced: (id) => server.blobs.get(id),
    })
    this.chunks = facts
    this.hasContent = true
    this.payloadValues = tally.values
    for (const problem of problems) record.addProblem(problem)
  }

  writeContent(cursor: Cursor, record: LayerRecord, fields: Fields, withCounts: boolean): void {
    if (this.chunks !== null) return new ChunkContent(cursor, this.tables, withCounts).write(this.chunks)
    if (record.type.content === COMMAND_CONTENT) return writeUsage(cursor, fields)
    const form = this.tables.forms.get(fields.numberOf('form_id'))
    if (form !== undefined) writeAnswers(cursor, form, fields.textOf('data'))
  }

  describeContent(record: LayerRecord, line: SummaryLine): void {
    if (this.chunks !== null) describeChunks(record.bytes, this.chunks, this.tables, line)
  }
}

/** A game packet's context. It decodes the body. */
export function contextOf(record: LayerRecord): PacketContext | null {
  return record.context instanceof PacketContext && record.bytesRead() > 0 ? record.context : null
}
