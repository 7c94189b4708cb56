// Myers' algorithm takes time in the square of the number of edits, so it is given a limit on the edits.
import { diffArrays } from 'diff'
import { firstWhere } from '../../../support/binary-search.ts'
import { stretchesBetween, type Keys, type Stretch } from './stretch.ts'

const MOST_EDITS = 1000
const EDITS_PER_ROOT_OF_LENGTH = 8
const ANCHOR_ROUNDS = 3
const REPEATED = -1

/** Pairs equal items, in order. A stretch with many edits and no unique item stays unpaired. */
export function pairEqualItems(keys: Keys, span: Stretch, partners: Int32Array, round: number = 0): void {
  const { a, b } = keys
  let { aStart, aEnd, bStart, bEnd } = span
  while (aStart < aEnd && bStart < bEnd && a[aStart] === b[bStart]) partners[aStart++] = bStart++
  while (aStart < aEnd && bStart < bEnd && a[aEnd - 1] === b[bEnd - 1]) partners[--aEnd] = --bEnd
  if (aStart === aEnd || bStart === bEnd) return
  const middle = { aStart, aEnd, bStart, bEnd }
  if (pairByMyers(keys, middle, partners) || round === ANCHOR_ROUNDS || !pairAnchors(keys, middle, partners)) return
  for (const between of stretchesBetween(partners, middle)) pairEqualItems(keys, between, partners, round + 1)
}

function pairByMyers({ a, b }: Keys, { aStart, aEnd, bStart, bEnd }: Stretch, partners: Int32Array): boolean {
  const length = aEnd - aStart + bEnd - bStart
  const maxEditLength = Math.min(MOST_EDITS, Math.ceil(EDITS_PER_ROOT_OF_LENGTH * Math.sqrt(length)))
  // Without a comparator, the library first builds sets of both sides, which took a quarter of a comparison.
  const comparator = (first: number, second: number): boolean => first === second
  const runs = diffArrays([...a.subarray(aStart, aEnd)], [...b.subarray(bStart, bEnd)], { maxEditLength, comparator })
  for (const { added, removed, count } of runs ?? []) {
    if (added) bStart += count
    else if (removed) aStart += count
    else for (let left = count; left > 0; left--) partners[aStart++] = bStart++
  }
  return runs !== undefined
}

/** Patience diff: of the items that occur once on each side, the longest chain that is in order on both. */
function pairAnchors({ a, b }: Keys, { aStart, aEnd, bStart, bEnd }: Stretch, partners: Int32Array): boolean {
  const inA = placesOf(a, aStart, aEnd)
  const inB = placesOf(b, bStart, bEnd)
  interface Link {
    readonly a: number
    readonly b: number
    readonly before: Link | undefined
  }
  // For each length, the chain that ends earliest in B.
  const chains: Link[] = []
  for (const [key, atA] of inA) {
    const atB = inB.get(key) ?? REPEATED
    if (atA === REPEATED || atB === REPEATED) continue
    const shorter = firstWhere(chains.length, (at) => chains[at].b >= atB)
    chains[shorter] = { a: atA, b: atB, before: shorter === 0 ? undefined : chains[shorter - 1] }
  }
  for (let link = chains.at(-1); link !== undefined; link = link.before) partners[link.a] = link.b
  return chains.length > 0
}

function placesOf(keys: Float64Array, start: number, end: number): Map<number, number> {
  const places = new Map<number, number>()
  for (let at = start; at < end; at++) places.set(keys[at], places.has(keys[at]) ? REPEATED : at)
  return places
}
