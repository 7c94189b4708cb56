import type { Sketch } from '../fingerprint/fingerprinter.ts'

/** The partner of an item that only one side has. */
export const NO_PARTNER = -1

/** Equal items have equal keys. */
export interface Keys {
  readonly a: Float64Array
  readonly b: Float64Array
}

/** A stretch of both sequences. The end indexes are exclusive. */
export interface Stretch {
  readonly aStart: number
  readonly aEnd: number
  readonly bStart: number
  readonly bEnd: number
}

/** From 0 to below 2, which is the cost of a removal and an addition. Infinity if one cannot have become the other. */
export type PairCost = (a: number, b: number) => number

/** The stretches between the pairs that `isFixed` accepts, if they have items on both sides. */
export function stretchesBetween(
  partners: Int32Array,
  whole: Stretch,
  isFixed: (a: number, b: number) => boolean = () => true,
): Stretch[] {
  const spans: Stretch[] = []
  let { aStart, bStart } = whole
  for (let aEnd = aStart; aEnd <= whole.aEnd; aEnd++) {
    const bEnd = aEnd === whole.aEnd ? whole.bEnd : partners[aEnd]
    if (aEnd < whole.aEnd && (bEnd === NO_PARTNER || !isFixed(aEnd, bEnd))) continue
    if (aStart < aEnd && bStart < bEnd) spans.push({ aStart, aEnd, bStart, bEnd })
    aStart = aEnd + 1
    bStart = bEnd + 1
  }
  return spans
}

/**
 * What it costs to call one item a change of another. Two changes cost more than a removal and an addition, so an
 * equal item between those keeps its partner. With a tolerance, items that may turn out equal cost nothing.
 */
export function changeCost(a: Sketch, b: Sketch, haveSameIds: boolean, tolerance: number): number {
  const ids = haveSameIds ? 0 : 0.2
  const drift = Math.max(0, Math.abs(a.total - b.total) - tolerance)
  if (tolerance > 0) return ids + 0.7 * share(drift, 4 * tolerance)
  const eighths = digitsSet(a.digits ^ b.digits)
  return 1 + ids + eighths / 12 + 0.05 * share(drift, 1)
}

/** From 0 to 1, and a half at `half`. */
function share(amount: number, half: number): number {
  return amount < Infinity ? amount / (amount + half) : 1
}

/** How many of the word's eight hex digits are not zero. */
function digitsSet(word: number): number {
  let set = 0
  for (let rest = word; rest !== 0; rest >>>= 4) set += Math.sign(rest & 0xf)
  return set
}
