import { ROOT, type Fields } from '../../model/field.ts'
import { COMPUTED, type Tape } from '../../model/tape.ts'
import { cut } from '../../support/text.ts'
import { literal, type ByteWriter } from '../byte-writer.ts'
import { safeJson } from '../escape.ts'
import { JsonValues } from './json-values.ts'

/** Wireshark gives up on a deep tree, and shows little of a long text. */
const DEEPEST = 40
const LONGEST_TEXT = 4096
const LONGEST_BYTES = 256
const LONGEST_NAME = 256
const LEFT_OUT = '"…"'
const CUT_END = literal('…"')

/** Writes fields as JSON of at most about `budget` bytes. "…" marks what is left out. */
export class ShortJson {
  private readonly values: JsonValues
  /** The position in the output at which the budget runs out. */
  private end = 0

  constructor(
    private readonly out: ByteWriter,
    private readonly budget: number,
  ) {
    this.values = new JsonValues(out)
  }

  write(fields: Fields): void {
    this.end = this.out.position + this.budget
    this.value(fields as Tape, ROOT, 0)
  }

  private value(tape: Tape, row: number, depth: number): void {
    const { out } = this
    const { kind } = tape.field(row)
    if (kind === 'text' || kind === 'bytes') return this.textOrBytes(tape, row)
    if (kind !== 'group' && kind !== 'list') return this.values.write(tape, row)
    if (depth > DEEPEST) return out.text(LEFT_OUT)
    // The packet's own fields are few, and a long list before one must not hide it.
    const end = row === ROOT ? this.end + this.budget / 2 : this.end
    const isList = kind === 'list'
    if (tape.next(row) === row + 1) return out.text(isList ? '[]' : '{}')
    for (let child = row + 1; child < tape.next(row); child = tape.next(child)) {
      const separator = child > row + 1 ? ',' : isList ? '[' : '{'
      if (out.position >= end) {
        out.text(separator + (isList ? LEFT_OUT : `${LEFT_OUT}:${LEFT_OUT}`))
        break
      }
      if (isList) out.text(separator)
      else if (tape.name(child).length <= LONGEST_NAME) this.values.key(tape, child, child === row + 1)
      else out.text(`${separator}${safeJson(cut(tape.name(child), LONGEST_NAME))}:`)
      this.value(tape, child, depth + 1)
    }
    out.text(isList ? ']' : '}')
  }

  private textOrBytes(tape: Tape, row: number): void {
    const start = tape.number(row)
    const length = start === COMPUTED ? tape.storedText(row).length : tape.end(row) - start
    if (length <= LONGEST_BYTES) return this.values.write(tape, row)
    const { out } = this
    const isHex = tape.field(row).kind === 'bytes' && start !== COMPUTED
    if (!isHex) return out.text(safeJson(cut(String(tape.value(row)), LONGEST_TEXT)))
    out.text('"')
    out.hex(tape.source, start, start + LONGEST_BYTES)
    out.literal(CUT_END)
  }
}
