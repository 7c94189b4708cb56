// Which blocks differ between two payloads of a chunk.
import { Fault } from '../../model/problem.ts'
import { ABSENT, ROOT, type Fields } from '../../model/field.ts'
import type { LayerRecord } from '../../model/record.ts'
import type { SubChunk } from '../../protocols/game/content/chunk-facts.ts'
import { blockEntitiesOf, readLonePayload, type PayloadParts } from '../../protocols/game/content/lone-payload.ts'
import { readPalette, type PaletteEntry } from '../../protocols/game/content/palette.ts'
import { CELLS, indexAt } from '../../protocols/game/content/storage.ts'
import type { Both, PartChange } from './difference.ts'
import { blockText } from '../../model/block-text.ts'
import { statesAt } from './naming.ts'
import { subChunkPosition } from './world.ts'

const SIDE = 16
/** A chunk can tick before any player sees it, and then no update is sent. This many of its blocks may have grown by then. */
const MOST_GROWN = 8
const SOIL = /^minecraft:(dirt|grass(_block)?|mycelium)$/

export interface Payload {
  /** All but the block entities. */
  readonly terrain: Buffer
  readonly subChunks: readonly SubChunk[]
  /** The root has one child, which is the list of block entities. */
  readonly blockEntities: Fields
  /** The position of the lowest sub-chunk, counted in sub-chunks. A coordinate is NaN if the record does not tell it. */
  readonly place: readonly [number, number, number]
  readonly record: LayerRecord
}

/** What the block updates of the two runs explain. */
export interface KnownUpdates {
  /** A block of this chunk was updated. */
  readonly isUpdated: boolean
  /** Whether one of the runs set the block at `(x, y, z)` to the id that it has in that run, or without ids to any. */
  hasSet(position: string, ids?: Both<unknown>): boolean
  /** Whether the server sets blocks to this id by chance, as random ticks do. */
  setsByChance(id: unknown): boolean
}

export const NO_UPDATES: KnownUpdates = { isUpdated: false, hasSet: () => false, setsByChance: () => false }

/** The payload in a child of this group. Null if the child is no payload, or cannot be read to its end. */
export function payloadAt(record: LayerRecord, group: number, row: number): Payload | null {
  const fields = record.fields()
  if (record.type.content === null || fields === null || !['payload', 'data'].includes(fields.name(row))) return null
  const bytes = fields.bytes(row)
  return bytes && openPayload(bytes, partsOf(record.type.name, fields), placeOf(record, fields, group), record)
}

/** Null if the bytes do not read to their end. `record` gives the blocks their names. */
export function openPayload(
  bytes: Buffer,
  parts: PayloadParts,
  place: Payload['place'],
  record: LayerRecord,
): Payload | null {
  const facts = readLonePayload(bytes, parts)
  if (facts === null) return null
  try {
    const terrain = bytes.subarray(0, facts.blockEntities[0]?.start)
    const blockEntities = blockEntitiesOf(bytes, facts)
    return { terrain, subChunks: facts.subChunks, blockEntities, place, record }
  } catch (fault) {
    if (fault instanceof Fault) return null
    throw fault
  }
}

function partsOf(name: string, fields: Fields): PayloadParts {
  const isCached = fields.numberOf('cache_enabled') > 0
  if (name !== 'level_chunk') return { subChunks: isCached ? 0 : 1, hasBiomes: false, hasBorder: false }
  return { subChunks: isCached ? 0 : fields.numberOf('sub_chunk_count'), hasBiomes: !isCached, hasBorder: true }
}

function placeOf(record: LayerRecord, fields: Fields, group: number): Payload['place'] {
  const { name } = record.type
  if (name === 'subchunk') return subChunkPosition(fields, group)
  const content = record.content()
  const blob = fields.textOf('hash', group)
  const first = content?.children(content.child('sub_chunks')).find((row) => content.textOf('blob_id', row) === blob)
  const at = (axis: string): number => content?.numberOf(axis, first ?? ABSENT) ?? NaN
  return name === 'level_chunk' ? [fields.numberOf('x'), at('y'), fields.numberOf('z')] : [at('x'), at('y'), at('z')]
}

/** `add` is called for each block that differs. Its argument makes the change, which is worth it only for the first few. */
export function blockChanges(
  payloads: Both<Payload>,
  updates: KnownUpdates,
  add: (change: () => PartChange) => void,
): void {
  const { a, b } = payloads
  let known: Both<Map<unknown, string>> | undefined
  const names = (): Both<Map<unknown, string>> => (known ??= { a: blockNames(a.record), b: blockNames(b.record) })
  let grown = 0
  const hasGrown = (was: unknown, is: unknown): boolean => {
    if (!updates.setsByChance(was) && !updates.setsByChance(is)) return false
    const [first, second] = [names().a.get(was), names().b.get(is)].map((text) => text?.split('[')[0])
    const isGrowth = first !== undefined && (first === second || (SOIL.test(first) && SOIL.test(second ?? '')))
    return isGrowth && ++grown <= MOST_GROWN
  }
  for (let number = 0; number < Math.min(a.subChunks.length, b.subChunks.length); number++) {
    const [first, second] = [a.subChunks[number].blocks, b.subChunks[number].blocks]
    if (!first?.layers || !second?.layers) continue
    if (a.terrain.subarray(first.start, first.end).equals(b.terrain.subarray(second.start, second.end))) continue
    const y = [a.place[1] + number, b.place[1] + number, first.statedY ?? NaN].find((known) => !Number.isNaN(known))
    const [x, z] = [0, 2].map((axis) => (Number.isNaN(a.place[axis]) ? b.place[axis] : a.place[axis]))
    for (let layer = 0; layer < Math.max(first.layers.length, second.layers.length); layer++) {
      const [inA, inB] = [first.layers.at(layer), second.layers.at(layer)]
      if (inA === undefined || inB === undefined) {
        const label = `layers of sub-chunk ${y ?? number}`
        if (!updates.isUpdated) add(() => ({ label, a: first.layers?.length ?? 0, b: second.layers?.length ?? 0 }))
        break
      }
      const [paletteA, paletteB] = [readPalette(a.terrain, inA).map(keyOf), readPalette(b.terrain, inB).map(keyOf)]
      for (let cell = 0; cell < CELLS; cell++) {
        const [was, is] = [paletteA[indexAt(a.terrain, inA, cell)], paletteB[indexAt(b.terrain, inB, cell)]]
        if (was === is) continue
        const position = (): string => cellText([x, y ?? NaN, z], cell, number)
        if (updates.isUpdated && updates.hasSet(position(), { a: was, b: is })) continue
        if (hasGrown(was, is)) continue
        add(() => {
          const label = `block ${position()}${layer === 0 ? '' : ` in layer ${layer}`}`
          return { label, a: names().a.get(was) ?? was ?? null, b: names().b.get(is) ?? is ?? null }
        })
      }
    }
  }
}

function keyOf(entry: PaletteEntry): number | string | null {
  return typeof entry === 'number' || entry === null ? entry : blockText(entry.name, entry.states ?? [])
}

/** A cell's coordinates in the world, or within its sub-chunk if the sub-chunk's position is not known. */
function cellText(place: readonly number[], cell: number, number: number): string {
  const within = [cell >> 8, cell & 15, (cell >> 4) & 15]
  if (place.some(Number.isNaN)) return `(${within.join(', ')}) of sub-chunk ${number}`
  return `(${within.map((offset, axis) => place[axis] * SIDE + offset).join(', ')})`
}

/** The name of each block id, from the palettes in the record's content. A baseline of format 1 has none. */
function blockNames(record: LayerRecord): Map<unknown, string> {
  const names = new Map<unknown, string>()
  const content = record.content()
  if (content === null) return names
  const itemsOf = (name: string) => (row: number) => content.children(content.child(name, row))
  for (const entry of itemsOf('sub_chunks')(ROOT).flatMap(itemsOf('layers')).flatMap(itemsOf('palette'))) {
    const [name, states] = [content.textOf('name', entry), content.child('states', entry)]
    if (name === '') continue
    names.set(content.numberOf('id', entry), blockText(name, statesAt(content, states)))
  }
  return names
}
