// Anonymizes chunk payloads. Blocks and biomes stay, and block entities, which hold signs and names, are rewritten.
import { Cursor } from '../../model/cursor.ts'
import { Fault, type Problem } from '../../model/problem.ts'
import { Tape } from '../../model/tape.ts'
import type { ChunkFacts } from '../../protocols/game/content/chunk-facts.ts'
import type { Span } from '../../model/record.ts'
import { COLUMNS } from '../../protocols/game/content/chunk-reader.ts'
import { readCompound } from '../../protocols/game/content/network-nbt.ts'
import { firstWhere } from '../../support/binary-search.ts'
import { FILLER, type PacketRewriter } from './packet-rewriter.ts'

const COMPOUND_TAG = 10
/** An unnamed compound and the start of its first tag, with which every block entity begins. */
// eslint-disable-next-line no-control-regex
const BLOCK_ENTITY_START = /\x0a\0[\x01-\x0c][\x01-\x40][A-Za-z]/
/** True for the header of a biome storage that repeats the storage below it, and for a spare count of 0. */
const isMarker = (byte: number): boolean => byte >> 1 === 127 || byte === 0

const cursor = new Cursor(new Tape())

interface PayloadPart extends Span {
  readonly isEntity: boolean
}

/** Returns a function that rewrites one payload of the packet. */
export function chunkRewriter(
  packet: PacketRewriter,
  facts: ChunkFacts,
  problems: readonly Problem[],
): (payload: Span) => void {
  const { original } = packet
  const terrain = [
    ...facts.subChunks.flatMap(({ blocks }) => (blocks?.isWhole ? blocks : [])),
    ...facts.biomes.flatMap(({ columns }) => (columns === null ? [] : { start: columns, end: columns + COLUMNS })),
    ...new Set(facts.biomes.flatMap(({ storages }) => storages)),
    ...(facts.border === null || !facts.isExact ? [] : [facts.border]),
  ]
  const parts: PayloadPart[] = [
    ...terrain.map(({ start, end }) => ({ start, end, isEntity: false })),
    ...facts.blockEntities.map(({ start, end }) => ({ start, end, isEntity: true })),
  ].sort((a, b) => a.start - b.start)

  function rewriteEntity(start: number, end: number): void {
    cursor.reset(original)
    cursor.offset = start
    cursor.end = end
    try {
      readCompound(cursor)
    } catch (error) {
      if (!(error instanceof Fault)) throw error
      cursor.offset = error.offset
    }
    cursor.tape.closeAll(cursor.offset)
    packet.rewrite(cursor.tape)
    packet.rewriteUnread(cursor.offset, end)
  }

  /** A misread may have taken block entities for terrain, so terrain is trusted only up to the first of them. */
  let terrainEnd = Infinity
  function keepTerrain(start: number, end: number): void {
    packet.options.minimizer?.exclude(start, Math.min(end, terrainEnd))
  }

  function rewriteRest(start: number, end: number): void {
    let at = start
    while (at < end && at < start + COLUMNS && isMarker(original[at])) at++
    keepTerrain(start, at)
    if (at === end) return
    if (original[at] === COMPOUND_TAG && original[at + 1] === 0) return rewriteEntity(at, end)
    const fault = problems.findLast(({ offset = -1 }) => offset >= at && offset <= end)?.offset ?? at
    if (facts.isExact) return void packet.bytes.fill(FILLER, at, end)
    packet.rewriteUnread(fault, end)
  }

  return ({ start, end }) => {
    const entityAt = facts.isExact ? -1 : original.toString('latin1', start, end).search(BLOCK_ENTITY_START)
    terrainEnd = entityAt === -1 ? end : start + entityAt
    packet.options.minimizer?.assign(start, end, null)
    let at = start
    for (
      let next = firstWhere(parts.length, (index) => parts[index].start >= start);
      parts[next]?.start < end;
      next++
    ) {
      const part = parts[next]
      if (part.start > at) rewriteRest(at, part.start)
      if (part.isEntity) rewriteEntity(part.start, part.end)
      else keepTerrain(part.start, part.end)
      at = Math.max(at, part.end)
    }
    if (at < end) rewriteRest(at, end)
  }
}
