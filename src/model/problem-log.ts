import type { Problem } from './problem.ts'

/** The first problem of one code, and how many there were. */
export type LoggedProblem = Problem & { readonly frame: number; count: number }

/** The problems of a whole run, by code. That includes the problems of frames that gave no record. */
export class ProblemLog {
  private readonly byCode = new Map<string, LoggedProblem>()

  add(problem: Problem, frame: number, count: number = 1): void {
    const logged = this.byCode.get(problem.code)
    if (logged === undefined) this.byCode.set(problem.code, { ...problem, frame, count })
    else logged.count += count
  }

  has(code: string): boolean {
    return this.byCode.has(code)
  }

  /** In the order in which they first occurred. */
  all(): LoggedProblem[] {
    return [...this.byCode.values()]
  }
}

/** The logs of both sides of the seam as one, in the order of their frames. */
export function mergedProblems(lower: readonly LoggedProblem[], game: readonly LoggedProblem[]): LoggedProblem[] {
  const merged = new ProblemLog()
  for (const problem of [...lower, ...game].sort((a, b) => a.frame - b.frame))
    merged.add(problem, problem.frame, problem.count)
  return merged.all()
}
