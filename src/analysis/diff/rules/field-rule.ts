import { idOf, type IdKind } from '../../../protocols/game/names/ids.ts'
import { isKey } from './names.ts'
import type { Table } from './tables.ts'

/** How a field is compared. The rules of a packet form a tree, in which a list shares its rule with its items. */
export class FieldRule {
  /** The rule of every field that no rule names. */
  static readonly PLAIN: FieldRule = new FieldRule()
  private static readonly ORDERED: FieldRule = Object.assign(new FieldRule(), { hasOrderedKeys: true })

  /** If it is left out: what the report calls it. */
  leftOutAs: string | null = null
  /** `shape` compares the shape of its value. `tally` leaves it to the tally of the packet's shape. */
  strictness: 'value' | 'shape' | 'tally' = 'value'
  /** `origin` is the id that a command gives to its output. */
  id: IdKind | 'origin' | null = null
  /** It repeats the tick or timestamp of a request, and is compared by which request that is. */
  isEcho = false
  /** If the field is an index, the name of the packet's list that it points into. */
  pointsInto: string | null = null
  table: Table | null = null
  /** Every number here is a float, even a whole one. */
  isFloat = false
  hasOrderedKeys = false
  /** On a list: the rules for the entries that have their own, by key. */
  readonly entries = new Map<string, FieldRule>()
  private readonly children = new Map<string, FieldRule>()

  /** Whether a fingerprint and a comparison of values pass over it. */
  get isSkipped(): boolean {
    return this.leftOutAs !== null || this.strictness === 'tally'
  }

  child(name: string): FieldRule {
    return this.children.get(name) ?? (this.hasOrderedKeys ? FieldRule.ORDERED : FieldRule.PLAIN)
  }

  entry(key: string | undefined): FieldRule {
    return (key !== undefined && this.entries.get(key)) || this
  }

  /** Names the thing that an id stands for. Null if this is no id, or a value with a fixed meaning. */
  idFor(value: string | number): string | null {
    return this.id === 'origin' ? `origin${value}` : this.id && idOf(this.id, value)
  }

  /** Whether the field at these steps is left out, alone or with a field above it. */
  leavesOut([step, ...rest]: readonly string[]): boolean {
    if (this.leftOutAs !== null || step === undefined) return this.leftOutAs !== null
    return (isKey(step) ? this.entry(step.slice(1, -1)) : this.child(step)).leavesOut(rest)
  }

  /** The rule at these steps, which is made if there is none. An entry's rule starts as a copy of its list's. */
  at(steps: readonly string[]): FieldRule {
    return steps.reduce<FieldRule>((parent, step) => {
      const [rules, name] = isKey(step) ? [parent.entries, step.slice(1, -1)] : [parent.children, step]
      const rule = rules.get(name) ?? (isKey(step) ? parent.copy() : parent.child(name).copy())
      rules.set(name, rule)
      return rule
    }, this)
  }

  /** As `at`, together with the same field in each entry that has a rule of its own. */
  allAt([step, ...rest]: readonly string[]): FieldRule[] {
    if (step === undefined) return [this]
    const parents = isKey(step) ? [this] : [this, ...this.entries.values()]
    return parents.flatMap((parent) => parent.at([step]).allAt(rest))
  }

  /** A copy that passes over these fields. */
  without(names: readonly string[]): FieldRule {
    const copy = this.copy()
    for (const name of names) copy.at([name]).strictness = 'tally'
    return copy
  }

  private copy(): FieldRule {
    const children = new Map([...this.children].map(([name, child]) => [name, child.copy()]))
    return Object.assign(new FieldRule(), this, { children, entries: new Map() })
  }
}
