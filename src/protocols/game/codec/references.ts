import type { Field } from '../../../model/field.ts'
import { ABSENT } from '../../../model/fields.ts'
import type { Tape } from '../../../model/tape.ts'

/** A member of a container, which later members may take their count or their case from. */
export interface Slot {
  readonly fields: readonly Field[]
  isUsed: boolean
  /** Its row in the packet that is being read, or ABSENT. Only a used slot keeps it. */
  row: number
}

/** The members that come before a place in a packet, container by container. */
export interface Scope {
  readonly slots: ReadonlyMap<string, Slot>
  readonly outer: Scope | null
}

/** An earlier value as a switch compares it: a number, or a name, a text, `true` or `false`. Null if it is absent. */
type Reference = (tape: Tape) => string | number | null

/** Resolves `name`, `../name`, `name.flag` or `a.flag || b.flag`. Null if there is no such member. */
export function reference(text: string, scope: Scope | null): Reference | null {
  if (text.includes('.', text.lastIndexOf('/') + 1)) {
    const tests = text.split('||').map((term) => flagTest(term.trim(), scope))
    if (!tests.every((test) => test !== null)) return null
    return (tape) => {
      for (const test of tests) if (test(tape)) return 'true'
      return 'false'
    }
  }
  const slot = findSlot(text, scope)
  return slot && ((tape) => (slot.row === ABSENT ? null : caseKey(tape, slot.row)))
}

function findSlot(path: string, scope: Scope | null): Slot | null {
  if (scope === null) return null
  if (path.startsWith('../')) return findSlot(path.slice(3), scope.outer)
  const slot = scope.slots.get(path)
  if (slot === undefined) return findSlot(path, scope.outer)
  slot.isUsed = true
  return slot
}

function flagTest(path: string, scope: Scope | null): ((tape: Tape) => boolean) | null {
  const dot = path.lastIndexOf('.')
  const slot = findSlot(path.slice(0, dot), scope)
  const flag = slot?.fields.flatMap(({ flags }) => flags).find(({ name }) => name === path.slice(dot + 1))
  if (!slot || !flag) return null
  const bit = Number.isInteger(Math.log2(Number(flag.mask))) ? Number(flag.mask) : NaN
  return (tape) => {
    if (slot.row === ABSENT) return false
    const isSet = Math.floor(tape.values[slot.row] / bit) % 2
    return Number.isNaN(isSet) ? tape.flags(slot.row).includes(flag.name) : isSet === 1
  }
}

function caseKey(tape: Tape, row: number): string | number {
  const { kind, labels } = tape.fields[row]
  const value = tape.values[row]
  if (kind === 'enum') return labels.get(value) ?? value
  if (kind === 'bool') return value === 0 ? 'false' : 'true'
  return kind === 'text' ? String(tape.value(row)) : value
}

/** What a reference may give for the case of this key. The schemas take a varint as signed, and we do not. */
export function caseKeys(key: string): (string | number)[] {
  if (!/^-?\d+$/.test(key)) return [key]
  const value = Number(key)
  return value < 0 ? [key, value, value >>> 0] : [key, value]
}
