import type { Filter } from '../../filter/filter.ts'
import type { LoggedProblem, Severity } from '../../model/problem.ts'
import type { LayerRecord } from '../../model/record.ts'
import { LIMITS } from '../../support/limits.ts'
import { count } from '../../support/text.ts'
import { Endings } from './endings.ts'
import { unexplainedJoins, type FailedJoin } from './join-attempts.ts'
import { identityOf } from './known-problems.ts'
import { ProblemTally } from './problem-tally.ts'
import { newGroupsOf, SEVERITIES, type CheckResult, type ProblemGroup } from './result.ts'
import { UnreadPackets } from './unread-packets.ts'
import type { UserRules } from './user-rules.ts'

export interface CheckerOptions {
  readonly filter: Filter | null
  readonly userRules: UserRules
  readonly ignoredCodes: ReadonlySet<string>
  /** The mildest severity that fails the check. */
  readonly failOn: Severity
  /** The earlier report that `--known` names, and the identities of its problems. */
  readonly known: { readonly path: string; readonly identities: ReadonlySet<string> } | null
}

/** What the caller knows once the input has been read. */
export interface FinishedInput extends Pick<CheckResult, 'name' | 'frames' | 'unseen'> {
  readonly failedJoins: readonly FailedJoin[]
  readonly advice: readonly string[]
}

/** Collects the problems of one input, and gives the verdict on them. */
export class Checker {
  readonly unread = new UnreadPackets()
  private readonly tally: ProblemTally
  private readonly endings: Endings
  private hasMatched: boolean

  constructor(private readonly options: CheckerOptions) {
    this.tally = new ProblemTally(options.ignoredCodes)
    this.endings = new Endings(options.ignoredCodes)
    this.hasMatched = options.filter === null
  }

  /** A filter tests the fields of a record. Without any filter, only the problems of the lower layers are needed. */
  get needsWholeRecords(): boolean {
    return this.options.filter !== null || !this.options.userRules.isEmpty
  }

  record(record: LayerRecord): void {
    const { filter, userRules } = this.options
    this.unread.record(record)
    const isSelected = filter === null || filter.matches(record)
    this.endings.record(record, isSelected)
    if (!isSelected) return
    this.hasMatched = true
    this.tally.record(record)
    userRules.record(record)
  }

  /** Adds the problems that have no record. A filter cannot select those, so with a filter they are left out. */
  addUnrecorded(problems: readonly LoggedProblem[]): void {
    if (this.options.filter === null) this.tally.addUnrecorded(problems)
  }

  /** The codes of the errors found so far, except for those that the earlier report has too. */
  newErrorCodes(): Set<string> {
    return new Set(this.tally.errors().flatMap((group) => (this.isKnown(group) ? [] : group.code)))
  }

  /** Call it once, after the last record. */
  finish(input: FinishedInput): CheckResult {
    const { tally, endings, hasMatched } = this
    const userProblems = this.options.userRules.problems(input.frames, input.unseen === null && hasMatched)
    userProblems.forEach((group, index) => tally.add(group, `user ${index}`))
    this.addFailedJoins(input)

    const groups = tally.sorted().map((group): ProblemGroup => ({
      ...endings.withSuspects(group),
      ...(this.isKnown(group) && { known: true }),
    }))
    const hasCheckedNothing = !hasMatched && groups.length === 0
    const unseen = input.unseen ?? (hasCheckedNothing ? 'the filter matched no record, so nothing was checked' : null)
    const failing = SEVERITIES.slice(0, SEVERITIES.indexOf(this.options.failOn) + 1)
    const hasFailed = newGroupsOf({ groups }).some(({ severity }) => failing.includes(severity))
    return {
      status: unseen !== null ? 'incomplete' : hasFailed ? 'fail' : 'pass',
      name: input.name,
      frames: input.frames,
      groups,
      endings: endings.bad,
      connections: endings.connections,
      ignored: tally.ignored,
      failing,
      unseen,
      notes: [...this.caveats(), ...(unseen === null ? this.vanishedProblems(groups) : []), ...input.advice],
    }
  }

  private isKnown(group: ProblemGroup): boolean {
    return this.options.known?.identities.has(identityOf(group)) ?? false
  }

  private addFailedJoins({ failedJoins, unseen }: FinishedInput): void {
    const faultyConnections = new Set(this.tally.errors().map(({ connection }) => connection))
    const reported = unexplainedJoins(failedJoins, faultyConnections)
      .filter(({ isBeforeGame }) => unseen === null || isBeforeGame)
      .slice(0, LIMITS.problemGroups)
    // A copy made by -w may store a failed join too. The first one found here replaces it, by having the same key.
    reported.forEach((join, index) => {
      const group = this.endings.withJoinSuspects(join)
      this.tally.add(group, index === 0 ? group.code : `${group.code} ${index}`)
    })
  }

  private caveats(): string[] {
    const { filter, userRules } = this.options
    return [
      ...new Set([...(filter?.caveats ?? []), ...userRules.caveats]),
      ...(this.tally.isOverLimit ? [`past the limit of ${LIMITS.problemGroups} groups, only the code is kept`] : []),
    ]
  }

  /** A note on the problems of the earlier report that did not occur this time. */
  private vanishedProblems(groups: readonly ProblemGroup[]): string[] {
    const { known } = this.options
    if (known === null) return []
    const vanished = known.identities.size - new Set(groups.filter((group) => group.known).map(identityOf)).size
    return vanished > 0 ? [`${count(vanished, 'known problem')} of ${known.path} did not occur`] : []
  }
}
