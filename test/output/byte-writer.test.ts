import fc from 'fast-check'
import { expect, test } from 'vitest'
import { ByteWriter, literal } from '../../src/output/byte-writer.ts'

const CAPACITY = 256 * 1024

/** A way to write something, and the plain way to get the same text. */
type Step = [write: (out: ByteWriter) => void, text: string]

const texts = fc.oneof(fc.string({ unit: 'binary', maxLength: 400, size: 'max' }), fc.string())
const nearPowers = fc.tuple(fc.nat(10), fc.integer({ min: -2, max: 2 })).map(([power, off]) => 10 ** power + off)
const integers = fc.oneof(fc.nat(), fc.nat(20_000), nearPowers, fc.maxSafeInteger(), fc.integer())

const steps = fc.oneof(
  texts.map((text): Step => [(out) => out.bytes(Buffer.from(text)), text]),
  texts.map((text): Step => [(out) => out.literal(literal(text)), text]),
  fc.tuple(texts, fc.nat(5)).map(([text, after]): Step => {
    const { buffer } = new TextEncoder().encode(`abc${text}${'z'.repeat(after)}`)
    return [(out) => out.piece(new DataView(buffer), 3, buffer.byteLength - after), text]
  }),
  fc.uint8Array({ maxLength: 400, size: 'max' }).map((bytes): Step => {
    return [(out) => out.hex(Buffer.of(1, ...bytes, 2), 1, bytes.length + 1), Buffer.from(bytes).toString('hex')]
  }),
  fc.uint8Array({ maxLength: 16 }).map((bytes): Step => {
    const pairs = Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0'))
    return [(out) => out.spacedHex(Buffer.of(1, ...bytes, 2), 1, bytes.length + 1), pairs.join(' ')]
  }),
  fc.uint8Array({ maxLength: 16 }).map((bytes): Step => {
    const text = String.fromCharCode(...bytes).replace(/[^ -~]/g, '.')
    return [(out) => out.printable(Buffer.of(65, ...bytes, 66), 1, bytes.length + 1), text]
  }),
  fc.tuple(fc.nat(2 ** 32 - 1), fc.nat(31), fc.integer({ min: 1, max: 8 })).map(([n, shift, width]): Step => {
    return [(out) => out.hexNumber(n >>> shift, width), (n >>> shift).toString(16).padStart(width, '0')]
  }),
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

test('bytes, literals and hex may be longer than the buffer', () => {
  const text = 'é'.repeat(CAPACITY)
  expect(written((out) => out.bytes(Buffer.from(text))).toString() === text).toBe(true)
  expect(written((out) => out.literal(literal(text))).toString() === text).toBe(true)
  expect(written((out) => out.hex(Buffer.from(text), 0, 2 * CAPACITY)).toString() === 'c3a9'.repeat(CAPACITY)).toBe(
    true,
  )
})
