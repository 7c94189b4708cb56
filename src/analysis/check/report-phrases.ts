// The phrases that the text, Markdown and JUnit reports share.
import { several } from '../../output/text/words.ts'
import { cut } from '../../support/text.ts'
import { SEVERITIES, type ProblemGroup, type Suspect, type CheckResult, newGroupsOf } from './result.ts'

const LONGEST_PLACE = 200
const SHOWN_SUSPECTS = 5

/** "1 error, 2 notes in 195 frames". */
export function verdictOf(result: CheckResult): string {
  const { frames, ignored, unseen } = result
  const totalOf = (groups: readonly ProblemGroup[]): number => groups.reduce((sum, { count }) => sum + (count ?? 1), 0)
  const totals = SEVERITIES.flatMap((severity) => {
    const total = totalOf(newGroupsOf(result).filter((group) => group.severity === severity))
    return total === 0 ? [] : several(total, severity)
  })
  const scope = `${unseen === null ? '' : 'what could be checked of '}${several(frames, 'frame')}`
  const known = totalOf(result.groups.filter((group) => group.known))
  return [
    `${totals.join(', ') || (known > 0 ? 'No new problems' : 'No problems')} in ${scope}`,
    ...(known > 0 ? [`${several(known, 'problem')} known`] : []),
    ...(ignored > 0 ? [`${several(ignored, 'problem')} ignored`] : []),
  ].join('; ')
}

/**
 * A numbered line for each of the likeliest suspects. Equal packets in one frame share a line. The lines are not
 * escaped.
 */
export function suspectLines(suspects: readonly Suspect[] = []): string[] {
  const lines = new Set(suspects.map((suspect) => `frame ${suspect.frame}: ${placeOf(suspect)} ${suspect.reason}`))
  return [...lines].slice(0, SHOWN_SUSPECTS).map((line, index) => `${index + 1}. ${line}`)
}

/** The record's name and the field. It is not escaped. */
export function placeOf({ name, field }: Pick<ProblemGroup, 'name' | 'field'>): string {
  return cut([name, field].filter(Boolean).join('.'), LONGEST_PLACE)
}

export function framesOf({ count, frame }: Pick<ProblemGroup, 'count' | 'frame'>): string {
  if (count === 1) return `frame ${frame}`
  return `${count === null ? '' : `${several(count, 'time')}, `}first in frame ${frame}`
}
