// Copies blocks and biomes out of their packets. They take ten times the size of a capture, so they wait in a spool.
import type { Value } from '../../model/json.ts'
import type { Biomes, SubChunk } from '../../protocols/game/content/chunk-facts.ts'
import { COLUMNS } from '../../protocols/game/content/chunk-reader.ts'
import { readPalette, type PaletteEntry } from '../../protocols/game/content/palette.ts'
import { countIndexes, indexAt, type Storage } from '../../protocols/game/content/storage.ts'
import type { ByteStore } from '../../records/archive/byte-store.ts'
import { JsonSpool } from './json-spool.ts'

/** The blocks of one layer of a sub-chunk, or its biomes. */
export interface Cells {
  /** Undefined for an index outside the palette. */
  at(cell: number): PaletteEntry | undefined
  counts(): (readonly [PaletteEntry, number])[]
}

/** The blocks of a sub-chunk, or the biomes of a chunk. */
export interface Content<Part = Cells> {
  /** The frame that carried the cells. Null for a blob that the capture has not shown. */
  readonly frame: number | null
  /** A sub-chunk's layers, or a chunk's biomes from the bottom up. Null if they could not be read. */
  readonly cells: readonly Part[] | null
  /** The biomes are the same at every height, so `cells` has one entry. */
  readonly isFlat?: boolean
}

/** Cells as plain data. An `offset` says where their bytes are in the spool. */
type PackedCells =
  | { readonly kind: 'whole'; readonly offset: number; readonly storage: Storage }
  /** The palette index of each wanted cell. */
  | { readonly kind: 'sampled'; readonly indexes: readonly number[]; readonly palette: readonly PaletteEntry[] }
  /** The biomes before 1.18, which have one id for each column, at `z << 4 | x`. */
  | { readonly kind: 'columns'; readonly offset: number }

export type PackedContent = Content<PackedCells>

/** The content that a packet carried, or the id of the blob that it named. */
export type ContentSource = PackedContent | string

/** With more wanted cells than this, a sample is no smaller than the whole storage. */
const MOST_SAMPLED = 256
const UNSEEN_BLOB: PackedContent = { frame: null, cells: null }

export class CellStore {
  /** The block entities inside blobs, by blob id and position. Only those that were asked for are kept. */
  readonly blockEntities = new Map<string, Value>()
  /** All connections share the blobs: an id is a hash of the bytes, and a client's cache outlives a connection. */
  private readonly blobs: JsonSpool<PackedContent>
  private readonly blobIndexes = new Map<bigint, number>()

  /** `wanted` lists the only cells that will be asked for. Null keeps them all, so that they can be counted. */
  constructor(
    private readonly spool: ByteStore,
    private readonly wanted: readonly number[] | null,
  ) {
    this.blobs = new JsonSpool(spool)
  }

  /** `bytes` are those of the packet. */
  packBlocks(bytes: Buffer, { blocks }: SubChunk, frame: number): PackedContent {
    const layers = blocks?.isWhole ? blocks.layers : null
    return { frame, cells: layers?.map((layer) => this.pack(bytes, layer)) ?? null }
  }

  packBiomes(bytes: Buffer, { storages, columns }: Biomes, frame: number): PackedContent {
    // Only a question about a position needs the biomes.
    if (this.wanted === null) return { frame, cells: [] }
    if (columns !== null) {
      const offset = this.spool.append(bytes.subarray(columns, columns + COLUMNS))
      return { frame, cells: [{ kind: 'columns', offset }], isFlat: true }
    }
    const cells: PackedCells[] = []
    for (const [place, storage] of storages.entries()) {
      cells.push(storage === storages[place - 1] ? cells[place - 1] : this.pack(bytes, storage))
    }
    return { frame, cells }
  }

  hasBlob(id: string): boolean {
    return this.blobIndexes.has(BigInt(id))
  }

  addBlob(id: string, content: PackedContent): void {
    this.blobIndexes.set(BigInt(id), this.blobs.add(content))
  }

  open(source: ContentSource): Content {
    const packed = typeof source === 'string' ? this.blob(source) : source
    return { ...packed, cells: packed.cells?.map((cells) => this.unpack(cells)) ?? null }
  }

  private blob(id: string): PackedContent {
    const index = this.blobIndexes.get(BigInt(id))
    return index === undefined ? UNSEEN_BLOB : this.blobs.get(index)
  }

  private pack(bytes: Buffer, storage: Storage): PackedCells {
    const { wanted } = this
    if (wanted !== null && wanted.length <= MOST_SAMPLED) {
      const indexes = wanted.map((cell) => indexAt(bytes, storage, cell))
      return { kind: 'sampled', indexes, palette: readPalette(bytes, storage) }
    }
    const { start, entries, end } = storage
    const offset = this.spool.append(bytes.subarray(start, end))
    return { kind: 'whole', offset, storage: { ...storage, start: 0, entries: entries - start, end: end - start } }
  }

  private unpack(cells: PackedCells): Cells {
    switch (cells.kind) {
      case 'whole': {
        const { offset, storage } = cells
        const bytes = this.spool.read(offset, storage.end)
        const palette = readPalette(bytes, storage)
        return {
          at: (cell) => palette[indexAt(bytes, storage, cell)],
          counts: () => Array.from(countIndexes(bytes, storage), (count, index) => [palette[index], count]),
        }
      }
      case 'sampled':
        return { at: (cell) => cells.palette[cells.indexes[this.wanted?.indexOf(cell) ?? -1]], counts: () => [] }
      case 'columns': {
        const ids = this.spool.read(cells.offset, COLUMNS)
        return { at: (cell) => ids[(cell & 0xf0) | (cell >> 8)], counts: () => [] }
      }
    }
  }
}
