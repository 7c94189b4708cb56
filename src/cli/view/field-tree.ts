import { ROOT, type Fields } from '../../model/field.ts'
import type { Severity } from '../../model/problem.ts'
import type { LayerRecord } from '../../model/record.ts'
import { escapeControls } from '../../output/escape.ts'
import { jsonIn, jsonLines } from '../../output/text/json-tree.ts'
import {
  fieldText,
  labelText,
  lastRowOf,
  LONGEST_VALUE,
  paletteEntryText,
  treeLines,
  valueText,
  type TreeLine,
} from '../../output/text/tree-lines.ts'
import { wrap } from '../../output/text/width.ts'
import { cut } from '../../support/text.ts'

/** A record with more rows than this starts with its groups and lists closed. */
const MOST_ROWS_OPEN = 200
/** A closed group previews this many values. A group with no more values than that starts closed. */
const PREVIEWED = 4
const LONGEST_OPENED_TEXT = 4000
const MOST_JSON_LINES = 5000
/** A text of this length may be cut by the pane's edge, and so can be opened. */
const LONG_TEXT = 30
const DEEPEST_INDENT = 16

export interface PaneLine {
  readonly depth: number
  /** The escaped text. It is built on demand, because only the visible lines are drawn. */
  text(): string
  /** The byte range of the field. */
  readonly start: number
  readonly end: number
  readonly severity?: Severity
  readonly fields?: Fields
  readonly row?: number
  /** Undefined if the line cannot be opened. */
  readonly isOpen?: boolean | undefined
}

/** A record's problems, fields and content as lines that open and close. */
export class FieldTree {
  lines: PaneLine[] = []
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

  setOpen({ fields, row }: PaneLine, isOpen: boolean): void {
    if (fields === undefined || row === undefined) return
    this.choicesIn(fields).set(row, isOpen)
    this.rebuild()
  }

  /** Opens the row's ancestors, and returns the index of the row's line. */
  uncover(fields: Fields, row: number): number {
    for (let above = ROOT; above < row; above++) if (fields.next(above) > row) this.choicesIn(fields).set(above, true)
    this.rebuild()
    return this.lines.findLastIndex((line) => line.fields === fields && line.row !== undefined && line.row <= row)
  }

  /** The index of a line's parent, or -1. */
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
    treeLines(record, false, (line) => this.add(line))
  }

  /** Returns whether the line's children are shown. */
  private add(line: TreeLine): boolean {
    const { fields, row, depth, hasChildren } = line
    const [start, end] = [fields.start(row), fields.end(row)]
    const canOpen = hasChildren || isLongValue(fields, row)
    const isOpen = canOpen ? (this.choicesIn(fields).get(row) ?? startsOpen(fields, row)) : undefined
    const text = (): string => escapeControls(labelText(line, LONGEST_VALUE) + afterLabel(fields, row, isOpen === true))
    this.lines.push({ depth, text, start, end, fields, row, isOpen })
    if (!isOpen || hasChildren) return isOpen === true
    const room = Math.max(LONG_TEXT, this.columns - indentOf(depth + 1).length - 2)
    for (const [below, part] of wholeValue(fields, row, room)) {
      this.lines.push({ depth: depth + 1 + below, text: () => escapeControls(part), start, end })
    }
    return false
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

function afterLabel(fields: Fields, row: number, isOpen: boolean): string {
  if (fields.field(row).kind !== 'group') return `: ${fieldText(fields, row, LONGEST_VALUE)}`
  return isOpen ? '' : `: ${paletteEntryText(fields, row) ?? preview(fields, row)}`
}

function preview(fields: Fields, group: number): string {
  const parts: string[] = []
  for (let row = group + 1; row < fields.next(group); row = fields.next(lastRowOf(fields, row))) {
    if (parts.length === PREVIEWED) return `${parts.join(', ')}, …`
    const { kind } = fields.field(row)
    const value = kind === 'group' || kind === 'list' ? '…' : valueText(fields, row, LONGEST_VALUE)
    parts.push(`${cut(fields.name(row), LONG_TEXT)} ${value}`)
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
