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
  /** How it is known what a receiver does about it, where the bytes alone do not prove a fault. */
  readonly evidence?: string
  /** Game packets may be hidden behind it, so `diff` and `check` cannot promise that they saw everything. */
  readonly hidesPackets?: boolean
  /** What the user can do about it. A run that meets the problem says this once, on standard error. */
  readonly advice?: string
  /** Its record stayed encrypted. `stats` gives this reason, which is empty if the problem alone does not tell. */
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
