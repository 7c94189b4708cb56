import type { Field } from '../../../model/field.ts'
import { ABSENT } from '../../../model/tape.ts'
import type { NumberType } from '../schema/shape.ts'
import { NOTHING, type Part, type Read } from './part.ts'
import type { Slot } from './references.ts'

interface Step {
  readonly number: NumberType | undefined
  /** Several only for floats in a row. */
  readonly fields: Field[]
  readonly read: Read
  readonly slot: Slot | null
}

const INLINE: readonly NumberType[] = ['lf32', 'varint', 'u8', 'bool']

/**
 * Reads the members of a container in turn, and notes the rows that later members refer to.
 * The commonest numbers are read here, because calling a reader for each took longer than reading them.
 */
export function sequence(members: readonly { readonly part: Part; readonly slot: Slot }[]): Read {
  const steps: Step[] = []
  for (const { part, slot } of members) {
    const number = INLINE.find((type) => type === part.number)
    const step = { number, fields: part.fields.slice(0, 1), read: part.read, slot: slot.isUsed ? slot : null }
    const last = steps.at(-1)
    if (last !== undefined && isPlainFloat(last) && isPlainFloat(step)) last.fields.push(part.fields[0])
    else if (part !== NOTHING) steps.push(step)
  }
  return (cursor) => {
    for (let index = 0; index < steps.length; index++) {
      const { number, fields, read, slot } = steps[index]
      const row = cursor.tape.rows
      if (number === undefined) read(cursor)
      else if (number === 'lf32') cursor.floats(fields)
      else if (number === 'varint') cursor.varint(fields[0])
      else cursor.u8(fields[0])
      if (slot !== null) slot.row = cursor.tape.rows > row ? row : ABSENT
    }
  }
}

function isPlainFloat({ number, slot }: Step): boolean {
  return number === 'lf32' && slot === null
}
