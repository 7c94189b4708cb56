const BLOCK_BITS = 16
const BLOCK = 1 << BLOCK_BITS

/** A list of millions of numbers. It grows by blocks outside the heap, so it is never copied or scanned for garbage. */
export class NumberList {
  length = 0
  private readonly blocks: (Uint32Array | Float64Array)[] = []

  push(value: number): void {
    const [block, place] = [this.length >> BLOCK_BITS, this.length++ % BLOCK]
    this.blocks[block] ??= new Uint32Array(BLOCK)
    if (value !== value >>> 0 && this.blocks[block] instanceof Uint32Array) {
      this.blocks[block] = Float64Array.from(this.blocks[block])
    }
    this.blocks[block][place] = value
  }

  at(index: number): number {
    return this.blocks[index >> BLOCK_BITS][index % BLOCK]
  }

  /** The indexes that hold this value. */
  indexesOf(value: number): number[] {
    const found: number[] = []
    this.blocks.forEach((numbers, block) => {
      for (let at = numbers.indexOf(value); at !== -1; at = numbers.indexOf(value, at + 1)) {
        if (block * BLOCK + at < this.length) found.push(block * BLOCK + at)
      }
    })
    return found
  }
}
