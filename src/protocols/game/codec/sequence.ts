import { ABSENT } from '../../../model/fields.ts'
import { NOTHING, type Part, type Read } from './part.ts'
import type { Slot } from './references.ts'

/** Reads the members of a container in turn, and notes the rows that later members refer to. */
export function sequence(members: readonly { readonly part: Part; readonly slot: Slot }[]): Read {
  const reads = members
    .filter(({ part }) => part !== NOTHING)
    .map(({ part, slot }) => (slot.isUsed ? notingRow(part.read, slot) : part.read))
  return (cursor) => {
    for (let index = 0; index < reads.length; index++) reads[index](cursor)
  }
}

function notingRow(read: Read, slot: Slot): Read {
  return (cursor) => {
    const row = cursor.tape.rows
    read(cursor)
    slot.row = cursor.tape.rows > row ? row : ABSENT
  }
}
