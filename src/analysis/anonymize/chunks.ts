// Blocks and biomes stay. Block entities hold signs, books and names.
import { Cursor } from '../../model/cursor.ts'
import { Fault } from '../../model/fault.ts'
import type { Problem } from '../../model/problem.ts'
import { Tape } from '../../model/tape.ts'
import type { ChunkFacts, Span } from '../../protocols/game/content/chunk-facts.ts'
import { COLUMNS } from '../../protocols/game/content/chunk-reader.ts'
import { readCompound } from '../../protocols/game/content/network-nbt.ts'
import { firstWhere } from '../../support/binary-search.ts'
import { FILLER, type PacketBytes } from './packet-bytes.ts'

const COMPOUND_TAG = 10
/** The string tag "id", which every block entity has. */
const BLOCK_ENTITY_MARK = Buffer.from('\x08\x02id')
/** The header of a biome storage that repeats the one below, and a spare count of 0. */
const isMarker = (byte: number): boolean => byte >> 1 === 127 || byte === 0

const cursor = new Cursor(new Tape())

interface Part extends Span {
  readonly isEntity: boolean
}

/** Gives a function that rewrites one payload of the packet. */
export function chunkRewriter(
  packet: PacketBytes,
  facts: ChunkFacts,
  problems: readonly Problem[],
): (payload: Span) => void {
  const { original } = packet
  const terrain = [
    ...facts.subChunks.flatMap(({ blocks }) => blocks ?? []),
    ...facts.biomes.flatMap(({ columns }) => (columns === null ? [] : { start: columns, end: columns + COLUMNS })),
    ...new Set(facts.biomes.flatMap(({ storages }) => storages)),
    ...(facts.border === null ? [] : [facts.border]),
  ]
  const parts: Part[] = [
    ...terrain.map(({ start, end }) => ({ start, end, isEntity: false })),
    ...facts.blockEntities.map(({ start, end }) => ({ start, end, isEntity: true })),
  ].sort((a, b) => a.start - b.start)

  function rewriteEntity(start: number, end: number): void {
    cursor.reset(original)
    cursor.offset = start
    cursor.end = end
    let fault: Fault | null = null
    try {
      readCompound(cursor)
    } catch (error) {
      if (!(error instanceof Fault)) throw error
      fault = error
    }
    const read = fault?.offset ?? cursor.offset
    cursor.tape.closeAll(read)
    packet.rewrite(cursor.tape)
    if (fault !== null) packet.rewriteBroken(cursor.tape, read, end)
    else packet.bytes.fill(FILLER, read, end)
  }

  /** A misread may have taken block entities for terrain. */
  function keepTerrain(start: number, end: number): void {
    if (!facts.isExact && original.subarray(start, end).includes(BLOCK_ENTITY_MARK))
      packet.replaceRuns(start, end, () => true)
  }

  function rewriteRest(start: number, end: number): void {
    let at = start
    while (at < end && at < start + COLUMNS && isMarker(original[at])) at++
    if (at === end) return
    if (original[at] === COMPOUND_TAG && original[at + 1] === 0) return rewriteEntity(at, end)
    const fault = problems.findLast(({ offset = -1 }) => offset >= start && offset <= end)?.offset
    if (fault === undefined) return void packet.bytes.fill(FILLER, at, end)
    keepTerrain(at, Math.max(at, fault))
    packet.fillUnread(Math.max(at, fault), end)
  }

  return ({ start, end }) => {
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
