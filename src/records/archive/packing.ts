// Numbers and texts as bytes. Nothing that is packed outlives the process, so the form may change freely.
import { ROOT, type Field, type Fields } from '../../model/field.ts'
import { COMPUTED, Tape } from '../../model/tape.ts'

const FIRST_CAPACITY = 64 * 1024
const LARGEST_SMALL = 2 ** 30 - 1
/** Marks that a 64-bit float follows. Small integers are stored doubled, so their first byte is never odd. */
const DOUBLE = 1
const LONGEST_NUMBER = 9
/** This many short texts are kept in memory and packed as an index. Block names would otherwise be half of a chunk. */
const COMMON_TEXTS = 65_536
const LONGEST_COMMON_TEXT = 64

export class Packer {
  readonly commonTexts = new Numbering<string>()
  private buffer: Buffer = Buffer.allocUnsafeSlow(FIRST_CAPACITY)
  private length = 0
  /** The other texts of the current record, each stored once. */
  private texts = new Numbering<string>()

  number(value: number): void {
    this.reserve(LONGEST_NUMBER)
    const { buffer } = this
    if (value >= 0 && value <= LARGEST_SMALL && Object.is(value | 0, value)) {
      let rest = value << 1
      for (; rest > 0x7f; rest >>= 7) buffer[this.length++] = rest | 0x80
      buffer[this.length++] = rest
    } else {
      buffer[this.length] = DOUBLE
      this.length = buffer.writeDoubleLE(value, this.length + 1)
    }
  }

  /** A whole number that may be below 0. */
  difference(value: number): void {
    this.number(value < 0 ? -2 * value - 1 : 2 * value)
  }

  text(text: string): void {
    const { commonTexts } = this
    if (text.length <= LONGEST_COMMON_TEXT && (commonTexts.items.length < COMMON_TEXTS || commonTexts.has(text))) {
      return this.difference(~commonTexts.numberOf(text))
    }
    this.difference(this.texts.numberOf(text))
  }

  /** Returns what was packed since the last call: the numbers, the texts as JSON, and the texts' offset. Borrowed. */
  take(): Buffer {
    const json = this.texts.items.length === 0 ? '' : JSON.stringify(this.texts.items)
    const textsAt = this.length
    this.reserve(3 * json.length + 4)
    const end = this.buffer.writeUInt32LE(textsAt, json === '' ? textsAt : textsAt + this.buffer.write(json, textsAt))
    this.length = 0
    if (json !== '') this.texts = new Numbering()
    return this.buffer.subarray(0, end)
  }

  private reserve(bytes: number): void {
    if (this.length + bytes <= this.buffer.length) return
    this.buffer = Buffer.concat([this.buffer.subarray(0, this.length)], 2 * this.length + bytes)
  }
}

/** Reads what a Packer wrote, in the same order. */
export class Unpacker {
  private at = 0
  private texts: string[] | undefined

  constructor(
    private readonly bytes: Buffer,
    private readonly commonTexts: Numbering<string>,
  ) {}

  number(): number {
    const { bytes } = this
    if (bytes[this.at] === DOUBLE) return bytes.readDoubleLE((this.at += LONGEST_NUMBER) - 8)
    let value = 0
    for (let shift = 0, byte = 0x80; byte > 0x7f; shift += 7) value |= ((byte = bytes[this.at++]) & 0x7f) << shift
    return value >> 1
  }

  difference(): number {
    const value = this.number()
    return value % 2 === 0 ? value / 2 : -(value + 1) / 2
  }

  text(): string {
    const index = this.difference()
    if (index < 0) return this.commonTexts.items[~index]
    const end = this.bytes.length - 4
    this.texts ??= JSON.parse(this.bytes.toString('utf8', this.bytes.readUInt32LE(end), end)) as string[]
    return this.texts[index]
  }
}

/** Gives numbers to objects that many records share, such as declarations and endpoints. */
export class Numbering<Item> {
  readonly items: Item[] = []
  private readonly numbers = new Map<Item, number>()

  has(item: Item): boolean {
    return this.numbers.has(item)
  }

  numberOf(item: Item): number {
    let number = this.numbers.get(item)
    if (number === undefined) this.numbers.set(item, (number = this.items.push(item) - 1))
    return number
  }
}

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
