// The rules and the result of a check.
import type { Transport, Direction, Layer } from '../../model/json.ts'
import type { Severity } from '../../model/problem.ts'

/** One of the user's own rules. */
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
  /** Null for a problem in frames that gave no record, since such problems are not counted. */
  count: number | null
  readonly frame: number
  readonly connection: number | null
  readonly message: string
  /** Set if the `known` report has this problem too. Such a problem does not fail the check. */
  readonly known?: true
  /** For a problem that reports a bad ending: the suspects of the first connection that has it. */
  readonly suspects?: readonly Suspect[]
}

/** A packet that may have ended a connection. */
export interface Suspect {
  readonly name: string
  readonly frame: number
  /** The number of its record in this input. */
  readonly record: number
  readonly direction: Direction
  readonly field: string | null
  /** Why it is suspected. It completes a sentence whose subject is the packet or its field. */
  readonly reason: string
}

/** A connection that ended badly: in a silence, an abrupt close, or a Disconnect that follows a problem. */
export interface BadEnding {
  readonly connection: number
  /** The code, frame and message of the problem that reports it. */
  readonly code: string
  readonly frame: number
  readonly message: string
  /** The end that left or fell silent. The suspects are packets that it received. */
  readonly victim: 'client' | 'server'
  /** The likeliest first. */
  readonly suspects: readonly Suspect[]
}

/** A connection that carried game packets. */
export interface CheckedConnection {
  readonly number: number
  readonly transport: Transport
  readonly protocol: number | null
  readonly version: string | null
  /** Its first `disconnect` or `transfer`, as a sentence. */
  readonly goodbye: string | null
}

export interface CheckResult {
  /** `incomplete` wins over `fail`: part of the input could not be checked, and `unseen` says why. */
  readonly status: 'pass' | 'fail' | 'incomplete'
  /** The input's name. */
  readonly name: string
  readonly frames: number
  /** The gravest first. */
  readonly groups: readonly ProblemGroup[]
  readonly endings: readonly BadEnding[]
  readonly connections: readonly CheckedConnection[]
  /** How many problems `ignore` left out. */
  readonly ignored: number
  /** The severities that fail the check. */
  readonly failing: readonly Severity[]
  /** Why not all of the input could be checked, or null. */
  readonly unseen: string | null
  /** Advice and caveats, which the command prints on standard error. */
  readonly notes: readonly string[]
}

export function newGroupsOf({ groups }: Pick<CheckResult, 'groups'>): ProblemGroup[] {
  return groups.filter(({ known }) => !known)
}

/** The gravest first. */
export const SEVERITIES = ['error', 'warning', 'note'] as const satisfies readonly Severity[]

/** The result for an anonymous report. A file's path often holds the name of a player, a server or the user. */
export function withoutFileNames(result: CheckResult, paths: readonly string[]): CheckResult {
  const name = 'the capture'
  let unseen = result.unseen?.replace(`${result.name} holds `, `${name} holds `) ?? null
  // The longest name is replaced first, since a shorter one may be a part of it.
  for (const path of [result.name, ...paths].sort((a, b) => b.length - a.length)) {
    unseen &&= unseen.replaceAll(`${path}: `, `${name}: `)
  }
  return { ...result, name, unseen }
}
