// What differs between two sendings of one place.
import { ABSENT, type Fields } from '../../model/field.ts'
import type { LayerRecord } from '../../model/record.ts'
import { openPayload } from './chunk-changes.ts'
import { both, type Both, type FieldChange } from './difference.ts'
import type { FieldComparer } from './field-changes.ts'
import type { Rules } from './rules/rules.ts'
import type { Transcript } from './transcript.ts'
import { placeRule, type SentPlace, type SentWorld } from './world.ts'

export interface PlaceSide {
  readonly place: SentPlace
  readonly world: SentWorld
  readonly transcript: Transcript
  record(packet: number): LayerRecord
}

/** The fields that change with the blocks of their chunk. */
const FOLLOWS_BLOCKS = /heightmap|result|sub_?chunk_count/

export function placeChanges(sides: Both<PlaceSide>, comparer: FieldComparer, rules: Rules): FieldChange[] {
  const { a, b } = sides
  const records = both((which) => sides[which].record(sides[which].place.packet))
  const isUpdated = a.transcript.updates.hasChanged(a.place) || b.transcript.updates.hasChanged(a.place)
  const changes: FieldChange[] = []
  if (a.place.row !== ABSENT && b.place.row !== ABSENT) {
    const rule = placeRule(a.transcript.ruleOf(a.place.packet).root, a.place.row)
    const found = comparer.compareGroups(
      both((which) => records[which].fields() as Fields),
      { a: a.place.row, b: b.place.row },
      rule,
    )
    changes.push(...found.filter(({ path }) => !isUpdated || !FOLLOWS_BLOCKS.test(path)))
  }

  const pieces = both((which) => sides[which].world.piecesOf(sides[which].place))
  // Where a client had the blob in its cache, only the blob's id can be compared.
  const lacksBlob = pieces.a === null || pieces.b === null
  if (lacksBlob && a.place.blob !== b.place.blob) {
    return isUpdated ? changes : [...changes, { path: 'blob_id', a: a.place.blob ?? null, b: b.place.blob ?? null }]
  }
  const used = both((which) => (lacksBlob ? null : pieces[which]) ?? [sides[which].place])
  const bytes = both((which) =>
    Buffer.concat(used[which].map(({ packet, start, end }) => sides[which].record(packet).bytes.subarray(start, end))),
  )
  if (bytes.a.equals(bytes.b)) return changes

  const { x, y, z } = a.place
  const parts = {
    subChunks: y === null || lacksBlob ? 0 : 1,
    hasBiomes: y === null && !lacksBlob,
    hasBorder: y === null,
  }
  const payloads = both((which) =>
    openPayload(bytes[which], parts, [x, y ?? NaN, z], sides[which].record(used[which][0].packet)),
  )
  const change = { path: 'payload', a: bytes.a.toString('hex'), b: bytes.b.toString('hex') }
  if (payloads.a === null || payloads.b === null) {
    // Air has no payload, and some servers write biomes that cannot be read. An updated block changes both.
    const mayFollowBlocks = y === null || bytes.a.length === 0 || bytes.b.length === 0
    return isUpdated && mayFollowBlocks ? changes : [...changes, change]
  }
  const areUpdatesRandom = rules.of('update_block').method === 'shape'
  const found = comparer.comparePayloads({ a: payloads.a, b: payloads.b }, records, {
    isUpdated,
    setsByChance: (id) => areUpdatesRandom && (a.transcript.updates.ids.has(id) || b.transcript.updates.ids.has(id)),
    hasSet: (position, ids) =>
      a.transcript.updates.hasSet(position, ids?.a) || b.transcript.updates.hasSet(position, ids?.b),
  })
  // Equal blocks may be written with another palette.
  const isBlockwise = payloads.a.subChunks[0]?.blocks?.layers && payloads.b.subChunks[0]?.blocks?.layers
  if (found === null || (found.parts === undefined && isBlockwise)) return changes
  return [...changes, { ...change, ...(y === null && found.parts === undefined && { label: 'biomes' }), ...found }]
}
