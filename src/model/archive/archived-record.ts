// One record, packed and unpacked. Both sides must take its parts in the same order.
import type { Endpoint } from '../address.ts'
import type { SideView } from '../connection.ts'
import type { Field } from '../field.ts'
import type { Fields } from '../fields.ts'
import type { Channel } from '../json.ts'
import type { PacketNotes } from '../log-entry.ts'
import { maskedBytes } from '../masked-bytes.ts'
import type { HiddenText } from '../masking.ts'
import type { Origin } from '../origin.ts'
import type { Problem } from '../problem.ts'
import type { LayerRecord, GameHeader, MentionedEntities, RecordContext, RecordType, SummaryLine } from '../record.ts'
import { packFields, unpackFields } from './packed-fields.ts'
import { Unpacker, type Numbering, type Packer } from './packing.ts'
import type { ByteStore } from './record-archive.ts'

/** What all the records of an archive have in common. */
export interface Shared {
  readonly store: ByteStore
  readonly reveal: boolean
  readonly declarations: Numbering<Field>
  readonly endpoints: Numbering<Endpoint>
  readonly commonTexts: Numbering<string>
}

/** The parts that most records lack. */
interface Extras {
  readonly problems?: readonly Problem[] | undefined
  readonly passwords?: readonly HiddenText[] | undefined
  readonly frames?: readonly number[] | undefined
  readonly notes?: PacketNotes | undefined
  readonly entities?: MentionedEntities | undefined
  /** What its content adds to the Info column. */
  readonly facts?: readonly string[] | undefined
}

interface Head {
  readonly origin: Origin
  readonly header: GameHeader | null
  readonly channel: Channel | null
  readonly length: number
  readonly bytesAt: number
  readonly byteCount: number
  readonly bytesRead: number
  readonly extras: Extras
  /** Stands at the fields. */
  readonly rest: Unpacker
}

type Body = Readonly<Record<'unmasked' | 'fields' | 'content', Fields | null>>

const CARRIERS = [null, 'udp', 'tcp'] as const
const CHANNELS = [null, 'reliable', 'unreliable'] as const
const NO_ENTITIES: MentionedEntities = { ids: [], names: [] }

export function packRecord(
  out: Packer,
  { declarations, endpoints }: Shared,
  record: LayerRecord,
  bytesAt: number,
  entities: MentionedEntities | undefined,
): void {
  const { origin, header } = record
  const { stamp } = origin
  // Reading the content may add a problem.
  const [unmasked, fields, content] = [record.unmasked(), record.fields(), record.content()]
  out.number(stamp.number)
  out.number(stamp.length)
  out.number(stamp.seconds ?? NaN)
  out.number(stamp.nanoseconds)
  out.number(stamp.elapsed)
  out.number(stamp.delta)
  out.number(endpoints.numberOf(origin.source))
  out.number(endpoints.numberOf(origin.destination))
  out.number(CARRIERS.indexOf(origin.carrier))
  out.number(Number(header !== null))
  if (header !== null) for (const part of [header.id, header.sender, header.target]) out.number(part)
  out.number(CHANNELS.indexOf(record.channel))
  out.number(record.length)
  out.number(bytesAt)
  out.number(record.bytes.length)
  out.number(record.bytesRead())
  const extras = extrasOf(record, entities)
  out.number(Number(extras !== null))
  if (extras !== null) out.text(JSON.stringify(extras))
  packFields(out, declarations, unmasked)
  packFields(out, declarations, fields === unmasked ? null : fields)
  packFields(out, declarations, content)
}

function extrasOf(record: LayerRecord, entities: MentionedEntities | undefined): Extras | null {
  const { frames, passwords, notes } = record
  const problems = record.problems()
  const spansFrames = frames.length !== 1 || frames[0] !== record.origin.stamp.number
  const hasContent = record.type.content !== null
  if (!(spansFrames || hasContent || notes || entities || problems.length + passwords.length > 0)) return null
  return {
    problems: problems.length > 0 ? problems : undefined,
    passwords: passwords.length > 0 ? passwords : undefined,
    frames: spansFrames ? frames : undefined,
    notes,
    entities,
    facts: hasContent ? contentFacts(record) : undefined,
  }
}

function contentFacts(record: LayerRecord): string[] {
  const facts: string[] = []
  const line: SummaryLine = {
    fact() {
      facts.push('')
      return line
    },
    text(text) {
      facts[facts.length - 1] += text
      return line
    },
    integer: (value) => line.text(String(value)),
    value: (fields, row) => line.text(String(fields.value(row))),
  }
  record.context?.describeContent(record, line)
  return facts
}

/** Reads each part from the store when it is first asked for. Its content has no counts. */
export class ArchivedRecord implements LayerRecord {
  private unpackedHead: Head | undefined
  private unpackedBody: Body | undefined
  private ownBytes: Buffer | undefined

  constructor(
    private readonly shared: Shared,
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
    return this.head.extras.frames ?? [this.origin.stamp.number]
  }

  get passwords(): readonly HiddenText[] {
    return this.head.extras.passwords ?? []
  }

  get notes(): PacketNotes | undefined {
    return this.head.extras.notes
  }

  get entities(): MentionedEntities {
    return this.head.extras.entities ?? NO_ENTITIES
  }

  get bytes(): Buffer {
    return (this.ownBytes ??= this.shared.store.read(this.head.bytesAt, this.head.byteCount))
  }

  get context(): RecordContext {
    return {
      hasContent: false,
      writeContent() {},
      describeContent: (_, line) => this.head.extras.facts?.forEach((fact) => line.fact().text(fact)),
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
    return this.shared.reveal ? this.bytes : maskedBytes(this, this.fields())
  }

  problems(): readonly Problem[] {
    return this.head.extras.problems ?? []
  }

  bytesRead(): number {
    return this.head.bytesRead
  }

  keep(): LayerRecord {
    return this
  }

  private get head(): Head {
    return (this.unpackedHead ??= this.unpackHead())
  }

  private get body(): Body {
    if (this.unpackedBody !== undefined) return this.unpackedBody
    const next = (): Fields | null => unpackFields(this.head.rest, this.shared.declarations, this.bytes)
    const unmasked = next()
    return (this.unpackedBody = { unmasked, fields: next() ?? unmasked, content: next() })
  }

  private unpackHead(): Head {
    const { store, endpoints, commonTexts } = this.shared
    const from = new Unpacker(store.read(this.packedAt, this.packedLength), commonTexts)
    const next = (): number => from.number()
    const [number, length, seconds] = [next(), next(), next()]
    return {
      origin: {
        stamp: {
          number,
          length,
          seconds: Number.isNaN(seconds) ? null : seconds,
          nanoseconds: next(),
          elapsed: next(),
          delta: next(),
        },
        source: endpoints.items[next()],
        destination: endpoints.items[next()],
        carrier: CARRIERS[next()],
        parent: this.parent,
      },
      header: next() === 0 ? null : { id: next(), sender: next(), target: next() },
      channel: CHANNELS[next()],
      length: next(),
      bytesAt: next(),
      byteCount: next(),
      bytesRead: next(),
      extras: next() === 0 ? {} : JSON.parse(from.text()),
      rest: from,
    }
  }
}
