import { LIMITS } from '../../support/limits.ts'
import type { Budget, KeystreamSearch, Match, Run, Window } from './keystream-search.ts'

/** Keys to try, and how. */
export interface Attempt {
  readonly keys: readonly Buffer[]
  readonly marked: boolean
  readonly budget: Budget
}

/** Several keys take turns at this depth, so that a wrong one costs no more than the right one. */
const STRIDE = 4 * 1024 * 1024

/** The search for a stream's place after a late start or a long gap. It pauses when out of budget, and can be resumed. */
export class PlaceSearch {
  /** True once every offset has been tried under every key. */
  isDone = false
  private readonly steps: Generator<undefined, Match | null>

  constructor(
    search: KeystreamSearch,
    run: Run,
    readonly window: Window,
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
  run: Run,
  window: Window,
  attempts: readonly Attempt[],
): Generator<undefined, Match | null> {
  const depth = Math.min(window.moreBytes, LIMITS.searchDepth)
  for (const { keys, marked, budget } of attempts) {
    // With no marker, the budget reaches only the first kilobytes.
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
