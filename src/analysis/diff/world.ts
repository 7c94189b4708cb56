// The world as places: each chunk and sub-chunk that a connection was sent, whichever packet or blob carried it.
import { ABSENT, ROOT, type Fields } from '../../model/field.ts'
import type { LayerRecord, Span } from '../../model/record.ts'
import type { ChunkFacts } from '../../protocols/game/content/chunk-facts.ts'
import type { Fingerprinter } from './fingerprint/fingerprinter.ts'
import { combine, hashBytes, hashText, highOf } from './fingerprint/hash.ts'
import { IntList } from './int-list.ts'
import { Meanings } from './meanings.ts'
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
      for (const entry of entries === ABSENT ? [ROOT] : fields.children(entries)) {
        const result = fields.numberOf('result', entry) || fields.numberOf('request_result', entry)
        // Any other result says that the server has not loaded the place, so the run did not reach it.
        if (result !== SUB_CHUNK_RESULTS.success && result !== SUB_CHUNK_RESULTS.allAir) continue
        const blob = (result === SUB_CHUNK_RESULTS.success && fields.textOf('blob_id', entry)) || undefined
        const payload = Math.max(fields.child('payload', entry), fields.child('data', entry))
        addPlace(subChunkPosition(fields, entry), spanOf(fields, payload), entry, blob)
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

/** The position of an entry of a `subchunk` packet. In the oldest layout the packet is the one entry, and `entry` is ROOT. */
export function subChunkPosition(fields: Fields, entry: number): [x: number, y: number, z: number] {
  const origin = entry === ROOT ? ROOT : fields.child('origin')
  const at = (axis: string): number => fields.numberOf(axis, origin) + (fields.numberOf(`d${axis}`, entry) || 0)
  return [at('x'), at('y'), at('z')]
}

function spanOf(fields: Fields, row: number): Span {
  const end = row === ABSENT ? 0 : fields.end(row)
  return { start: end - (row === ABSENT ? 0 : (fields.bytes(row)?.length ?? 0)), end }
}
