import { expect, test } from 'vitest'
import { parsePasted } from '../../../src/input/paste/pasted-bytes.ts'

test.each(['0a 02 ', '0a02', 'CgAA'])('megabytes of %j are found in a log line', (unit) => {
  expect(parsePasted(`While decoding ${unit.repeat(1_500_000)} it failed`).bytes.length).toBeGreaterThanOrEqual(
    3_000_000,
  )
})
