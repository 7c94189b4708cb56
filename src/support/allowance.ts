/**
 * Keeps a kind of work in proportion to the input. Each byte of input earns some, and what is not spent is saved, up
 * to a reserve that starts full. Ordinary traffic pays for itself, also after a bomb has emptied the reserve.
 */
export class Allowance {
  private saved: number

  constructor(
    private readonly reserve: number,
    private readonly perByte: number,
  ) {
    this.saved = reserve
  }

  get left(): number {
    return Math.floor(this.saved)
  }

  earn(bytes: number): void {
    this.saved = Math.min(this.saved + bytes * this.perByte, this.reserve)
  }

  spend(amount: number): void {
    this.saved = Math.max(this.saved - amount, 0)
  }
}
