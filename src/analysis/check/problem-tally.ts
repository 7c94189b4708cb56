import type { Layer } from '../../model/layer.ts'
import { LIMITS } from '../../support/limits.ts'
import type { Severity } from '../../model/problem.ts'
import type { DissectedRecord } from '../../model/record.ts'
import type { LoggedProblem } from '../../model/problem-log.ts'

/** The gravest first. */
export const SEVERITIES = ['error', 'warning', 'note'] as const satisfies readonly Severity[]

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

export class ProblemTally {
  /** Some groups have no name or field, because the limit of groups was reached. */
  isOverLimit = false
  private readonly groups = new Map<string, ProblemGroup>()

  record(record: DissectedRecord): void {
    for (const { severity, code, message, field: path } of record.problems()) {
      const { layer, name } = record.type
      // The items of a list share their group.
      const field = path?.replace(/\[\d+]/g, '[]') ?? null
      const exact = `${code} ${layer} ${name} ${field}`
      const fits = this.groups.size < LIMITS.problemGroups || this.groups.has(exact)
      const key = fits ? exact : code
      const group = this.groups.get(key)
      if (group !== undefined) {
        group.count = (group.count ?? 0) + 1
        continue
      }
      this.isOverLimit ||= !fits
      const place = fits ? { layer, name, field } : { layer: null, name: null, field: null }
      const first = { frame: record.origin.stamp.number, connection: record.side?.connection.number ?? null, message }
      this.groups.set(key, { severity, code, ...place, count: 1, ...first })
    }
  }

  /** Adds the kinds of problem that the dissector met and no record showed. */
  addUnrecorded(problems: readonly LoggedProblem[]): void {
    const recorded = new Set([...this.groups.values()].map(({ code }) => code))
    for (const { severity, code, frame, message } of problems) {
      if (recorded.has(code)) continue
      const nowhere = { layer: null, name: null, field: null }
      this.groups.set(code, { severity, code, ...nowhere, count: null, frame, connection: null, message })
    }
  }

  /** The gravest first, and then in the order of the capture. */
  sorted(): ProblemGroup[] {
    const gravity = ({ severity }: ProblemGroup): number => SEVERITIES.indexOf(severity)
    return [...this.groups.values()].sort((a, b) => gravity(a) - gravity(b) || a.frame - b.frame)
  }
}
