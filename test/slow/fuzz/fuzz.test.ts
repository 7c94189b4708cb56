import { expect, test } from 'vitest'
import { runTarget, TARGETS } from '../../fuzz/targets.ts'

const SEEDS = 40

test.each(TARGETS.map(([name]) => name))('%s survives its first seeds', async (name) => {
  let records = 0
  for (let seed = 0; seed < SEEDS; seed++) {
    try {
      records += (await runTarget(name, seed)).length
    } catch (cause) {
      throw new Error(`npm run fuzz -- --replay ${name}:${seed}`, { cause })
    }
  }
  expect(records).toBeGreaterThan(SEEDS)
})
