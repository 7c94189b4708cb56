// What a level_chunk, subchunk or client_cache_miss_response holds. Offsets count from the start of the packet.
import type { Storage } from './storage.ts'
import type { Span } from '../../../model/record.ts'

/** A position in sub-chunks. A coordinate is null if the capture does not tell it. */
export interface SubChunkPosition {
  readonly x: number | null
  readonly y: number | null
  readonly z: number | null
}

/** A blob's id in decimal, and where the packet has it. */
export interface BlobId extends Span {
  readonly id: string
}

export interface SubChunk extends SubChunkPosition {
  /** The blob that holds the sub-chunk. */
  readonly blob: BlobId | null
  /** Null if the blocks are in a blob of another packet. */
  blocks: SubChunkBlocks | null
  /** The offset of the sub-chunk's 256 heights. */
  heightMap: number | null
}

export interface SubChunkBlocks {
  readonly start: number
  end: number
  /** Null for air that is sent as no bytes. */
  readonly version: number | null
  /** The y that a sub-chunk of version 9 states. */
  readonly statedY: number | null
  /** An empty list means air. Null for the versions without a palette, which are not decoded. */
  readonly layers: Storage[] | null
  /** No fault stopped the reading. */
  isWhole: boolean
}

/** The biomes of one chunk. Its `y` is that of the lowest sub-chunk. */
export interface Biomes extends SubChunkPosition {
  readonly blob: BlobId | null
  /** From the bottom up. A storage that repeats the storage below is the same object. */
  readonly storages: Storage[]
  /** Before 1.18: where the 256 ids begin, one for each column. */
  columns: number | null
}

export interface BlockEntity extends Span {
  /** The blob that holds it. */
  readonly blob: BlobId | null
}

export interface ChunkColumn {
  readonly x: number
  readonly z: number
  /** The y of the lowest sub-chunk. */
  readonly bottom: number | null
  /** The client asks for the sub-chunks. Otherwise the packet has them all, and above them is air. */
  readonly isRequested: boolean
  /** How many sub-chunks may hold more than air, from the bottom up. Null if the packet sets no limit. */
  readonly filled: number | null
  /**
   * True if the chunk is outside the published radius, so that the client drops it. The session rule for that radius
   * sets it.
   */
  isOutOfRange?: boolean
}

export interface ChunkFacts {
  readonly dimension: number | null
  /** Only for a level_chunk. */
  readonly column: ChunkColumn | null
  readonly subChunks: SubChunk[]
  readonly biomes: Biomes[]
  /** Education's border blocks: a count, and a byte for each. */
  border: Span | null
  readonly blockEntities: BlockEntity[]
  /** Blobs that no captured packet announced, and whose bytes do not tell what they are. */
  readonly unknownBlobs: BlobId[]
  /** Every payload was read to its end. Indexes outside a palette are allowed. */
  isExact: boolean
}

export function noFacts(dimension: number | null, column: ChunkColumn | null = null): ChunkFacts {
  return {
    dimension,
    column,
    subChunks: [],
    biomes: [],
    border: null,
    blockEntities: [],
    unknownBlobs: [],
    isExact: true,
  }
}

export const NOWHERE: SubChunkPosition = { x: null, y: null, z: null }

export function addSubChunk(facts: ChunkFacts, { x, y, z }: SubChunkPosition, blob: BlobId | null = null): SubChunk {
  return facts.subChunks[facts.subChunks.push({ x, y, z, blob, blocks: null, heightMap: null }) - 1]
}

export function addBiomes(facts: ChunkFacts, { x, y, z }: SubChunkPosition, blob: BlobId | null = null): Biomes {
  return facts.biomes[facts.biomes.push({ x, y, z, blob, storages: [], columns: null }) - 1]
}
