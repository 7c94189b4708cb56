/** A priority queue by sequence number, with look-up by number. No step takes more than logarithmic time. */
export class ReorderQueue<Value> {
  private readonly values = new Map<number, Value>()
  /** A binary heap. A number that was taken from the middle stays until it comes to the top. */
  private readonly heap: number[] = []

  /** Infinity if nothing waits. */
  get lowest(): number {
    if (this.values.size === 0) this.heap.length = 0
    while (this.heap.length > 0 && !this.values.has(this.heap[0])) this.pop()
    return this.heap.length > 0 ? this.heap[0] : Infinity
  }

  get(number: number): Value | undefined {
    return this.values.get(number)
  }

  add(number: number, value: Value): void {
    const { heap } = this
    this.values.set(number, value)
    let at = heap.length
    for (; at > 0 && heap[(at - 1) >> 1] > number; at = (at - 1) >> 1) heap[at] = heap[(at - 1) >> 1]
    heap[at] = number
  }

  take(number: number): Value | undefined {
    const value = this.values.get(number)
    this.values.delete(number)
    return value
  }

  /** Takes the lowest, unless its number is above `highest`. */
  takeUpTo(highest: number): Value | undefined {
    const { lowest } = this
    return lowest <= highest ? this.take(lowest) : undefined
  }

  private pop(): void {
    const { heap } = this
    const size = heap.length - 1
    const moved = heap[size]
    let at = 0
    for (let child = 1; child < size; at = child, child = 2 * at + 1) {
      if (child + 1 < size && heap[child + 1] < heap[child]) child++
      if (heap[child] >= moved) break
      heap[at] = heap[child]
    }
    heap[at] = moved
    heap.pop()
  }
}
