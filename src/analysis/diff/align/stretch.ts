/** Of an item that is only on one side. */
export const NO_PARTNER = -1

/** Equal items have equal keys. */
export interface Keys {
  readonly a: Float64Array
  readonly b: Float64Array
}

/** A stretch of both sequences. The ends are not part of it. */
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
