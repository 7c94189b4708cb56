// The rules and the result of a check, and the words that all its reports share.
import type { Layer } from '../../model/json.ts'
import type { Severity } from '../../model/problem.ts'
import { several } from '../../output/text/words.ts'
import { cut } from '../../support/text.ts'
import { SEVERITIES } from './problem-tally.ts'

const LONGEST_PLACE = 200

/** A row of the user's own. */
export interface UserRule {
  /** A display filter. */
  readonly when: string
  /** Gives the problem the code `user.NAME`. */
  readonly name?: string | undefined
  /** The default is `error`. */
  readonly severity?: Severity | undefined
  /** The protocol numbers for which the row holds: `898`, `898..` or `766..898`. */
  readonly protocols?: string | number | undefined
  /** The field that the report names. */
  readonly field?: string | undefined
  /** What the receiver does, and how that is known. The message repeats both. */
  readonly effect?: string | undefined
  readonly source?: string | undefined
}

/** What a rules file for `check` can say. */
export interface CheckRules {
  /** Problem codes to leave out, or families such as `session`. */
  readonly ignore?: readonly string[] | undefined
  /** The mildest severity that fails the check. The default is `error`. */
  readonly fail_on?: Severity | undefined
  /** A display filter. Only the problems of the records that match are reported. */
  readonly filter?: string | undefined
  /** Each record that matches one of these rows is a problem. A string is a row with only `when`. */
  readonly forbid?: readonly (string | UserRule)[] | undefined
  /** A row that no record matches is a problem. */
  readonly expect?: readonly (string | UserRule)[] | undefined
}

/** Problems of one code, in one field of one kind of record. `frame` and `message` are those of the first. */
export interface ProblemGroup {
  readonly severity: Severity
  readonly code: string
  readonly layer: Layer | null
  readonly name: string | null
  readonly field: string | null
  /** Null for a problem of frames that gave no record, which is only noted once. */
  count: number | null
  readonly frame: number
  readonly connection: number | null
  readonly message: string
}

export interface CheckResult {
  /** `incomplete` wins over `fail`: part of the input could not be checked, and `unseen` says why. */
  readonly status: 'pass' | 'fail' | 'incomplete'
  /** The input's name. */
  readonly name: string
  readonly frames: number
  /** The gravest first. */
  readonly groups: readonly ProblemGroup[]
  /** How many problems `ignore` left out. */
  readonly ignored: number
  /** The severities that fail the check. */
  readonly failing: readonly Severity[]
  /** Why not all of the input could be checked, or null. */
  readonly unseen: string | null
  /** Advice and caveats, which the command prints on standard error. */
  readonly notes: readonly string[]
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
