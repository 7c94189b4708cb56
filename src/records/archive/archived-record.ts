// Packs and unpacks one record. Both functions must take the parts in the same order.
import type { Endpoint } from '../../model/address.ts'
import type { SideView } from '../../model/connection.ts'
import type { Field, Fields } from '../../model/field.ts'
import type { Channel } from '../../model/json.ts'
import type { PacketNotes } from '../../model/log-entry.ts'
import { maskedBytes } from '../../credentials/masked-bytes.ts'
import { CHANNELS, packStamp, unpackStamp, type Origin } from '../../model/origin.ts'
import type { Problem } from '../../model/problem.ts'
import type { LayerRecord, GameHeader, RecordContext, RecordType, SummaryLine, HiddenText } from '../../model/record.ts'
import { packFields, Unpacker, unpackFields, type Numbering, type Packer } from './packing.ts'
import type { ByteStore } from './byte-store.ts'

/** What all the records of an archive share. */
export interface ArchiveTables {
  readonly store: ByteStore
  readonly reveal: boolean
  readonly declarations: Numbering<Field>
  readonly endpoints: Numbering<Endpoint>
  readonly commonTexts: Numbering<string>
}

/** Both ids and the name of each entity that a game packet mentions. An archive has no tables to look them up in. */
export interface MentionedEntities {
  readonly ids: readonly string[]
  readonly names: readonly string[]
}

/** The parts that most records lack. They are packed as JSON. */
interface RareParts extends Partial<Pick<LayerRecord, 'passwords' | 'frames' | 'notes'>> {
  readonly entities?: MentionedEntities
  readonly problems?: readonly Problem[]
  /** What the record's content adds to the Info column. */
  readonly contentSummary?: string
}

interface PackedHead extends RareParts, Pick<LayerRecord, 'origin' | 'header' | 'channel' | 'length'> {
  readonly bytesAt: number
  readonly byteCount: number
  readonly bytesRead: number
  /** Positioned at the record's fields. */
  readonly rest: Unpacker
}

type PackedBody = Readonly<Record<'unmasked' | 'fields' | 'content', Fields | null>>

const CARRIERS = [null, 'udp', 'tcp'] as const

export function packRecord(
  out: Packer,
  tables: ArchiveTables,
  record: LayerRecord,
  bytesAt: number,
  entities: MentionedEntities | undefined,
): void {
  const { origin, header, frames, passwords, notes } = record
  // Reading the content may add a problem.
  const [unmasked, fields, content, problems] = [
    record.unmasked(),
    record.fields(),
    record.content(),
    record.problems(),
  ]
  packStamp(origin.stamp, out)
  for (const end of [origin.source, origin.destination]) out.number(tables.endpoints.numberOf(end))
  out.number(CARRIERS.indexOf(origin.carrier))
  out.number(Number(header !== null))
  if (header !== null) for (const part of [header.id, header.sender, header.target]) out.number(part)
  out.number(CHANNELS.indexOf(record.channel))
  for (const size of [record.length, bytesAt, record.bytes.length, record.bytesRead()]) out.number(size)
  const rare: RareParts = {
    ...(problems.length > 0 && { problems }),
    ...(passwords.length > 0 && { passwords }),
    ...((frames.length !== 1 || frames[0] !== origin.stamp.number) && { frames }),
    ...(notes && { notes }),
    ...(entities && { entities }),
    ...(record.type.content !== null && { contentSummary: contentSummary(record) }),
  }
  const isPlain = Object.keys(rare).length === 0
  out.number(Number(isPlain))
  if (!isPlain) out.text(JSON.stringify(rare))
  for (const part of [unmasked, fields === unmasked ? null : fields, content])
    packFields(out, tables.declarations, part)
}

function contentSummary(record: LayerRecord): string {
  let summary = ''
  const add = (part: unknown): SummaryLine => ((summary += part), line)
  const value: SummaryLine['value'] = (fields, row) => add(fields.value(row))
  const line: SummaryLine = { fact: () => add(summary && ', '), text: add, integer: add, value }
  record.context?.describeContent(record, line)
  return summary
}

/** Reads each part from the store when it is first asked for. Palette entries have no cell counts. */
export class ArchivedRecord implements LayerRecord {
  private unpackedHead: PackedHead | undefined
  private unpackedBody: PackedBody | undefined
  private ownBytes: Buffer | undefined

  constructor(
    private readonly tables: ArchiveTables,
    private readonly packedAt: number,
    private readonly packedLength: number,
    readonly number: number,
    readonly parent: number | null,
    readonly type: RecordType,
    readonly side: SideView | null,
  ) {}

  get origin(): Origin {
    return this.head.origin
  }

  get header(): GameHeader | null {
    return this.head.header
  }

  get channel(): Channel | null {
    return this.head.channel
  }

  get length(): number {
    return this.head.length
  }

  get frames(): readonly number[] {
    return this.head.frames ?? [this.origin.stamp.number]
  }

  get passwords(): readonly HiddenText[] {
    return this.head.passwords ?? []
  }

  get notes(): PacketNotes | undefined {
    return this.head.notes
  }

  get entities(): MentionedEntities {
    return this.head.entities ?? { ids: [], names: [] }
  }

  get bytes(): Buffer {
    return (this.ownBytes ??= this.tables.store.read(this.head.bytesAt, this.head.byteCount))
  }

  get context(): RecordContext {
    const { contentSummary } = this.head
    return {
      hasContent: false,
      writeContent() {},
      describeContent: (_, line) => contentSummary && line.fact().text(contentSummary),
    }
  }

  fields(): Fields | null {
    return this.body.fields
  }

  unmasked(): Fields | null {
    return this.body.unmasked
  }

  content(): Fields | null {
    return this.body.content
  }

  shownBytes(): Buffer {
    return this.tables.reveal ? this.bytes : maskedBytes(this)
  }

  problems(): readonly Problem[] {
    return this.head.problems ?? []
  }

  bytesRead(): number {
    return this.head.bytesRead
  }

  keep(): LayerRecord {
    return this
  }

  private get head(): PackedHead {
    return (this.unpackedHead ??= this.unpackHead())
  }

  private get body(): PackedBody {
    if (this.unpackedBody !== undefined) return this.unpackedBody
    const next = (): Fields | null => unpackFields(this.head.rest, this.tables.declarations, this.bytes)
    const unmasked = next()
    return (this.unpackedBody = { unmasked, fields: next() ?? unmasked, content: next() })
  }

  private unpackHead(): PackedHead {
    const { store, endpoints, commonTexts } = this.tables
    const from = new Unpacker(store.read(this.packedAt, this.packedLength), commonTexts)
    const next = (): number => from.number()
    const [stamp, source, destination] = [unpackStamp(from), endpoints.items[next()], endpoints.items[next()]]
    const origin = { stamp, source, destination, carrier: CARRIERS[next()], parent: this.parent }
    const header = next() === 0 ? null : { id: next(), sender: next(), target: next() }
    const [channel, length, bytesAt, byteCount, bytesRead] = [CHANNELS[next()], next(), next(), next(), next()]
    const head = { origin, header, channel, length, bytesAt, byteCount, bytesRead, rest: from }
    return next() === 1 ? head : Object.assign(head, JSON.parse(from.text()))
  }
}
