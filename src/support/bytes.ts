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
