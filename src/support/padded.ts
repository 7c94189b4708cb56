/** Rounded up to a multiple of four. */
export function padded(length: number): number {
  return length + (-length & 3)
}
