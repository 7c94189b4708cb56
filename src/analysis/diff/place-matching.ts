// Pairs the chunks and sub-chunks that two connections were sent by their places, whatever their order.
import { CHUNK_PACKETS } from '../../protocols/game/content/chunk-packets.ts'
import { NO_PARTNER } from './align/stretch.ts'
import { both, otherSide, type Both } from './difference.ts'
import { combine } from './fingerprint/hash.ts'
import type { Rules } from './rules/rules.ts'
import type { Transcript } from './transcript.ts'
import type { SentPlace, SentWorld, StoredBytes } from './world.ts'

export interface PlaceMatch {
  /** Sendings of one place whose hashes differ. */
  readonly unequal: Both<SentPlace>[]
  readonly unmatched: Both<SentPlace[]>
  /** All the chunks, or all the sub-chunks, of one side, if the other side was sent none. */
  readonly oneSided: Both<SentPlace[]>
  /** How many sendings have a partner. */
  readonly matched: number
  /** How many sendings both sides have together, and how many packets carried them and their blobs. */
  readonly sendings: number
  readonly packets: number
}

export const NO_PLACES: PlaceMatch = {
  unequal: [],
  unmatched: { a: [], b: [] },
  oneSided: { a: [], b: [] },
  matched: 0,
  sendings: 0,
  packets: 0,
}

/** The last match of each world of side A. `--learn` compares a pair many times, mostly with the same rules for chunks. */
const lastMatches = new WeakMap<
  SentWorld,
  { readonly other: SentWorld; readonly key: string; readonly match: PlaceMatch }
>()

/** Matches the places of the packets that the rules compare by place. */
export function comparePlaces(transcripts: Both<Transcript>, worlds: Both<SentWorld>, rules: Rules): PlaceMatch {
  const chunkRules = [...CHUNK_PACKETS.keys()].map((name) => rules.of(name, 'placed'))
  const key = chunkRules.map(({ method, mayRepeat }) => `${method} ${mayRepeat}`).join()
  const last = lastMatches.get(worlds.a)
  if (last?.other === worlds.b && last.key === key) return last.match

  let packets = 0
  const sent = both((which) => {
    const isByPlace = ({ packet }: StoredBytes): boolean => transcripts[which].ruleOf(packet).method === 'place'
    const places = worlds[which].places().filter(isByPlace)
    const blobs = [...worlds[which].blobs.values()].filter(isByPlace)
    packets += new Set([...places, ...blobs].map(({ packet }) => packet)).size
    return places
  })
  const paired = pairSendings(worlds, sent, (which, { packet }) => transcripts[which].ruleOf(packet).mayRepeat)
  const oneSided = both((which) => {
    const kinds = new Set(sent[otherSide(which)].map(({ y }) => y === null))
    return paired.unmatched[which].filter(({ y }) => !kinds.has(y === null))
  })
  const match = { ...paired, oneSided, sendings: sent.a.length + sent.b.length, packets }
  lastMatches.set(worlds.a, { other: worlds.b, key, match })
  return match
}

/** Pairs the sendings of each place: first the equal ones, and then the rest in order. */
function pairSendings(
  worlds: Both<SentWorld>,
  places: Both<readonly SentPlace[]>,
  mayRepeat: (which: 'a' | 'b', place: SentPlace) => boolean,
): Pick<PlaceMatch, 'unequal' | 'unmatched' | 'matched'> {
  const byPlace = new Map<number, Both<SentPlace[]>>()
  for (const which of ['a', 'b'] as const) {
    for (const place of places[which]) {
      const key = combine(
        combine(place.x, place.z),
        combine(place.y ?? 2 ** 31 + Number(place.isBlank), place.dimension ?? 0),
      )
      const sendings = byPlace.get(key) ?? { a: [], b: [] }
      byPlace.set(key, sendings)
      const isRepeat = (earlier: SentPlace): boolean =>
        worlds[which].hashOf(earlier, false) === worlds[which].hashOf(place, false)
      if (!mayRepeat(which, place) || !sendings[which].slice(-NEAR_SENDINGS).some(isRepeat)) sendings[which].push(place)
    }
  }
  const areEqual = (a: SentPlace, b: SentPlace): boolean => {
    const byBlobId = worlds.a.piecesOf(a) === null || worlds.b.piecesOf(b) === null
    return worlds.a.hashOf(a, byBlobId) === worlds.b.hashOf(b, byBlobId)
  }
  const match = {
    unequal: [] as Both<SentPlace>[],
    unmatched: { a: [] as SentPlace[], b: [] as SentPlace[] },
    matched: 0,
  }
  for (const { a, b } of byPlace.values()) {
    match.matched += Math.min(a.length, b.length)
    const waiting = b.toReversed()
    const left = a.filter((place) => {
      const near = waiting.slice(-NEAR_SENDINGS).findLastIndex((other) => areEqual(place, other))
      return near === NO_PARTNER || waiting.splice(Math.max(0, waiting.length - NEAR_SENDINGS) + near, 1).length === 0
    })
    for (const place of left) {
      const other = waiting.pop()
      if (other === undefined) match.unmatched.a.push(place)
      else match.unequal.push({ a: place, b: other })
    }
    for (const place of waiting) match.unmatched.b.push(place)
  }
  return { ...match, unmatched: { a: withoutParts(match.unmatched.a), b: withoutParts(match.unmatched.b) } }
}

/** How many sendings of one place are searched for an equal one. */
const NEAR_SENDINGS = 16

/** A chunk that only one run has is one place, however many sub-chunks came in its packet. */
function withoutParts(places: readonly SentPlace[]): SentPlace[] {
  const wholeChunks = new Set(places.filter(({ y }) => y === null).map(({ packet }) => packet))
  return places.filter(({ y, packet }) => y === null || !wholeChunks.has(packet)).sort((a, b) => a.packet - b.packet)
}
