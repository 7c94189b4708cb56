import { ABSENT, MASKED, ROOT, type Fields } from '../../model/field.ts'
import type { Value } from '../../model/json.ts'
import type { LayerRecord } from '../../model/record.ts'
import { contextOf } from '../../protocols/game/layout/packet-context.ts'
import type { BlobId, ChunkFacts } from '../../protocols/game/content/chunk-facts.ts'
import { COMPOUND_ROW, compoundAt } from '../../protocols/game/content/palette.ts'
import type { ByteStore } from '../../records/archive/byte-store.ts'
import { LIMITS } from '../../support/limits.ts'
import { Trouble } from '../../support/trouble.ts'
import { CellStore, type ContentSource, type PackedContent } from './cell-store.ts'
import { keyOf, type BlockPosition, type BlockQuery } from './question.ts'
import { ChangeChains, chunkHolding, World } from './world.ts'

const WORLD_PACKETS: ReadonlySet<string> = new Set([
  ...['start_game', 'change_dimension', 'network_chunk_publisher_update'],
  ...['level_chunk', 'subchunk', 'client_cache_miss_response'],
  ...['update_block', 'update_block_synced', 'update_subchunk_blocks', 'block_entity_data'],
])
/** The approximate memory for one chunk or blob. Its content is in the spool. */
const ENTRY_BYTES = 128

/** Applies each connection's packets to its world, and keeps no more than the question needs. */
export class Worlds {
  readonly byConnection = new Map<number, World>()
  /** Packets about the world whose fields could not be read. */
  unread = 0
  private readonly changes: ChangeChains
  private readonly store: CellStore
  /** How many chunks and blobs there are, in all worlds. */
  private entries = 0

  /** The worlds can be read for as long as `spool` can. */
  constructor(
    private readonly question: BlockQuery,
    spool: ByteStore,
    private readonly mostBytes: number = LIMITS.worldBytes,
  ) {
    this.changes = new ChangeChains(spool)
    this.store = new CellStore(spool, question.cells)
  }

  all(): World[] {
    return [...this.byConnection.values()].sort((a, b) => a.connection - b.connection)
  }

  see(record: LayerRecord): void {
    const { side, type } = record
    if (type.layer !== 'game' || side === null || side.direction === 'c2s' || !WORLD_PACKETS.has(type.name)) return
    const [fields, context] = [record.fields(), contextOf(record)]
    if (fields === null || context === null || !context.isWhole) return void this.unread++
    const { number, player } = side.connection
    const world = this.byConnection.get(number) ?? new World(number, player, this.changes, this.store)
    this.byConnection.set(number, world)
    world.tables = context.tables
    world.protocol = side.connection.protocol
    const sizeBefore = world.size
    if (context.chunks === null) this.apply(world, type.name, fields, record.origin.stamp.number)
    else if (type.name === 'client_cache_miss_response') this.applyBlobs(record, context.chunks)
    else this.applyChunks(world, record, context.chunks)
    this.entries += world.size - sizeBefore
    if (this.entries * ENTRY_BYTES <= this.mostBytes) return
    const limit = `the limit of ${this.mostBytes / 2 ** 20} MiB`
    throw new Trouble(`the chunks of this capture take more than ${limit}: ask for less, with --at, --connection or -c`)
  }

  private apply(world: World, packet: string, fields: Fields, frame: number): void {
    const positionOf = (parent: number): BlockPosition => {
      const named = fields.child('position', parent)
      return positionAt(fields, named === ABSENT ? fields.child('coordinates', parent) : named)
    }
    const update = (position: BlockPosition, layer: number, id: number): void => {
      if (!this.question.isOverview && !this.question.names(position)) return
      world.changeChunk(chunkHolding(position), { kind: 'block', position, layer, entry: id | 0, frame })
    }
    if (packet === 'start_game' || packet === 'change_dimension') {
      world.enter(fields.numberOf('dimension'))
    } else if (packet === 'network_chunk_publisher_update') {
      world.view = { ...positionOf(ROOT), radius: fields.numberOf('radius') }
    } else if (packet === 'block_entity_data') {
      const position = positionOf(ROOT)
      if (!this.question.names(position)) return
      world.changeChunk(chunkHolding(position), {
        kind: 'block entity',
        position,
        nbt: fields.value(fields.child('nbt')),
      })
    } else if (packet === 'update_subchunk_blocks') {
      for (const [layer, list] of ['blocks', 'extra'].entries()) {
        for (const row of fields.children(fields.child(list)))
          update(positionOf(row), layer, fields.numberOf('runtime_id', row))
      }
    } else {
      const layer = ['layer', 'storage', 'data_layer_id'].map((name) => fields.numberOf(name)).find(Number.isFinite)
      update(positionOf(ROOT), layer ?? 0, fields.numberOf('block_runtime_id'))
    }
  }

  private applyChunks(world: World, record: LayerRecord, facts: ChunkFacts): void {
    const { bytes } = record
    const frame = record.origin.stamp.number
    const { column } = facts
    world.dimension ??= facts.dimension
    // The client drops a chunk that was still on its way when the player changed dimension.
    if (facts.dimension !== null && facts.dimension !== world.dimension) return
    if (column !== null) {
      if (!this.question.needsChunk(column.x, column.z)) return
      if (column.isOutOfRange) return world.dropChunk(column, frame)
      // A fault in the biomes or after them leaves the blocks as they are.
      const isMalformed = facts.subChunks.some(({ blob, blocks }) => blob === null && !blocks?.isWhole)
      world.startChunk({ frame, column, biomes: this.biomesOf(bytes, facts, frame), isMalformed })
    }
    for (const subChunk of facts.subChunks) {
      const { x, z, blob, blocks } = subChunk
      const y = subChunk.y ?? blocks?.statedY ?? null
      if (x === null || y === null || z === null || !this.question.needsChunk(x, z)) continue
      const source = blob?.id ?? this.store.packBlocks(bytes, subChunk, frame)
      world.changeChunk({ x, z }, { kind: 'sub-chunk', y, frame, source })
    }
    for (const [position, nbt] of this.blockEntities(record, facts)) {
      world.changeChunk(chunkHolding(position), { kind: 'block entity', position, nbt })
    }
  }

  private biomesOf(bytes: Buffer, { biomes: [biomes] }: ChunkFacts, frame: number): ContentSource | null {
    return biomes === undefined ? null : (biomes.blob?.id ?? this.store.packBiomes(bytes, biomes, frame))
  }

  /** The first copy of a blob is the one that counts. */
  private applyBlobs(record: LayerRecord, facts: ChunkFacts): void {
    const { store } = this
    const frame = record.origin.stamp.number
    const add = (blob: BlobId | null, pack: () => PackedContent): void => {
      if (blob === null || store.hasBlob(blob.id)) return
      store.addBlob(blob.id, pack())
      this.entries++
    }
    for (const subChunk of facts.subChunks) add(subChunk.blob, () => store.packBlocks(record.bytes, subChunk, frame))
    for (const biomes of facts.biomes) add(biomes.blob, () => store.packBiomes(record.bytes, biomes, frame))
    for (const [{ x, y, z }, nbt, blob] of this.blockEntities(record, facts)) {
      if (blob !== null) store.blockEntities.set(keyOf(blob.id, x, y, z), nbt)
    }
  }

  private *blockEntities(record: LayerRecord, facts: ChunkFacts): Iterable<[BlockPosition, Value, BlobId | null]> {
    for (const { start, blob } of this.question.isOverview ? [] : facts.blockEntities) {
      const nbt = compoundAt(record.bytes, start)
      const position = positionAt(nbt, COMPOUND_ROW)
      if (!this.question.names(position)) continue
      const value = nbt.object(COMPOUND_ROW)
      yield [position, record.content() === null ? MASKED : value, blob]
    }
  }
}

/** minecraft-data, and so a user's --schema, reads a block's y as unsigned. */
function positionAt(fields: Fields, group: number): BlockPosition {
  const [x, y, z] = ['x', 'y', 'z'].map((axis) => fields.numberOf(axis, group))
  return { x, y: y >= 2 ** 31 ? y | 0 : y, z }
}
