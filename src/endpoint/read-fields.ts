import { Cursor } from '../model/cursor.ts'
import type { Fields } from '../model/field.ts'
import { Fault } from '../model/problem.ts'
import { Tape } from '../model/tape.ts'

const cursor = new Cursor(new Tape())

/** The fields that `read` finds, up to the first that is malformed. They are valid until the next call. */
export function readFields(bytes: Buffer, read: (cursor: Cursor) => void): Fields {
  cursor.reset(bytes)
  try {
    read(cursor)
  } catch (error) {
    if (!(error instanceof Fault)) throw error
  }
  cursor.tape.closeAll(cursor.offset)
  return cursor.tape
}
