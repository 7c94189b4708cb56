import { pairEqualItems } from './equal-items.ts'
import { NO_PARTNER, stretchesBetween, type Keys, type PairCost, type Stretch } from './stretch.ts'

const WINDOW = 64

/** For each item of A, its equal or changed partner in B. No two pairs cross. */
export function alignInOrder(keys: Keys, cost: PairCost): Int32Array {
  const { a, b } = keys
  const partners = new Int32Array(a.length).fill(NO_PARTNER)
  const whole = { aStart: 0, aEnd: a.length, bStart: 0, bEnd: b.length }
  pairEqualItems(keys, whole, partners)
  // In a run of equal items Myers may pair any with any, and so split a change into a removal and an addition.
  const isFixed = (atA: number, atB: number): boolean => !isInRun(a, atA) && !isInRun(b, atB)
  for (const span of stretchesBetween(partners, whole, isFixed)) {
    let pairs = 0
    for (let at = span.aStart; at < span.aEnd; at++) if (partners[at] !== NO_PARTNER) pairs++
    if (pairs === Math.min(span.aEnd - span.aStart, span.bEnd - span.bStart)) continue
    partners.fill(NO_PARTNER, span.aStart, span.aEnd)
    pairCheapest(span, cost, partners)
  }
  return partners
}

function isInRun(keys: Float64Array, at: number): boolean {
  return (at > 0 && keys[at] === keys[at - 1]) || (at + 1 < keys.length && keys[at] === keys[at + 1])
}

/** The cheapest edit script, found a window at a time. Only the first half of each window is trusted. */
function pairCheapest({ aStart, aEnd, bStart, bEnd }: Stretch, cost: PairCost, partners: Int32Array): void {
  while (aStart < aEnd && bStart < bEnd) {
    const rows = Math.min(aEnd - aStart, Math.max(WINDOW, Math.floor(WINDOW ** 2 / (bEnd - bStart))))
    const columns = Math.min(bEnd - bStart, Math.max(WINDOW, Math.floor(WINDOW ** 2 / rows)))
    const width = columns + 1
    // The cost from each cell to the window's far corner.
    const rest = new Float64Array((rows + 1) * width)
    for (let row = rows; row >= 0; row--) {
      for (let column = columns, at = row * width + columns; column >= 0; column--, at--) {
        if (row === rows || column === columns) rest[at] = rows - row + columns - column
        else {
          const paired = rest[at + width + 1] + cost(aStart + row, bStart + column)
          rest[at] = Math.min(paired, rest[at + width] + 1, rest[at + 1] + 1)
        }
      }
    }
    const trustedRows = aStart + rows === aEnd ? rows : rows / 2
    const trustedColumns = bStart + columns === bEnd ? columns : columns / 2
    let row = 0
    let column = 0
    while (row < trustedRows && column < trustedColumns) {
      const at = row * width + column
      if (rest[at] === rest[at + width + 1] + cost(aStart + row, bStart + column)) {
        partners[aStart + row++] = bStart + column++
      } else if (rest[at + width] === rest[at + 1]) {
        // On a tie, skip an item of the side that has more items left.
        if (aEnd - aStart - row >= bEnd - bStart - column) row++
        else column++
      } else if (rest[at + width] < rest[at + 1]) row++
      else column++
    }
    aStart += row
    bStart += column
  }
}
