import { LIMITS } from '../../support/limits.ts'
import type { Budget, KeystreamSearch, Match, BatchSequence, SearchWindow } from './keystream-search.ts'
import { WorkBudget } from '../../support/work-budget.ts'

/** Keys to try, and how. */
export interface Attempt {
  readonly keys: readonly Buffer[]
  readonly marked: boolean
  readonly budget: Budget
}

/** Keys take turns after this many bytes, so that a wrong key costs no more than the right key. */
const STRIDE = 4 * 1024 * 1024

/** The search for a stream's position after a late start or a long gap. It pauses when out of budget, and can be resumed. */
export class PositionSearch {
  /** True once every offset has been tried under every key. */
  isDone = false
  private readonly steps: Generator<undefined, Match | null>

  constructor(
    search: KeystreamSearch,
    run: BatchSequence,
    readonly window: SearchWindow,
    attempts: readonly Attempt[],
  ) {
    this.steps = steps(search, run, window, attempts)
  }

  /** The window is larger than any search goes. */
  get isTooDeep(): boolean {
    return this.window.moreBytes > LIMITS.searchDepth
  }

  resume(): Match | null {
    const { done = false, value } = this.steps.next()
    this.isDone = done
    return value ?? null
  }
}

function* steps(
  search: KeystreamSearch,
  run: BatchSequence,
  window: SearchWindow,
  attempts: readonly Attempt[],
): Generator<undefined, Match | null> {
  const depth = Math.min(window.moreBytes, LIMITS.searchDepth)
  for (const { keys, marked, budget } of attempts) {
    // Without a compression marker to test, the budget covers only a few kilobytes, so a deep search is hopeless.
    if (!marked && depth < window.moreBytes) continue
    for (let passed = 0; passed <= depth; passed += STRIDE) {
      const part = { ...window, offset: window.offset + passed, moreBytes: Math.min(STRIDE - 1, depth - passed) }
      for (const key of keys) {
        const match = yield* search.scan({ key, mode: 'ctr' }, run, part, marked, budget)
        if (match !== null) return match
      }
    }
  }
  return null
}

export const UNLIMITED: Budget = { left: Infinity, spend: () => {} }

/** The work budget of decryption for the whole run, shared out so that hopeless searches do not starve the others. */
export class SearchBudgets {
  /** The budget for trying keys on a batch whose position is known. This search may use the whole budget. */
  readonly keyTrials = new WorkBudget(LIMITS.searchBytes, LIMITS.searchBytesPerByte)
  /** The budget for finding a batch's position with its connection's key, or a key logged for its address. */
  readonly likely = this.share(0)
  /** The budget for finding a batch's position with any other key. */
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
