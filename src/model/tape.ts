import { Fault } from './problem.ts'
import { ABSENT, field as declareField, flagNames, MASKED, ROOT, type Field, type Fields } from './field.ts'
import { shortestFloat32 } from '../support/float32.ts'
import { LIMITS } from '../support/limits.ts'
import { NO_BYTES } from '../support/bytes.ts'
import type { Value } from './json.ts'

/** In `values`: the row's text is in `texts`, not in the source bytes. */
export const COMPUTED = -1

const ROOT_FIELD = declareField('', 'group')
const FIRST_CAPACITY = 1024

/**
 * How Fields are stored: a column for each property, reused for the next record. Text and bytes stay in the packet until
 * someone asks. Decoders write to it, and only the JSON printer reads its columns, since objects made NDJSON 1.8 times slower.
 */
export class Tape implements Fields {
  /** The record's own bytes. Every offset counts from their start. */
  source: Buffer = NO_BYTES
  rows = 0
  fields: Field[] = []
  starts: Int32Array
  ends: Int32Array
  /** The first row after each row's subtree. */
  nexts: Int32Array
  /** A number's value, or NaN for a long that needs `texts`. For text and bytes: where they start, or COMPUTED. */
  values: Float64Array
  /** The texts and names that are not in the source bytes. The first is the empty name of a list item. */
  private strings: string[] = ['']
  private stringCount = 1
  /** By row, where `strings` has its text and its name. A row is named before it is added, so `keys` is one longer. */
  private texts: Int32Array
  private keys: Int32Array
  /** By row. Few rows have a detail. */
  private details: Map<number, string> | null = null
  private readonly openRows: number[] = []
  private lastNamedRow = ABSENT
  private ownsValues = false

  constructor(capacity: number = FIRST_CAPACITY) {
    this.texts = new Int32Array(capacity)
    this.keys = new Int32Array(capacity + 1)
    this.starts = new Int32Array(capacity)
    this.ends = new Int32Array(capacity)
    this.nexts = new Int32Array(capacity)
    this.values = new Float64Array(capacity)
  }

  /** The same rows, with declarations and names of its own. It is valid for as long as this tape is. */
  view(): Tape {
    const { rows } = this
    return Object.assign(new Tape(0), this, {
      fields: this.fields.slice(0, rows),
      strings: this.strings.slice(0, this.stringCount),
      keys: this.keys.slice(0, rows),
      details: this.details && new Map(this.details),
      ownsValues: false,
    })
  }

  /** The same rows over a copy of the source, sharing nothing with this tape. */
  copy(source: Buffer): Tape {
    const columns = (['starts', 'ends', 'nexts', 'values', 'texts'] as const).map((name) => [
      name,
      this[name].slice(0, this.rows),
    ])
    return Object.assign(this.view(), Object.fromEntries(columns), { source })
  }

  redeclare(row: number, field: Field): void {
    this.fields[row] = field
  }

  setDetail(row: number, detail: string): void {
    this.details ??= new Map()
    this.details.set(row, detail)
  }

  rowsWithDetail(): number[] {
    return [...(this.details?.keys() ?? [])]
  }

  detail(row: number): string {
    return this.details?.get(row) ?? ''
  }

  /** Replaces the value of a text field in a view. */
  retext(row: number, text: string): void {
    if (!this.ownsValues)
      Object.assign(this, { values: this.values.slice(0, this.rows), texts: this.texts.slice(0, this.rows) })
    this.ownsValues = true
    this.values[row] = COMPUTED
    this.texts[row] = this.store(text)
  }

  rename(row: number, key: string): void {
    this.keys[row] = this.store(key)
  }

  reset(source: Buffer): void {
    this.source = source
    this.details = null
    this.rows = 0
    this.stringCount = 1
    if (this.lastNamedRow !== ABSENT) this.keys.fill(0, 0, this.lastNamedRow + 1)
    this.lastNamedRow = ABSENT
    while (this.openRows.length > 0) this.openRows.pop()
    this.open(ROOT_FIELD, 0)
  }

  /** Adds an integer, float, bool, enum or flags; or text or bytes that lie in the source from `value` to `end`. */
  add(field: Field, start: number, end: number, value: number): void {
    const row = this.rows
    if (row === this.starts.length) this.grow(field, start)
    this.fields[row] = field
    this.starts[row] = start
    this.ends[row] = end
    this.nexts[row] = this.rows = row + 1
    this.values[row] = value
  }

  /** Adds a value that covers no bytes to the root of a finished tape. */
  append(field: Field, at: number, value: number | string): void {
    if (typeof value === 'string') this.addText(field, at, at, value)
    else this.add(field, at, at, value)
    this.nexts[ROOT] = this.rows
  }

  /** Adds text that was worked out from the bytes, such as an address; or bytes from elsewhere, as hex. */
  addText(field: Field, start: number, end: number, text: string): void {
    this.add(field, start, end, COMPUTED)
    this.texts[this.rows - 1] = this.store(text)
  }

  /** Adds a long, or flags of any width. */
  addBig(field: Field, start: number, end: number, value: bigint): void {
    const small = Number(value)
    if (Number.isSafeInteger(small)) return this.add(field, start, end, small)
    this.add(field, start, end, NaN)
    this.texts[this.rows - 1] = this.store(value.toString())
  }

  /**
   * Starts a group or a list. The rows added until `close` are its children. A list's `number` is the count that it
   * states. Groups with the same `number` above 0 have equal contents, so a printer may cache their text.
   */
  open(field: Field, start: number, number: number = 0): void {
    if (this.openRows.length > LIMITS.nesting) {
      throw new Fault('limit', field.name, start, `is nested deeper than the limit of ${LIMITS.nesting}`)
    }
    this.add(field, start, start, number)
    this.openRows.push(this.rows - 1)
  }

  close(end: number): void {
    const row = this.openRows.pop() ?? ROOT
    this.ends[row] = end
    this.nexts[row] = this.rows
  }

  closeAll(end: number): void {
    while (this.openRows.length > 0) this.close(end)
  }

  /** Names the row that is added next. Its field has no name of its own, and its parent is an open group. */
  nameNext(key: string): void {
    this.keys[(this.lastNamedRow = this.rows)] = this.store(key)
  }

  field(row: number): Field {
    return this.fields[row]
  }

  number(row: number): number {
    return this.values[row]
  }

  /** The text of a row whose value is COMPUTED, or the digits of one whose number is NaN. */
  storedText(row: number): string {
    return this.strings[this.texts[row]]
  }

  bytes(row: number): Buffer | null {
    const { kind } = this.fields[row]
    const isInSource = (kind === 'text' || kind === 'bytes') && this.values[row] !== COMPUTED
    return isInSource ? this.source.subarray(this.values[row], this.ends[row]) : null
  }

  start(row: number): number {
    return this.starts[row]
  }

  end(row: number): number {
    return this.ends[row]
  }

  next(row: number): number {
    return this.nexts[row]
  }

  name(row: number): string {
    const { name } = this.fields[row]
    return name.length > 0 ? name : this.strings[this.keys[row]]
  }

  /** The path of the row that would be added next under this name, or that of `nameNext`: `entries[2].skin`. */
  pathTo(name: string): string {
    let path = ''
    this.openRows.forEach((parent, depth) => {
      const row = this.openRows[depth + 1] ?? this.rows
      if (this.fields[parent].kind === 'list') {
        let index = 0
        for (let sibling = parent + 1; sibling < row; sibling = this.nexts[sibling]) index++
        path += `[${index}]`
      } else {
        const step = row < this.rows ? this.name(row) : row === this.lastNamedRow ? this.strings[this.keys[row]] : name
        if (step !== '') path += path === '' ? step : `.${step}`
      }
    })
    return path
  }

  child(name: string, parent: number = ROOT): number {
    if (parent === ABSENT || this.fields[parent].kind !== 'group') return ABSENT
    const { nexts } = this
    for (let row = parent + 1, end = nexts[parent]; row < end; row = nexts[row]) if (this.name(row) === name) return row
    return ABSENT
  }

  find(field: Field, start: number = ROOT): number {
    const { fields, rows } = this
    for (let row = start; row < rows; row++) if (fields[row] === field) return row
    return ABSENT
  }

  findBeyond(size: number, start: number): number {
    const { values, rows } = this
    for (let row = start; row < rows; row++) if (!(Math.abs(values[row]) < size)) return row
    return ABSENT
  }

  children(parent: number): number[] {
    const rows: number[] = []
    if (parent === ABSENT) return rows
    for (let row = parent + 1; row < this.nexts[parent]; row = this.nexts[row]) rows.push(row)
    return rows
  }

  childCount(parent: number): number {
    let children = 0
    for (let row = parent + 1; parent !== ABSENT && row < this.nexts[parent]; row = this.nexts[row]) children++
    return children
  }

  numberOf(name: string, parent: number = ROOT): number {
    const row = this.child(name, parent)
    return row === ABSENT ? NaN : this.values[row]
  }

  textOf(name: string, parent: number = ROOT): string {
    const row = this.child(name, parent)
    return row === ABSENT ? '' : String(this.value(row))
  }

  flags(row: number): readonly string[] {
    const bits = this.values[row]
    return flagNames(this.fields[row], Number.isNaN(bits) ? this.storedText(row) : bits)
  }

  value(row: number): Value {
    const field = this.fields[row]
    const value = this.values[row]
    switch (field.kind) {
      case 'integer':
        return value
      case 'float':
        return Number.isFinite(value) ? shortestFloat32(value) : String(value)
      case 'double':
        return Number.isFinite(value) ? value : String(value)
      case 'bool':
        return value !== 0
      case 'enum':
        return field.labels.get(value) ?? value
      case 'long':
        return Number.isNaN(value) ? this.storedText(row) : String(value)
      case 'text':
        return value === COMPUTED ? this.storedText(row) : this.source.toString('utf8', value, this.ends[row])
      case 'bytes':
        return value === COMPUTED ? this.storedText(row) : this.source.toString('hex', value, this.ends[row])
      case 'flags':
        return [...this.flags(row)]
      case 'null':
        return null
      case 'masked':
        return MASKED
      case 'list':
        return this.children(row).map((item) => this.value(item))
      case 'group':
        return this.object(row)
    }
  }

  object(parent: number = ROOT): { [name: string]: Value } {
    const object: { [name: string]: Value } = {}
    for (let row = parent + 1; row < this.nexts[parent]; row = this.nexts[row]) {
      const name = this.name(row)
      const value = this.value(row)
      // Assigning to `__proto__` would swallow an NBT tag of that name.
      if (name !== '__proto__') object[name] = value
      else Object.defineProperty(object, name, { value, enumerable: true, writable: true, configurable: true })
    }
    return object
  }

  private store(text: string): number {
    this.strings[this.stringCount] = text
    return this.stringCount++
  }

  private grow(field: Field, start: number): void {
    if (this.rows >= LIMITS.values) {
      throw new Fault('limit', field.name, start, `is past the limit of ${LIMITS.values} values in one record`)
    }
    const capacity = Math.min(this.rows * 2, LIMITS.values)
    const widen = <Column extends Int32Array | Float64Array>(old: Column, wider: Column): Column => {
      wider.set(old)
      return wider
    }
    this.texts = widen(this.texts, new Int32Array(capacity))
    this.keys = widen(this.keys, new Int32Array(capacity + 1))
    this.starts = widen(this.starts, new Int32Array(capacity))
    this.ends = widen(this.ends, new Int32Array(capacity))
    this.nexts = widen(this.nexts, new Int32Array(capacity))
    this.values = widen(this.values, new Float64Array(capacity))
  }
}
