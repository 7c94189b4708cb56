import fc from 'fast-check'
import { expect, test } from 'vitest'
import { ByteWriter } from '../../src/output/byte-writer.ts'

const CAPACITY = 256 * 1024

/** A way to write something, and the plain way to get the same text. */
type Step = [write: (out: ByteWriter) => void, text: string]

const texts = fc.oneof(fc.string({ unit: 'binary', maxLength: 400, size: 'max' }), fc.string())
const nearPowers = fc.tuple(fc.nat(10), fc.integer({ min: -2, max: 2 })).map(([power, off]) => 10 ** power + off)
const integers = fc.oneof(fc.nat(), fc.nat(20_000), nearPowers, fc.maxSafeInteger())

const steps = fc.oneof(
  texts.map((text): Step => [(out) => out.bytes(Buffer.from(text)), text]),
  fc.tuple(integers, fc.nat(20)).map(([n, width]): Step => [(out) => out.integer(n, width), `${n}`.padStart(width)]),
  fc.tuple(fc.nat(), fc.integer({ min: 1, max: 12 })).map(([n, decimals]): Step => {
    const digits = n % 10 ** decimals
    return [(out) => out.fraction(digits, decimals), `.${`${digits}`.padStart(decimals, '0')}`]
  }),
  texts.map((text): Step => {
    return [(out) => out.bytes(Buffer.from(`abc${text}`), 3), text]
  }),
)

function written(write: (out: ByteWriter) => void) {
  const pieces: Buffer[] = []
  const out = new ByteWriter((bytes) => pieces.push(Buffer.from(bytes)))
  write(out)
  out.flush()
  return Buffer.concat(pieces)
}

test('it gives what joining strings gives, also across the end of its buffer', () => {
  const ballast = Buffer.alloc(CAPACITY)
  const property = fc.property(fc.nat(600), fc.array(steps, { maxLength: 30, size: 'max' }), (room, steps) => {
    const bytes = written((out) => {
      out.bytes(ballast, room)
      for (const [write] of steps) write(out)
    })
    expect(bytes.toString('utf8', CAPACITY - room)).toBe(steps.map(([, text]) => text).join(''))
  })
  fc.assert(property, { seed: 1, numRuns: 1000 })
})

test('every number below 100,000 has its digits', () => {
  const numbers = Array.from({ length: 100_000 }, (_, n) => n)
  expect(written((out) => numbers.forEach((n) => out.integer(n))).toString()).toBe(numbers.join(''))
})

test('bytes may be longer than the buffer', () => {
  const text = 'é'.repeat(CAPACITY)
  expect(written((out) => out.bytes(Buffer.from(text))).toString() === text).toBe(true)
})
