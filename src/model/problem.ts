import { count } from '../support/text.ts'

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

/**
 * Each layer declares its kinds of problem once, in its `problems.ts`. `bedshark explain` prints the declaration, and
 * `npm run docs` writes it into docs/problems.md.
 */
export interface ProblemKind {
  readonly code: string
  readonly severity: Severity
  /** What was found. Like `cause` and `evidence`, it is plain text with no full stop at its end. */
  readonly meaning: string
  /** What usually brings it about. */
  readonly cause: string
  /** The source for what a receiver does about the problem. Given where the bytes alone do not prove a fault. */
  readonly evidence?: string
  /** True if the problem may hide game packets, so that `diff` and `check` cannot claim to have seen everything. */
  readonly hidesPackets?: boolean
  /** What the user can do about it. A run that meets the problem says this once, on standard error. */
  readonly advice?: string
  /** Set if the problem leaves its record encrypted. `stats` prints this reason, which is empty if it is unknown. */
  readonly undecryptedReason?: string
}

export function problem({ code, severity }: ProblemKind, message: string, offset?: number, field?: string): Problem {
  return { code, severity, message, ...(field && { field }), ...(offset !== undefined && { offset }) }
}

/** Finds "it reads exactly as 1.21.20" in the messages, or returns ''. Blanked bytes no longer give that hint. */
export function versionHintOf(problems: readonly Pick<Problem, 'message'>[]): string {
  const hints = problems.map(({ message }) =>
    /(?:^|; )(it reads exactly as [\d.]+(?: \(it fits [\d., andto]+\))?)/.exec(message),
  )
  return hints.find(Boolean)?.[1] ?? ''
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
    meaning: 'The capture kept only the start of the packet. A `batch.gap` follows if a batch may be lost',
    cause: 'The capture was made with a snapshot length, as pktmon does by default',
  },
  strayBytes: {
    code: 'text.not_utf8',
    severity: 'note',
    meaning: 'A text has stray bytes, shown as `\\xNN`',
    cause: 'The sender cut a text inside a character, or put binary data in a string',
  },
  recordLimit: {
    code: 'limit.record',
    severity: 'warning',
    meaning: 'The record is shown only up to a limit',
    cause: 'A wrong count in a broken packet, or input that was made to be costly',
  },
  stateLimit: {
    code: 'limit.state',
    severity: 'warning',
    hidesPackets: true,
    meaning: 'Something was given up at a limit',
    cause: 'A flood, or very heavy loss in the capture',
  },
} as const satisfies Record<string, ProblemKind>

type FaultReason = 'short' | 'invalid' | 'limit'

/** Bytes that do not fit their layout. A read throws it, and the record catches it and makes it a problem. */
export class Fault extends Error {
  /**
   * @param name the field being read; empty for a list's item, and for bytes of the group that is open
   * @param message is appended to the field's path, as in "needs 4 bytes, 1 left". It never quotes a credential
   */
  constructor(
    readonly reason: FaultReason,
    override readonly name: string,
    readonly offset: number,
    message: string,
  ) {
    // Nobody reads a fault's stack, and collecting it costs more than decoding a packet.
    const { stackTraceLimit } = Error
    Error.stackTraceLimit = 0
    super(message)
    Error.stackTraceLimit = stackTraceLimit
  }
}

/** A message to append to a field's path. */
export function spareBytes(amount: number): string {
  return `has ${count(amount, 'spare byte')} at its end`
}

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
