// The `content` of the three packets that hold chunks. It has one shape for all, so one filter serves every mode.
import type { Cursor } from '../../../model/cursor.ts'
import { enumeration, field, group, list, type Field } from '../../../model/field.ts'
import type { Tape } from '../../../model/tape.ts'
import { addBlockState, statesField } from '../names/state-rows.ts'
import { biomeName, DIMENSIONS, type Tables } from '../names/tables.ts'
import type { Biomes, BlobId, ChunkFacts, SubChunkPosition, SubChunk } from './chunk-facts.ts'
import type { Span } from '../../../model/record.ts'
import { COLUMNS } from './chunk-reader.ts'
import { COMPOUND, readCompound } from './network-nbt.ts'
import { readNbtState } from './palette.ts'
import { countIndexes, readId, type Storage } from './storage.ts'

const integer = (name: string): Field => field(name, 'integer')
const [X, Y, Z, STATED_Y, VERSION, BITS] = ['x', 'y', 'z', 'stated_y', 'version', 'bits'].map(integer)
const [REPEATS, COUNT, LOWEST, HIGHEST, NUMBER] = ['repeats', 'count', 'lowest', 'highest', ''].map(integer)
const BLOB_ID = field('blob_id', 'long')
const NAME = field('name', 'text', { type: 'string', derived: true })
const STATES = statesField('states')
const BLOCK_ID = field('id', 'integer', { idOf: 'block' })
const BIOME_ID = field('id', 'integer', { idOf: 'biome' })
const BLOCK = field('', 'group', { type: 'palette entry', children: [BLOCK_ID, NAME, STATES, COUNT] })
const BIOME = field('', 'group', { type: 'palette entry', children: [BIOME_ID, NAME, COUNT] })
const BLOCK_PALETTE = list('palette', BLOCK)
const BIOME_PALETTE = list('palette', BIOME)
const LAYER = group('', [BITS, BLOCK_PALETTE])
const LAYERS = list('layers', LAYER)
const HEIGHT_ROW = field('', 'list', { type: 'row', children: [NUMBER] })
const HEIGHTS = list('heights', HEIGHT_ROW)
const HEIGHT_MAP = group('height_map', [LOWEST, HIGHEST, HEIGHTS])
const SUB_CHUNK = group('', [X, Y, Z, BLOB_ID, VERSION, STATED_Y, LAYERS, HEIGHT_MAP])
const BIOME_RUN = group('', [X, Y, Z, BLOB_ID, REPEATS, BITS, BIOME_PALETTE])
const DIMENSION = enumeration('dimension', { ...DIMENSIONS } as Record<number, string>)
const MODE = enumeration('mode', { 0: 'inline', 1: 'request' })
const SUB_CHUNKS = list('sub_chunks', SUB_CHUNK)
const BIOMES = list('biomes', BIOME_RUN)
const BORDER = field('border', 'bytes')
const BLOCK_ENTITIES = list('block_entities', COMPOUND)
const UNKNOWN_BLOB = field('', 'long')
const UNKNOWN_BLOBS = list('unknown_blobs', UNKNOWN_BLOB)

export const CHUNK_CONTENT = [DIMENSION, MODE, SUB_CHUNKS, BIOMES, BORDER, BLOCK_ENTITIES, UNKNOWN_BLOBS]

const SIDE = 16

/** Writes the facts of a packet as rows. A derived row covers no bytes. */
export class ChunkContent {
  private readonly tape: Tape
  private readonly bytes: Buffer

  /** `withCounts` adds to each palette entry how many cells have it, which takes a pass over all the indexes. */
  constructor(
    private readonly cursor: Cursor,
    private readonly tables: Tables,
    private readonly withCounts: boolean,
  ) {
    this.tape = cursor.tape
    this.bytes = cursor.bytes
  }

  write({ dimension, column, subChunks, biomes, border, blockEntities, unknownBlobs }: ChunkFacts): void {
    const { tape, cursor } = this
    this.derived(DIMENSION, dimension)
    if (column !== null) this.derived(MODE, Number(column.isRequested))
    this.around(SUB_CHUNKS, () => subChunks.forEach((subChunk) => this.subChunk(subChunk)))
    this.around(BIOMES, () => biomes.forEach((ofChunk) => this.biomes(ofChunk)))
    if (border !== null && border.end > border.start + 1) tape.add(BORDER, border.start, border.end, border.start + 1)
    this.around(BLOCK_ENTITIES, () => {
      for (const { start } of blockEntities) {
        cursor.offset = start
        readCompound(cursor)
      }
    })
    if (unknownBlobs.length > 0)
      this.around(UNKNOWN_BLOBS, () => unknownBlobs.forEach((blob) => this.blob(UNKNOWN_BLOB, blob)))
  }

  private subChunk(subChunk: SubChunk): void {
    const { tape } = this
    const { blob, blocks, heightMap } = subChunk
    // An all-air sub-chunk adds nothing to its entry in `fields`.
    if (blocks?.version === null && heightMap === null) return
    const span = blocks ?? blob ?? NO_SPAN
    const y = subChunk.y ?? blocks?.statedY ?? null
    tape.open(SUB_CHUNK, span.start)
    this.place(subChunk, y)
    this.blob(BLOB_ID, blob)
    if (blocks !== null) {
      const { start, end, version, statedY, layers } = blocks
      if (version !== null) tape.add(VERSION, start, start + 1, version)
      if (statedY !== null && statedY !== y) tape.add(STATED_Y, start + 2, start + 3, statedY)
      if (layers !== null) {
        tape.open(LAYERS, layers[0]?.start ?? end)
        for (const layer of layers) {
          tape.open(LAYER, layer.start)
          this.storage(layer, BLOCK_PALETTE)
          tape.close(layer.end)
        }
        tape.close(end)
      }
    }
    if (heightMap !== null) this.heightMap(heightMap)
    tape.close(span.end)
  }

  /** Writes a run of equal storages as one entry with `repeats`. */
  private biomes(biomes: Biomes): void {
    const { tape, bytes } = this
    const { y, blob, storages, columns } = biomes
    if (storages.length === 0) {
      const span = columns === null ? (blob ?? NO_SPAN) : { start: columns, end: columns + COLUMNS }
      tape.open(BIOME_RUN, span.start)
      this.place(biomes, null)
      this.blob(BLOB_ID, blob)
      if (columns !== null) this.columnBiomes(columns)
      return tape.close(span.end)
    }
    for (let first = 0, next = 1; first < storages.length; first = next++) {
      const storage = storages[first]
      let { end } = storage
      for (; next < storages.length && areEqual(bytes, storage, storages[next]); next++) {
        end = storages[next] === storages[next - 1] ? end + 1 : storages[next].end
      }
      tape.open(BIOME_RUN, storage.start)
      this.place(biomes, y === null ? null : y + first)
      this.blob(BLOB_ID, blob)
      this.derived(REPEATS, next - first - 1)
      this.storage(storage, BIOME_PALETTE)
      tape.close(end)
    }
  }

  private columnBiomes(start: number): void {
    const { tape } = this
    const counts = new Map<number, number>()
    for (const id of this.bytes.subarray(start, start + COLUMNS)) counts.set(id, (counts.get(id) ?? 0) + 1)
    tape.open(BIOME_PALETTE, 0)
    for (const [id, columns] of counts) {
      tape.open(BIOME, 0)
      this.derived(BIOME_ID, id)
      this.biomeName(id)
      if (this.withCounts) this.derived(COUNT, columns)
      tape.close(0)
    }
    tape.close(0)
  }

  private storage(storage: Storage, palette: Field): void {
    const { tape, cursor } = this
    const isBlocks = palette === BLOCK_PALETTE
    const counts = this.withCounts ? countIndexes(this.bytes, storage) : null
    tape.add(BITS, storage.start, storage.start + 1, storage.bits)
    tape.open(palette, (cursor.offset = storage.entries))
    for (let entry = 0; entry < storage.size; entry++) {
      const start = cursor.offset
      if (storage.isNbt) {
        const { block, end } = readNbtState(this.bytes, start)
        tape.open(BLOCK, start)
        if (block !== null) addBlockState(tape, NAME, STATES, start, block)
        cursor.offset = end
      } else if (isBlocks) {
        const id = readId(cursor)
        const block = this.tables.blocks(id)
        // A state has one id, so without a count its whole entry is the same each time.
        tape.open(BLOCK, start, counts === null ? block?.serial : 0)
        tape.add(BLOCK_ID, start, cursor.offset, id)
        if (block !== null) addBlockState(tape, NAME, STATES, cursor.offset, block)
      } else {
        const id = readId(cursor)
        tape.open(BIOME, start)
        tape.add(BIOME_ID, start, cursor.offset, id)
        this.biomeName(id)
      }
      if (counts !== null) this.derived(COUNT, counts[entry])
      tape.close(cursor.offset)
    }
    tape.close(storage.end)
  }

  /** A level height map has no `heights`, since they would be most of a flat world's output. */
  private heightMap(start: number): void {
    const { tape, bytes } = this
    const heights = new Int8Array(bytes.buffer, bytes.byteOffset + start, COLUMNS)
    let [lowest, highest] = [heights[0], heights[0]]
    for (let column = 1; column < COLUMNS; column++) {
      if (heights[column] < lowest) lowest = heights[column]
      if (heights[column] > highest) highest = heights[column]
    }
    tape.open(HEIGHT_MAP, start)
    this.derived(LOWEST, lowest)
    this.derived(HIGHEST, highest)
    if (lowest !== highest) {
      tape.open(HEIGHTS, start)
      for (let at = start; at < start + COLUMNS; at += SIDE) {
        tape.open(HEIGHT_ROW, at)
        for (let x = 0; x < SIDE; x++) tape.add(NUMBER, at + x, at + x + 1, heights[at + x - start])
        tape.close(at + SIDE)
      }
      tape.close(start + COLUMNS)
    }
    tape.close(start + COLUMNS)
  }

  private biomeName(id: number): void {
    const name = biomeName(this.tables, id)
    if (name !== undefined) this.tape.addText(NAME, 0, 0, name)
  }

  private place({ x, z }: SubChunkPosition, y: number | null): void {
    this.derived(X, x)
    this.derived(Y, y)
    this.derived(Z, z)
  }

  private blob(declared: Field, blob: BlobId | null): void {
    if (blob !== null) this.tape.addBig(declared, blob.start, blob.end, BigInt(blob.id))
  }

  private derived(declared: Field, value: number | null): void {
    if (value !== null) this.tape.add(declared, 0, 0, value)
  }

  /** A list that covers no bytes of its own, since its items may lie apart. */
  private around(declared: Field, addItems: () => void): void {
    this.tape.open(declared, 0)
    addItems()
    this.tape.close(0)
  }
}

const NO_SPAN: Span = { start: 0, end: 0 }

function areEqual(bytes: Buffer, a: Storage, b: Storage): boolean {
  return a === b || bytes.compare(bytes, a.start, a.end, b.start, b.end) === 0
}
