import type { PairCost } from './stretch.ts'

const REACH = 32

/** Items of one side, and a number for each. */
export interface Candidates {
  readonly items: readonly number[]
  valueOf(item: number): number
}

type Pair = (a: number, b: number) => void

/** Pairs the items whose values are equal, the earliest first. */
export function pairEqual(a: Candidates, b: Candidates, pair: Pair): void {
  const [first, second] = [sorted(a), sorted(b)]
  for (let atA = 0, atB = 0; atA < first.length && atB < second.length;) {
    const step = a.valueOf(first[atA]) - b.valueOf(second[atB])
    if (step === 0) pair(first[atA++], second[atB++])
    else if (step < 0) atA++
    else atB++
  }
}

/** Gives each item of the smaller pile the cheapest partner among those whose values are nearest to its own. */
export function pairNearest(a: Candidates, b: Candidates, cost: PairCost, pair: Pair): void {
  if (a.items.length > b.items.length) {
    const swappedCost: PairCost = (first, second) => cost(second, first)
    return pairNearest(b, a, swappedCost, (first, second) => pair(second, first))
  }
  const waiting = sorted(b)
  const free: number[] = []
  let next = 0
  for (const item of sorted(a)) {
    const value = a.valueOf(item)
    while (next < waiting.length && (free.length < REACH || b.valueOf(free[free.length - REACH]) < value)) {
      free.push(waiting[next++])
    }
    let best = Math.max(0, free.length - 2 * REACH)
    for (let at = best + 1, least = cost(item, free[best]); at < free.length; at++) {
      const price = cost(item, free[at])
      if (price < least) [best, least] = [at, price]
    }
    pair(item, free.splice(best, 1)[0])
  }
}

function sorted(pile: Candidates): number[] {
  return pile.items.toSorted((first, second) => pile.valueOf(first) - pile.valueOf(second))
}
