import { isObject } from '../../model/is-object.ts'
import type { Scalar, Value } from '../../model/json.ts'
import { MASKED } from '../../model/fields.ts'
import { changeCost } from './align/change-cost.ts'
import { alignInOrder } from './align/in-order.ts'
import { NO_PARTNER } from './align/span.ts'
import type { Which } from './both.ts'
import type { FieldChange } from './difference.ts'
import type { IdMap } from './id-map.ts'
import type { Fingerprinter, Sketch } from './prints/fingerprinter.ts'
import { combine, hashText } from './prints/hash.ts'
import { entryKey, idOf } from './rules/ids.ts'
import type { Rule } from './rules/rules.ts'
import type { Body } from './transcript.ts'

interface Leniency {
  readonly idMap: IdMap
  readonly tolerance: number
  /** A field may be a number in one game version, and a long, which is a string, in another. */
  readonly isAcrossVersions: boolean
  /** With --reveal, a baseline may have a mask where the other side has the credential. */
  readonly isRevealed: boolean
}

interface ItemPrint extends Sketch {
  readonly key: number
  readonly idHash: number
}

type Group = { [name: string]: Value }

/** Finds the fields in which two packets differ. */
export class FieldComparer {
  private changes: FieldChange[] = []

  constructor(
    private readonly fingerprinter: Fingerprinter,
    private readonly leniency: Leniency,
  ) {}

  /** Whether packets whose content hashes differ are sure to differ. */
  get isExact(): boolean {
    const { tolerance, isAcrossVersions, isRevealed } = this.leniency
    return tolerance === 0 && !isAcrossVersions && !isRevealed
  }

  compare(a: Body, b: Body, rule: Rule): FieldChange[] {
    if (a.sha256 !== undefined && a.sha256 === b.sha256) return []
    this.changes = []
    if (a.fields !== null && b.fields !== null) this.groups(a.fields, b.fields, rule, '')
    for (const key of ['sender', 'target', 'sha256'] as const) if (a[key] !== b[key]) this.note(key, a[key], b[key])
    return this.changes
  }

  private values(a: Value | undefined, b: Value | undefined, rule: Rule, path: string): void {
    if (Array.isArray(a) && Array.isArray(b)) this.lists(a, b, rule, path)
    else if (isObject(a) && isObject(b)) this.groups(a, b, rule, path)
    else if (!isScalar(a) || !isScalar(b) || !this.areEqual(a, b, rule)) this.note(path, a, b)
  }

  private groups(a: Group, b: Group, rule: Rule, path: string): void {
    const [first, second] = [a, b].map((group) =>
      Object.keys(group).filter((name) => rule.child(name).leftOutAs === null),
    )
    const prefix = path === '' ? '' : `${path}.`
    for (const name of first) {
      this.values(a[name], Object.hasOwn(b, name) ? b[name] : undefined, rule.child(name), prefix + name)
    }
    for (const name of second) if (!Object.hasOwn(a, name)) this.note(prefix + name, undefined, b[name])
    if (!rule.hasOrderedKeys) return
    const orderA = first.filter((name) => Object.hasOwn(b, name))
    const orderB = second.filter((name) => Object.hasOwn(a, name))
    if (orderA.some((name, at) => name !== orderB[at])) this.note(`${path} (order of keys)`, orderA, orderB)
  }

  /** A path has an item's index in A, or in B if it was added. */
  private lists(a: Value[], b: Value[], rule: Rule, path: string): void {
    const partners = rule.idEntry === null ? this.alignItems(a, b, rule) : matchEntries(a, b)
    const paired = new Set(partners)
    a.forEach((item, index) => {
      const other = partners[index] === NO_PARTNER ? undefined : b[partners[index]]
      this.values(item, other, rule.entry(entryKey(item)), `${path}[${index}]`)
    })
    b.forEach((item, index) => paired.has(index) || this.note(`${path}[${index}]`, undefined, item))
  }

  private alignItems(a: readonly Value[], b: readonly Value[], rule: Rule): Int32Array | number[] {
    const { fingerprinter } = this
    const { idMap, tolerance } = this.leniency
    const isAlike = a.length === b.length && (a.length === 1 || a.every((item, index) => item === b[index]))
    if (isAlike) return a.map((_, index) => index)
    const printsOf = (items: readonly Value[], which: Which): ItemPrint[] =>
      items.map((item) => {
        fingerprinter.addValue(item, rule, 0)
        const { content, ids, left, right, total } = fingerprinter.take()
        const idHash = idMap.hash(which, ids)
        return { key: combine(content, idHash), idHash, left, right, total }
      })
    const [first, second] = [printsOf(a, 'a'), printsOf(b, 'b')]
    const keys = { a: new Float64Array(first.map(({ key }) => key)), b: new Float64Array(second.map(({ key }) => key)) }
    return alignInOrder(keys, (atA, atB) => {
      if (keys.a[atA] === keys.b[atB]) return 0
      return changeCost(first[atA], second[atB], first[atA].idHash === second[atB].idHash, tolerance)
    })
  }

  private areEqual(a: Scalar, b: Scalar, rule: Rule): boolean {
    const { idMap, tolerance, isAcrossVersions, isRevealed } = this.leniency
    if (a === null || b === null || typeof a === 'boolean' || typeof b === 'boolean') return a === b
    if (rule.id !== null) {
      const [first, second] = [idOf(rule.id, a), idOf(rule.id, b)]
      if (first !== null && second !== null) return idMap.areSame(hashText(first), hashText(second))
    }
    if (a === b) return true
    if (typeof a === 'string' && typeof b === 'string') return isRevealed && (a === MASKED || b === MASKED)
    if (typeof a === 'string' || typeof b === 'string') return isAcrossVersions && String(a) === String(b)
    const areFloats = rule.isFloat || !Number.isInteger(a) || !Number.isInteger(b)
    // The margin is for the subtraction's own error: 65.63 - 65.62 is a little over 0.01.
    return areFloats && Math.abs(a - b) <= tolerance * (1 + 1e-6)
  }

  private note(path: string, a: Value | undefined, b: Value | undefined): void {
    this.changes.push(a === undefined ? { path, b: b ?? null } : b === undefined ? { path, a } : { path, a, b })
  }
}

function isScalar(value: Value | undefined): value is Scalar {
  return value === null || (value !== undefined && typeof value !== 'object')
}

/** Entries of entity metadata belong together if they have the same key. */
function matchEntries(a: readonly Value[], b: readonly Value[]): number[] {
  const waiting = new Map<Value | undefined, number[]>()
  for (let index = b.length - 1; index >= 0; index--) {
    const indexes = waiting.get(entryKey(b[index])) ?? []
    waiting.set(entryKey(b[index]), indexes)
    indexes.push(index)
  }
  return a.map((entry) => waiting.get(entryKey(entry))?.pop() ?? NO_PARTNER)
}
