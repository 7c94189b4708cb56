// What a check found, and the words that all its reports share.
import type { Severity } from '../../model/problem.ts'
import { cut } from '../../support/text.ts'
import { several } from '../../output/text/words.ts'
import { SEVERITIES, type ProblemGroup } from './problem-tally.ts'

const LONGEST_PLACE = 200

export interface CheckResult {
  /** The input's name. */
  readonly name: string
  readonly frames: number
  /** The gravest first. */
  readonly groups: readonly ProblemGroup[]
  /** How many problems `--ignore` left out. */
  readonly ignored: number
  /** The severities that fail the check. */
  readonly failing: readonly Severity[]
  /** Why not all of the capture could be checked, or null. */
  readonly unseen: string | null
}

/** "1 error, 2 notes in 195 frames". */
export function verdictOf({ groups, frames, ignored, unseen }: CheckResult): string {
  const totals = SEVERITIES.flatMap((severity) => {
    const total = groups.reduce((sum, group) => sum + (group.severity === severity ? (group.count ?? 1) : 0), 0)
    return total === 0 ? [] : several(total, severity)
  })
  const scope = `${unseen === null ? '' : 'what could be checked of '}${several(frames, 'frame')}`
  return `${totals.join(', ') || 'No problems'} in ${scope}${ignored === 0 ? '' : `; ${several(ignored, 'problem')} ignored`}`
}

/** The record's name and the field. It is not escaped. */
export function placeOf({ name, field }: ProblemGroup): string {
  return cut([name, field].filter(Boolean).join('.'), LONGEST_PLACE)
}

export function framesOf({ count, frame }: Pick<ProblemGroup, 'count' | 'frame'>): string {
  if (count === 1) return `frame ${frame}`
  return `${count === null ? '' : `${several(count, 'time')}, `}first in frame ${frame}`
}
