/** Undoes the wraps of a counter of up to 32 bits: gives the number nearest to `near` that ends in these bits. */
export function widen(value: number, near: number, bits: number): number {
  return near + (((value - near) << (32 - bits)) >> (32 - bits))
}
