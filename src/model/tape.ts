import { Fault } from './fault.ts'
import { field as declareField, type Field } from './field.ts'
import { flagNames } from './flag-names.ts'
import { float32At, shortestFloat32 } from '../support/float32.ts'
import { LIMITS } from '../support/limits.ts'
import { NO_BYTES } from '../support/no-bytes.ts'
import type { Value } from './record-shape.ts'

export const MASKED = '[masked]'
/** The row that holds all the others. */
export const ROOT = 0
/** What a search gives when there is no such row. */
export const ABSENT = -1
/** In `values`: the row's text is in `texts`, not in the source bytes. */
export const COMPUTED = -1

const ROOT_FIELD = declareField('', 'group')
const FIRST_CAPACITY = 1024

/**
 * The fields of one record, a row for each, in reading order. The arrays are reused for the next record.
 * The children of a row are `for (let child = row + 1; child < nexts[row]; child = nexts[child])`.
 */
export class Tape {
  /** The record's own bytes. Every offset counts from their start. */
  source: Buffer = NO_BYTES
  rows = 0
  readonly fields: Field[] = []
  starts: Int32Array = new Int32Array(FIRST_CAPACITY)
  ends: Int32Array = new Int32Array(FIRST_CAPACITY)
  /** The row after this one and all that it holds. */
  nexts: Int32Array = new Int32Array(FIRST_CAPACITY)
  /** A number's value, or NaN for a long that needs `texts`. For text and bytes: where they start, or COMPUTED. */
  values: Float64Array = new Float64Array(FIRST_CAPACITY)
  private readonly texts: string[] = []
  private readonly keys: string[] = []
  private readonly openRows: number[] = []
  private lastNamedRow = ABSENT

  constructor(readonly reveal: boolean) {}

  /** How many rows fit before the arrays have to grow. */
  get room(): number {
    return this.starts.length - this.rows
  }

  reset(source: Buffer): void {
    this.source = source
    this.rows = 0
    this.lastNamedRow = ABSENT
    while (this.openRows.length > 0) this.openRows.pop()
    this.open(ROOT_FIELD, 0)
  }

  /** Adds an integer, float, bool, enum or flags; or text or bytes that lie in the source from `value` to `end`. */
  add(field: Field, start: number, end: number, value: number): void {
    const row = this.rows
    if (row === this.starts.length) this.grow(field, start)
    this.fields[row] = field.mask === null || this.reveal ? field : field.mask
    this.starts[row] = start
    this.ends[row] = end
    this.nexts[row] = this.rows = row + 1
    this.values[row] = value
  }

  /** Adds a row for each of these little-endian floats, which lie in the source from `start` on. They need `room`. */
  addFloats(floats: readonly Field[], start: number): void {
    const { source, fields, starts, ends, nexts, values } = this
    let row = this.rows
    for (let index = 0; index < floats.length; index++, start += 4) {
      fields[row] = floats[index]
      starts[row] = start
      ends[row] = start + 4
      values[row] = float32At(source, start)
      nexts[row] = ++row
    }
    this.rows = row
  }

  /** Adds text that was worked out from the bytes, such as an address; or bytes from elsewhere, as hex. */
  addText(field: Field, start: number, end: number, text: string): void {
    this.add(field, start, end, COMPUTED)
    this.texts[this.rows - 1] = text
  }

  /** Adds a long, or flags of any width. */
  addBig(field: Field, start: number, end: number, value: bigint): void {
    const small = Number(value)
    if (Number.isSafeInteger(small)) return this.add(field, start, end, small)
    this.add(field, start, end, NaN)
    this.texts[this.rows - 1] = value.toString()
  }

  /** Starts a group or a list. The rows added until `close` are its children. */
  open(field: Field, start: number): void {
    if (this.openRows.length > LIMITS.nesting) {
      throw new Fault('limit', field.name, start, `is nested deeper than the limit of ${LIMITS.nesting}`)
    }
    this.add(field, start, start, 0)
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
    this.keys[(this.lastNamedRow = this.rows)] = key
  }

  /** The name of a group's child. */
  name(row: number): string {
    const { name } = this.fields[row]
    return name.length > 0 ? name : this.keys[row]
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
        const step = row < this.rows ? this.name(row) : row === this.lastNamedRow ? this.keys[row] : name
        if (step !== '') path += path === '' ? step : `.${step}`
      }
    })
    return path
  }

  /** The child of a group that has this name, or ABSENT. */
  child(name: string, parent: number = ROOT): number {
    if (parent === ABSENT || this.fields[parent].kind !== 'group') return ABSENT
    const { nexts } = this
    for (let row = parent + 1, end = nexts[parent]; row < end; row = nexts[row]) if (this.name(row) === name) return row
    return ABSENT
  }

  /** The first row of this very field, from `start` on and at any depth, or ABSENT. It is quicker than `child`. */
  find(field: Field, start: number = ROOT): number {
    const { fields, rows } = this
    for (let row = start; row < rows; row++) if (fields[row] === field) return row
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

  /** The number stored for a group's child, or NaN if there is no such child. */
  numberOf(name: string, parent: number = ROOT): number {
    const row = this.child(name, parent)
    return row === ABSENT ? NaN : this.values[row]
  }

  /** The value of a group's child as text, or '' if there is no such child. */
  textOf(name: string, parent: number = ROOT): string {
    const row = this.child(name, parent)
    return row === ABSENT ? '' : String(this.value(row))
  }

  flags(row: number): readonly string[] {
    const bits = this.values[row]
    return flagNames(this.fields[row], Number.isNaN(bits) ? this.texts[row] : bits)
  }

  /** A row's value as JSON has it, with all that it holds. The caller may keep it. */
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
        return Number.isNaN(value) ? this.texts[row] : String(value)
      case 'text':
        return value === COMPUTED ? this.texts[row] : this.source.toString('utf8', value, this.ends[row])
      case 'bytes':
        return value === COMPUTED ? this.texts[row] : this.source.toString('hex', value, this.ends[row])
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

  /** A group as a plain object. */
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

  private grow(field: Field, start: number): void {
    if (this.rows >= LIMITS.values) {
      throw new Fault('limit', field.name, start, `is past the limit of ${LIMITS.values} values in one record`)
    }
    const capacity = Math.min(this.rows * 2, LIMITS.values)
    const widen = <Column extends Int32Array | Float64Array>(old: Column, wider: Column): Column => {
      wider.set(old)
      return wider
    }
    this.starts = widen(this.starts, new Int32Array(capacity))
    this.ends = widen(this.ends, new Int32Array(capacity))
    this.nexts = widen(this.nexts, new Int32Array(capacity))
    this.values = widen(this.values, new Float64Array(capacity))
  }
}
