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

/** The members that come before a position in a packet, container by container. */
export interface Scope<Member = Slot> {
  readonly slots: ReadonlyMap<string, Member>
  readonly outer: Scope<Member> | null
}

export const INDEX_WIDTHS: ReadonlyMap<number, string> = new Map(['byte', 'short', 'int'].entries())

/** The key in INDEX_WIDTHS of the type that can index this many values. */
export function indexWidth(values: number): number {
  return values <= 0x100 ? 0 : values <= 0x10000 ? 1 : 2
}

/** A name that a group already has becomes `name_2`. */
export function unusedName(name: string, taken: ReadonlySet<string>): string {
  let unused = name
  for (let times = 2; taken.has(unused); times++) unused = `${name}_${times}`
  return unused
}

/** An earlier value as a switch compares it: a number, or a name, a text, `true` or `false`. Null if it is absent. */
type Reference = (tape: Tape) => string | number | null

/** Resolves `name`, `../name`, `name.flag` or `a.flag || b.flag`. Null if there is no such member. */
export function reference(text: string, scope: Scope | null): Reference | null {
  const tests = flagTerms(text)?.map(([path, flag]) => flagTest(usedSlot(path, scope), flag))
  if (tests !== undefined) {
    if (!tests.every((test) => test !== null)) return null
    return (tape) => {
      for (const test of tests) if (test(tape)) return 'true'
      return 'false'
    }
  }
  const slot = usedSlot(text, scope)
  return slot && ((tape) => (slot.row === ABSENT ? null : caseKey(tape, slot.row)))
}

/** The members and flags of `a.flag || b.flag`. Null if the reference is to a member's whole value. */
export function flagTerms(text: string): [path: string, flag: string][] | null {
  if (!text.includes('.', text.lastIndexOf('/') + 1)) return null
  return text.split('||').map((term) => {
    const dot = term.lastIndexOf('.')
    return [term.slice(0, dot).trim(), term.slice(dot + 1).trim()]
  })
}

export function findSlot<Member>(path: string, scope: Scope<Member> | null): Member | null {
  if (scope === null) return null
  if (path.startsWith('../')) return findSlot(path.slice(3), scope.outer)
  return scope.slots.get(path) ?? findSlot(path, scope.outer)
}

function usedSlot(path: string, scope: Scope | null): Slot | null {
  const slot = findSlot(path, scope)
  if (slot !== null) slot.isUsed = true
  return slot
}

function flagTest(slot: Slot | null, flagName: string): ((tape: Tape) => boolean) | null {
  const flag = slot?.fields.flatMap(({ flags }) => flags).find(({ name }) => name === flagName)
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
