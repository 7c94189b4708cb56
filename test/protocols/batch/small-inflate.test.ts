import { constants, deflateRawSync, inflateRawSync } from 'node:zlib'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { SmallInflater } from '../../../src/protocols/batch/small-inflate.ts'
import { trials } from '../../helpers/scale.ts'

const inflater = new SmallInflater()
const repetitive = fc
  .array(fc.tuple(fc.uint8Array({ minLength: 1, maxLength: 12 }), fc.integer({ min: 1, max: 70 })), { maxLength: 8 })
  .map((runs) => Buffer.concat([...runs, ...runs].map(([bytes, times]) => Buffer.alloc(bytes.length * times, bytes))))
  .filter((bytes) => bytes.length < 7000)
const fixed = (bytes) => deflateRawSync(bytes, { strategy: constants.Z_FIXED })

function byZlib(data) {
  try {
    const { buffer, engine } = inflateRawSync(data, { info: true }) as any
    return engine.bytesWritten === data.length ? buffer : null
  } catch {
    return null
  }
}

test('it reads what zlib writes with fixed codes', () => {
  fc.assert(
    fc.property(repetitive, (bytes) => inflater.inflate(fixed(bytes))?.equals(bytes) === true),
    { seed: 1, numRuns: trials(2000) },
  )
})

test('it reads stored blocks, and several blocks in a row as Go writes them', () => {
  const flushed = deflateRawSync('one two two two ', { finishFlush: constants.Z_SYNC_FLUSH })
  const data = Buffer.concat([flushed, deflateRawSync('three', { level: 0 })])
  expect(inflater.inflate(data)?.toString()).toBe('one two two two three')
})

test('of damaged data it accepts only what zlib accepts, with the same result', () => {
  let accepted = 0
  const property = fc.property(repetitive, fc.nat(), fc.nat(255), fc.nat(3), (bytes, at, byte, cut) => {
    const data = fixed(bytes)
    data[at % data.length] = byte
    const damaged = data.subarray(0, data.length - (cut >> 1))
    const result = inflater.inflate(damaged)
    if (result !== null) accepted++
    return result === null || byZlib(damaged)?.equals(result) === true
  })
  fc.assert(property, { seed: 2, numRuns: trials(5000) })
  expect(accepted).toBeGreaterThan(100)
})

test('it leaves an empty input, bytes after the end and large results to zlib', () => {
  expect(inflater.inflate(Buffer.alloc(0))).toBeNull()
  expect(inflater.inflate(Buffer.from('1309010005537465766507676f6f646279650000', 'hex'))).toBeNull()
  expect(inflater.inflate(fixed(Buffer.alloc(20_000)))).toBeNull()
})
