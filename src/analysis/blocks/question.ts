import { cellAt } from '../../protocols/game/content/storage.ts'
import { Trouble } from '../../support/trouble.ts'

export interface BlockPosition {
  readonly x: number
  readonly y: number
  readonly z: number
}

const LARGEST_COORDINATE = 2 ** 31 - 1

/** `1,-60,3`, or as the game and the list print it: `(1.5, -60, 3.5)`. A fraction lies in the block that holds it. */
export function parsePosition(text: string): BlockPosition {
  const parts = text
    .trim()
    .replace(/^\((.*)\)$/, '$1')
    .trim()
    .split(/\s*,\s*|\s+/)
  const isCoordinate = (part: string): boolean =>
    /^[-+]?\d+(\.\d+)?$/.test(part) && Math.abs(+part) <= LARGEST_COORDINATE
  if (parts.length !== 3 || !parts.every(isCoordinate)) {
    throw new Trouble(`--at takes three coordinates, such as 8,-60,-10; not "${text}"`)
  }
  const [x, y, z] = parts.map((part) => Math.floor(Number(part)) | 0)
  return { x, y, z }
}

export function keyOf(...parts: (number | string)[]): string {
  return parts.join()
}

/** The positions that `blocks` was asked for, which decide what it keeps. With none, it keeps the whole world. */
export class BlockQuery {
  readonly isOverview: boolean
  /** The cell index of each position. These cells are kept of every blob, since its position may come later. */
  readonly cells: readonly number[] | null
  private readonly chunks: ReadonlySet<string>
  private readonly blocks: ReadonlySet<string>

  constructor(readonly positions: readonly BlockPosition[]) {
    this.isOverview = positions.length === 0
    this.cells = this.isOverview ? null : [...new Set(positions.map(({ x, y, z }) => cellAt(x, y, z)))]
    this.chunks = new Set(positions.map(({ x, z }) => keyOf(x >> 4, z >> 4)))
    this.blocks = new Set(positions.map(({ x, y, z }) => keyOf(x, y, z)))
  }

  needsChunk(x: number, z: number): boolean {
    return this.isOverview || this.chunks.has(keyOf(x, z))
  }

  names({ x, y, z }: BlockPosition): boolean {
    return this.blocks.has(keyOf(x, y, z))
  }
}
