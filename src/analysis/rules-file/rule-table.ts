// A command declares the keys of its rules in a table. The same table validates a rules file, flags and library options.
import type { ProblemKind } from '../../model/problem.ts'
import type { Registry } from '../../model/registry.ts'

/** The names that rules may refer to. */
export interface KnownNames {
  readonly registry: Registry
  readonly problemKinds: readonly ProblemKind[]
}

export interface RuleKey {
  /** Completes the sentence `"key" must be …`. */
  readonly form: string
  fits(value: unknown): boolean
  /** For a list of names: returns bedshark's own spelling of one item, or throws Trouble if the item names nothing. */
  resolve?(item: string, known: KnownNames): string
}

export type RuleTable<Rules> = Readonly<Record<keyof Rules, RuleKey>>

export function listOf(items: string, resolve: NonNullable<RuleKey['resolve']>): RuleKey {
  const fits = (value: unknown): boolean => Array.isArray(value) && value.every((item) => typeof item === 'string')
  return { form: `a list of ${items}`, fits, resolve }
}

export const STRING: RuleKey = { form: 'a string', fits: (value) => typeof value === 'string' }
export const BOOLEAN: RuleKey = { form: 'true or false', fits: (value) => typeof value === 'boolean' }
export const AMOUNT: RuleKey = {
  form: 'a number of 0 or more',
  fits: (value) => typeof value === 'number' && value >= 0 && value < Infinity,
}

/** Lists are joined. Any other value of `later` replaces that of `earlier`, unless it is undefined. */
export function mergeRules<Rules extends object>(earlier: Rules, later: Rules): Rules {
  const merged = { ...earlier } as Record<string, unknown>
  for (const [key, value] of Object.entries(later)) {
    merged[key] = Array.isArray(value) ? [merged[key] ?? [], value].flat() : (value ?? merged[key])
  }
  return merged as Rules
}
