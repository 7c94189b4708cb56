import { expect, test } from 'vitest'
import { hex } from '../../helpers/nethernet-wire.ts'
import { gamePacket } from '../../helpers/raknet-wire.ts'
import { Conversation, dissect, type Direction } from '../../helpers/raknet.ts'

const opened = () => new Conversation({ key: null }).open()
const codesOf = ({ frames }: Conversation) => dissect(frames, { skim: true }).codes
const LATENCY = gamePacket(115, hex('0000000000000000 00'))

test.each([
  ['c2s', 812, []],
  ['c2s', 813, ['session.batch_packets']],
  ['s2c', 813, []],
] as [Direction, number, string[]][])('a %s batch of %i packets', (direction, packets, codes) => {
  expect(codesOf(opened().send(direction, ...Array(packets).fill(LATENCY)))).toEqual(codes)
})

test("only a client's batch is limited to 16 MiB", () => {
  const large = gamePacket(1000, Buffer.alloc(2 ** 24))
  const { problems } = dissect(opened().send('s2c', large).send('c2s', large).frames, { skim: true })
  expect(problems.map(({ code }) => code)).toEqual(['session.batch_size'])
})

test.each([
  ['snappy', ['session.wrong_compression']],
  ['none', []],
] as const)('a batch with %s after deflate was agreed', (compression, codes) => {
  const talk = opened()
  expect(codesOf(talk.post('c2s', talk.batch('c2s', [LATENCY], compression)))).toEqual(codes)
})
