import type { Field } from './field.ts'
import { memoised } from '../support/memoised.ts'

type Namer = (bits: number | string) => readonly string[]

const REMEMBERED_VALUES = 256

// A packet sets the same few combinations tick after tick, and testing a hundred bigint masks takes microseconds.
const namers = new WeakMap<Field, Namer>()

/** The names of the flags that are set, then `bit_N` for each set bit that has none. */
export function flagNames(field: Field, bits: number | string): readonly string[] {
  return (namers.get(field) ?? newNamer(field))(bits)
}

function newNamer(field: Field): Namer {
  const namer: Namer = memoised(REMEMBERED_VALUES, (bits) => nameBits(field, BigInt(bits)))
  namers.set(field, namer)
  return namer
}

function nameBits(field: Field, bits: bigint): string[] {
  const set = field.flags.filter(({ mask }) => mask !== 0n && (bits & mask) === mask)
  const names = set.map(({ name }) => name)
  let unnamed = set.reduce((rest, { mask }) => rest & ~mask, bits)
  for (let bit = 0; unnamed > 0n; bit++, unnamed >>= 1n) {
    if (unnamed & 1n) names.push(`bit_${bit}`)
  }
  return names
}
