import { count } from '../support/count.ts'
import type { Problem } from '../model/problem.ts'
import { cut } from '../support/quote.ts'
import { ROOT, type Tape } from '../model/tape.ts'
import type { ByteWriter } from './byte-writer.ts'
import { escapeControls } from './escape.ts'
import type { Palette } from './palette.ts'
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

  write(tape: Tape | null, problems: readonly Problem[]): void {
    if (tape !== null) this.children(tape, ROOT, 0)
    for (const { severity, code, message } of problems) {
      this.out.spaces(MARGIN)
      this.out.text(`${this.palette[severity](`${severity} ${code}: ${escapeControls(message)}`)}\n`)
    }
  }

  private children(tape: Tape, parent: number, depth: number): void {
    const { out, palette } = this
    const isList = tape.fields[parent].kind === 'list'
    for (let row = parent + 1, index = 0; row < tape.nexts[parent]; row = tape.nexts[row], index++) {
      const { kind, type } = tape.fields[row]
      const length = tape.ends[row] - tape.starts[row]
      out.spaces(MARGIN)
      if (this.withOffsets) {
        out.text(
          palette.faint((length === 0 ? '' : `${String(tape.starts[row]).padStart(5)} +${length}`).padEnd(SPAN_WIDTH)),
        )
      }
      out.spaces(2 * Math.min(depth, DEEPEST_INDENT))
      out.text(escapeControls(`${isList ? `[${index}]` : cut(tape.name(row), LONGEST_VALUE)}${this.value(tape, row)}`))
      if (type.startsWith('nbt') || (this.withOffsets && type !== kind)) out.text(palette.faint(`  ${type}`))
      out.text('\n')
      if (kind === 'group' || kind === 'list') this.children(tape, row, depth + 1)
    }
  }

  private value(tape: Tape, row: number): string {
    const { kind, labels } = tape.fields[row]
    if (kind === 'group') return ''
    if (kind === 'list') return `: ${count(tape.childCount(row), 'item')}`
    const number = kind === 'enum' && labels.has(tape.values[row]) ? ` (${tape.values[row]})` : ''
    return `: ${valueText(tape, row, LONGEST_VALUE)}${number}`
  }
}
