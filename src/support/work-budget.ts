/**
 * A work limit that scales with the input's size: a token bucket that starts full and is refilled by each byte read.
 * Ordinary traffic refills more than it spends, so it is read in full even after a bomb has emptied the bucket.
 */
export class WorkBudget {
  private available: number

  constructor(
    private readonly capacity: number,
    private readonly perByte: number,
  ) {
    this.available = capacity
  }

  get left(): number {
    return Math.floor(this.available)
  }

  refill(bytesRead: number): void {
    this.available = Math.min(this.available + bytesRead * this.perByte, this.capacity)
  }

  /** Work that cost more than was left becomes a debt, which later input has to pay off. */
  spend(amount: number): void {
    this.available -= amount
  }
}
