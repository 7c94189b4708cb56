// What one client holds. The changes to each chunk form a chain in a spool, and memory has only the end of each chain.
import { NO_TABLES, type Tables } from '../../protocols/game/names/tables.ts'
import type { ByteStore } from '../../records/archive/byte-store.ts'
import { NumberList } from '../../support/number-list.ts'
import type { CellStore } from './cell-store.ts'
import { HeldChunk, type ChunkChange, type ChunkHeader } from './chunk.ts'
import { JsonSpool } from './json-spool.ts'
import { keyOf, type BlockPosition } from './question.ts'

/** The changes to the chunks of all worlds. Each is linked to the previous change of its chunk. */
export class ChangeChains {
  private readonly changes: JsonSpool<ChunkChange>
  /** The first change of a chain is linked to itself. */
  private readonly links = new NumberList()

  constructor(spool: ByteStore) {
    this.changes = new JsonSpool(spool)
  }

  /** Returns the index of the chain's new end. Without `previous`, it starts a chain. */
  add(change: ChunkChange, previous?: number): number {
    const index = this.changes.add(change)
    this.links.push(previous ?? index)
    return index
  }

  /** The changes of the chain that ends at `last`, oldest first. */
  *read(last: number): Generator<ChunkChange> {
    const indexes = [last]
    for (let index = last; this.links.at(index) !== index;) indexes.push((index = this.links.at(index)))
    for (const index of indexes.reverse()) yield this.changes.get(index)
  }
}

export interface ChunkPosition {
  readonly x: number
  readonly z: number
}

export class World {
  tables: Tables = NO_TABLES
  protocol: number | null = null
  dimension: number | null = null
  /** The last network_chunk_publisher_update, in blocks. */
  view: { readonly x: number; readonly z: number; readonly radius: number } | null = null
  /** The index of each chunk's last change. */
  private readonly lastChanges = new Map<string, number>()
  /** The chunks that came outside the published radius, each with its frame. */
  private readonly dropped = new Map<string, number>()

  constructor(
    readonly connection: number,
    readonly player: string | null,
    private readonly changes: ChangeChains,
    private readonly store: CellStore,
  ) {}

  /** How many chunks it keeps track of. */
  get size(): number {
    return this.lastChanges.size + this.dropped.size
  }

  /** The client forgets its chunks when it enters a dimension. */
  enter(dimension: number): void {
    this.lastChanges.clear()
    this.dropped.clear()
    this.view = null
    this.dimension = dimension
  }

  /** Replaces any chunk in the same place. */
  startChunk(header: ChunkHeader): void {
    const key = keyOf(header.column.x, header.column.z)
    this.lastChanges.set(key, this.changes.add({ kind: 'header', ...header }))
    this.dropped.delete(key)
  }

  dropChunk({ x, z }: ChunkPosition, frame: number): void {
    this.lastChanges.delete(keyOf(x, z))
    this.dropped.set(keyOf(x, z), frame)
  }

  /** The frame of the chunk that the client dropped there, if it did. */
  droppedAt({ x, z }: ChunkPosition): number | undefined {
    return this.dropped.get(keyOf(x, z))
  }

  changeChunk({ x, z }: ChunkPosition, change: ChunkChange): void {
    const key = keyOf(x, z)
    const previous = this.lastChanges.get(key)
    // A client ignores an update in a chunk that it lacks. If the capture began late, it may have any chunk.
    const isIgnored =
      change.kind === 'sub-chunk' ? this.dropped.has(key) : previous === undefined && this.tables.hasStarted
    if (isIgnored) return
    this.lastChanges.set(key, this.changes.add(change, previous))
    this.dropped.delete(key)
  }

  positions(): ChunkPosition[] {
    return Array.from(this.lastChanges.keys(), (key) => {
      const [x, z] = key.split(',').map(Number)
      return { x, z }
    })
  }

  /** Rebuilds the chunk. Null if the client has none there. */
  chunk({ x, z }: ChunkPosition): HeldChunk | null {
    const last = this.lastChanges.get(keyOf(x, z))
    if (last === undefined) return null
    const chunk = new HeldChunk(this.store, this.tables)
    for (const change of this.changes.read(last)) chunk.apply(change)
    return chunk
  }
}

export function chunkHolding({ x, z }: BlockPosition): ChunkPosition {
  return { x: x >> 4, z: z >> 4 }
}
