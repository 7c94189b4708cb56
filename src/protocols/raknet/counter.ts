import { widen } from '../../support/bytes.ts'

const BITS = 24
/** A longer leap is more likely a damaged number than a real one, and must not drag the counter along. */
const LONGEST_STEP = 2 ** 20

/** Follows a 24-bit counter past its wraps, so that its values can be compared as plain numbers. */
export class WrappingCounter {
  /** Null until the first value. */
  highest: number | null = null

  /** The number nearest to the highest so far that ends in these bits. */
  widen(value: number): number {
    return widen(value, this.highest ?? value, BITS)
  }

  advance(value: number): number {
    const wide = this.widen(value)
    if (this.highest === null || (wide > this.highest && wide < this.highest + LONGEST_STEP)) this.highest = wide
    return wide
  }
}
