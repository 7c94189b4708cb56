import type { Sketch } from '../fingerprint/fingerprinter.ts'

/**
 * What it costs to call one item a change of another. Two changes cost more than a removal and an addition, so an
 * equal item between those keeps its partner. With a tolerance, items that may turn out equal cost nothing.
 */
export function changeCost(a: Sketch, b: Sketch, haveSameIds: boolean, tolerance: number): number {
  const ids = haveSameIds ? 0 : 0.2
  const drift = Math.max(0, Math.abs(a.total - b.total) - tolerance)
  if (tolerance > 0) return ids + 0.7 * share(drift, 4 * tolerance)
  const eighths = bytesSet(a.left ^ b.left) + bytesSet(a.right ^ b.right)
  return 1 + ids + eighths / 12 + 0.05 * share(drift, 1)
}

/** From 0 to 1, and a half at `half`. */
function share(amount: number, half: number): number {
  return amount < Infinity ? amount / (amount + half) : 1
}

function bytesSet(word: number): number {
  return (
    Number(word >>> 24 !== 0) +
    Number((word & 0xff0000) !== 0) +
    Number((word & 0xff00) !== 0) +
    Number((word & 0xff) !== 0)
  )
}
