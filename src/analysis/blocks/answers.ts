// What `blocks` reports. docs/content.md describes each key.
import type { Value } from '../../model/json.ts'
import { AIR } from '../../protocols/game/names/block-states.ts'
import { biomeName, DIMENSIONS, heightOf, type Tables } from '../../protocols/game/names/tables.ts'
import type { PaletteEntry } from '../../protocols/game/content/palette.ts'
import { CELLS } from '../../protocols/game/content/storage.ts'
import { stateOf, type BlockLookup, type HeldChunk, type HeldSubChunk } from './chunk.ts'
import type { BlockPosition } from './question.ts'
import { chunkHolding, type ChunkPosition, type World } from './world.ts'

export interface BlockAnswer extends BlockPosition {
  readonly layer: number
  readonly id: number | null
  readonly name: string | null
  readonly states: { [name: string]: Value } | null
  readonly biome: string | null
  readonly biome_id: number | null
  readonly block_entity: Value
  readonly connection: number
  readonly player: string | null
  readonly frame: number | null
  readonly unknown?: string
}

export type ChunkState = 'whole' | 'partial' | 'malformed'

export interface Overview {
  readonly connection: number
  readonly player: string | null
  readonly dimension: string | number | null
  readonly view: World['view']
  readonly chunks: (ChunkPosition & { readonly state: ChunkState; readonly frame: number | null })[]
  readonly blocks: { readonly name: string | null; readonly id?: number; readonly count: number }[]
}

/** Layer 0, and each further layer that is known to hold more than air. */
export function blocksAt(world: World, position: BlockPosition): BlockAnswer[] {
  const chunk = world.chunk(chunkHolding(position))
  const biome = chunk?.biome(position) ?? null
  return Array.from({ length: chunk?.layerCount(position) ?? 1 }).flatMap((_, layer): BlockAnswer | [] => {
    const found = chunk?.block(position, layer) ?? blockWithoutChunk(world, position)
    const entry = 'entry' in found ? found.entry : null
    const block = stateOf(world.tables, entry)
    if (layer > 0 && (entry === null || block?.name === AIR.name)) return []
    return {
      ...position,
      layer,
      id: typeof entry === 'number' ? entry : null,
      name: block?.name ?? null,
      states: block?.states ? Object.fromEntries(block.states) : null,
      biome: biome === null ? null : (biomeName(world.tables, biome) ?? null),
      biome_id: biome,
      block_entity: layer === 0 && chunk !== null ? chunk.blockEntity(position) : null,
      connection: world.connection,
      player: world.player,
      frame: 'frame' in found ? found.frame : null,
      ...('unknown' in found && found),
    }
  })
}

function blockWithoutChunk(world: World, position: BlockPosition): BlockLookup {
  const frame = world.droppedAt(chunkHolding(position))
  if (frame === undefined) return { unknown: 'the capture holds no chunk there' }
  return { unknown: `the client drops the chunk of frame ${frame}, which is outside the published radius` }
}

/** Rebuilds one chunk at a time, so that the blocks of a large world are never all in memory. */
export function overviewOf(world: World): Overview {
  const { connection, player, dimension, view } = world
  const counts = new BlockCounts(world.tables)
  const chunks: Overview['chunks'] = []
  for (const { x, z } of world.positions()) {
    const chunk = world.chunk({ x, z }) as HeldChunk
    const subChunks = [...chunk.subChunks.values()]
    if (chunk.header === null && subChunks.every(({ sent }) => sent === undefined)) continue
    for (const subChunk of subChunks) counts.addSubChunk(subChunk)
    chunks.push({ x, z, state: stateOfChunk(world, chunk), frame: chunk.header?.frame ?? null })
  }
  return {
    connection,
    player,
    dimension: dimension === null ? null : (DIMENSIONS[dimension] ?? dimension),
    view: view && { x: view.x, z: view.z, radius: view.radius },
    chunks: chunks.sort((a, b) => a.z - b.z || a.x - b.x),
    blocks: counts.list(),
  }
}

function stateOfChunk(world: World, { header, subChunks }: HeldChunk): ChunkState {
  const isUnreadable = ({ sent }: HeldSubChunk): boolean => Boolean(sent?.content.frame) && sent?.content.cells === null
  if (header?.isMalformed || [...subChunks.values()].some(isUnreadable)) return 'malformed'
  const bottom = header?.column.bottom ?? null
  const filled = header?.column.filled ?? heightOf(world.tables, world.dimension, world.protocol)?.count
  if (bottom === null || filled === undefined) return 'partial'
  for (let y = bottom; y < bottom + filled; y++) if (!subChunks.get(y)?.sent?.content.cells) return 'partial'
  return 'whole'
}

/** Counts blocks by name. A block without a name is counted by its id. */
class BlockCounts {
  private readonly counts = new Map<string | number, number>()

  constructor(private readonly tables: Tables) {}

  addSubChunk({ sent, updates }: HeldSubChunk): void {
    const layers = sent?.content.cells ?? []
    for (const layer of layers) for (const [entry, amount] of layer.counts()) this.add(entry, amount)
    for (const [place, { entry }] of updates) {
      this.add(layers[Math.floor(place / CELLS)]?.at(place % CELLS), -1)
      this.add(entry, 1)
    }
  }

  /** The blocks other than air, the most common first. */
  list(): Overview['blocks'] {
    return [...this.counts]
      .filter(([key, count]) => key !== AIR.name && count > 0)
      .sort(([a, countOfA], [b, countOfB]) => countOfB - countOfA || (String(a) < String(b) ? -1 : 1))
      .map(([key, count]) => (typeof key === 'string' ? { name: key, count } : { name: null, id: key, count }))
  }

  private add(entry: PaletteEntry | undefined, amount: number): void {
    const { counts } = this
    const key = stateOf(this.tables, entry ?? null)?.name ?? entry
    if (typeof key === 'string' || typeof key === 'number') counts.set(key, (counts.get(key) ?? 0) + amount)
  }
}
