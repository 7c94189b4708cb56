// Packets of Mojang's own client and server, each with values that must be among its fields.
import { readFileSync } from 'node:fs'
import { records, shared } from '../../helpers/cli.ts'
import { parseLines } from '../../helpers/lines.ts'
import { readLeaves, type Leaf } from './leaves.ts'

export interface MojangVector {
  name: string
  hex: string
  versions: string[]
  expected_values: (string | number | boolean)[]
}

export function mojangVectors(): MojangVector[] {
  return parseLines(readFileSync(shared('vectors/mojang/vectors.ndjson'), 'utf8'))
}

export function builtPackets() {
  const lines = readFileSync(shared('vectors/built.txt'), 'utf8').trim().split('\n').slice(1)
  return lines.map((line) => line.split(' | ')).map(([name, version, hex]) => ({ name, version, hex }))
}

export function batchPackets(file: string, version: string) {
  return records('decode', '--file', file, '--as', 'batch', '--game-version', version).filter(
    ({ layer }) => layer === 'game',
  )
}

/** The packet's problems, and the expected values that none of its fields has. */
export function faults({ hex, expected_values }: MojangVector, version: string): string[] {
  const { leaves, problems } = readLeaves(version, Buffer.from(hex, 'hex'))
  const values = leaves.flatMap(valuesOf)
  const missing = expected_values.filter((expected) => !values.some((value) => isSame(expected, value)))
  return [...problems.map(({ message }) => message), ...missing.map((value) => `no field is ${value}`)]
}

/** An enum counts by its name and by its number. */
function valuesOf({ field, value, number }: Leaf): unknown[] {
  const scalars = (whole: unknown): unknown[] =>
    typeof whole === 'object' && whole !== null ? Object.values(whole).flatMap(scalars) : [whole]
  return field.kind === 'enum' ? [value, number] : scalars(value)
}

function isSame(expected: unknown, value: unknown) {
  if (typeof expected === 'number' && typeof value === 'number')
    return Math.fround(expected) === Math.fround(value) && (!Number.isInteger(expected) || expected === value)
  return String(expected) === String(value)
}
