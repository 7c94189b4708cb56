import { hash } from 'node:crypto'
import { constants, gunzipSync, gzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { gunzipped } from '../../../src/input/capture/gunzip.ts'
import { Trouble } from '../../../src/support/trouble.ts'
import { sweep } from '../../helpers/scale.ts'

const text = (lines: number) => Array.from({ length: lines }, (_, line) => hash('md5', `${line}`)).join('\n')
const TEXT = text(5000)
const GZIP = gzipSync(TEXT)

/** Lends one buffer again and again, as the file reader does. */
async function* lend(file: Buffer, size: number, state = { chunks: 0, isClosed: false }) {
  const buffer = Buffer.alloc(size)
  try {
    for (let at = 0; at < file.length; at += size) {
      state.chunks++
      yield buffer.subarray(0, file.copy(buffer, 0, at))
      buffer.fill(0xdd)
    }
  } finally {
    state.isClosed = true
  }
}

async function read(file: Buffer, size: number) {
  let output = ''
  try {
    for await (const chunk of gunzipped(lend(file, size))) output += chunk.toString('latin1')
    return { output, trouble: null }
  } catch (error) {
    if (!(error instanceof Trouble)) throw error
    return { output, trouble: error.message }
  }
}

test.each(['', 'a', '\x1f', '\x1fabc', 'plain bytes'])('%j passes through', async (content) => {
  for (const size of [1, 2, 64])
    expect(await read(Buffer.from(content), size)).toEqual({ output: content, trouble: null })
})

test('other input is not held back', async () => {
  const state = { chunks: 0, isClosed: false }
  await gunzipped(lend(Buffer.from('abc'), 1, state)).next()
  expect(state.chunks).toBe(1)
})

test('gzip is unpacked in any chunking, with several members or padding', async () => {
  expect(await read(gzipSync('small'), 1)).toEqual({ output: 'small', trouble: null })
  for (const size of [777, 1 << 20]) {
    expect(await read(Buffer.concat([GZIP, GZIP]), size)).toEqual({ output: TEXT + TEXT, trouble: null })
    expect(await read(Buffer.concat([GZIP, Buffer.alloc(9000)]), size)).toEqual({ output: TEXT, trouble: null })
  }
})

test('a gzip that is cut anywhere gives all that zlib can read', async () => {
  const gzip = gzipSync(text(8))
  const cuts = [
    ...sweep(Array.from({ length: gzip.length - 2 }, (_, index) => gzip.subarray(0, index + 2))),
    GZIP.subarray(0, 60_000),
  ]
  for (const cut of cuts) {
    const output = gunzipSync(cut, { finishFlush: constants.Z_SYNC_FLUSH }).toString()
    expect(await read(cut, 1 << 20)).toEqual({ output, trouble: 'the gzip data is cut short' })
  }
})

test('a wrong checksum comes after all the data', async () => {
  const damaged = Buffer.from(GZIP)
  damaged[damaged.length - 8] ^= 1
  expect(await read(damaged, 1 << 20)).toEqual({
    output: TEXT,
    trouble: 'the gzip data is damaged: incorrect data check',
  })
})

test('damage in the middle leaves nearly all that came before it', async () => {
  const start = text(200)
  const { output, trouble } = await read(Buffer.concat([gzipSync(start), Buffer.alloc(999, 0xff)]), 1 << 20)
  expect(trouble).toContain('the gzip data is damaged')
  expect(start.startsWith(output)).toBe(true)
  expect(output.length).toBeGreaterThan(0.9 * start.length)
})

test('a bomb comes in small pieces, and a reader that stops closes the input', async () => {
  const state = { chunks: 0, isClosed: false }
  let total = 0
  for await (const chunk of gunzipped(lend(gzipSync(Buffer.alloc(32 << 20)), 1 << 20, state))) {
    expect(chunk.length).toBeLessThanOrEqual(256 * 1024)
    if ((total += chunk.length) > 16 << 20) break
  }
  expect(total).toBeGreaterThan(16 << 20)
  expect(state.isClosed).toBe(true)
})
