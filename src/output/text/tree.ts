import type { Fields } from '../../model/field.ts'
import type { LayerRecord } from '../../model/record.ts'
import type { ByteWriter } from '../byte-writer.ts'
import { escapeControls } from '../escape.ts'
import { jsonIn, jsonLines } from './json-tree.ts'
import type { Palette } from '../palette.ts'
import { fieldText, labelText, LONGEST_VALUE, paletteEntryText, treeLines, type TreeLine } from './tree-lines.ts'

interface TreeOptions {
  readonly palette: Palette
  /** Shows each field's offset, length and type. */
  readonly withHex: boolean
  /** Nothing is truncated or folded. */
  readonly isFull?: boolean
}

/** How many lines of the JSON in one string are shown. A skin's geometry has thousands. */
const MOST_JSON_LINES = 100
const MARGIN = 4
const SPAN_WIDTH = 13
/** Deeper rows are indented no further, which keeps the output in proportion to the packet. */
const DEEPEST_INDENT = 40

/** Prints -V: every field of a record on a line of its own, then the record's content, and then its problems. */
export class Tree {
  private readonly longest: number
  /** The first of the empty slots that have not been printed yet. */
  private firstEmptySlot: TreeLine | null = null

  constructor(
    private readonly out: ByteWriter,
    private readonly options: TreeOptions,
  ) {
    this.longest = options.isFull ? Infinity : LONGEST_VALUE
  }

  write(record: LayerRecord): void {
    const { palette, isFull = false } = this.options
    treeLines(record, isFull, (line) => (!isFull && isEmptySlot(line) ? this.emptySlot(line) : this.field(line)))
    for (const { severity, code, message } of record.problems()) {
      this.out.spaces(MARGIN)
      this.out.text(`${palette[severity](`${severity} ${code}: ${escapeControls(message)}`)}\n`)
    }
  }

  /** Consecutive empty slots share one line, which the last of them prints. */
  private emptySlot(line: TreeLine): false {
    const { fields, row, parent, depth, label } = line
    const first = (this.firstEmptySlot ??= line)
    if (fields.next(row) < fields.next(parent) && isEmptySlot({ ...line, row: fields.next(row) })) return false
    this.firstEmptySlot = null
    const slots = first === line ? label : `${first.label} to ${label}`
    this.line(depth, `[${slots}]: empty`, fields.start(first.row), fields.end(row))
    return false
  }

  /** Returns whether the field's children need lines of their own. */
  private field(line: TreeLine): boolean {
    const { fields, row, depth } = line
    const { kind, type } = fields.field(row)
    const showsType = type.startsWith('nbt') || (this.options.withHex && type !== kind && type !== 'palette entry')
    const label = labelText(line, this.longest)
    const compact = compactText(fields, row)
    const value = compact ?? (kind === 'group' ? null : fieldText(fields, row, this.longest))
    this.line(
      depth,
      value === null ? label : `${label}: ${value}`,
      fields.start(row),
      fields.end(row),
      showsType ? type : '',
    )
    if (kind === 'text') this.json(label, String(fields.value(row)), depth + 1)
    return compact === null && line.hasChildren
  }

  private json(name: string, text: string, depth: number): void {
    let lines = 0
    for (const [below, line] of jsonLines(jsonIn(name, text), this.longest)) {
      if (++lines > MOST_JSON_LINES && !this.options.isFull) return this.line(depth, '… (--full shows the rest)')
      this.line(depth + below, line)
    }
  }

  private line(depth: number, text: string, start: number = 0, end: number = 0, note: string = ''): void {
    const { out } = this
    const { palette, withHex } = this.options
    out.spaces(MARGIN)
    if (withHex)
      out.text(palette.faint((end === start ? '' : `${String(start).padStart(5)} +${end - start}`).padEnd(SPAN_WIDTH)))
    out.spaces(2 * Math.min(depth, DEEPEST_INDENT))
    out.text(escapeControls(text))
    if (note !== '') out.text(palette.faint(`  ${note}`))
    out.text('\n')
  }
}

/** A command's usage, a row of a height map and an entry of a palette each take one line. Null for other fields. */
function compactText(fields: Fields, row: number): string | null {
  const { type } = fields.field(row)
  if (type === 'usage') return String(fields.value(row))
  if (type !== 'row') return paletteEntryText(fields, row)
  const heights = fields.children(row).map((item) => String(fields.value(item)).padStart(2))
  return heights.join(' ')
}

/** A list's item stack whose id is 0, and whose other fields are 0 too. */
function isEmptySlot({ fields, row, label }: TreeLine): boolean {
  const end = fields.next(row)
  if (typeof label !== 'number' || end === row + 1) return false
  if (fields.field(row).kind !== 'group' || fields.field(row + 1).idOf !== 'item') return false
  for (let inner = row + 1; inner < end; inner++) if (fields.number(inner) !== 0) return false
  return true
}
