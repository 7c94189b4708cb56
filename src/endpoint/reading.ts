import { Cursor } from '../model/cursor.ts'
import { Fault } from '../model/fault.ts'
import { Tape } from '../model/tape.ts'

const cursor = new Cursor(new Tape())

/** What `read` makes of the bytes, or null if they do not fit its layout. */
export function tryReading<Result>(bytes: Buffer, read: (cursor: Cursor) => Result): Result | null {
  cursor.reset(bytes)
  try {
    return read(cursor)
  } catch (error) {
    if (error instanceof Fault) return null
    throw error
  }
}
