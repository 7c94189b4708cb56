import { ROOT, type Fields } from '../../model/fields.ts'
import type { LayerRecord } from '../../model/record.ts'
import { count, cut } from '../../support/text.ts'
import type { ByteWriter } from '../byte-writer.ts'
import { escapeControls } from '../escape.ts'
import { jsonIn, jsonLines } from './json-tree.ts'
import type { Palette } from '../palette.ts'
import { nameBeside, valueText } from './value-text.ts'

export interface TreeOptions {
  readonly palette: Palette
  /** Each field's offset, length and type. */
  readonly withHex: boolean
  /** Nothing is cut short or folded. */
  readonly isFull?: boolean
}

const LONGEST_VALUE = 256
/** Of the JSON in one string. A skin's geometry has thousands. */
const MOST_JSON_LINES = 100
const MARGIN = 4
const SPAN_WIDTH = 13
/** Deeper rows are indented no further, which keeps the output in proportion to the packet. */
const DEEPEST_INDENT = 40

/** Writes every field of a record, one to a line, then its content, and then its problems. */
export class Tree {
  private readonly longest: number

  constructor(
    private readonly out: ByteWriter,
    private readonly options: TreeOptions,
  ) {
    this.longest = options.isFull ? Infinity : LONGEST_VALUE
  }

  write(record: LayerRecord): void {
    const { palette, isFull } = this.options
    const fields = record.fields()
    if (fields !== null) this.children(fields, ROOT, 0)
    const content = record.content(isFull)
    if (content !== null) {
      this.line(0, 'content')
      this.children(content, ROOT, 1)
    }
    for (const { severity, code, message } of record.problems()) {
      this.out.spaces(MARGIN)
      this.out.text(`${palette[severity](`${severity} ${code}: ${escapeControls(message)}`)}\n`)
    }
  }

  private children(fields: Fields, parent: number, depth: number): void {
    const isList = fields.field(parent).kind === 'list'
    const end = fields.next(parent)
    for (let row = parent + 1, index = 0; row < end; row = fields.next(row), index++) {
      const [first, firstIndex] = [row, index]
      if (isList && !this.options.isFull && isEmptySlot(fields, row)) {
        for (; fields.next(row) < end && isEmptySlot(fields, fields.next(row)); index++) row = fields.next(row)
        const slots = index === firstIndex ? index : `${firstIndex} to ${index}`
        this.line(depth, `[${slots}]: empty`, fields.start(first), fields.end(row))
      } else {
        row = this.field(fields, row, isList ? `[${index}]` : cut(fields.name(row), this.longest), depth)
      }
    }
  }

  /** Returns the last row that it showed: an id's line takes in the name and the states beside it. */
  private field(fields: Fields, row: number, label: string, depth: number): number {
    const { kind, type } = fields.field(row)
    const note =
      type.startsWith('nbt') || (this.options.withHex && type !== kind && type !== 'palette entry') ? type : ''
    const line = (text: string): void => this.line(depth, label + text, fields.start(row), fields.end(row), note)
    const entry = kind === 'group' ? paletteEntryText(fields, row) : null
    if (entry !== null) {
      line(`: ${entry}`)
    } else if (type === 'row') {
      line(
        `: ${fields
          .children(row)
          .map((item) => String(fields.value(item)).padStart(2))
          .join(' ')}`,
      )
    } else if (kind === 'group' || kind === 'list') {
      line(kind === 'list' ? `: ${count(fields.childCount(row), 'item')}` : '')
      this.children(fields, row, depth + 1)
    } else {
      const { text, last } = namedId(fields, row) ?? { text: this.value(fields, row), last: row }
      line(`: ${text}`)
      if (kind === 'text') this.json(label, String(fields.value(row)), depth + 1)
      return last
    }
    return row
  }

  private value(fields: Fields, row: number): string {
    const { kind, type, labels } = fields.field(row)
    if (type === 'usage') return String(fields.value(row))
    const number = kind === 'enum' && labels.has(fields.number(row)) ? ` (${fields.number(row)})` : ''
    return valueText(fields, row, this.longest) + number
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

/** `340 (minecraft:diamond_sword)`, with the last row that it covers. Null if the row is no id with a name. */
export function namedId(fields: Fields, row: number): { text: string; last: number } | null {
  const name = nameBeside(fields, row)
  if (name === null) return null
  const hasStates = row + 2 < fields.rows && fields.field(row + 2).type === 'block states'
  const states = hasStates ? Object.entries(fields.object(row + 2)).map((state) => state.join('=')) : []
  const text = `${fields.value(row)} (${name}${states.length > 0 ? `[${states.join(',')}]` : ''})`
  return { text, last: row + (hasStates ? 2 : 1) }
}

/** An entry of a chunk's palette takes one line. */
export function paletteEntryText(fields: Fields, group: number): string | null {
  if (fields.field(group).type !== 'palette entry' || fields.next(group) === group + 1) return null
  if (fields.field(group + 1).idOf === null) return null
  const cells = fields.numberOf('count', group)
  return (namedId(fields, group + 1)?.text ?? fields.value(group + 1)) + (Number.isNaN(cells) ? '' : `, count ${cells}`)
}

/** An item whose id is 0, and which says nothing else. */
function isEmptySlot(fields: Fields, row: number): boolean {
  const end = fields.next(row)
  if (fields.field(row).kind !== 'group' || end === row + 1 || fields.field(row + 1).idOf !== 'item') return false
  for (let inner = row + 1; inner < end; inner++) if (fields.number(inner) !== 0) return false
  return true
}
