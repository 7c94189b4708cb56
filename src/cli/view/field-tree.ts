import { ROOT, type Fields } from '../../model/fields.ts'
import type { Severity } from '../../model/problem.ts'
import type { LayerRecord } from '../../model/record.ts'
import { escapeControls } from '../../output/escape.ts'
import { jsonIn, jsonLines } from '../../output/text/json-tree.ts'
import { namedId, paletteEntryText } from '../../output/text/tree.ts'
import { valueText } from '../../output/text/value-text.ts'
import { wrap } from '../../output/text/width.ts'
import { count, cut } from '../../support/text.ts'

/** A record with more rows than this starts with its groups and lists closed. */
const MOST_ROWS_OPEN = 200
/** A closed group shows this many of its values. One that has no more starts closed. */
const PREVIEWED = 4
const LONGEST_VALUE = 256
const LONGEST_OPENED_TEXT = 4000
const MOST_JSON_LINES = 5000
/** A text of this length may be cut by the pane's edge, and so can be opened. */
const LONG_TEXT = 30
const DEEPEST_INDENT = 16

export interface TreeLine {
  readonly depth: number
  /** Escaped. It is made when it is drawn, since few lines are. */
  text(): string
  /** The bytes that it stands for. */
  readonly start: number
  readonly end: number
  readonly severity?: Severity
  readonly fields?: Fields
  readonly row?: number
  /** Undefined if it holds nothing to open. */
  readonly isOpen?: boolean | undefined
}

/** A record's problems, fields and content as lines that open and close. */
export class FieldTree {
  lines: TreeLine[] = []
  private readonly chosen = new Map<Fields, Map<number, boolean>>()

  constructor(
    private readonly record: LayerRecord,
    private columns: number,
  ) {
    this.rebuild()
  }

  resize(columns: number): void {
    if (columns === this.columns) return
    this.columns = columns
    this.rebuild()
  }

  setOpen({ fields, row }: TreeLine, isOpen: boolean): void {
    if (fields === undefined || row === undefined) return
    this.choicesIn(fields).set(row, isOpen)
    this.rebuild()
  }

  /** Opens all that holds the row, and returns its line. */
  uncover(fields: Fields, row: number): number {
    for (let above = ROOT; above < row; above++) if (fields.next(above) > row) this.choicesIn(fields).set(above, true)
    this.rebuild()
    return this.lines.findLastIndex((line) => line.fields === fields && line.row !== undefined && line.row <= row)
  }

  /** The line that holds this one, or -1. */
  parentOf(at: number): number {
    return this.lines.findLastIndex(({ depth }, other) => other < at && depth < this.lines[at].depth)
  }

  private choicesIn(fields: Fields): Map<number, boolean> {
    const choices = this.chosen.get(fields) ?? new Map()
    this.chosen.set(fields, choices)
    return choices
  }

  private rebuild(): void {
    const { record } = this
    this.lines = record.problems().flatMap(({ severity, code, message, offset = 0 }) => {
      const lines = wrap(
        escapeControls(`${severity} ${code}: ${cut(message, LONGEST_OPENED_TEXT)}`),
        this.columns - 2,
        2,
      )
      return lines.map((text) => ({ depth: 0, text: () => text, start: offset, end: offset, severity }))
    })
    const [fields, content] = [record.fields(), record.content()]
    if (fields !== null) this.addChildren(fields, ROOT, 0)
    if (content !== null) this.addField(content, ROOT, 'content', 0)
  }

  private addChildren(fields: Fields, parent: number, depth: number): void {
    const isList = fields.field(parent).kind === 'list'
    for (let row = parent + 1, index = 0; row < fields.next(parent); row = fields.next(row), index++) {
      this.addField(fields, row, isList ? index : fields.name(row), depth)
      row = namedId(fields, row)?.last ?? row
    }
  }

  private addField(fields: Fields, row: number, label: string | number, depth: number): void {
    const [start, end] = [fields.start(row), fields.end(row)]
    const hasChildren = fields.next(row) > row + 1
    const canOpen = hasChildren || isLongValue(fields, row)
    const isOpen = canOpen ? (this.choicesIn(fields).get(row) ?? startsOpen(fields, row)) : undefined
    const name = (): string => (typeof label === 'number' ? `[${label}]` : cut(label, LONGEST_VALUE))
    const text = (): string => escapeControls(name() + afterName(fields, row, isOpen === true))
    this.lines.push({ depth, text, start, end, fields, row, isOpen })
    if (!isOpen) return
    if (hasChildren) return this.addChildren(fields, row, depth + 1)
    const room = Math.max(LONG_TEXT, this.columns - indentOf(depth + 1).length - 2)
    for (const [below, part] of wholeValue(fields, row, room)) {
      this.lines.push({ depth: depth + 1 + below, text: () => escapeControls(part), start, end })
    }
  }
}

export function indentOf(depth: number): string {
  return '  '.repeat(Math.min(depth, DEEPEST_INDENT))
}

function isLongValue(fields: Fields, row: number): boolean {
  const { kind } = fields.field(row)
  return (kind === 'text' || kind === 'flags') && String(fields.value(row)).length >= LONG_TEXT
}

function startsOpen(fields: Fields, row: number): boolean {
  const held = fields.next(row) - row - 1
  if (row === ROOT) return true
  return fields.rows <= MOST_ROWS_OPEN && (fields.field(row).kind === 'list' ? held > 0 : held > PREVIEWED)
}

function afterName(fields: Fields, row: number, isOpen: boolean): string {
  const { kind, labels } = fields.field(row)
  if (kind === 'list') return `: ${count(fields.childCount(row), 'item')}`
  if (kind === 'group') return isOpen ? '' : `: ${paletteEntryText(fields, row) ?? preview(fields, row)}`
  const number = kind === 'enum' && labels.has(fields.number(row)) ? ` (${fields.number(row)})` : ''
  return `: ${namedId(fields, row)?.text ?? valueText(fields, row, LONGEST_VALUE) + number}`
}

function preview(fields: Fields, group: number): string {
  const parts: string[] = []
  for (let row = group + 1; row < fields.next(group); row = fields.next(row)) {
    if (parts.length === PREVIEWED) return `${parts.join(', ')}, …`
    const { kind } = fields.field(row)
    const value = kind === 'group' || kind === 'list' ? '…' : valueText(fields, row, LONGEST_VALUE)
    parts.push(`${cut(fields.name(row), LONG_TEXT)} ${value}`)
    row = namedId(fields, row)?.last ?? row
  }
  return parts.join(', ')
}

/** A long text as the JSON that it holds, or else wrapped. Each line comes with its depth. */
function wholeValue(fields: Fields, row: number, columns: number): (readonly [number, string])[] {
  const value = fields.value(row)
  const text = Array.isArray(value) ? value.join(', ') : String(value)
  const lines: (readonly [number, string])[] = []
  for (const line of jsonLines(jsonIn(fields.field(row).name, text), LONGEST_VALUE)) {
    if (lines.push(line) === MOST_JSON_LINES) return [...lines, [0, '…']]
  }
  if (lines.length > 0) return lines
  return wrap(escapeControls(cut(text, LONGEST_OPENED_TEXT)), columns, 0).map((part) => [0, part])
}
