import { pairEqual, pairNearest, type Candidates } from './align/any-order.ts'
import { changeCost, NO_PARTNER } from './align/stretch.ts'
import { alignInOrder } from './align/in-order.ts'
import type { Both, Which } from './difference.ts'
import type { IdMap } from './id-map.ts'
import type { FoundId, Sketch } from './fingerprint/fingerprinter.ts'
import { combine, hashText } from './fingerprint/hash.ts'
import type { PacketRule } from './rules/rules.ts'
import type { Transcript } from './transcript.ts'

/** One sequence of one side. */
export interface Track {
  readonly transcript: Transcript
  readonly packets: readonly number[]
}

/** A packet of each side, or NO_PARTNER. */
export interface AlignedPair {
  readonly a: number
  readonly b: number
  /** Their hashes are equal. If not, the packets may still be equal within the tolerance. */
  readonly isEqual: boolean
  /** The packets are equal, but come at different points of the sequence. */
  readonly isMoved?: boolean
}

const CHANGED_PAIR_VOTE = 2 ** -10

/** The working state of a track during alignment. An item is an index into its packets. */
class Items {
  readonly rules: PacketRule[]
  readonly ids: Float64Array
  readonly keys: Float64Array
  readonly partners: Int32Array
  /** 1 for each item that may come in any order. */
  readonly isUnordered: Uint8Array

  constructor(
    readonly track: Track,
    which: Which,
    idMap: IdMap,
  ) {
    const { transcript, packets } = track
    const { table } = transcript
    this.rules = packets.map((packet) => transcript.ruleOf(packet))
    this.ids = new Float64Array(packets.map((packet) => idMap.hash(which, table.idsOf(packet))))
    this.keys = this.ids.map((ids, item) => combine(table.content(packets[item]), ids))
    this.partners = new Int32Array(packets.length).fill(NO_PARTNER)
    this.isUnordered = new Uint8Array(packets.length)
  }

  sketch(item: number): Sketch {
    return this.track.transcript.table.sketch(this.track.packets[item])
  }

  idsOf(item: number): readonly FoundId[] {
    return this.track.transcript.table.idsOf(this.track.packets[item])
  }

  /** A hash of the chunk or the request that the packet is about, or 0. */
  subject(item: number): number {
    const { pairsAs, variant } = this.rules[item]
    const request = this.track.transcript.answers.get(this.track.packets[item])?.request
    if (request !== undefined) return hashText(`${pairsAs} ${request}`)
    return variant === 'placed' ? combine(hashText(pairsAs), this.sketch(item).digits) : 0
  }

  where(test: (item: number) => boolean): number[] {
    const items: number[] = []
    for (let item = 0; item < this.keys.length; item++) if (test(item)) items.push(item)
    return items
  }

  unreliableKeys(): number[] {
    const { transcript, packets } = this.track
    return this.where((item) => transcript.unreliable.has(packets[item])).map((item) => this.keys[item])
  }

  unpaired(onlyUnordered: boolean): number[] {
    return this.where((item) => this.partners[item] === NO_PARTNER && (!onlyUnordered || this.isUnordered[item] === 1))
  }

  byName(items: readonly number[]): Map<string, Candidates> {
    const piles = new Map<string, Candidates & { items: number[] }>()
    for (const item of items) {
      const pile = piles.get(this.rules[item].pairsAs) ?? { items: [], valueOf: (other) => this.sketch(other).total }
      piles.set(this.rules[item].pairsAs, pile)
      pile.items.push(item)
    }
    return piles
  }
}

/** Which packet of one sequence became which. Ids count as far as the IdMap knows them. */
export class Alignment {
  private readonly a: Items
  private readonly b: Items
  /** The items of A that were moved. */
  private readonly moved = new Set<number>()

  constructor(
    tracks: Both<Track>,
    private readonly tolerance: number,
    idMap: IdMap,
  ) {
    const a = (this.a = new Items(tracks.a, 'a', idMap))
    const b = (this.b = new Items(tracks.b, 'b', idMap))
    // What one side sent unreliably has no order on the other side either, whatever carried it there.
    const unreliable = new Set([...a.unreliableKeys(), ...b.unreliableKeys()])
    for (const { isUnordered, rules, keys } of [a, b]) {
      rules.forEach((rule, item) => (isUnordered[item] = Number(rule.isUnordered || unreliable.has(keys[item]))))
    }
    const byKey = (side: Items): Candidates => ({ items: side.unpaired(true), valueOf: (item) => side.keys[item] })
    pairEqual(byKey(a), byKey(b), (first, second) => this.pair(first, second))
    // Next comes the packet that is about the same chunk, or that answers the same request.
    const bySubject = (side: Items): Candidates => {
      const subjects = new Map(side.unpaired(true).map((item) => [item, side.subject(item)]))
      return {
        items: [...subjects.keys()].filter((item) => subjects.get(item) !== 0),
        valueOf: (item) => subjects.get(item) ?? 0,
      }
    }
    pairEqual(bySubject(a), bySubject(b), (first, second) => this.pair(first, second))
    this.pairOrdered()
    this.pairUnordered(a.unpaired(true), b.unpaired(true))
    this.pairUnordered(a.unpaired(true), b.unpaired(false))
    this.pairUnordered(a.unpaired(false), b.unpaired(true))
  }

  /**
   * Each pair of packets votes for matching its ids. An ambiguous pair, one of several equal packets, votes only as
   * a last resort. Returns false if such a vote was held back.
   */
  vote(idMap: IdMap, isLastResort: boolean): boolean {
    const { a, b } = this
    const ambiguous = new Set([a, b].flatMap((side) => side.unpaired(false).map((item) => side.keys[item])))
    const unorderedKeys = new Set<number>()
    for (const item of a.where((other) => a.isUnordered[other] === 1)) {
      if (unorderedKeys.has(a.keys[item])) ambiguous.add(a.keys[item])
      unorderedKeys.add(a.keys[item])
    }
    let haveAllVoted = true
    a.partners.forEach((partner, item) => {
      const ids = partner === NO_PARTNER ? [] : a.idsOf(item)
      if (ids.length === 0) return
      const key = a.keys[item]
      if (ambiguous.has(key) && !isLastResort) haveAllVoted = false
      else idMap.vote(ids, b.idsOf(partner), key === b.keys[partner] ? a.rules[item].authority || 1 : CHANGED_PAIR_VOTE)
    })
    return haveAllVoted
  }

  /** Pairs equal packets that the ordered alignment could not pair. A unique packet also leaves an unequal partner for its equal. */
  findMoves(): this {
    const { a, b } = this
    const leftOver = (side: Items, other: Items): Candidates => {
      const unequal = side.where((item) => side.keys[item] !== other.keys[side.partners[item]])
      const seen = new Map<number, number>()
      if (unequal.length > 0) for (const key of side.keys) seen.set(key, (seen.get(key) ?? 0) + 1)
      const isUnique = (item: number): boolean => this.tolerance === 0 && seen.get(side.keys[item]) === 1
      const items = unequal.filter((item) => side.partners[item] === NO_PARTNER || isUnique(item))
      return { items, valueOf: (item) => side.keys[item] }
    }
    pairEqual(leftOver(a, b), leftOver(b, a), (first, second) => {
      if (a.partners[first] !== NO_PARTNER) b.partners[a.partners[first]] = NO_PARTNER
      if (b.partners[second] !== NO_PARTNER) a.partners[b.partners[second]] = NO_PARTNER
      this.pair(first, second)
      this.moved.add(first)
    })
    return this
  }

  /** Every packet of both sides, in A's order. */
  *steps(): Generator<AlignedPair> {
    const { a, b } = this
    let next = 0
    function* addedBefore(end: number): Generator<AlignedPair> {
      for (; next < end; next++) {
        if (b.partners[next] === NO_PARTNER) yield { a: NO_PARTNER, b: b.track.packets[next], isEqual: false }
      }
    }
    for (let item = 0; item < a.partners.length; item++) {
      const partner = a.partners[item]
      const packet = a.track.packets[item]
      if (partner === NO_PARTNER) yield { a: packet, b: NO_PARTNER, isEqual: false }
      else if (this.moved.has(item)) yield { a: packet, b: b.track.packets[partner], isEqual: true, isMoved: true }
      else {
        if (next === partner) next++
        else if (a.isUnordered[item] === 0 && b.isUnordered[partner] === 0) yield* addedBefore(partner)
        yield { a: packet, b: b.track.packets[partner], isEqual: a.keys[item] === b.keys[partner] }
      }
    }
    yield* addedBefore(b.partners.length)
  }

  private pairOrdered(): void {
    const [first, second] = [this.a, this.b].map((side) => side.where((item) => side.isUnordered[item] === 0))
    // Within a tolerance, a packet that is exactly equal is no better a partner than its neighbours.
    const isInexact = (side: Items, item: number): boolean => this.tolerance > 0 && side.rules[item].mayHoldFloats
    const keysOf = (side: Items, items: readonly number[], sign: number): Float64Array =>
      new Float64Array(items.map((item) => (isInexact(side, item) ? sign * (item + 0.5) : side.keys[item])))
    const keys = { a: keysOf(this.a, first, 1), b: keysOf(this.b, second, -1) }
    alignInOrder(keys, (atA, atB) => this.cost(first[atA], second[atB])).forEach((atB, atA) => {
      if (atB !== NO_PARTNER) this.pair(first[atA], second[atB])
    })
  }

  private pairUnordered(first: readonly number[], second: readonly number[]): void {
    const piles = this.b.byName(second)
    for (const [name, pile] of this.a.byName(first)) {
      const other = piles.get(name)
      if (other !== undefined) pairNearest(pile, other, this.cost.bind(this), this.pair.bind(this))
    }
  }

  private cost(first: number, second: number): number {
    const { a, b } = this
    if (a.rules[first].pairsAs !== b.rules[second].pairsAs) return Infinity
    if (a.keys[first] === b.keys[second]) return 0
    return changeCost(a.sketch(first), b.sketch(second), a.ids[first] === b.ids[second], this.tolerance)
  }

  private pair(first: number, second: number): void {
    this.a.partners[first] = second
    this.b.partners[second] = first
  }
}
