import type { Field } from '../../model/field.ts'
import { COMPUTED, type Tape } from '../../model/tape.ts'
import { literal, type ByteWriter, type Literal } from '../byte-writer.ts'
import { safeJson } from '../escape.ts'
import { memoised } from '../../support/memoised.ts'

const [QUOTE, COMMA, COLON, BACKSLASH] = Buffer.from('",:\\')
const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = Buffer.from('{}[]')
const [FALSE, TRUE] = [literal('false'), literal('true')]
const REMEMBERED = 8192
const PLAIN_TEXT = /^[\w:#.-]*$/

/** A member's name, with what comes before it and after it. */
interface Key {
  readonly first: Literal
  readonly later: Literal
}

/** Writes a tape as JSON without building objects. The result equals `safeJson(tape.value(row))`, but keeps -0. */
export class JsonValues {
  /** The cached JSON key of each field, indexed by the field's serial number. */
  private readonly keys: (Key | null)[] = []
  private readonly labels = memoised(REMEMBERED, (label: string) => literal(safeJson(label)))
  private readonly groups = new Map<number, Literal>()

  constructor(private readonly out: ByteWriter) {}

  write(tape: Tape, row: number): void {
    const { out } = this
    const field = tape.fields[row]
    const value = tape.values[row]
    switch (field.kind) {
      case 'integer':
        return out.integer(value)
      case 'group':
        return value === 0 ? this.object(tape, row) : this.repeated(tape, row)
      case 'float':
      case 'double':
        if (!Number.isFinite(value)) return this.label(String(value))
        if (Object.is(value, -0)) return out.text('-0')
        return field.kind === 'float' ? out.float32(value) : out.text(String(value))
      case 'bool':
        return out.literal(value === 0 ? FALSE : TRUE)
      case 'list':
        return this.array(tape, row)
      case 'enum': {
        const label = field.labels.get(value)
        return label === undefined ? out.integer(value) : this.label(label)
      }
      case 'flags':
        return this.flags(tape.flags(row))
      case 'long':
        if (Number.isNaN(value)) break
        out.byte(QUOTE)
        out.integer(value)
        return out.byte(QUOTE)
      case 'text':
      case 'bytes':
        if (field.derived) return this.label(String(tape.value(row)))
        if (value === COMPUTED) return this.string(tape.storedText(row))
        if (field.kind === 'text' && !isPlain(tape.source, value, tape.ends[row])) break
        out.byte(QUOTE)
        if (field.kind === 'text') out.bytes(tape.source, value, tape.ends[row])
        else out.hex(tape.source, value, tape.ends[row])
        return out.byte(QUOTE)
      case 'null':
        return out.text('null')
      case 'masked':
        break
    }
    out.text(safeJson(tape.value(row)))
  }

  /** Writes a member's name, between the brace or the comma before it and the colon after it. */
  key(tape: Tape, row: number, isFirst: boolean): void {
    const { out } = this
    const field = tape.fields[row]
    if (field.name !== '') {
      const key = this.keys[field.serial] ?? this.newKey(field)
      return out.literal(isFirst ? key.first : key.later)
    }
    out.byte(isFirst ? OPEN_OBJECT : COMMA)
    this.string(tape.name(row))
    out.byte(COLON)
  }

  private object(tape: Tape, parent: number): void {
    const { out } = this
    const { nexts } = tape
    const end = nexts[parent]
    if (end === parent + 1) out.byte(OPEN_OBJECT)
    for (let row = parent + 1; row < end; row = nexts[row]) {
      this.key(tape, row, row === parent + 1)
      this.write(tape, row)
    }
    out.byte(CLOSE_OBJECT)
  }

  /** Writes a group that recurs, and caches its JSON. Block states recur, and they are most of a chunk's JSON. */
  private repeated(tape: Tape, row: number): void {
    const { groups } = this
    let json = groups.get(tape.values[row])
    if (json === undefined) {
      if (groups.size === REMEMBERED) groups.clear()
      groups.set(tape.values[row], (json = literal(safeJson(tape.value(row)))))
    }
    this.out.literal(json)
  }

  private string(text: string): void {
    const { out } = this
    if (!PLAIN_TEXT.test(text)) return out.text(safeJson(text))
    out.byte(QUOTE)
    out.text(text)
    out.byte(QUOTE)
  }

  private newKey(field: Field): Key {
    const name = safeJson(field.name)
    // An array with wide holes would become a hash table.
    while (this.keys.length < field.serial) this.keys.push(null)
    return (this.keys[field.serial] = { first: literal(`{${name}:`), later: literal(`,${name}:`) })
  }

  private array(tape: Tape, parent: number): void {
    const { nexts } = tape
    this.out.byte(OPEN_ARRAY)
    for (let row = parent + 1; row < nexts[parent]; row = nexts[row]) {
      if (row > parent + 1) this.out.byte(COMMA)
      this.write(tape, row)
    }
    this.out.byte(CLOSE_ARRAY)
  }

  private flags(names: readonly string[]): void {
    this.out.byte(OPEN_ARRAY)
    for (let index = 0; index < names.length; index++) {
      if (index > 0) this.out.byte(COMMA)
      this.label(names[index])
    }
    this.out.byte(CLOSE_ARRAY)
  }

  private label(label: string): void {
    this.out.literal(this.labels(label))
  }
}

/** Printable ASCII that JSON takes as it is. */
function isPlain(bytes: Buffer, start: number, end: number): boolean {
  for (let at = start; at < end; at++) {
    const byte = bytes[at]
    if (byte < 0x20 || byte > 0x7e || byte === QUOTE || byte === BACKSLASH) return false
  }
  return true
}
