import { LIMITS } from './limits.ts'

/** What a held piece costs beyond its own bytes: its Buffer, its entry in a table and its frame's stamp. */
export const PIECE_OVERHEAD = 512
const MOST_SPARES = 64
const LONGEST_SPARE = 1500

/** A budget for bytes that wait in reassembly and ordering tables. */
export class HeldBytes {
  private total = 0
  private readonly spares: Buffer[] = []

  constructor(private readonly limit: number = LIMITS.heldBytes) {}

  /** Whoever has just added to an exhausted budget gives something up, and reports it. */
  get exhausted(): boolean {
    return this.total > this.limit
  }

  /** Enough has been given up that the budget will not be exhausted again at once. */
  get hasRoom(): boolean {
    return this.total < this.limit / 2
  }

  /** Copies borrowed bytes, and counts the copy until `release`. */
  copy(bytes: Buffer): Buffer {
    this.total += bytes.length + PIECE_OVERHEAD
    // A slice of Node's pool would keep all of its 8 KiB alive, however small it is.
    const copy =
      (this.spares.at(-1)?.length === bytes.length && this.spares.pop()) || Buffer.allocUnsafeSlow(bytes.length)
    copy.set(bytes)
    return copy
  }

  release(copy: Buffer): void {
    this.total -= copy.length + PIECE_OVERHEAD
  }

  /** Releases a copy that nobody reads again. Full frames are all of one length, and reuse saves 1.5 µs on each. */
  recycle(copy: Buffer): void {
    this.release(copy)
    if (copy.length > LONGEST_SPARE || this.spares.length === MOST_SPARES) return
    if (this.spares.length > 0 && this.spares[0].length < copy.length) this.spares.length = 0
    if (this.spares.length === 0 || this.spares[0].length === copy.length) this.spares.push(copy)
  }
}
