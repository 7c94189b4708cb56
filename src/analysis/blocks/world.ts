// What one client holds, as the packets so far have left it.
import type { Value } from '../../model/json.ts'
import { AIR } from '../../protocols/game/names/block-states.ts'
import { NO_TABLES, type Tables } from '../../protocols/game/names/tables.ts'
import type { ChunkColumn } from '../../protocols/game/content/chunk-facts.ts'
import type { PaletteEntry } from '../../protocols/game/content/palette.ts'
import { cellAt, CELLS } from '../../protocols/game/content/storage.ts'
import type { Cells } from './cells.ts'
import { keyOf, type BlockPosition } from './question.ts'

/** The cells of a sub-chunk or of a chunk's biomes. All chunks that point at one blob share its cells. */
export interface StoredCells {
  /** The frame that carried the cells. Null for a blob that the capture has not shown. */
  frame: number | null
  /** A sub-chunk's layers, or a chunk's biomes from the bottom up. Null if they could not be read. */
  cells: readonly Cells[] | null
  /** The biomes are the same at every height, so `cells` has one entry. */
  isFlat?: boolean
  /** The block entities inside a blob, by position. */
  blockEntities?: Map<string, Value>
}

export interface WorldSubChunk {
  readonly frame: number
  /** Null if only updates have come. */
  readonly stored: StoredCells | null
  /** By `layer * CELLS + cell`. */
  updates?: Map<number, { readonly entry: PaletteEntry; readonly frame: number }>
  /** By cell. Null for a block entity whose block was replaced. */
  blockEntities?: Map<number, Value>
}

export interface WorldChunk {
  readonly x: number
  readonly z: number
  /** The frame and the header of its level_chunk. Both are null if the capture lacks that packet. */
  readonly frame: number | null
  readonly column: ChunkColumn | null
  readonly biomes: StoredCells | null
  readonly subChunks: Map<number, WorldSubChunk>
  isMalformed: boolean
}

/** A block, or why it is not known. */
export type BlockLookup = { readonly entry: PaletteEntry; readonly frame: number } | { readonly unknown: string }

export class World {
  readonly chunks = new Map<string, WorldChunk>()
  /** The chunks that came outside the published radius, each with its frame. */
  readonly dropped = new Map<string, number>()
  tables: Tables = NO_TABLES
  protocol: number | null = null
  dimension: number | null = null
  /** The last network_chunk_publisher_update, in blocks. */
  view: { readonly x: number; readonly z: number; readonly radius: number } | null = null

  constructor(
    readonly connection: number,
    readonly player: string | null,
  ) {}

  chunkAt({ x, z }: BlockPosition): WorldChunk | undefined {
    return this.chunks.get(keyOf(x >> 4, z >> 4))
  }

  /** Returns the chunk, and creates it if its level_chunk was not captured. */
  chunk(x: number, z: number): WorldChunk {
    const chunk = this.chunks.get(keyOf(x, z))
    if (chunk !== undefined) return chunk
    return this.put({ x, z, frame: null, column: null, biomes: null, subChunks: new Map(), isMalformed: false })
  }

  put(chunk: WorldChunk): WorldChunk {
    this.chunks.set(keyOf(chunk.x, chunk.z), chunk)
    this.dropped.delete(keyOf(chunk.x, chunk.z))
    return chunk
  }

  drop(x: number, z: number, frame: number): void {
    this.chunks.delete(keyOf(x, z))
    this.dropped.set(keyOf(x, z), frame)
  }

  setBlock(position: BlockPosition, layer: number, entry: PaletteEntry, frame: number): void {
    const before = this.block(position, 0)
    const subChunk = this.changed(position, frame)
    if (subChunk === null) return
    const cell = cellAt(position.x, position.y, position.z)
    ;(subChunk.updates ??= new Map()).set(layer * CELLS + cell, { entry, frame })
    // A block entity outlives a change of state, such as a furnace being lit, but not its block.
    const isReplaced = layer === 0 && 'entry' in before && this.kindOf(before.entry) !== this.kindOf(entry)
    if (isReplaced) (subChunk.blockEntities ??= new Map()).set(cell, null)
  }

  setBlockEntity(position: BlockPosition, nbt: Value, frame: number): void {
    const subChunk = this.changed(position, frame)
    if (subChunk !== null) (subChunk.blockEntities ??= new Map()).set(cellAt(position.x, position.y, position.z), nbt)
  }

  block(position: BlockPosition, layer: number): BlockLookup {
    const { x, y, z } = position
    const chunk = this.chunkAt(position)
    if (chunk === undefined) {
      const frame = this.dropped.get(keyOf(x >> 4, z >> 4))
      if (frame === undefined) return { unknown: 'the capture holds no chunk there' }
      return { unknown: `the client drops the chunk of frame ${frame}, which is outside the published radius` }
    }
    const subChunk = chunk.subChunks.get(y >> 4)
    const update = subChunk?.updates?.get(layer * CELLS + cellAt(x, y, z))
    if (update !== undefined) return update
    if (!subChunk?.stored) return withoutSubChunk(chunk, y >> 4)
    const { frame, cells } = subChunk.stored
    if (frame === null) return { unknown: 'its blob is not in the capture: the client may have had it already' }
    if (cells === null) return { unknown: 'its sub-chunk could not be read' }
    const entry = layer < cells.length ? cells[layer].at(cellAt(x, y, z)) : AIR
    return entry === undefined
      ? { unknown: 'its index is outside the palette' }
      : { entry, frame: Math.max(frame, subChunk.frame) }
  }

  layerCount(position: BlockPosition): number {
    return Math.max(2, this.chunkAt(position)?.subChunks.get(position.y >> 4)?.stored?.cells?.length ?? 0)
  }

  biome(position: BlockPosition): number | null {
    const { x, y, z } = position
    const { biomes, column } = this.chunkAt(position) ?? {}
    const bottom = column?.bottom ?? null
    const cells = biomes?.isFlat ? biomes.cells?.[0] : bottom === null ? undefined : biomes?.cells?.[(y >> 4) - bottom]
    const id = cells?.at(cellAt(x, y, z))
    return typeof id === 'number' ? id : null
  }

  blockEntity(position: BlockPosition): Value {
    const { x, y, z } = position
    const subChunk = this.chunkAt(position)?.subChunks.get(y >> 4)
    const own = subChunk?.blockEntities?.get(cellAt(x, y, z))
    return own !== undefined ? own : (subChunk?.stored?.blockEntities?.get(keyOf(x, y, z)) ?? null)
  }

  /** A client ignores a change in a chunk that it lacks. If the capture began late, it may have any chunk. */
  private changed(position: BlockPosition, frame: number): WorldSubChunk | null {
    if (this.tables.hasStarted && this.chunkAt(position) === undefined) return null
    const { subChunks } = this.chunk(position.x >> 4, position.z >> 4)
    const subChunk = subChunks.get(position.y >> 4) ?? { frame, stored: null }
    subChunks.set(position.y >> 4, subChunk)
    return subChunk
  }

  private kindOf(entry: PaletteEntry): string | number | undefined {
    const name = (typeof entry === 'number' ? this.tables.blocks(entry) : entry)?.name
    return name?.replace(':lit_', ':') ?? (typeof entry === 'number' ? entry : undefined)
  }
}

function withoutSubChunk({ column, frame, isMalformed }: WorldChunk, y: number): BlockLookup {
  if (column === null || frame === null) return { unknown: 'the capture holds no sub-chunk there' }
  const { bottom, filled, isRequested } = column
  if (bottom === null) return { unknown: "the capture does not tell the dimension's height" }
  if (y < bottom) return { unknown: 'it is below the world' }
  if (isMalformed && !isRequested) return { unknown: 'its chunk could not be read' }
  return filled !== null && y >= bottom + filled ? { entry: AIR, frame } : { unknown: 'its sub-chunk was not sent' }
}
