import type { ProblemKind } from '../../../model/problem.ts'
import { NO_JOIN } from './no-join.ts'
import type { Rule } from './rule.ts'
import { VIOLATION_RULE } from './violation.ts'

/** Every session rule. Those that subscribe to the same packet see it in this order. */
export const RULES: readonly Rule[] = [VIOLATION_RULE]

export const SESSION_PROBLEMS: Readonly<Record<string, ProblemKind>> = Object.fromEntries(
  [NO_JOIN, ...RULES.flatMap(({ problems }) => problems)].map((kind) => [kind.code, kind]),
)
