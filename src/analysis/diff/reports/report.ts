import type { Observer } from '../difference.ts'

/** What is known once the comparison is over. */
export interface DiffOutcome {
  /** What the two sides are called. */
  readonly a: string
  readonly b: string
  /** Why not everything was compared. With any of these, a report must not look like a pass. */
  readonly gaps: readonly string[]
  /** What the rules did, a sentence each. */
  readonly notes: readonly string[]
}

export interface DiffReport extends Observer {
  end(outcome: DiffOutcome): void
}
