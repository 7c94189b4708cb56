import { COLUMNS } from '../../protocols/game/content/chunk-reader.ts'
import { readPalette, type PaletteEntry } from '../../protocols/game/content/palette.ts'
import { countIndexes, indexAt, type Storage } from '../../protocols/game/content/storage.ts'

/** The blocks of one layer of a sub-chunk, or its biomes, copied so that they outlive their packet. */
export interface Cells {
  /** About how much memory it takes. */
  readonly size: number
  /** Undefined for an index outside the palette. */
  at(cell: number): PaletteEntry | undefined
  counts(): (readonly [PaletteEntry, number])[]
}

/** With more wanted cells than this, keeping the packed indexes takes less memory than keeping the values. */
const MOST_SAMPLED = 64
const ENTRY_BYTES = 8

/** `wanted` lists the only cells that will be asked for. Null keeps them all, and their counts. */
export function keepCells(bytes: Buffer, storage: Storage, wanted: readonly number[] | null): Cells {
  const palette = readPalette(bytes, storage)
  if (wanted !== null && wanted.length <= MOST_SAMPLED) {
    const values = wanted.map((cell) => palette[indexAt(bytes, storage, cell)])
    return sampledCells(wanted, values)
  }
  return packedCells(Buffer.from(bytes.subarray(storage.start, storage.entries)), { ...storage, start: 0 }, palette)
}

// These two are functions of their own so that their closures do not keep the whole packet alive.
function sampledCells(cells: readonly number[], values: readonly (PaletteEntry | undefined)[]): Cells {
  return { size: ENTRY_BYTES * values.length, at: (cell) => values[cells.indexOf(cell)], counts: () => [] }
}

function packedCells(bytes: Buffer, storage: Storage, palette: readonly PaletteEntry[]): Cells {
  return {
    size: bytes.length + ENTRY_BYTES * palette.length,
    at: (cell) => palette[indexAt(bytes, storage, cell)],
    counts: () => Array.from(countIndexes(bytes, storage), (count, index) => [palette[index], count]),
  }
}

/** The biomes before 1.18, which have one id for each column, at `z << 4 | x`. */
export function keepColumns(bytes: Buffer, start: number): Cells {
  const ids = Buffer.from(bytes.subarray(start, start + COLUMNS))
  return { at: (cell) => ids[(cell & 0xf0) | (cell >> 8)], counts: () => [], size: COLUMNS }
}
