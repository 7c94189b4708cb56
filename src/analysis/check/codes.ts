import type { ProblemKind } from '../../model/problem.ts'
import { suggestion } from '../../support/text.ts'
import { Trouble } from '../../support/trouble.ts'

/** The kind with this code, or all those of a family: `session`, or `session.*`. */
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
