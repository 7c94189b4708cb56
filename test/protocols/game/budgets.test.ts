import { expect, test } from 'vitest'
import { CaptureReader } from '../../../src/input/capture/capture-reader.ts'
import { Dissector } from '../../../src/protocols/stack.ts'
import { chatPacket } from '../../helpers/chat-log.ts'
import { pcapFile } from '../../helpers/frames.ts'
import { noise } from '../../helpers/nethernet-wire.ts'
import { Conversation } from '../../helpers/raknet.ts'
import { withoutReserves } from '../../helpers/reserves.ts'

test('text that the budget does not allow decoding is masked whole, since it may repeat a password', () => {
  const echo = chatPacket(noise('echo', 200).toString('hex') + ' hunter22'.repeat(1500))
  const talk = new Conversation({ key: null }).open().send('c2s', chatPacket('/login hunter22')).send('s2c', echo)
  const shown: unknown[] = []
  const dissector = new Dissector((record) => {
    if (!record.bytes.equals(echo)) return
    shown.push(record.problems()[0].code, record.shownBytes().toString('latin1').replace(/\*+/, '*'))
  })
  const reader = new CaptureReader({ frame: (frame) => dissector.frame(frame), secrets() {} })
  withoutReserves(() => reader.push(pcapFile(talk.frames)))
  expect(shown).toEqual(['limit.record', '\x09*'])
})
