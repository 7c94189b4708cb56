import { isObject } from '../../model/json.ts'
import type { ProblemKind } from '../../model/problem.ts'
import { suggestion } from '../../support/text.ts'
import { Trouble } from '../../support/trouble.ts'
import { listOf, STRING, type RuleKey, type RuleTable } from '../rules-file/rule-table.ts'
import { SEVERITIES, type CheckRules } from './result.ts'

const ROWS: RuleKey = {
  form: 'a list of filters, or of rows such as {"when": "text"}',
  fits: (value) => Array.isArray(value) && value.every((row) => typeof row === 'string' || isObject(row)),
}

export const CHECK_RULES: RuleTable<CheckRules> = {
  ignore: listOf('problem codes', (codes, { problemKinds }) => {
    codesOf([codes], problemKinds)
    return codes
  }),
  fail_on: {
    form: `one of ${SEVERITIES.join(', ')}`,
    fits: (value) => typeof value === 'string' && SEVERITIES.some((name) => name === value.toLowerCase()),
  },
  filter: STRING,
  forbid: ROWS,
  expect: ROWS,
}

/** The problem codes that these lists name. Each list holds codes or families, separated by commas. */
export function codesOf(lists: readonly string[], kinds: readonly ProblemKind[]): Set<string> {
  const names = lists.flatMap((list) => list.split(',')).filter((name) => name.trim() !== '')
  return new Set(names.flatMap((name) => kindsMatching(name, kinds)).map(({ code }) => code))
}

/** The problem kind with this code, or every kind of a family such as `session` or `session.*`. */
export function kindsMatching(typed: string, kinds: readonly ProblemKind[]): ProblemKind[] {
  const name = typed
    .trim()
    .toLowerCase()
    .replace(/\.\*?$/, '')
  const matching = kinds.filter(({ code }) => code === name || code.startsWith(`${name}.`))
  if (matching.length > 0) return matching
  const codes = kinds.map(({ code }) => code)
  const hint = suggestion(codes.find((code) => code.endsWith(`.${name}`)) ?? name, codes)
  throw new Trouble(`there is no problem code "${typed}"${hint || '; bedshark explain lists them'}`)
}
