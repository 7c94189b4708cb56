import type { Cursor } from '../../../model/cursor.ts'
import { Fault } from '../../../model/fault.ts'
import type { Field } from '../../../model/field.ts'

export type Read = (cursor: Cursor) => void

/** A shape made ready to read at one place in a packet. */
export interface Part {
  readonly read: Read
  /** Every row that it may add to the open group or list. */
  readonly fields: readonly Field[]
  /** It may take no bytes at all. */
  readonly mayBeEmpty: boolean
}

export const NOTHING: Part = { read: () => {}, fields: [], mayBeEmpty: true }

export function leaf(field: Field, read: Read): Part {
  return { read, fields: [field], mayBeEmpty: false }
}

/** A part that always faults, for a type in a user's schema that cannot be read. Packets that skip it still decode. */
export function unreadable(name: string, reason: string): Part {
  const read: Read = (cursor) => {
    throw new Fault('invalid', name, cursor.offset, `cannot be read: ${reason}`)
  }
  return { ...NOTHING, read }
}
