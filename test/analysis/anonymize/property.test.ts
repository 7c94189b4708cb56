import { expect, test } from 'vitest'
import { DAMAGE, expectNoLeak } from './broken-packets.ts'

test.each(DAMAGE)('no secret survives in a packet of any type with this damage: %s', (damage) => {
  const { packets, malformed } = expectNoLeak(766, damage, 1, 3)
  expect(packets).toBeGreaterThan(400)
  if (damage === 'none') expect(malformed).toBeLessThan(packets / 20)
  else expect(malformed).toBeGreaterThan(packets / 10)
})
