import { Cursor } from '../../../model/cursor.ts'
import { ABSENT, ROOT, type Fields } from '../../../model/field.ts'
import { Tape } from '../../../model/tape.ts'
import { byName, type BlockState, type StateValue } from '../names/block-states.ts'
import { stateValue } from '../names/custom-blocks.ts'
import { readCompound } from './network-nbt.ts'
import { readId, type Storage } from './storage.ts'

/** An id, or the block state of an NBT entry. Null for an NBT entry without a name. */
export type PaletteEntry = number | BlockState | null

/** The row of the compound in what `compoundAt` gives. */
export const COMPOUND_ROW = ROOT + 1

const cursor = new Cursor(new Tape())

/** Decodes a compound that a ChunkReader has checked. The result is valid until the next call. */
export function compoundAt(bytes: Buffer, start: number): Fields {
  cursor.reset(bytes)
  cursor.offset = start
  readCompound(cursor)
  cursor.tape.closeAll(cursor.offset)
  return cursor.tape
}

export function readNbtState(bytes: Buffer, start: number): { block: BlockState | null; end: number } {
  const nbt = compoundAt(bytes, start)
  const end = nbt.end(COMPOUND_ROW)
  const name = nbt.textOf('name', COMPOUND_ROW)
  if (name === '') return { block: null, end }
  const group = nbt.child('states', COMPOUND_ROW)
  if (group === ABSENT || nbt.field(group).kind !== 'group') return { block: { name, states: null }, end }
  const states = nbt
    .children(group)
    .map((row): [string, StateValue] => [nbt.name(row), stateValue(nbt, row) ?? String(nbt.value(row))])
  return { block: { name, states: states.sort(byName) }, end }
}

export function readPalette(bytes: Buffer, { entries, size, isNbt, isInt32 }: Storage): PaletteEntry[] {
  if (isInt32) return [bytes.readInt32LE(entries)]
  cursor.reset(bytes)
  cursor.offset = entries
  const palette: PaletteEntry[] = []
  while (palette.length < size) palette.push(isNbt ? readNbtState(bytes, cursor.offset).block : readId(cursor))
  return palette
}

export function haveEqualPalettes(bytes: Buffer, a: Storage, b: Storage): boolean {
  const length = a.end - a.entries
  if (length !== b.end - b.entries) return false
  for (let at = 0; at < length; at++) if (bytes[a.entries + at] !== bytes[b.entries + at]) return false
  return true
}
