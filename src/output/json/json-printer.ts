import type { Endpoint } from '../../model/address.ts'
import { epochText, type Stamp } from '../../model/origin.ts'
import { detailsOf, digestIfUnread, FORMAT } from '../../records/json-record.ts'
import type { JsonRecord } from '../../model/json.ts'
import type { LayerRecord, RecordType } from '../../model/record.ts'
import { RouteCache, type Provenance, type Route } from '../../model/route.ts'
import { ROOT } from '../../model/field.ts'
import type { Tape } from '../../model/tape.ts'
import { literal, type ByteWriter, type Literal } from '../byte-writer.ts'
import { safeJson } from '../escape.ts'
import { JsonList } from './json-list.ts'
import { JsonValues } from './json-values.ts'
import type { Printer } from '../printer.ts'

interface JsonOptions {
  /** If true, prints one array with a record on each line. If false, prints NDJSON. */
  readonly isArray: boolean
  readonly withHex: boolean
  /** A malformed packet then always has its `hex`, so that the JSON can be read back with nothing lost. */
  readonly isRevealed?: boolean | undefined
  /** A filter picks the records. Each then says so, lest diff take them for a whole capture. */
  readonly isFiltered?: boolean
  /** The entries of a chunk's palettes get their counts. */
  readonly isFull?: boolean
}

const KEY = {
  frame: literal('{"frame":'),
  time: literal(',"time":'),
  number: literal('"number":'),
  parent: literal(',"parent":'),
  id: literal(',"id":'),
  sender: literal(',"sender":'),
  target: literal(',"target":'),
  protocol: literal(',"protocol":'),
  length: literal(',"length":'),
  fields: literal(',"fields":'),
} as const
const NO_PROBLEMS = literal(`,"problems":[],"format":${FORMAT}`)

export const CLOSING_GAP: Omit<JsonRecord, 'frame' | 'number'> = {
  ...{ time: null, source: null, destination: null, connection: null, direction: null, parent: null },
  ...{ layer: 'batch', name: 'gap', length: 0, fields: null, problems: [], format: FORMAT },
}

/** Prints what `jsonRecord` gives, with the time exact to the nanosecond. */
export class JsonPrinter implements Printer {
  private readonly values: JsonValues
  private readonly routes = new RouteCache((route) => literal(routeKeys(route)))
  private readonly typeKeys = new Map<RecordType, Literal>()
  private readonly list: JsonList
  private isInRecord = false
  private lastFrame = 1
  private lastNumber = 0
  private hasGamePacket = false

  constructor(
    private readonly out: ByteWriter,
    private readonly options: JsonOptions,
  ) {
    this.values = new JsonValues(out)
    this.list = new JsonList(out, options.isArray)
  }

  get isEmpty(): boolean {
    return this.list.isEmpty
  }

  lead(provenance: Provenance): void {
    this.finishRecord()
    this.isInRecord = true
    this.lastFrame = provenance.origin.stamp.number
    this.list.openItem()
  }

  body(record: LayerRecord): void {
    const { out, options } = this
    const { header } = record
    const tape = record.fields()
    this.hasGamePacket ||= record.type.layer === 'game'
    const content = record.content(options.isFull)
    const problems = record.problems()
    const sha256 = digestIfUnread(record)
    this.stampKeys(record.origin.stamp)
    out.literal(this.routes.get(record))
    this.integer(KEY.number, (this.lastNumber = record.number))
    if (record.parent === null) out.text(',"parent":null')
    else this.integer(KEY.parent, record.parent)
    out.text(',')
    if (record.channel !== null) out.text(`"channel":"${record.channel}",`)
    out.literal(this.keysOf(record.type))
    if (header !== null) {
      this.integer(KEY.id, header.id)
      this.integer(KEY.sender, header.sender)
      this.integer(KEY.target, header.target)
      const protocol = record.side?.connection.protocol
      if (protocol) this.integer(KEY.protocol, protocol)
    }
    this.integer(KEY.length, record.length)
    out.literal(KEY.fields)
    if (tape === null) out.text('null')
    else this.values.write(tape as Tape, ROOT)
    if (content !== null) {
      out.text(',"content":')
      this.values.write(content as Tape, ROOT)
    }
    if (problems.length === 0) out.literal(NO_PROBLEMS)
    else out.text(`,"problems":${safeJson(problems)},"format":${FORMAT}`)
    const details = detailsOf(record)
    if (details !== null) out.text(`,${safeJson(details).slice(1, -1)}`)
    if (sha256 !== null) out.text(`,"sha256":"${sha256}"`)
    // The bytes of a malformed packet that was itself read from JSON are not known.
    if (
      (options.withHex || (options.isRevealed && sha256 !== null && !record.notes?.lacksBody)) &&
      !record.notes?.unread
    ) {
      out.text(',"hex":"')
      out.hex(record.shownBytes(), 0, record.bytes.length)
      out.text('"')
    }
    if (options.isFiltered) out.text(',"incomplete":"a filter chose the records"')
  }

  finishRecord(): void {
    if (!this.isInRecord) return
    this.isInRecord = false
    this.out.text('}')
    this.list.closeItem()
  }

  /** `incomplete` goes on the last record. Where that has gone out already, a `gap` record follows to carry it. */
  end(incomplete: string | null = null): void {
    if (incomplete !== null && !this.options.isFiltered && !this.isEmpty) {
      if (this.isInRecord) this.out.text(`,"incomplete":${safeJson(incomplete)}`)
      else if (this.hasGamePacket)
        this.list.add({ frame: this.lastFrame, ...CLOSING_GAP, number: this.lastNumber + 1, incomplete })
    }
    this.finishRecord()
    this.list.end()
  }

  private integer(key: Literal, value: number): void {
    this.out.literal(key)
    this.out.integer(value)
  }

  private stampKeys(stamp: Stamp): void {
    const { seconds, nanoseconds } = stamp
    this.integer(KEY.frame, stamp.number)
    if (seconds === null || seconds < 0 || nanoseconds === 0) return this.out.text(`,"time":${epochText(stamp)}`)
    let digits = nanoseconds | 0
    let decimals = 9
    for (; digits % 10 === 0; decimals--) digits = (digits / 10) | 0
    this.integer(KEY.time, seconds)
    this.out.fraction(digits, decimals)
  }

  private keysOf(type: RecordType): Literal {
    let keys = this.typeKeys.get(type)
    if (keys === undefined) {
      this.typeKeys.set(type, (keys = literal(`"layer":"${type.layer}","name":${safeJson(type.name)}`)))
    }
    return keys
  }
}

function routeKeys({ source, destination, connection, direction }: Route): string {
  const address = ({ text }: Endpoint): string => (text === '' ? 'null' : `"${text}"`)
  const endpoints = `"source":${address(source)},"destination":${address(destination)}`
  return `,${endpoints},"connection":${connection},"direction":${JSON.stringify(direction)},`
}
