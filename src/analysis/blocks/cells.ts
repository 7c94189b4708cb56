import { COLUMNS } from '../../protocols/game/content/chunk-reader.ts'
import { readPalette, type PaletteEntry } from '../../protocols/game/content/palette.ts'
import { countIndexes, indexAt, type Storage } from '../../protocols/game/content/storage.ts'

/** The blocks of one layer of a sub-chunk, or its biomes, kept past their packet. */
export interface Cells {
  /** About how much memory it takes. */
  readonly size: number
  /** Undefined for an index outside the palette. */
  at(cell: number): PaletteEntry | undefined
  counts(): (readonly [PaletteEntry, number])[]
}

/** Above so many cells, their values take more room than the packed indexes. */
const MOST_SAMPLED = 64
const ENTRY_BYTES = 8

/** `wanted` lists the only cells that will be asked for. Null keeps them all, and their counts. */
export function keepCells(bytes: Buffer, storage: Storage, wanted: readonly number[] | null): Cells {
  const palette = readPalette(bytes, storage)
  if (wanted !== null && wanted.length <= MOST_SAMPLED) {
    return new SampledCells(
      wanted,
      wanted.map((cell) => palette[indexAt(bytes, storage, cell)]),
    )
  }
  return new PackedCells(Buffer.from(bytes.subarray(storage.start, storage.entries)), { ...storage, start: 0 }, palette)
}

/** The biomes of before 1.18, which have one id for each column, at `z << 4 | x`. */
export function keepColumns(bytes: Buffer, start: number): Cells {
  const ids = Buffer.from(bytes.subarray(start, start + COLUMNS))
  return { at: (cell) => ids[(cell & 0xf0) | (cell >> 8)], counts: () => [], size: COLUMNS }
}

class PackedCells implements Cells {
  constructor(
    private readonly bytes: Buffer,
    private readonly storage: Storage,
    private readonly palette: readonly PaletteEntry[],
  ) {}

  get size(): number {
    return this.bytes.length + ENTRY_BYTES * this.palette.length
  }

  at(cell: number): PaletteEntry | undefined {
    return this.palette[indexAt(this.bytes, this.storage, cell)]
  }

  counts(): [PaletteEntry, number][] {
    return Array.from(countIndexes(this.bytes, this.storage), (count, index) => [this.palette[index], count])
  }
}

class SampledCells implements Cells {
  constructor(
    private readonly cells: readonly number[],
    private readonly values: readonly (PaletteEntry | undefined)[],
  ) {}

  get size(): number {
    return ENTRY_BYTES * this.values.length
  }

  at(cell: number): PaletteEntry | undefined {
    return this.values[this.cells.indexOf(cell)]
  }

  counts(): [] {
    return []
  }
}
