// Reads the earlier report that `--known` names. Its problems do not fail the check.
import { isObject } from '../../model/json.ts'
import { Trouble } from '../../support/trouble.ts'
import type { ProblemGroup } from './result.ts'

/**
 * Counts, frames and messages change from run to run, so they are no part of a problem's identity. Below the game layer
 * only the code counts, since a copy of the capture keeps no more of such a problem.
 */
export function identityOf({ code, layer, name, field }: Partial<Record<keyof ProblemGroup, unknown>>): string {
  return JSON.stringify((layer ?? 'game') === 'game' ? [code, name ?? null, field ?? null] : [code, null, null])
}

/** The identities of the groups in a report of `-T json` or `-T ndjson`. */
export function parseKnownProblems(text: string, name: string): Set<string> {
  const refusal = (cause: string): Trouble => new Trouble(`${name}: ${cause}; --known takes what check -T json printed`)
  let groups: unknown[]
  try {
    const isLines = text.trimStart().startsWith('{') || text.trim() === ''
    groups = isLines
      ? text.split(/[\r\n]+/).flatMap((line) => (line.trim() ? [JSON.parse(line)] : []))
      : JSON.parse(text)
  } catch {
    throw refusal('it is neither a JSON array nor a JSON object on each line')
  }
  if (!Array.isArray(groups)) throw refusal('it is no list of problems')
  return new Set(
    groups.map((group, index) => {
      if (isObject(group) && typeof group.code === 'string') return identityOf(group)
      throw refusal(`its item ${index + 1} has no problem code`)
    }),
  )
}
