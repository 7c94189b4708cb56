import { ROOT, type Field } from '../../../src/model/field.ts'
import type { Value } from '../../../src/model/json.ts'
import type { LayerRecord } from '../../../src/model/record.ts'
import type { Tape } from '../../../src/model/tape.ts'
import { connect } from '../../protocols/game/harness.ts'

/** A field that holds no others, or a whole NBT document, with its place in the packet. */
export interface Leaf {
  path: string
  field: Field
  start: number
  end: number
  value: Value
  /** The number behind an enum's name or a float's digits. */
  number: number
  /** Null unless it is an integer, a bool, an enum or flags. */
  integer: bigint | null
}

export function readLeaves(gameVersion: string, packet: Buffer) {
  let leaves: Leaf[] = []
  const inspect = (record: LayerRecord) => {
    const tape = record.fields() as Tape | null
    leaves = tape === null ? [] : leavesOf(tape, ROOT, record.type.name)
  }
  const read = connect({ gameVersion, reveal: true }, inspect).send(packet, 's2c')
  // Written vectors have filler in place of a chunk.
  return { ...read, problems: read.problems.filter(({ code }) => !code.startsWith('payload.')), leaves }
}

function leavesOf(tape: Tape, parent: number, above: string): Leaf[] {
  return tape.children(parent).flatMap((row) => {
    const field = tape.fields[row]
    const path = tape.fields[parent].kind === 'list' ? above : `${above}.${tape.name(row)}`
    if ((field.kind === 'group' || field.kind === 'list') && !field.open) return leavesOf(tape, row, path)
    const [start, end, number] = [tape.starts[row], tape.ends[row], tape.values[row]]
    return start === end
      ? []
      : { path, field, start, end, value: tape.value(row), number, integer: integerAt(tape, row) }
  })
}

function integerAt(tape: Tape, row: number): bigint | null {
  const { kind, flags } = tape.fields[row]
  if (kind === 'long') return BigInt(tape.value(row) as string)
  if (!['integer', 'bool', 'enum', 'flags'].includes(kind)) return null
  if (!Number.isNaN(tape.values[row])) return BigInt(tape.values[row])
  const maskOf = (name: string) =>
    flags.find((flag) => flag.name === name)?.mask ?? 1n << BigInt(name.slice('bit_'.length))
  return tape.flags(row).reduce((bits, name) => bits | maskOf(name), 0n)
}
