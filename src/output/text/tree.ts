import { count } from '../../support/count.ts'
import type { Problem } from '../../model/problem.ts'
import { cut } from '../../support/quote.ts'
import { ROOT, type Fields } from '../../model/fields.ts'
import type { ByteWriter } from '../byte-writer.ts'
import { escapeControls } from '../escape.ts'
import type { Palette } from '../palette.ts'
import { valueText } from './value-text.ts'

const LONGEST_VALUE = 256
const MARGIN = 4
const SPAN_WIDTH = 13
/** Deeper rows are indented no further, which keeps the output in proportion to the packet. */
const DEEPEST_INDENT = 40

/** Writes every field of a record, one to a line, and then its problems. */
export class Tree {
  constructor(
    private readonly out: ByteWriter,
    private readonly palette: Palette,
    private readonly withOffsets: boolean,
  ) {}

  write(fields: Fields | null, problems: readonly Problem[]): void {
    if (fields !== null) this.children(fields, ROOT, 0)
    for (const { severity, code, message } of problems) {
      this.out.spaces(MARGIN)
      this.out.text(`${this.palette[severity](`${severity} ${code}: ${escapeControls(message)}`)}\n`)
    }
  }

  private children(fields: Fields, parent: number, depth: number): void {
    const { out, palette } = this
    const isList = fields.field(parent).kind === 'list'
    for (let row = parent + 1, index = 0; row < fields.next(parent); row = fields.next(row), index++) {
      const { kind, type } = fields.field(row)
      const length = fields.end(row) - fields.start(row)
      out.spaces(MARGIN)
      if (this.withOffsets) {
        out.text(
          palette.faint((length === 0 ? '' : `${String(fields.start(row)).padStart(5)} +${length}`).padEnd(SPAN_WIDTH)),
        )
      }
      out.spaces(2 * Math.min(depth, DEEPEST_INDENT))
      out.text(
        escapeControls(`${isList ? `[${index}]` : cut(fields.name(row), LONGEST_VALUE)}${this.value(fields, row)}`),
      )
      if (type.startsWith('nbt') || (this.withOffsets && type !== kind)) out.text(palette.faint(`  ${type}`))
      out.text('\n')
      if (kind === 'group' || kind === 'list') this.children(fields, row, depth + 1)
    }
  }

  private value(fields: Fields, row: number): string {
    const { kind, labels } = fields.field(row)
    if (kind === 'group') return ''
    if (kind === 'list') return `: ${count(fields.childCount(row), 'item')}`
    const number = kind === 'enum' && labels.has(fields.number(row)) ? ` (${fields.number(row)})` : ''
    return `: ${valueText(fields, row, LONGEST_VALUE)}${number}`
  }
}
