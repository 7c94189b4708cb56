// The world as places: each chunk and sub-chunk that a connection was sent, whichever packet or blob carried it.
import { ABSENT, ROOT, type Fields } from '../../model/field.ts'
import type { LayerRecord, Span } from '../../model/record.ts'
import type { ChunkFacts } from '../../protocols/game/content/chunk-facts.ts'
import { NO_PARTNER } from './align/stretch.ts'
import type { Both } from './difference.ts'
import { hashBytes, type Fingerprinter } from './fingerprint/fingerprinter.ts'
import { combine, hashText, highOf } from './fingerprint/hash.ts'
import { IntList } from './int-list.ts'
import { Meanings } from './meanings.ts'
import { placeText } from './naming.ts'
import type { FieldRule } from './rules/field-rule.ts'

/** Bytes in a packet. The hash of no bytes is 0. */
export interface StoredBytes extends Span {
  readonly packet: number
  readonly hash: number
}

/** One sending of a place. Its content is the bytes of its blob, if it has one, followed by its own bytes. */
export interface SentPlace extends StoredBytes {
  readonly dimension: number | null
  readonly x: number
  /** Null for what belongs to a whole chunk: its biomes, and the block entities that come with it. */
  readonly y: number | null
  readonly z: number
  readonly blob: string | undefined
  /** It has too few bytes for a chunk. Some servers send that to make the client drop a chunk. */
  readonly isBlank: boolean
  /** The group with its other fields, such as the height map, and their hash. ABSENT if it has none. */
  readonly row: number
  readonly fieldsHash: number
}

/** The fields that say where a place is and how it is carried. */
const CARRIER_FIELDS = ['x', 'y', 'z', 'dx', 'dy', 'dz', 'payload', 'data', 'blobs', 'blob_id', 'cache_enabled']
/** Stands for null among packed numbers. */
const NONE = -(2 ** 31)
const SUB_CHUNK_RESULTS = { success: 1, allAir: 6 }
const placeRules = new WeakMap<FieldRule, FieldRule>()

/** The rule for a place's other fields, given the rule of its packet. */
export function placeRule(root: FieldRule, row: number): FieldRule {
  const rule = row === ROOT ? root : root.child('entries')
  if (!placeRules.has(rule)) placeRules.set(rule, rule.without(CARRIER_FIELDS))
  return placeRules.get(rule) ?? rule
}

export class SentWorld {
  readonly blobs = new Map<string, StoredBytes>()
  /** The places, packed. As objects, those of two large captures would take 150 MB. */
  private readonly packed = new IntList()
  private readonly blobIds: (string | undefined)[] = []

  /** Every sending of a place, in order. Each call makes new objects. */
  places(): SentPlace[] {
    const numbers = this.packed.all()
    let at = 0
    const next = (): number => numbers[at++]
    const optional = (): number | null => (next() === NONE ? null : numbers[at - 1])
    const nextHash = (): number => next() * 2 ** 32 + (next() >>> 0)
    return this.blobIds.map((blob) => {
      const [packet, start, end, row, x, z] = [next(), next(), next(), next(), next(), next()]
      return {
        packet,
        start,
        end,
        row,
        x,
        z,
        y: optional(),
        dimension: optional(),
        isBlank: next() === 1,
        hash: nextHash(),
        fieldsHash: nextHash(),
        blob,
      }
    })
  }

  add(record: LayerRecord, facts: ChunkFacts, packet: number, root: FieldRule, fingerprinter: Fingerprinter): void {
    const fields = record.fields() as Fields
    const stored = ({ start, end }: Span): StoredBytes => {
      return { packet, start, end, hash: start === end ? 0 : hashBytes(record.bytes.subarray(start, end)) }
    }
    const addPlace = (
      [x, y, z]: readonly [number, number | null, number],
      span: Span,
      row: number,
      blob?: string,
    ): void => {
      if (row !== ABSENT) fingerprinter.add(new Meanings(fields), row, placeRule(root, row), 0)
      const { start, end, hash } = stored(span)
      const isBlank = y === null && blob === undefined && end - start <= 1 && facts.subChunks.length === 0
      const fieldsHash = fingerprinter.take().content
      const numbers = [packet, start, end, row, x, z, y ?? NONE, facts.dimension ?? NONE, Number(isBlank)]
      for (const number of [...numbers, highOf(hash), hash | 0, highOf(fieldsHash), fieldsHash | 0])
        this.packed.push(number)
      this.blobIds.push(blob)
    }

    if (facts.column !== null) {
      const { x, z, bottom } = facts.column
      const payload = spanOf(fields, fields.child('payload'))
      const subChunks = facts.subChunks.filter(({ blob, blocks }) => blob !== null || blocks?.isWhole)
      const rest = { start: subChunks.at(-1)?.blocks?.end ?? payload.start, end: payload.end }
      addPlace([x, null, z], rest, ROOT, facts.biomes[0]?.blob?.id)
      subChunks.forEach(({ blob, blocks }, index) => {
        addPlace([x, (bottom ?? 0) + index, z], blocks ?? spanOf(fields, ABSENT), ABSENT, blob?.id)
      })
    } else if (record.type.name === 'subchunk') {
      const entries = fields.child('entries')
      const origin = entries === ABSENT ? ROOT : fields.child('origin')
      for (const entry of entries === ABSENT ? [ROOT] : fields.children(entries)) {
        const result = fields.numberOf('result', entry) || fields.numberOf('request_result', entry)
        // Any other result says that the server has not loaded the place, so the run did not reach it.
        if (result !== SUB_CHUNK_RESULTS.success && result !== SUB_CHUNK_RESULTS.allAir) continue
        const at = (axis: string): number => fields.numberOf(axis, origin) + (fields.numberOf(`d${axis}`, entry) || 0)
        const blob = (result === SUB_CHUNK_RESULTS.success && fields.textOf('blob_id', entry)) || undefined
        const payload = Math.max(fields.child('payload', entry), fields.child('data', entry))
        addPlace([at('x'), at('y'), at('z')], spanOf(fields, payload), entry, blob)
      }
    } else {
      for (const blob of fields.children(fields.child('blobs'))) {
        this.blobs.set(fields.textOf('hash', blob), stored(spanOf(fields, fields.child('payload', blob))))
      }
    }
  }

  /** Where a place's content is. Null if the client had its blob in the cache, so that the capture lacks it. */
  piecesOf(place: SentPlace): StoredBytes[] | null {
    const blob = place.blob === undefined ? null : this.blobs.get(place.blob)
    return blob === undefined ? null : blob === null ? [place] : [blob, place]
  }

  /** A hash of a place's content and other fields. With `byBlobId`, a blob counts by its id and not by its bytes. */
  hashOf(place: SentPlace, byBlobId: boolean): number {
    const pieces = byBlobId ? null : this.piecesOf(place)
    const hashes = pieces?.map(({ hash }) => hash) ?? [hashText(place.blob ?? ''), place.hash]
    return hashes.reduce((all, hash) => (hash === 0 ? all : combine(all, hash)), place.fieldsHash)
  }
}

function spanOf(fields: Fields, row: number): Span {
  const end = row === ABSENT ? 0 : fields.end(row)
  return { start: end - (row === ABSENT ? 0 : (fields.bytes(row)?.length ?? 0)), end }
}

export interface PlaceMatch {
  /** Sendings of one place whose hashes differ. */
  readonly unequal: Both<SentPlace>[]
  readonly unmatched: Both<SentPlace[]>
  /** How many sendings have a partner. */
  readonly matched: number
}

/** Pairs the sendings of each place: first the equal ones, and then the rest in order. */
export function matchPlaces(
  worlds: Both<SentWorld>,
  places: Both<readonly SentPlace[]>,
  mayRepeat: (which: 'a' | 'b', place: SentPlace) => boolean,
): PlaceMatch {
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

/** The blocks that a run's server changed. A chunk that is sent later than in the other run may hold such a change already. */
export class BlockUpdates {
  /** For each position, the ids that it was set to. */
  private readonly blocks = new Map<string, Set<unknown>>()
  private readonly chunks = new Set<string>()
  /** Every id that any block was set to. */
  readonly ids = new Set<unknown>()

  see(record: LayerRecord): void {
    const fields = /^(update_(subchunk_)?block|block_entity_data)/.test(record.type.name) ? record.fields() : null
    if (fields === null) return
    for (const update of [ROOT, ...['blocks', 'extra'].flatMap((list) => fields.children(fields.child(list)))]) {
      const position = Math.max(fields.child('position', update), fields.child('coordinates', update))
      const text = placeText(fields, position)
      if (text === undefined) continue
      const id = fields.numberOf(update === ROOT ? 'block_runtime_id' : 'runtime_id', update)
      this.blocks.set(text, (this.blocks.get(text) ?? new Set()).add(Number.isNaN(id) ? null : id | 0))
      if (!Number.isNaN(id)) this.ids.add(id | 0)
      this.chunks.add(`${fields.numberOf('x', position) >> 4} ${fields.numberOf('z', position) >> 4}`)
    }
  }

  /** `position` is as in `(17, -62, 3)`. Without an id, any update of the block or its block entity counts. */
  hasSet(position: string, id?: unknown): boolean {
    const ids = this.blocks.get(position)
    return ids !== undefined && (id === undefined || ids.has(id))
  }

  hasChanged({ x, z }: SentPlace): boolean {
    return this.chunks.has(`${x} ${z}`)
  }
}
