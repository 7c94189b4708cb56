import type { LoggedProblem } from '../../model/problem.ts'
import type { LayerRecord } from '../../model/record.ts'
import { LIMITS } from '../../support/limits.ts'
import { type ProblemGroup, SEVERITIES } from './result.ts'

export class ProblemTally {
  /** Some groups have no name or field, because the limit of groups was reached. */
  isOverLimit = false
  /** How many problems were left out for their code. */
  ignored = 0
  private readonly groups = new Map<string, ProblemGroup>()
  private readonly recordedCodes = new Set<string>()

  constructor(private readonly ignoredCodes: ReadonlySet<string> = new Set()) {}

  record(record: LayerRecord): void {
    for (const { severity, code, message, field: path } of record.problems()) {
      if (!this.admits(code)) continue
      const { layer, name } = record.type
      // The same problem in different items of a list goes into one group.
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

  /** Adds the kinds of problem that the dissector found in frames that gave no record. */
  addUnrecorded(problems: readonly LoggedProblem[]): void {
    for (const { severity, code, frame, message } of problems) {
      if (this.recordedCodes.has(code)) continue
      const nowhere = { layer: null, name: null, field: null }
      this.add({ severity, code, ...nowhere, count: null, frame, connection: null, message })
    }
  }

  /** Adds a problem that belongs to no record. It replaces any group with the same key. */
  add(group: ProblemGroup, key: string = group.code): void {
    if (this.admits(group.code)) this.groups.set(key, group)
  }

  errors(): ProblemGroup[] {
    return [...this.groups.values()].filter(({ severity }) => severity === 'error')
  }

  /** The most severe first, and then in the order of the capture. */
  sorted(): ProblemGroup[] {
    const gravity = ({ severity }: ProblemGroup): number => SEVERITIES.indexOf(severity)
    return [...this.groups.values()].sort((a, b) => gravity(a) - gravity(b) || a.frame - b.frame)
  }

  private admits(code: string): boolean {
    this.recordedCodes.add(code)
    if (!this.ignoredCodes.has(code)) return true
    this.ignored++
    return false
  }
}
