import { describe, expect, test } from 'vitest'
import { CaptureReader } from '../../../src/input/capture/capture-reader.ts'
import { Dissector } from '../../../src/protocols/stack.ts'
import { chatPacket } from '../../helpers/chat-log.ts'
import { pcapFile } from '../../helpers/frames.ts'
import { noise } from '../../helpers/nethernet-wire.ts'
import { Conversation } from '../../helpers/raknet.ts'
import * as game from '../../helpers/game-packets.ts'
import { bytes, varint } from './harness.ts'
import { setLimits } from '../../helpers/limits.ts'

test('text that the budget does not allow decoding is masked whole, since it may repeat a password', () => {
  setLimits({ decodedValues: 1000, decodedValuesPerByte: 16 })
  const echo = chatPacket(noise('echo', 200).toString('hex') + ' hunter22'.repeat(1500))
  const talk = new Conversation({ key: null }).open().send('c2s', chatPacket('/login hunter22')).send('s2c', echo)
  const shown: unknown[] = []
  const dissector = new Dissector((record) => {
    if (!record.bytes.equals(echo)) return
    shown.push(record.problems()[0].code, record.shownBytes().toString('latin1').replace(/\*+/, '*'))
  })
  const reader = new CaptureReader({ frame: (frame) => dissector.frame(frame), secrets() {} })
  reader.push(pcapFile(talk.frames))
  expect(shown).toEqual(['limit.record', '\x09*'])
})

// With reserves that hold only a few batches, a stream that spends more than it adds soon meets a limit.
describe('honest traffic pays for itself, however long it goes on', () => {
  const map = (pixel: string) =>
    // Map 1, a texture update in the overworld, unlocked, at 0, 0, 0, of scale 0: 128 by 128 pixels from 0, 0.
    bytes('43 02 02 00 00 000000 00 8002 8002 00 00', varint(128 * 128), pixel.repeat(128 * 128))
  const layer = game.storage(4, [game.HASHES.stone, game.HASHES.candle], (cell) => Number(cell % 16 < 4))
  const subChunks = Array.from({ length: 24 }, (_, y) => game.subChunk(y - 4, layer))
  const flatChunk = (x: number) => game.levelChunk(x, 0, 24, bytes(...subChunks, game.biomes(1), '00'))

  test.each([
    ['transparent maps, 10 to a batch', () => Array(10).fill(map('00'))],
    ['white maps', () => [map('ffffffff0f')]],
    ['flat chunks, 160 to a batch', () => Array.from({ length: 160 }, (_, x) => flatChunk(x))],
    [
      'a fill of 2,000 blocks',
      () => Array.from({ length: 2000 }, (_, at) => game.updateBlock(at % 40, 0, (at / 40) | 0, 1)),
    ],
  ])('%s', (_, makePackets) => {
    const packets = makePackets()
    setLimits({ splitPackets: 3 * packets.length, decodedValues: 700_000 })
    const talk = new Conversation({ key: null }).open().send('s2c', game.hashedStart())
    const payload = talk.batch('s2c', packets)
    for (let sent = 0; sent < 12; sent++) talk.post('s2c', payload)
    const codes = new Set<string>()
    let read = 0
    const dissector = new Dissector((record) => {
      if (record.header?.id !== packets[0][0]) return
      if (record.bytesRead() === record.bytes.length) read++
      for (const { code } of record.problems()) if (!code.startsWith('session.')) codes.add(code)
    })
    new CaptureReader({ frame: (frame) => dissector.frame(frame), secrets() {} }).push(pcapFile(talk.frames))
    expect({ read, codes: [...codes] }).toEqual({ read: 12 * packets.length, codes: [] })
  })
})
