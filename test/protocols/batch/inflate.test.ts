import { constants, deflateRawSync, deflateSync, inflateRawSync, inflateSync } from 'node:zlib'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { BatchInflater } from '../../../src/protocols/batch/inflate.ts'
import { trials } from '../../helpers/scale.ts'

const MOST = 1 << 20
const FORMATS = { deflate: [deflateRawSync, inflateRawSync], zlib: [deflateSync, inflateSync] } as const
const formats = fc.constantFrom('deflate', 'zlib')
const repetitive = fc
  .array(fc.tuple(fc.uint8Array({ minLength: 1, maxLength: 12 }), fc.integer({ min: 1, max: 700 })), { maxLength: 8 })
  .map((runs) => Buffer.concat([...runs, ...runs].map(([bytes, times]) => Buffer.alloc(bytes.length * times, bytes))))

function byNode(format, data) {
  try {
    const { buffer, engine } = FORMATS[format][1](data, { info: true })
    return engine.bytesWritten === data.length ? buffer : { fault: expect.stringMatching(/after its end$/) }
  } catch (error) {
    return { fault: error.message }
  }
}

test("one inflater gives what Node's own calls give, for sound and damaged data in turn", () => {
  const inflater = new BatchInflater()
  const outcomes = new Set()
  const property = fc.property(
    formats,
    repetitive,
    fc.nat(),
    fc.nat(255),
    fc.nat(3),
    (format, bytes, at, byte, cut) => {
      const data = FORMATS[format][0](bytes)
      expect(bytes.equals(inflater.inflate(data, format, MOST))).toBe(true)
      data[at % data.length] = byte
      const damaged = data.subarray(0, data.length - (cut >> 1))
      const [result, expected] = [inflater.inflate(damaged, format, MOST), byNode(format, damaged)]
      if (Buffer.isBuffer(expected)) expect(expected.equals(result)).toBe(true)
      else expect(result).toEqual(expected)
      outcomes.add(Buffer.isBuffer(result))
    },
  )
  fc.assert(property, { seed: 2, numRuns: trials(3000) })
  expect(outcomes.size).toBe(2)
})

test('it reads a stream that was flushed and never finished', () => {
  const flushed = deflateRawSync('one two two two', { finishFlush: constants.Z_SYNC_FLUSH })
  expect(String(new BatchInflater().inflate(flushed, 'deflate', MOST))).toBe('one two two two')
})

test.each([1, 1023, 1024, 1025, 4096, 5_000_000])('%i bytes fit a limit of as many, and no lower one', (length) => {
  const inflater = new BatchInflater()
  const data = deflateRawSync(Buffer.alloc(length, 7))
  expect(inflater.inflate(data, 'deflate', length - 1)).toBe('too large')
  expect(Buffer.alloc(length, 7).equals(inflater.inflate(data, 'deflate', length))).toBe(true)
  expect(inflater.inflate(data, 'deflate', length - 1)).toBe('too large')
})

test('a result that was given away outlives the next', () => {
  const inflater = new BatchInflater()
  const first = inflater.inflate(deflateRawSync('first'), 'deflate', MOST)
  inflater.detachBuffer()
  inflater.inflate(deflateRawSync('other'), 'deflate', MOST)
  expect(String(first)).toBe('first')
})

test('the mark of a flush is no stream by itself', () => {
  const mark = Buffer.from('0000ffff', 'hex')
  expect(new BatchInflater().inflate(mark, 'deflate', MOST)).toEqual({ fault: 'unexpected end of file' })
})
