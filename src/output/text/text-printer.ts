import { LAYER_LABELS } from '../../model/json.ts'
import type { Problem } from '../../model/problem.ts'
import type { Stamp } from '../../model/origin.ts'
import type { LayerRecord, RecordType } from '../../model/record.ts'
import { RouteCache, type Provenance, type Route } from '../../model/route.ts'
import { literal, type ByteWriter, type Literal } from '../byte-writer.ts'
import { escapeControls } from '../escape.ts'
import { HexDump } from './hex-dump.ts'
import { LENGTH_WIDTH, NUMBER_WIDTH, problemTag, PROTOCOL_WIDTH, subClients } from './list-columns.ts'
import { codesOf, type Paint, type Palette } from '../palette.ts'
import type { Printer } from '../printer.ts'
import { SummaryWriter } from './summary.ts'
import { TIME_WIDTHS, writeTime, type TimeFormat } from './time-column.ts'
import { Tree } from './tree.ts'

export interface TextOptions {
  readonly palette: Palette
  /** Null for bytes that come from no capture, which have no frame, time or endpoints to show. */
  readonly timeFormat: TimeFormat | null
  readonly withTree: boolean
  readonly withHex: boolean
  readonly isFull?: boolean
}

const [SPACE, NEWLINE] = Buffer.from(' \n')

/** The parts of a line that are the same for all records of a type. */
interface Label {
  readonly protocol: Literal
  readonly name: Literal
  /** The text to write before and after the summary. */
  readonly beforeSummary: string
  readonly afterSummary: string
}

/** Wireshark's columns, a line to a record. */
export class TextPrinter implements Printer {
  private previous: Stamp | null = null
  private readonly tree: Tree
  private readonly hexDump: HexDump
  private readonly summary: SummaryWriter
  private readonly routes = new RouteCache((route) => literal(this.routeColumns(route)))
  private readonly labels = new Map<RecordType, Label>()
  private lastTag: { readonly problem: Problem; readonly text: string } | null = null
  /** Output is streamed, so the endpoint columns can only grow. */
  private endpointWidth = 0

  constructor(
    private readonly out: ByteWriter,
    private readonly options: TextOptions,
  ) {
    this.tree = new Tree(out, options)
    this.hexDump = new HexDump(out, options.palette)
    this.summary = new SummaryWriter(out)
  }

  get isEmpty(): boolean {
    return this.endpointWidth === 0
  }

  lead(provenance: Provenance): void {
    if (this.isEmpty) this.heading(provenance)
    const { out } = this
    const { timeFormat } = this.options
    if (timeFormat === null) return
    out.integer(provenance.origin.stamp.number, NUMBER_WIDTH)
    out.byte(SPACE)
    writeTime(out, provenance.origin.stamp, timeFormat, this.previous)
    this.previous = provenance.origin.stamp
    out.literal(this.routes.get(provenance))
  }

  body(record: LayerRecord): void {
    const { out } = this
    const { withTree } = this.options
    this.info(record, this.labels.get(record.type) ?? this.newLabel(record.type))
    if (!withTree) for (const problem of record.problems()) out.text(this.tagOf(problem))
    out.byte(NEWLINE)
    this.details(record)
  }

  /** What -V and -x put under a record's line. */
  details(record: LayerRecord): void {
    const { out } = this
    const { withTree, withHex } = this.options
    if (withTree) this.tree.write(record)
    if (withHex) this.hexDump.write(record.shownBytes(), record.bytesRead())
    if (withTree || withHex) out.byte(NEWLINE)
  }

  end(): void {}

  private info(record: LayerRecord, label: Label): void {
    const { out } = this
    out.literal(label.protocol)
    out.integer(record.length, LENGTH_WIDTH)
    out.literal(label.name)
    out.text(subClients(record))
    if (this.summary.write(record, label.beforeSummary)) out.text(label.afterSummary)
  }

  /** The last tag is cached, because without keys every batch has the same problem. */
  private tagOf(problem: Problem): string {
    if (this.lastTag?.problem !== problem)
      this.lastTag = { problem, text: `  ${problemTag(this.options.palette, problem)}` }
    return this.lastTag.text
  }

  private heading({ origin }: Provenance): void {
    const { palette, timeFormat } = this.options
    this.endpointWidth = Math.max('Destination'.length, origin.source.text.length, origin.destination.text.length)
    const when =
      timeFormat === null ? '' : `${'No.'.padStart(NUMBER_WIDTH)} ${'Time'.padStart(TIME_WIDTHS[timeFormat])}`
    const where = when && this.endpointColumns('Source', 'Destination')
    const what = `${'Protocol'.padEnd(PROTOCOL_WIDTH)}${'Length'.padStart(LENGTH_WIDTH)}  Info`
    this.out.text(`${palette.strong(when + where + what)}\n`)
  }

  private routeColumns({ source, destination, direction, connection }: Route): string {
    // A packet log may have no addresses.
    const roles = direction === null ? ['', ''] : [`client ${connection}`, 'server']
    if (direction === 's2c') roles.reverse()
    const [from, to] = [source.text || roles[0], destination.text || roles[1]]
    const width = Math.max(from.length, to.length)
    if (width > this.endpointWidth) {
      this.endpointWidth = width
      this.routes.clear()
    }
    const columns = this.endpointColumns(from, to)
    return direction === null ? columns : this.options.palette[direction](columns)
  }

  private endpointColumns(source: string, destination: string): string {
    return `  ${source.padEnd(this.endpointWidth)}  ${destination.padEnd(this.endpointWidth)}  `
  }

  /** Game packets stand out, and what only carries them recedes. */
  private newLabel(type: RecordType): Label {
    const { strong, faint } = this.options.palette
    const [protocol, depth] = LAYER_LABELS[type.layer]
    const isGame = type.layer === 'game'
    const detail: Paint = isGame ? (text) => text : faint
    const name = escapeControls(type.name)
    const [startDetail, afterSummary] = codesOf(detail)
    const label = {
      protocol: literal(detail(protocol.padEnd(PROTOCOL_WIDTH))),
      name: literal(`  ${'  '.repeat(depth)}${isGame ? strong(name) : name}`),
      beforeSummary: `  ${startDetail}`,
      afterSummary,
    }
    this.labels.set(type, label)
    return label
  }
}
