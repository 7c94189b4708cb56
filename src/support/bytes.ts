/** Making an empty Buffer costs as much as reading a frame. */
export const NO_BYTES: Buffer = Buffer.alloc(0)

/** Rounded up to a multiple of four. */
export function padded(length: number): number {
  return length + (-length & 3)
}

/** Undoes the wraps of a counter of up to 32 bits: gives the number nearest to `near` that ends in these bits. */
export function widen(value: number, near: number, bits: number): number {
  return near + (((value - near) << (32 - bits)) >> (32 - bits))
}

/** Makes copies in one reused buffer. A new Buffer for each chunk packet keeps the garbage collector busy. */
export class ReusedBuffer {
  private buffer = NO_BYTES

  /** The bytes are borrowed until the next call, and hold what that buffer held before. */
  take(length: number): Buffer {
    if (length > this.buffer.length) this.buffer = Buffer.allocUnsafeSlow(Math.max(length, 2 * this.buffer.length))
    return this.buffer.subarray(0, length)
  }

  copyOf(bytes: Buffer): Buffer {
    const copy = this.take(bytes.length)
    copy.set(bytes)
    return copy
  }
}
