import { LIMITS } from '../../support/limits.ts'
import { WorkBudget } from '../../support/work-budget.ts'
import type { Budget } from './keystream-search.ts'

export const UNLIMITED: Budget = { left: Infinity, spend: () => {} }

/** The work budget of decryption for the whole run, shared out so that hopeless searches do not starve the others. */
export class SearchBudgets {
  /** For trying one key after another on a batch whose position is known. It may use all that is left. */
  readonly keyTrials = new WorkBudget(LIMITS.searchBytes, LIMITS.searchBytesPerByte)
  /** For finding a batch's position under a key that is known to be its connection's, or was logged for its address. */
  readonly likely = this.share(0)
  /** For finding the position under any other key. */
  readonly speculative = this.share(LIMITS.searchBytes / 4)
  /** The searches for one batch may use half of what is left. */
  private floor = 0

  beginBatch(bytes: number): void {
    this.keyTrials.refill(bytes)
    this.floor = this.keyTrials.left / 2
  }

  private share(kept: number): Budget {
    const left = (): number => this.keyTrials.left - Math.max(this.floor, kept)
    return {
      get left(): number {
        return left()
      },
      spend: (amount) => this.keyTrials.spend(amount),
    }
  }
}
