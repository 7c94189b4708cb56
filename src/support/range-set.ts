import { firstWhere } from './binary-search.ts'
import { LIMITS } from './limits.ts'

/** Adding a run moves the later ones of its block, so blocks are kept short. */
const LONGEST_BLOCK = 128

/** Runs in ascending order, with a hole after each. */
interface RunBlock {
  readonly firsts: number[]
  readonly lasts: number[]
}

/** Shared, and so never added to. A flood of strangers makes a million sets, and most never get a second run. */
const NO_RUNS: RunBlock = { firsts: [], lasts: [] }

/** A set of integers, kept as sorted runs so that a range of millions costs no more than one number. */
export class RangeSet {
  private readonly blocks: RunBlock[] = [NO_RUNS]
  private runs = 0

  /** -Infinity in an empty set. */
  get highest(): number {
    return this.blocks[this.blocks.length - 1].lasts.at(-1) ?? -Infinity
  }

  /** The first number of the highest run. */
  get lastRunStart(): number {
    return this.blocks[this.blocks.length - 1].firsts.at(-1) ?? -Infinity
  }

  has(value: number): boolean {
    return this.covers(value, value)
  }

  covers(first: number, last: number): boolean {
    const { firsts, lasts } = this.blocks[this.blockReaching(first)]
    const run = runReaching(lasts, first)
    return run < firsts.length && firsts[run] <= first && lasts[run] >= last
  }

  /** Returns how many of the numbers were new. */
  add(first: number, last: number = first): number {
    const { firsts, lasts } = this.blocks[this.blocks.length - 1]
    const top = lasts.length - 1
    if (top >= 0 && first === lasts[top] + 1) {
      lasts[top] = last
      return last - first + 1
    }
    if (top >= 0 && first >= firsts[top] && last <= lasts[top]) return 0
    if (top >= 0) return this.covers(first, last) ? 0 : this.insert(first, last)
    this.blocks[0] = { firsts: [first], lasts: [last] }
    this.runs = 1
    return last - first + 1
  }

  private insert(first: number, last: number): number {
    const { blocks } = this
    const place = this.blockReaching(first - 1)
    const { firsts, lasts } = blocks[place]
    while (place + 1 < blocks.length && blocks[place + 1].firsts[0] <= last + 1) {
      const [touched] = blocks.splice(place + 1, 1)
      firsts.push(...touched.firsts)
      lasts.push(...touched.lasts)
    }
    const from = runReaching(lasts, first - 1)
    let to = from
    let held = 0
    for (; to < firsts.length && firsts[to] <= last + 1; to++) {
      held += lasts[to] - firsts[to] + 1
      first = Math.min(first, firsts[to])
      last = Math.max(last, lasts[to])
    }
    firsts.splice(from, to - from, first)
    lasts.splice(from, to - from, last)
    this.runs += 1 - (to - from)
    if (firsts.length > LONGEST_BLOCK) {
      const half = firsts.length >> 1
      blocks.splice(place + 1, 0, { firsts: firsts.splice(half), lasts: lasts.splice(half) })
    }
    if (this.runs > LIMITS.numberRuns) this.runs -= blocks.shift()?.firsts.length ?? 0
    return last - first + 1 - held
  }

  /** The first block with a run that ends at or after the value, or else the last block. */
  private blockReaching(value: number): number {
    return firstWhere(this.blocks.length - 1, (place) => {
      const { lasts } = this.blocks[place]
      return lasts[lasts.length - 1] >= value
    })
  }
}

function runReaching(lasts: readonly number[], value: number): number {
  return firstWhere(lasts.length, (run) => lasts[run] >= value)
}
