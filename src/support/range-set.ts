import { firstWhere } from './binary-search.ts'
import { LIMITS } from './limits.ts'

/** A set of integers, kept as sorted runs so that a range of millions costs no more than one number. */
export class RangeSet {
  /** The first and the last number of each run, ascending. There is a hole after each run. */
  private firsts: number[] = []
  private lasts: number[] = []

  /** -Infinity in an empty set. */
  get highest(): number {
    return this.lasts.at(-1) ?? -Infinity
  }

  /** The first number of the highest run. */
  get lastRunStart(): number {
    return this.firsts.at(-1) ?? -Infinity
  }

  has(value: number): boolean {
    return this.covers(value, value)
  }

  covers(first: number, last: number): boolean {
    const run = this.runReaching(first)
    return run < this.firsts.length && this.firsts[run] <= first && this.lasts[run] >= last
  }

  /** Returns how many of the numbers were new. Past the limit, the lowest runs are forgotten. */
  add(first: number, last: number = first): number {
    const { firsts, lasts } = this
    const top = lasts.length - 1
    let known = 0
    if (top < 0) {
      // Most sets never get a second run, and a literal reserves no room for more.
      this.firsts = [first]
      this.lasts = [last]
    } else if (first === lasts[top] + 1) {
      lasts[top] = last
    } else {
      if (this.covers(first, last)) return 0
      const from = this.runReaching(first - 1)
      let to = from
      for (; to <= top && firsts[to] <= last + 1; to++) {
        known += lasts[to] - firsts[to] + 1
        first = Math.min(first, firsts[to])
        last = Math.max(last, lasts[to])
      }
      firsts.splice(from, to - from, first)
      lasts.splice(from, to - from, last)
      if (firsts.length > LIMITS.numberRuns) for (const ends of [firsts, lasts]) ends.splice(0, ends.length >> 7)
    }
    return last - first + 1 - known
  }

  /** The first run that ends at or after the value. */
  private runReaching(value: number): number {
    return firstWhere(this.lasts.length, (run) => this.lasts[run] >= value)
  }
}
