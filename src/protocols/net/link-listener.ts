import type { ProblemKind } from '../../model/problem.ts'

export interface LinkListener {
  /** An IP packet starts here, or the frame holds none if `start` is NOT_IP. `bytes` end where the frame does. */
  ip(bytes: Buffer, start: number): void
  /** The frame may hold traffic that cannot be reached. */
  unreadable(kind: ProblemKind, message: string): void
}
