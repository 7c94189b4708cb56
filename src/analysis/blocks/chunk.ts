// One chunk as a client holds it, rebuilt from the changes that the packets made to it.
import type { Value } from '../../model/json.ts'
import type { ChunkColumn } from '../../protocols/game/content/chunk-facts.ts'
import type { PaletteEntry } from '../../protocols/game/content/palette.ts'
import { cellAt, CELLS } from '../../protocols/game/content/storage.ts'
import { AIR, type BlockState } from '../../protocols/game/names/block-states.ts'
import type { Tables } from '../../protocols/game/names/tables.ts'
import type { CellStore, Content, ContentSource } from './cell-store.ts'
import { keyOf, type BlockPosition } from './question.ts'

/** What a level_chunk says of its chunk, apart from the sub-chunks. */
export interface ChunkHeader {
  readonly frame: number
  readonly column: ChunkColumn
  readonly biomes: ContentSource | null
  readonly isMalformed: boolean
}

export interface BlockUpdate {
  readonly position: BlockPosition
  readonly layer: number
  readonly entry: number
  readonly frame: number
}

/** Changes are plain data, so that they can be kept as JSON. */
export type ChunkChange =
  | ({ readonly kind: 'header' } & ChunkHeader)
  | { readonly kind: 'sub-chunk'; readonly y: number; readonly frame: number; readonly source: ContentSource }
  | ({ readonly kind: 'block' } & BlockUpdate)
  | { readonly kind: 'block entity'; readonly position: BlockPosition; readonly nbt: Value }

/** A block, or why it is not known. */
export type BlockLookup = { readonly entry: PaletteEntry; readonly frame: number } | { readonly unknown: string }

export interface HeldSubChunk {
  /** Absent if only updates have come. `frame` is that of the packet that carried the content or named its blob. */
  readonly sent?: { readonly frame: number; readonly source: ContentSource; readonly content: Content }
  /** By `layer * CELLS + cell`. */
  readonly updates: Map<number, BlockUpdate>
  /** By cell. Null for a block entity whose block was replaced. */
  readonly blockEntities: Map<number, Value>
}

export function stateOf(tables: Tables, entry: PaletteEntry): BlockState | null {
  return typeof entry === 'number' ? tables.blocks(entry) : entry
}

export class HeldChunk {
  /** Null if the capture lacks the level_chunk. */
  header: ChunkHeader | null = null
  /** By y. */
  readonly subChunks = new Map<number, HeldSubChunk>()

  constructor(
    private readonly store: CellStore,
    private readonly tables: Tables,
  ) {}

  apply(change: ChunkChange): void {
    switch (change.kind) {
      case 'header':
        return void (this.header = change)
      case 'sub-chunk': {
        const { y, frame, source } = change
        const sent = { frame, source, content: this.store.open(source) }
        return void this.subChunks.set(y, { sent, updates: new Map(), blockEntities: new Map() })
      }
      case 'block':
        return this.setBlock(change)
      case 'block entity':
        return void this.subChunkToChange(change.position).blockEntities.set(cellOf(change.position), change.nbt)
    }
  }

  block(position: BlockPosition, layer: number): BlockLookup {
    const { sent, updates } = this.subChunks.get(position.y >> 4) ?? {}
    const update = updates?.get(layer * CELLS + cellOf(position))
    if (update !== undefined) return update
    if (sent === undefined) return this.blockWithoutSubChunk(position.y >> 4)
    const { frame, cells } = sent.content
    if (frame === null) return { unknown: 'its blob is not in the capture: the client may have had it already' }
    if (cells === null) return { unknown: 'its sub-chunk could not be read' }
    const entry = layer < cells.length ? cells[layer].at(cellOf(position)) : AIR
    return entry === undefined
      ? { unknown: 'its index is outside the palette' }
      : { entry, frame: Math.max(frame, sent.frame) }
  }

  layerCount({ y }: BlockPosition): number {
    return Math.max(2, this.subChunks.get(y >> 4)?.sent?.content.cells?.length ?? 0)
  }

  biome(position: BlockPosition): number | null {
    if (this.header === null || this.header.biomes === null) return null
    const { cells, isFlat } = this.store.open(this.header.biomes)
    const { bottom } = this.header.column
    const index = isFlat ? 0 : bottom === null ? -1 : (position.y >> 4) - bottom
    const id = cells?.[index]?.at(cellOf(position))
    return typeof id === 'number' ? id : null
  }

  blockEntity(position: BlockPosition): Value {
    const { x, y, z } = position
    const { sent, blockEntities } = this.subChunks.get(y >> 4) ?? {}
    const own = blockEntities?.get(cellOf(position))
    if (own !== undefined || typeof sent?.source !== 'string') return own ?? null
    return this.store.blockEntities.get(keyOf(sent.source, x, y, z)) ?? null
  }

  private setBlock(update: BlockUpdate): void {
    const { position, layer, entry } = update
    const before = this.block(position, 0)
    const { updates, blockEntities } = this.subChunkToChange(position)
    updates.set(layer * CELLS + cellOf(position), update)
    // A block entity outlives a change of state, such as a furnace being lit, but not its block.
    const isReplaced = layer === 0 && 'entry' in before && this.kindOf(before.entry) !== this.kindOf(entry)
    if (isReplaced) blockEntities.set(cellOf(position), null)
  }

  private subChunkToChange({ y }: BlockPosition): HeldSubChunk {
    const subChunk = this.subChunks.get(y >> 4) ?? { updates: new Map(), blockEntities: new Map() }
    this.subChunks.set(y >> 4, subChunk)
    return subChunk
  }

  private kindOf(entry: PaletteEntry): string | number | undefined {
    return stateOf(this.tables, entry)?.name.replace(':lit_', ':') ?? (typeof entry === 'number' ? entry : undefined)
  }

  private blockWithoutSubChunk(y: number): BlockLookup {
    if (this.header === null) return { unknown: 'the capture holds no sub-chunk there' }
    const { column, frame, isMalformed } = this.header
    const { bottom, filled, isRequested } = column
    if (bottom === null) return { unknown: "the capture does not tell the dimension's height" }
    if (y < bottom) return { unknown: 'it is below the world' }
    if (isMalformed && !isRequested) return { unknown: 'its chunk could not be read' }
    return filled !== null && y >= bottom + filled ? { entry: AIR, frame } : { unknown: 'its sub-chunk was not sent' }
  }
}

function cellOf({ x, y, z }: BlockPosition): number {
  return cellAt(x, y, z)
}
