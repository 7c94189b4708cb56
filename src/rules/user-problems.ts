import type { ProblemKind } from '../model/problem.ts'

/** The problems of the user's own rules. Only `check` reports them. */
export const USER_PROBLEMS = {
  forbidden: {
    code: 'user.forbidden',
    severity: 'error',
    meaning: 'A record matches `--forbid`, or a row of `forbid` in a rules file',
    cause: "The row's `effect` and `source` say, if it has them",
  },
  missing: {
    code: 'user.missing',
    severity: 'error',
    meaning: 'No record matches `--expect`, or a row of `expect` in a rules file',
    cause: 'The session never got that far, or the packet is no longer sent',
  },
} as const satisfies Record<string, ProblemKind>
