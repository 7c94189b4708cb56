import { expect, test } from 'vitest'
import { LIMITS } from '../../../src/support/limits.ts'
import { chunk, uint } from '../../helpers/nethernet-wire.ts'
import { Join, STREAMS } from '../../helpers/nethernet.ts'
import { IS_FULL_SCALE, lowerLimits } from '../../helpers/scale.ts'
import { dissect } from './dissect.ts'

const text = (words: string) => Buffer.from(words)
const run = (join: Join) => dissect(join.frames, join.keyLog)

test.runIf(IS_FULL_SCALE)('the SSN wraps, and a message that is lost there is missed', () => {
  const join = new Join().open()
  const chunks = Array.from({ length: 65_540 }, () => join.chunks('c2s', text('x'))[0]).toSpliced(65_535, 1)
  for (let at = 0; at < chunks.length; at += 500) join.transmit('c2s', ...chunks.slice(at, at + 500))
  const { batches, gaps } = run(join)
  expect([batches.length, gaps.length]).toEqual([65_538, 1])
})

test('a jump of 2^31 in a SACK or FORWARD-TSN is one step', () => {
  const join = new Join().open()
  join.nextTsn.c2s += 2 ** 31 - 10
  join.acknowledge('c2s').send('c2s', text('one'))
  join.nextTsn.c2s += 2 ** 31 - 10
  const { texts, named } = run(
    join.transmit('c2s', chunk(192, 0, uint(4, join.nextTsn.c2s - 1))).send('c2s', text('two')),
  )
  expect([texts, named('missing_data').map(({ fields }) => fields.count)]).toEqual([['one', 'two'], [2 ** 31 - 10]])
})

test('a TSN that never comes holds back only so much', () => {
  lowerLimits({ waitingMessages: 2048 })
  const join = new Join().open()
  const [, ...chunks] = Array.from({ length: LIMITS.waitingMessages }, () => join.chunks('c2s', text('x'))[0])
  for (let at = 0; at < chunks.length; at += 500) join.transmit('c2s', ...chunks.slice(at, at + 500))
  const { batches, gaps, codes } = run(join)
  // The message after the hole may be the rest of the lost one.
  expect([batches.length, codes]).toEqual([chunks.length - 1, ['limit.state']])
  expect(gaps).toMatchObject([{ byLimit: true }])
  expect(gaps[0].frame).toBeLessThan(join.frames.length)
})

test('a message that never ends is given up, and the next ones are read', () => {
  lowerLimits({ waitingMessages: 2048 })
  const join = new Join({ chunkSize: 40 }).open()
  const chunks = join.message('c2s', STREAMS.reliable, Buffer.alloc(40 * (LIMITS.waitingMessages + 100)))
  for (let at = 0; at < chunks.length; at += 500) join.transmit('c2s', ...chunks.slice(at, at + 500))
  const { texts, gaps, codes } = run(join.send('c2s', text('after')))
  expect([texts, codes]).toEqual([['after'], ['limit.state']])
  expect(gaps).toMatchObject([{ byLimit: true }])
})

test('only so many streams are read', () => {
  const join = new Join({ labels: [] }).check().handshake().associate()
  for (let stream = 0; stream <= LIMITS.sctpStreams; stream++)
    join.transmit('c2s', ...join.message('c2s', stream, text('x'), 51))
  expect(run(join).codes).toEqual(['limit.state'])
})
