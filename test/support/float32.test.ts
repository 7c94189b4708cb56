import fc from 'fast-check'
import { expect, test } from 'vitest'
import { shortestFloat32 } from '../../src/support/float32.ts'
import { ByteWriter } from '../../src/output/byte-writer.ts'
import { trials } from '../helpers/scale.ts'

function plainly(value) {
  for (let digits = 1; ; digits++) {
    const rounded = Number(value.toPrecision(digits))
    if (Math.fround(rounded) === value) return rounded
  }
}

const floats = fc.oneof(
  fc.float({ noNaN: true, noDefaultInfinity: true }),
  fc.integer({ min: -2e9, max: 2e9 }).map((n) => Math.fround(n / 2000.7)),
  fc.tuple(fc.integer({ min: -99999, max: 99999 }), fc.nat(8)).map(([n, decimals]) => Math.fround(n / 10 ** decimals)),
)

test.each([65.62, -0.0784, 0.1, 100.5, 1e-45, 3.4028235e38, 16777216, 999999.94, 0.001])(
  '%s keeps its digits',
  (value) => {
    expect(shortestFloat32(Math.fround(value))).toBe(value)
  },
)

test('the quick ways give the same float back, in as few digits as trying each precision', () => {
  let written = ''
  const out = new ByteWriter((bytes) => (written = bytes.toString()))
  const property = fc.property(floats, (value) => {
    fc.pre(value !== 0)
    const shortest = shortestFloat32(value)
    out.float32(value)
    out.flush()
    expect(Math.fround(shortest)).toBe(value)
    expect(shortest.toExponential().length).toBe(plainly(value).toExponential().length)
    expect(written).toBe(String(shortest))
  })
  fc.assert(property, { seed: 1, numRuns: trials(30_000) })
})
