// The members of a packet are read by one loop over a flat list of steps. With a closure for each value, V8 could not
// inline the calls, and it allocated each float that passed between two of them.
import type { Cursor } from '../../../model/cursor.ts'
import { field, type Field } from '../../../model/field.ts'
import type { RecordContext } from '../../../model/record.ts'
import type { NumberType } from '../schema/shape.ts'
import { addNumber, NUMBERS } from './numbers.ts'
import { NOTHING, type Read } from './part.ts'

const CALL = 0
const OPEN = 1
const CLOSE = 2
const FLOAT = 3
const BYTE = 4
const VARINT = 5
const ZIGZAG = 6

/** The commonest numbers have steps of their own. */
const NUMBER_ACTIONS: Partial<Record<NumberType, number>> = {
  lf32: FLOAT,
  bool: BYTE,
  u8: BYTE,
  varint: VARINT,
  zigzag32: ZIGZAG,
}

/** All steps have the same keys, so that V8 gives them one shape. Only CALL uses `read`, and it has no `field`. */
interface Step {
  readonly action: number
  readonly field: Field
  readonly read: Read
}

const NO_FIELD = field('', 'null')
const stepsByReader = new WeakMap<Read, readonly Step[]>([[NOTHING.read, []]])

/** Reads a number and adds its row. */
export function numberReader(declared: Field, type: NumberType): Read {
  const action = NUMBER_ACTIONS[type]
  if (action !== undefined) return readerOf([{ action, field: declared, read: NOTHING.read }])
  const { read } = NUMBERS[type]
  return (cursor) => addNumber(cursor, declared, read)
}

export function sequenceReader(reads: readonly Read[]): Read {
  return readerOf(reads.flatMap(stepsOf))
}

export function groupReader(declared: Field, members: Read): Read {
  const [open, close] = [OPEN, CLOSE].map((action): Step => ({ action, field: declared, read: NOTHING.read }))
  return readerOf([open, ...stepsOf(members), close])
}

function stepsOf(read: Read): readonly Step[] {
  return stepsByReader.get(read) ?? [{ action: CALL, field: NO_FIELD, read }]
}

function readerOf(steps: readonly Step[]): Read {
  const read: Read = (cursor, context) => runSteps(steps, cursor, context)
  stepsByReader.set(read, steps)
  return read
}

function runSteps(steps: readonly Step[], cursor: Cursor, context: RecordContext | null): void {
  for (let index = 0; index < steps.length; index++) {
    const { action, field, read } = steps[index]
    if (action === CALL) read(cursor, context)
    else if (action === FLOAT) cursor.f32le(field)
    else if (action === BYTE) cursor.u8(field)
    else if (action === OPEN) cursor.open(field)
    else if (action === CLOSE) cursor.close()
    else if (action === VARINT) cursor.varint(field)
    else cursor.zigzag(field)
  }
}
