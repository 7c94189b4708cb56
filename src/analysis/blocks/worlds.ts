import { ABSENT, MASKED, ROOT, type Fields } from '../../model/field.ts'
import type { Value } from '../../model/json.ts'
import type { LayerRecord } from '../../model/record.ts'
import { contextOf } from '../../protocols/game/layout/packet-context.ts'
import type { Biomes, BlobId, ChunkFacts, SubChunk } from '../../protocols/game/content/chunk-facts.ts'
import { COMPOUND_ROW, compoundAt } from '../../protocols/game/content/palette.ts'
import type { Storage } from '../../protocols/game/content/storage.ts'
import { LIMITS } from '../../support/limits.ts'
import { Trouble } from '../../support/trouble.ts'
import { keepCells, keepColumns, type Cells } from './cells.ts'
import { keyOf, type BlockPosition, type BlockQuery } from './question.ts'
import { World, type WorldChunk, type StoredCells } from './world.ts'

const WORLD_PACKETS: ReadonlySet<string> = new Set([
  ...['start_game', 'change_dimension', 'network_chunk_publisher_update'],
  ...['level_chunk', 'subchunk', 'client_cache_miss_response'],
  ...['update_block', 'update_block_synced', 'update_subchunk_blocks', 'block_entity_data'],
])
/** The approximate memory of the object for one chunk, layer or update. */
const OBJECT_BYTES = 200
/** How many times memory use is measured before it can reach the limit. */
const MEASUREMENTS = 8

/** Applies each connection's packets to its world, and keeps no more than the question needs. */
export class Worlds {
  readonly byConnection = new Map<number, World>()
  /** Packets about the world whose fields could not be read. */
  unread = 0
  /** All connections share the blobs: an id is a hash of the bytes, and a client's cache outlives a connection. */
  private readonly blobs = new Map<string, StoredCells>()
  private addedBytes = 0

  constructor(
    private readonly question: BlockQuery,
    private readonly mostBytes: number = LIMITS.worldBytes,
  ) {}

  all(): World[] {
    return [...this.byConnection.values()].sort((a, b) => a.connection - b.connection)
  }

  see(record: LayerRecord): void {
    const { side, type } = record
    if (type.layer !== 'game' || side === null || side.direction === 'c2s' || !WORLD_PACKETS.has(type.name)) return
    const [fields, context] = [record.fields(), contextOf(record)]
    if (fields === null || context === null || !context.isWhole) return void this.unread++
    const { number, player } = side.connection
    const world = this.byConnection.get(number) ?? new World(number, player)
    this.byConnection.set(number, world)
    world.tables = context.tables
    world.protocol = side.connection.protocol
    if (context.chunks !== null) this.applyChunks(world, record, context.chunks)
    else this.apply(world, type.name, fields, record.origin.stamp.number)
  }

  private apply(world: World, packet: string, fields: Fields, frame: number): void {
    const positionOf = (parent: number): BlockPosition => {
      const named = fields.child('position', parent)
      return positionAt(fields, named === ABSENT ? fields.child('coordinates', parent) : named)
    }
    const update = (position: BlockPosition, layer: number, id: number): void => {
      if (!this.question.isOverview && !this.question.names(position)) return
      this.keep(0)
      world.setBlock(position, layer, id | 0, frame)
    }
    if (packet === 'start_game' || packet === 'change_dimension') {
      world.chunks.clear()
      world.dropped.clear()
      world.view = null
      world.dimension = fields.numberOf('dimension')
    } else if (packet === 'network_chunk_publisher_update') {
      world.view = { ...positionOf(ROOT), radius: fields.numberOf('radius') }
    } else if (packet === 'block_entity_data') {
      const position = positionOf(ROOT)
      if (this.question.names(position)) world.setBlockEntity(position, fields.value(fields.child('nbt')), frame)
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
    if (record.type.name === 'client_cache_miss_response') return this.applyBlobs(record, facts)
    world.dimension ??= facts.dimension
    // The client drops a chunk that was still on its way when the player changed dimension.
    if (facts.dimension !== null && facts.dimension !== world.dimension) return
    if (column !== null) {
      const { x, z } = column
      if (!this.question.needsChunk(x, z)) return
      this.keep(0)
      if (column.isOutOfRange) return world.drop(x, z, frame)
      const [given] = facts.biomes
      const biomes =
        given === undefined ? null : given.blob ? this.blob(given.blob) : this.storeBiomes(bytes, given, frame)
      // A fault in the biomes or after them leaves the blocks as they are.
      const isMalformed = facts.subChunks.some(({ blob, blocks }) => blob === null && !blocks?.isWhole)
      world.put({ x, z, frame, column, biomes, subChunks: new Map(), isMalformed })
    }
    for (const subChunk of facts.subChunks) {
      const { x, z, blob, blocks } = subChunk
      const y = subChunk.y ?? blocks?.statedY ?? null
      if (x === null || y === null || z === null || !this.question.needsChunk(x, z)) continue
      if (world.dropped.has(keyOf(x, z))) continue
      const chunk: WorldChunk = world.chunk(x, z)
      this.keep(0)
      chunk.subChunks.set(y, { frame, stored: blob ? this.blob(blob) : this.storeBlocks(bytes, subChunk, frame) })
    }
    for (const [position, nbt] of this.blockEntities(record, facts)) world.setBlockEntity(position, nbt, frame)
  }

  private applyBlobs(record: LayerRecord, facts: ChunkFacts): void {
    const frame = record.origin.stamp.number
    const fill = (blob: BlobId | null, store: () => StoredCells): void => {
      if (blob !== null && this.blob(blob).frame === null) Object.assign(this.blob(blob), store())
    }
    for (const subChunk of facts.subChunks) fill(subChunk.blob, () => this.storeBlocks(record.bytes, subChunk, frame))
    for (const biomes of facts.biomes) fill(biomes.blob, () => this.storeBiomes(record.bytes, biomes, frame))
    for (const [{ x, y, z }, nbt, blob] of this.blockEntities(record, facts)) {
      if (blob !== null) (this.blob(blob).blockEntities ??= new Map()).set(keyOf(x, y, z), nbt)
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

  private blob({ id }: BlobId): StoredCells {
    let stored = this.blobs.get(id)
    if (stored === undefined) {
      this.keep(0)
      this.blobs.set(id, (stored = { frame: null, cells: null }))
    }
    return stored
  }

  private storeBlocks(bytes: Buffer, { blocks }: SubChunk, frame: number): StoredCells {
    return { frame, cells: (blocks?.isWhole && blocks.layers?.map((layer) => this.cells(bytes, layer))) || null }
  }

  private storeBiomes(bytes: Buffer, { storages, columns }: Biomes, frame: number): StoredCells {
    if (this.question.isOverview) return { frame, cells: [] }
    if (columns !== null) return { frame, cells: [keepColumns(bytes, columns)], isFlat: true }
    const cells: Cells[] = []
    for (const [place, storage] of storages.entries()) {
      cells.push(storage === storages[place - 1] ? cells[place - 1] : this.cells(bytes, storage))
    }
    return { frame, cells }
  }

  private cells(bytes: Buffer, storage: Storage): Cells {
    const cells = keepCells(bytes, storage, this.question.cells)
    this.keep(cells.size)
    return cells
  }

  private size(): number {
    const stored = new Set<StoredCells | null>(this.blobs.values())
    let objects = 0
    for (const { chunks, dropped } of this.byConnection.values()) {
      objects += dropped.size
      for (const { biomes, subChunks } of chunks.values()) {
        stored.add(biomes)
        objects += 1 + subChunks.size
        for (const subChunk of subChunks.values()) {
          stored.add(subChunk.stored)
          objects += subChunk.updates?.size ?? 0
        }
      }
    }
    const cells = [...stored].flatMap((one) => [...new Set(one?.cells)])
    return cells.reduce((sum, { size }) => sum + size, OBJECT_BYTES * (objects + stored.size + cells.length))
  }

  /** Counts added bytes. Replaced data is not subtracted, so the true size is measured at intervals. */
  private keep(bytes: number): void {
    this.addedBytes += bytes + OBJECT_BYTES
    if (this.addedBytes < this.mostBytes / MEASUREMENTS) return
    this.addedBytes = 0
    if (this.size() <= this.mostBytes) return
    const limit = `the limit of ${this.mostBytes / 2 ** 20} MiB`
    throw new Trouble(`the chunks of this capture take more than ${limit}: ask for less, with --at, --connection or -c`)
  }
}

/** minecraft-data, and so a user's --schema, reads a block's y as unsigned. */
function positionAt(fields: Fields, group: number): BlockPosition {
  const [x, y, z] = ['x', 'y', 'z'].map((axis) => fields.numberOf(axis, group))
  return { x, y: y >= 2 ** 31 ? y | 0 : y, z }
}
