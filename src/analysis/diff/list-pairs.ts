// Which item of one list became which item of another.
import { pairEqual } from './align/any-order.ts'
import { alignInOrder } from './align/in-order.ts'
import { changeCost, NO_PARTNER } from './align/stretch.ts'
import { both, type Both, type Which } from './difference.ts'
import type { Fingerprint, Fingerprinter, Sketch } from './fingerprint/fingerprinter.ts'
import { combine, hashText } from './fingerprint/hash.ts'
import type { IdMap } from './id-map.ts'
import type { Meanings } from './meanings.ts'
import type { FieldRule } from './rules/field-rule.ts'

export interface ListSide {
  readonly packet: Meanings
  readonly fingerprinter: Fingerprinter
  /** The rows of the items. */
  readonly items: readonly number[]
}

type HashedItem = Sketch & { readonly hash: number; readonly key: number; readonly idHash: number }

const NO_KEY = -1

/** How an item of A relates to its partner. An item that is `renamed` is equal apart from its key. */
export interface ItemPair {
  readonly partner: number
  readonly is: 'equal' | 'renamed' | 'unknown'
}

/** For each item of A, its partner in B, if it has one. */
export function pairItems(
  lists: Both<ListSide>,
  rule: FieldRule,
  idMap: IdMap,
  tolerance: number,
): (ItemPair | undefined)[] {
  const { table } = rule
  if (table === null && lists.a.items.length === 1 && lists.b.items.length === 1) return [{ partner: 0, is: 'unknown' }]
  const pairs: (ItemPair | undefined)[] = lists.a.items.map(() => undefined)
  const taken = new Set<number>()
  const pair = (a: number, partner: number, is: ItemPair['is']): void => {
    pairs[a] = { partner, is }
    taken.add(partner)
  }
  const unpaired = (which: Which): number[] =>
    [...lists[which].items.keys()].filter((index) => (which === 'a' ? pairs[index] === undefined : !taken.has(index)))
  const hashed = both((which) =>
    lists[which].items.map((item) => hashItem(lists[which], item, rule, (ids) => idMap.hash(which, ids))),
  )
  const pairBy = (is: ItemPair['is'], valueOf: (item: HashedItem) => number): void => {
    const sides = both((which) => ({
      items: unpaired(which).filter((index) => valueOf(hashed[which][index]) !== NO_KEY),
      valueOf: (index: number) => valueOf(hashed[which][index]),
    }))
    pairEqual(sides.a, sides.b, (a, b) => pair(a, b, is))
  }

  if (table !== null) {
    pairBy('equal', ({ hash, key }) => combine(hash, key))
    pairBy('unknown', ({ key }) => key)
    if (!table.isState) pairBy('renamed', ({ hash, key }) => (key === NO_KEY ? NO_KEY : hash))
    if (!table.hasLooseKeys) return pairs
  }
  const rest = both(unpaired)
  const keys = both((which) => new Float64Array(rest[which].map((index) => hashed[which][index].hash)))
  const cost = (atA: number, atB: number): number => {
    const [a, b] = [hashed.a[rest.a[atA]], hashed.b[rest.b[atB]]]
    return a.hash === b.hash ? 0 : changeCost(a, b, a.idHash === b.idHash, tolerance)
  }
  alignInOrder(keys, cost).forEach((atB, atA) => atB === NO_PARTNER || pair(rest.a[atA], rest.b[atB], 'unknown'))
  return pairs
}

/** The hash of an entry of a table leaves out its key. */
function hashItem(
  side: ListSide,
  item: number,
  list: FieldRule,
  hashIds: (ids: Fingerprint['ids']) => number,
): HashedItem {
  const { packet, fingerprinter } = side
  const key = list.table === null && list.entries.size === 0 ? undefined : packet.keyOf(item, list)
  const isKeyed = list.table !== null && key !== undefined
  fingerprinter.add(packet, item, list.entry(key), 0, isKeyed ? packet.keyRowOf(item, list) : undefined)
  const { content, ids, digits, total } = fingerprinter.take()
  const idHash = hashIds(ids)
  return { hash: combine(content, idHash), key: isKeyed ? hashText(key) : NO_KEY, idHash, digits, total }
}
