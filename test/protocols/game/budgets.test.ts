import { expect, test } from 'vitest'
import { chatPacket } from '../../helpers/chat-log.ts'
import { noise } from '../../helpers/nethernet-wire.ts'
import { Conversation, dissect } from '../../helpers/raknet.ts'
import { withoutReserves } from '../../helpers/reserves.ts'

test('text that the budget does not allow decoding is masked whole, since it may repeat a password', () => {
  const talk = new Conversation({ key: null }).open()
  const echo = chatPacket(noise('echo', 200).toString('hex') + ' hunter22'.repeat(1500))
  talk.send('c2s', chatPacket('/login hunter22')).send('s2c', echo)
  const last = withoutReserves(() => dissect(talk.frames)).records.findLast(({ name }) => name === 'text')!
  expect(last.problems.map(({ code }) => code)).toEqual(['limit.record'])
  expect(last.hex).toMatch(/^09/)
  expect(last.hex).toHaveLength(2 * echo.length)
  expect(last.hex).not.toContain(Buffer.from('hunter22').toString('hex'))
})
