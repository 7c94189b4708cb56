// Counts and switches that depend on an earlier field of the packet.
import { Fault } from '../../../model/problem.ts'
import { ABSENT, type Field } from '../../../model/field.ts'
import type { Tape } from '../../../model/tape.ts'
import type { Count } from '../schema/shape.ts'
import { NUMBERS } from './numbers.ts'
import { refuse } from './packet-output.ts'
import type { Counter } from './part.ts'

/** A member of a container, which later members may take their count or their case from. */
export interface Slot {
  readonly fields: readonly Field[]
  isUsed: boolean
  /** The field's row in the packet being read, or ABSENT. It is updated only if the slot is used. */
  row: number
  /** The field's value in the packet being written. */
  written: unknown
}

/** The members that come before a position in a packet, container by container. */
export interface Scope {
  readonly slots: ReadonlyMap<string, Slot>
  readonly outer: Scope | null
}

/** An earlier value as a switch compares it: a number, or a name, a text, `true` or `false`. */
interface Reference {
  /** Null if the field is absent. */
  readonly read: (tape: Tape) => string | number | null
  readonly written: () => unknown
}

/** Resolves `name`, `../name`, `name.flag` or `a.flag || b.flag`. Null if there is no such member. */
export function reference(text: string, scope: Scope | null): Reference | null {
  if (text.includes('.', text.lastIndexOf('/') + 1)) {
    const tests = text.split('||').map((term) => flagTest(term.trim(), scope))
    if (!tests.every((test) => test !== null)) return null
    const read: Reference['read'] = (tape) => {
      for (const test of tests) if (test.isSetOn(tape)) return 'true'
      return 'false'
    }
    return { read, written: () => String(tests.some((test) => test.wasWritten())) }
  }
  const slot = findSlot(text, scope)
  if (slot === null) return null
  return {
    read: (tape) => (slot.row === ABSENT ? null : caseKey(tape, slot.row)),
    written: () => (typeof slot.written === 'bigint' ? Number(slot.written) : slot.written),
  }
}

export function counter(count: Count | null, scope: Scope | null): Counter {
  if (count === null) return { read: (cursor) => cursor.left, write: () => {}, mayBeEmpty: true }
  if ('prefix' in count) {
    const { read } = NUMBERS[count.prefix]
    const write: Counter['write'] = (out, length) => out.number(count.prefix, length)
    return { read: (cursor, of) => Number(read(cursor, of)), write, mayBeEmpty: false }
  }
  const earlier = 'field' in count ? reference(count.field, scope) : null
  const required = (): unknown => ('fixed' in count ? count.fixed : earlier?.written())
  const write: Counter['write'] = (_, length) =>
    length === required() ||
    refuse(`has the length ${length}, but ${'fixed' in count ? 'it must be' : `${count.field} is`} ${required()}`)
  if ('fixed' in count) return { read: () => count.fixed, write, required, mayBeEmpty: count.fixed === 0 }
  const read: Counter['read'] = (cursor, of) => {
    const value = earlier?.read(cursor.tape)
    if (typeof value === 'number' && Number.isInteger(value)) return value
    throw new Fault('invalid', of.name, cursor.offset, `cannot be read: ${count.field} gives it no count`)
  }
  return { read, write, required, mayBeEmpty: true }
}

function findSlot(path: string, scope: Scope | null): Slot | null {
  if (scope === null) return null
  if (path.startsWith('../')) return findSlot(path.slice(3), scope.outer)
  const slot = scope.slots.get(path)
  if (slot === undefined) return findSlot(path, scope.outer)
  slot.isUsed = true
  return slot
}

function flagTest(path: string, scope: Scope | null): { isSetOn(tape: Tape): boolean; wasWritten(): boolean } | null {
  const dot = path.lastIndexOf('.')
  const slot = findSlot(path.slice(0, dot), scope)
  const flag = slot?.fields.flatMap(({ flags }) => flags).find(({ name }) => name === path.slice(dot + 1))
  if (!slot || !flag) return null
  const bit = Number.isInteger(Math.log2(Number(flag.mask))) ? Number(flag.mask) : NaN
  return {
    isSetOn(tape) {
      if (slot.row === ABSENT) return false
      const isSet = Math.floor(tape.values[slot.row] / bit) % 2
      return Number.isNaN(isSet) ? tape.flags(slot.row).includes(flag.name) : isSet === 1
    },
    wasWritten: () => typeof slot.written === 'bigint' && (slot.written & flag.mask) === flag.mask,
  }
}

function caseKey(tape: Tape, row: number): string | number {
  const { kind, labels } = tape.fields[row]
  const value = tape.values[row]
  if (kind === 'enum') return labels.get(value) ?? value
  if (kind === 'bool') return value === 0 ? 'false' : 'true'
  return kind === 'text' ? String(tape.value(row)) : value
}

/** The values of a reference that select the case of this key. The schemas take a varint as signed, and we do not. */
export function caseKeys(key: string): (string | number)[] {
  if (!/^-?\d+$/.test(key)) return [key]
  const value = Number(key)
  return value < 0 ? [key, value, value >>> 0] : [key, value]
}
