import type { Cursor } from '../../../model/cursor.ts'
import { Fault } from '../../../model/problem.ts'
import { nbtReader } from '../codec/nbt.ts'

const COMPOUND_TAG = 10

/** The declaration of what `readCompound` adds, and its reader. */
export const [COMPOUND, readRootTag] = nbtReader('', { kind: 'nbt', form: 'network' })

/** Adds a compound of network NBT to the open list. */
export function readCompound(cursor: Cursor): void {
  const tag = cursor.bytes[cursor.offset]
  if (cursor.left > 0 && tag !== COMPOUND_TAG) {
    throw new Fault('invalid', '', cursor.offset, `starts with the NBT tag type ${tag}, not with a compound`)
  }
  readRootTag(cursor, null)
}

/** Checks a compound and moves past it. */
export function skipCompound(cursor: Cursor): void {
  cursor.tape.reset(cursor.bytes)
  readCompound(cursor)
}
