/** Making an empty Buffer costs as much as reading a frame. */
export const NO_BYTES: Buffer = Buffer.alloc(0)

/** Rounded up to a multiple of four. */
export function padded(length: number): number {
  return length + (-length & 3)
}
