import { listOf, STRING, type RuleTable } from '../rules-file/rule-table.ts'
import { kindsMatching } from './codes.ts'
import { SEVERITIES } from './problem-tally.ts'

/** What a rules file for `check` can say. */
export interface CheckOptions {
  readonly ignore?: readonly string[] | undefined
  readonly fail_on?: string | undefined
  readonly filter?: string | undefined
}

export const CHECK_RULES: RuleTable<CheckOptions> = {
  ignore: listOf('problem codes', (codes, { problemKinds }) => {
    for (const code of codes.split(',')) if (code.trim() !== '') kindsMatching(code, problemKinds)
    return codes
  }),
  fail_on: {
    form: `one of ${SEVERITIES.join(', ')}`,
    fits: (value) => typeof value === 'string' && SEVERITIES.some((name) => name === value.toLowerCase()),
  },
  filter: STRING,
}
