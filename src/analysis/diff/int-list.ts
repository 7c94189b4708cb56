/** A list of 32-bit integers that starts small, since each connection has several. */
export class IntList {
  length = 0
  private numbers = new Int32Array(0)

  push(number: number): void {
    if (this.length === this.numbers.length) {
      const wider = new Int32Array(16 + Math.ceil(1.5 * this.length))
      wider.set(this.numbers)
      this.numbers = wider
    }
    this.numbers[this.length++] = number
  }

  all(): Int32Array {
    return this.numbers.subarray(0, this.length)
  }
}
