// A storage holds the 4,096 blocks or biomes of one sub-chunk: a header byte, indexes packed into little-endian
// 32-bit words, and the palette that they point into.
import type { Cursor } from '../../../model/cursor.ts'
import { Fault } from '../../../model/problem.ts'
import { field } from '../../../model/field.ts'
import { skipCompound } from './network-nbt.ts'

export const CELLS = 4096

/** Where the parts of a storage lie in its packet. Nothing is unpacked until it is needed. */
export interface Storage {
  /** The header byte. The words follow it. */
  readonly start: number
  readonly end: number
  readonly bits: number
  /** Where the palette's entries begin. */
  readonly entries: number
  readonly size: number
  /** The entries are NBT compounds with a name and states, in place of ids. */
  readonly isNbt: boolean
  /** True if the palette's only entry is a 32-bit integer, as in a saved world. */
  readonly isInt32?: boolean
}

const WIDTHS: readonly number[] = [0, 1, 2, 3, 4, 5, 6, 8, 16]
/** The total size of a storage's indexes in bytes, for each bit width. It is -1 for an invalid width. */
const INDEX_BYTES = Int16Array.from({ length: 128 }, (_, bits) =>
  WIDTHS.includes(bits) ? 4 * Math.ceil(CELLS / Math.floor(32 / bits)) : -1,
)
const [HEADER, INDEXES, PALETTE] = ['header', 'indexes', 'palette'].map((name) => field(name, 'bytes'))

/** A cell's place in its storage, from coordinates of the world or of the sub-chunk. */
export function cellAt(x: number, y: number, z: number): number {
  return ((x & 15) << 8) | ((z & 15) << 4) | (y & 15)
}

export function readStorage(cursor: Cursor, holds: 'blocks' | 'biomes' | 'saved biomes'): Storage {
  const start = cursor.take(1, HEADER)
  const header = cursor.bytes[start]
  const bits = header >> 1
  if (INDEX_BYTES[bits] < 0)
    throw new Fault('invalid', '', start, `has ${bits} bits for each index, which no storage has`)
  cursor.take(INDEX_BYTES[bits], INDEXES)
  const sizeStart = cursor.offset
  const size = bits === 0 ? 1 : readId(cursor)
  if (size < 1) throw new Fault('invalid', PALETTE.name, sizeStart, `has the size ${size}`)
  const entries = cursor.offset
  if (holds === 'saved biomes' && bits === 0) {
    return { start, end: cursor.take(4, PALETTE) + 4, bits, entries, size, isNbt: false, isInt32: true }
  }
  const isNbt = holds === 'blocks' && (header & 1) === 0
  for (let entry = 0; entry < size; entry++) {
    if (isNbt) skipCompound(cursor)
    else cursor.rawVarint(PALETTE)
  }
  return { start, end: cursor.offset, bits, entries, size, isNbt }
}

/** A palette's size, or one of its ids. */
export function readId(cursor: Cursor): number {
  const zigzag = cursor.rawVarint(PALETTE)
  return (zigzag >>> 1) ^ -(zigzag & 1)
}

/** The byte at which a cell's word begins. An index never crosses into the next word. */
export function wordOf({ start, bits }: Storage, cell: number): number {
  return start + 1 + 4 * Math.floor(cell / Math.floor(32 / bits))
}

export function indexAt(bytes: Buffer, storage: Storage, cell: number): number {
  const { bits } = storage
  if (bits === 0) return 0
  return (bytes.readInt32LE(wordOf(storage, cell)) >>> ((cell % Math.floor(32 / bits)) * bits)) & ((1 << bits) - 1)
}

/** How many cells have each entry of the palette. */
export function countIndexes(bytes: Buffer, { start, bits, size }: Storage): Uint16Array {
  const counts = new Uint16Array(size)
  if (bits === 0) return counts.fill(CELLS)
  const mask = (1 << bits) - 1
  for (let cell = 0, at = start + 1; cell < CELLS; at += 4) {
    const word = bytes.readInt32LE(at)
    for (let shift = 0; shift + bits <= 32 && cell < CELLS; shift += bits, cell++) counts[(word >>> shift) & mask]++
  }
  return counts
}

/** The first cell whose index is outside the palette, or -1. */
export function firstStrayCell(bytes: Buffer, storage: Storage): number {
  if (storage.size >= 1 << storage.bits) return -1
  const first = validWords(bytes, storage) * Math.floor(32 / storage.bits)
  for (let cell = first; cell < CELLS; cell++) if (indexAt(bytes, storage, cell) >= storage.size) return cell
  return -1
}

/**
 * How many words come before the first word with an index outside the palette. It tests a word at a time, since every chunk of a capture
 * comes through here. Adding `2 ** bits - size` to an index overflows it exactly when the index is too large. Every other index is
 * masked out, to leave room for that carry.
 */
function validWords(bytes: Buffer, { start, bits, size }: Storage): number {
  const perWord = Math.floor(32 / bits)
  let ones = 0
  for (let index = 0; index < perWord; index += 2) ones |= 1 << (index * bits)
  const mask = Math.imul(ones, (1 << bits) - 1)
  const excess = Math.imul(ones, (1 << bits) - size)
  const carries = ones << bits
  const length = INDEX_BYTES[bits]
  const words = new DataView(bytes.buffer, bytes.byteOffset + start + 1, length)
  for (let at = 0; at < length; at += 4) {
    const word = words.getInt32(at, true)
    if (((((word & mask) + excess) | (((word >>> bits) & mask) + excess)) & carries) !== 0) return at >> 2
  }
  return length >> 2
}
