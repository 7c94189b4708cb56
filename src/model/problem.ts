export type Severity = 'note' | 'warning' | 'error'

/** Something wrong or notable about one record. */
export interface Problem {
  readonly code: string
  readonly severity: Severity
  readonly message: string
  /** The path inside `fields`, such as `entries[2].skin`. */
  readonly field?: string
  /** Counted from the start of the record's own bytes. */
  readonly offset?: number
}

/** Each layer declares its kinds of problem once, in its `problems.ts`. */
export interface ProblemKind {
  readonly code: string
  readonly severity: Severity
  /** Game packets may be hidden behind it, so `diff` and `check` cannot promise that they saw everything. */
  readonly blinds?: boolean
  /** What the user can do about it. A run that meets the problem says this once, on standard error. */
  readonly advice?: string
  /** Its record stayed encrypted. `stats` gives this reason, which is empty if the problem alone does not tell. */
  readonly undecryptedReason?: string
}

export function problem({ code, severity }: ProblemKind, message: string, offset?: number, field?: string): Problem {
  return { code, severity, message, ...(field && { field }), ...(offset !== undefined && { offset }) }
}

/** A layer's problem codes for a Fault: bytes that run out, and bytes that make no sense. */
export interface FaultKinds {
  readonly short: ProblemKind
  readonly invalid: ProblemKind
}

/** For a layer that has one code for both kinds of fault. */
export function faultsAs(kind: ProblemKind): FaultKinds {
  return { short: kind, invalid: kind }
}

/** The problems that any layer can meet. */
export const COMMON_PROBLEMS = {
  cut: {
    code: 'capture.cut',
    severity: 'warning',
    advice: 'the capture cuts packets short: record whole ones, with tcpdump -s 0 or pktmon start --pkt-size 0',
  },
  strayBytes: { code: 'text.not_utf8', severity: 'note' },
  /** One record is shown only in part. */
  recordLimit: { code: 'limit.record', severity: 'warning' },
  /** A table or buffer is full, and something was given up. */
  stateLimit: { code: 'limit.state', severity: 'warning', blinds: true },
} as const satisfies Record<string, ProblemKind>
