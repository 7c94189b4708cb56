import type { Cursor } from '../../../model/cursor.ts'
import { Fault } from '../../../model/problem.ts'
import type { Field } from '../../../model/field.ts'
import type { RecordContext } from '../../../model/record.ts'
import { refuse, type PacketOutput } from './packet-output.ts'

/** The codec only passes `context` on, to the parts that its caller gives it for naming ids. */
export type Read = (cursor: Cursor, context: RecordContext | null) => void

/** Writes one value, and returns it in the form that a later switch or count compares. */
export type WriteValue = (out: PacketOutput, value: unknown) => unknown

/** The values of one object, and the names of those that have been written. A list's item has the name ''. */
export interface Group {
  readonly values: Readonly<Record<string, unknown>>
  readonly written: string[]
}

/** A shape compiled for one position in a packet. It reads bytes onto the tape, and writes values as bytes. */
export interface Part {
  readonly read: Read
  /** Takes its values from the group, and returns as WriteValue does. */
  readonly write: (out: PacketOutput, group: Group) => unknown
  /** Every row that it may add to the open group or list. */
  readonly fields: readonly Field[]
  /** True if the part can take zero bytes on the wire. */
  readonly mayBeEmpty: boolean
}

/** How many items or bytes a field has. */
export interface Counter {
  readonly read: (cursor: Cursor, of: Field) => number
  readonly write: (out: PacketOutput, length: number) => unknown
  /** The length that the field must have when it is written, if a constant or an earlier field sets it. */
  readonly required?: () => unknown
  /** The count and what it counts may together take no bytes. */
  readonly mayBeEmpty: boolean
}

export const NOTHING: Part = { read: () => {}, write: () => {}, fields: [], mayBeEmpty: true }

/** A part that has one field. */
export function fieldPart(field: Field, read: Read, writeValue: WriteValue, counter?: Counter): Part {
  const { name } = field
  const write: Part['write'] = (out, { values, written }) => {
    if (name !== '') out.enter(name)
    const value = values[name] === undefined ? out.details.defaultFor?.(field, counter?.required?.()) : values[name]
    const result = writeValue(out, value === undefined ? refuse('is missing') : value)
    written.push(name)
    if (name !== '') out.leave()
    return result
  }
  return { read, write, fields: [field], mayBeEmpty: counter?.mayBeEmpty ?? false }
}

/** A part that always fails, for a type in a user's schema that bedshark lacks. Packets that skip it still work. */
export function unreadable(name: string, reason: string): Part {
  const read: Read = (cursor) => {
    throw new Fault('invalid', name, cursor.offset, `cannot be read: ${reason}`)
  }
  return { ...NOTHING, read, write: () => refuse(`cannot be written: ${reason}`) }
}
