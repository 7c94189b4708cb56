import { LIMITS } from '../../support/limits.ts'
import { WorkBudget } from '../../support/work-budget.ts'
import type { Budget } from './keystream-search.ts'

export const UNLIMITED: Budget = { left: Infinity, spend: () => {} }

/** The work limits of decryption, for the whole run. They are kept apart so that hopeless searches starve no others. */
export class SearchBudgets {
  /** For trying one key after another on a batch whose place is known. */
  readonly keyTrials = new WorkBudget(LIMITS.searchBytes, LIMITS.searchBytesPerByte)
  /** For finding a batch's place under a key that is known to be its connection's, or was logged for its address. */
  readonly likely = this.share(0)
  /** For finding it under any other key. It leaves a quarter of the reserve to `likely`. */
  readonly speculative = this.share(LIMITS.searchBytes / 4)
  private readonly places = new WorkBudget(LIMITS.searchBytes, LIMITS.searchBytesPerByte)
  /** One batch may use half of what is left. */
  private floor = 0

  beginBatch(bytes: number): void {
    this.keyTrials.refill(bytes)
    this.places.refill(bytes)
    this.floor = this.places.left / 2
  }

  private share(kept: number): Budget {
    const left = (): number => this.places.left - Math.max(this.floor, kept)
    return {
      get left(): number {
        return left()
      },
      spend: (amount) => this.places.spend(amount),
    }
  }
}
