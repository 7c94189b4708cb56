import { field, type Field } from '../../../model/field.ts'
import type { Tape } from '../../../model/tape.ts'
import type { BlockState } from './block-states.ts'

const [TEXT, INTEGER, BOOL] = (['text', 'integer', 'bool'] as const).map((kind) => field('', kind, { derived: true }))

export function statesField(name: string): Field {
  return field(name, 'group', { type: 'block states', open: true, derived: true })
}

/** Adds a block's name and states. They cover no bytes. */
export function addBlockState(tape: Tape, name: Field, states: Field, at: number, block: BlockState): void {
  tape.addText(name, at, at, block.name)
  if (block.states === null) return
  tape.open(states, at)
  for (let index = 0; index < block.states.length; index++) {
    const value = block.states[index][1]
    tape.nameNext(block.states[index][0])
    if (typeof value === 'string') tape.addText(TEXT, at, at, value)
    else tape.add(typeof value === 'number' ? INTEGER : BOOL, at, at, Number(value))
  }
  tape.close(at)
}
