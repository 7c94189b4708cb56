import fc from 'fast-check'
import { expect, test } from 'vitest'
import { LIMITS } from '../../src/support/limits.ts'
import { RangeSet } from '../../src/support/range-set.ts'
import { Random } from '../fuzz/random.ts'
import { trials } from '../helpers/scale.ts'

const SPAN = 8000

test('a set of thousands of scattered runs holds the same numbers as a plain array', () => {
  const property = fc.property(fc.nat(), (seed) => {
    const [random, set, plain] = [new Random(seed), new RangeSet(), Array<boolean>(2 * SPAN).fill(false)]
    for (let step = 0; step < 2000; step++) {
      const first = random.below(SPAN)
      const last = first + (random.oneIn(400) ? random.below(SPAN / 3) : random.below(2))
      const fresh = plain.slice(first, last + 1).filter((isHeld) => !isHeld).length
      plain.fill(true, first, last + 1)
      expect([set.covers(first, last), set.add(first, last)]).toEqual([fresh === 0, fresh])
    }
    expect(plain.map((_, value) => set.has(value))).toEqual(plain)
  })
  fc.assert(property, { seed: 8, numRuns: trials(10) })
})

test('past its limit of runs, a set forgets the lowest', () => {
  const set = new RangeSet()
  for (let run = 0; run < LIMITS.numberRuns; run++) set.add(2 * run)
  expect(set.has(0)).toBe(true)
  set.add(2 * LIMITS.numberRuns)
  expect([0, 1000, 2 * LIMITS.numberRuns].map((value) => set.has(value))).toEqual([false, true, true])
})
