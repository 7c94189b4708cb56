import type { Field } from '../field.ts'
import { ROOT, type Fields } from '../fields.ts'
import { COMPUTED, Tape } from '../tape.ts'
import type { Numbering, Packer, Unpacker } from './packing.ts'

/** Packs a tape's rows, but not the bytes that they point into. */
export function packFields(out: Packer, declarations: Numbering<Field>, fields: Fields | null): void {
  if (!(fields instanceof Tape)) return out.number(0)
  out.number(fields.rows)
  packRow(out, declarations, fields, ROOT, false)
  const detailed = fields.rowsWithDetail()
  out.number(detailed.length)
  for (const row of detailed) {
    out.number(row)
    out.text(fields.detail(row))
  }
}

export function unpackFields(from: Unpacker, declarations: Numbering<Field>, source: Buffer): Tape | null {
  const rows = from.number()
  if (rows === 0) return null
  const tape = new Tape(rows)
  tape.source = source
  unpackRow(from, declarations, tape, false)
  for (let left = from.number(); left > 0; left--) tape.setDetail(from.number(), from.text())
  return tape
}

function packRow(out: Packer, declarations: Numbering<Field>, tape: Tape, row: number, isInGroup: boolean): void {
  const field = tape.fields[row]
  const [value, next] = [tape.values[row], tape.nexts[row]]
  out.number(declarations.numberOf(field))
  out.difference(tape.starts[row] - startBefore(tape, row))
  out.difference(tape.ends[row] - tape.starts[row])
  out.number(value)
  out.number(next - row)
  if (isInGroup && field.name === '') out.text(tape.name(row))
  if (hasText(field, value)) out.text(tape.storedText(row))
  for (let child = row + 1; child < next; child = tape.nexts[child]) {
    packRow(out, declarations, tape, child, field.kind === 'group')
  }
}

function unpackRow(from: Unpacker, declarations: Numbering<Field>, tape: Tape, isInGroup: boolean): void {
  const row = tape.rows
  const field = declarations.items[from.number()]
  const start = startBefore(tape, row) + from.difference()
  const [end, value, next] = [start + from.difference(), from.number(), row + from.number()]
  if (isInGroup && field.name === '') tape.nameNext(from.text())
  if (hasText(field, value)) tape.addText(field, start, end, from.text())
  else tape.add(field, start, end, value)
  tape.values[row] = value
  tape.nexts[row] = next
  while (tape.rows < next) unpackRow(from, declarations, tape, field.kind === 'group')
}

function startBefore(tape: Tape, row: number): number {
  return row === ROOT ? 0 : tape.starts[row - 1]
}

function hasText({ kind }: Field, value: number): boolean {
  if (value === COMPUTED) return kind === 'text' || kind === 'bytes'
  return Number.isNaN(value) && (kind === 'long' || kind === 'flags')
}
