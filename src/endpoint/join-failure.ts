import { Trouble } from '../support/trouble.ts'

export type JoinStep = 'sign-in' | "RakNet's handshake" | 'signalling' | 'ICE' | 'DTLS' | 'SCTP' | 'Login'

/** A step that takes this long is reported as overdue. The attempt continues, since heavy loss can be this slow. */
export const STEP_OVERDUE_MS = 8000
export const DIAL_DEADLINE_MS = 30_000

/** Why a client's join failed or is stuck. */
export class JoinFailure extends Trouble {
  /** Set on an overdue step that has since finished, or failed for good. */
  isOutdated = false

  constructor(
    readonly step: JoinStep,
    message: string,
    /** `unanswered`: nothing answers at all on this transport. `overdue`: the step is still being tried. */
    readonly kind: 'failed' | 'unanswered' | 'overdue' = 'failed',
  ) {
    super(message)
  }

  get summary(): string {
    return `the join ${this.kind === 'overdue' ? 'is stuck' : 'failed'} at ${this.step}: ${this.message}`
  }
}
