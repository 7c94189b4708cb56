import { LIMITS } from '../../support/limits.ts'

/** A longer or negative round trip can only come from a wrong timestamp. */
const LONGEST_SECONDS = 60

/** Round-trip times in seconds. On a long connection, the median is taken from evenly spaced samples. */
export class RoundTrips {
  count = 0
  least = Infinity
  most = 0
  private kept: number[] = []
  private stride = 1

  add(seconds: number): void {
    if (!(seconds >= 0 && seconds <= LONGEST_SECONDS)) return
    this.least = Math.min(this.least, seconds)
    this.most = Math.max(this.most, seconds)
    if (this.count++ % this.stride !== 0) return
    if (this.kept.push(seconds) < LIMITS.roundTrips) return
    this.kept = this.kept.filter((_, index) => index % 2 === 0)
    this.stride *= 2
  }

  get median(): number {
    return Float64Array.from(this.kept).sort()[(this.kept.length - 1) >> 1]
  }
}
