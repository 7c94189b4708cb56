import { deflateRawSync, constants } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { LIMITS } from '../../../src/support/limits.ts'
import { hex, join } from '../../helpers/nethernet-wire.ts'
import * as wire from '../../helpers/raknet-wire.ts'
import { Conversation, dissect, type ConversationOptions } from '../../helpers/raknet.ts'
import { lowerLimits } from '../../helpers/scale.ts'

const read = (talk: Conversation) => dissect(talk.frames, { keys: talk.keyLog, skim: true })
const lastBatch = ({ records }: ReturnType<typeof dissect>) => records.findLast(({ name }) => name === 'batch')!

describe.each<[ConversationOptions, string, boolean, string]>([
  [{ protocol: 390 }, 'zlib', false, 'cfb8'],
  [{ protocol: 407 }, 'deflate', false, 'cfb8'],
  [{ protocol: 428 }, 'deflate', false, 'cfb8'],
  [{ protocol: 428, cipher: 'ctr' }, 'deflate', false, 'ctr'],
  [{ protocol: 431 }, 'deflate', false, 'ctr'],
  [{ protocol: 545 }, 'deflate', false, 'ctr'],
  [{ protocol: 554 }, 'deflate', false, 'ctr'],
  [{ protocol: 630, compression: 'snappy' }, 'snappy', false, 'ctr'],
  [{ protocol: 630, compression: 'none' }, 'none', false, 'ctr'],
  [{ protocol: 649 }, 'deflate', true, 'ctr'],
  [{ protocol: 766, compression: 'snappy' }, 'snappy', true, 'ctr'],
  [{ protocol: 9999, compression: 'none' }, 'none', true, 'ctr'],
])('%j', (options, compression, marker, cipher) => {
  test('clear', () => {
    const talk = new Conversation({ ...options, key: null }).open().play(2)
    expect(read(talk)).toMatchObject({ packets: talk.packets, codes: [] })
    expect(lastBatch(read(talk)).fields).toMatchObject({ encrypted: false, compression, marker, packets: 1 })
  })

  test('encrypted', () => {
    const talk = new Conversation(options).open().play(2)
    expect(read(talk)).toMatchObject({ packets: talk.packets, codes: [] })
    expect(lastBatch(read(talk)).fields).toMatchObject({ cipher: `aes-256-${cipher}`, compression, marker })
  })

  test('joined late on another port', () => {
    const talk = new Conversation({ ...options, key: null, server: '192.0.2.10:25000', firstNumber: 90 }).play(3)
    // set_time is the first packet that tells which end is the server.
    talk.send('s2c', wire.gamePacket(10, hex('02')))
    expect(read(talk)).toMatchObject({ packets: talk.packets, codes: [] })
  })
})

describe('ciphertext that bedrock-protocol made', () => {
  const key = Buffer.from(Array.from({ length: 32 }, (_, index) => index))
  const open = (protocol: number, ...ciphertexts: string[]) => {
    const talk = new Conversation({ protocol, key }).handshake().connect().negotiate().logIn()
    talk.send('s2c', wire.serverHandshake())
    for (const ciphertext of ciphertexts) talk.post('c2s', hex(`fe ${ciphertext}`))
    return read(talk)
      .game.slice(-ciphertexts.length)
      .map(({ hex }) => hex)
  }

  test('CTR', () => {
    expect(open(766, 'b803d26225034abc3fb1cd', '74b4eb786d83d6df41f3a90fa14f11')).toEqual(['04', '0200000000'])
  })

  test('CFB8', () => {
    expect(open(422, '397f8328ce4cdc64ac0de554')).toEqual(['04'])
  })
})

describe('habits of real senders', () => {
  test('a bare batch that also inflates is read as bare', () => {
    const talk = new Conversation({ protocol: 503, key: null }).open()
    talk.post('s2c', hex('fe 1309010005537465766507676f6f646279650000'))
    expect(read(talk).game.at(-1)!.hex).toBe('09010005537465766507676f6f646279650000')
  })

  test('network settings switch nothing before protocol 554', () => {
    const talk = new Conversation({ protocol: 503 }).open().send('s2c', wire.networkSettings(1)).play(1)
    expect(read(talk)).toMatchObject({ packets: talk.packets, codes: [] })
  })

  test("each batch's own marker counts", () => {
    const talk = new Conversation().open()
    for (const compression of ['none', 'snappy', 'deflate'] as const) {
      talk.post('s2c', talk.batch('s2c', [talk.nextPacket('s2c')], compression))
    }
    expect(read(talk)).toMatchObject({ packets: talk.packets, codes: ['session.wrong_compression'] })
  })

  test('DEFLATE may end in a flush', () => {
    const talk = new Conversation().open()
    const flushed = deflateRawSync(hex('020a02'), { finishFlush: constants.Z_SYNC_FLUSH })
    expect(read(talk.post('s2c', talk.wrap('s2c', join(hex('00'), flushed))))).toMatchObject({ codes: [] })
    expect(read(talk).game.at(-1)!.hex).toBe('0a02')
  })

  test("a client may go on in the clear until the server's handshake reaches it", () => {
    const talk = new Conversation().handshake().connect().negotiate().logIn().send('s2c', wire.serverHandshake())
    talk.send('c2s', talk.nextPacket('c2s')).encrypt().play(2)
    expect(read(talk)).toMatchObject({ packets: talk.packets, codes: [] })
  })
})

describe('a broken batch keeps its whole packets, and the next is read', () => {
  const deflated = (bytes: Buffer) => join(hex('00'), deflateRawSync(bytes))
  test.each<[string, () => Buffer, string, number]>([
    ['a packet longer than the batch', () => hex('ff 020a02 050a'), 'batch.short', 1],
    ['an unfinished length', () => hex('ff 020a02 80'), 'batch.short', 1],
    ['an empty packet', () => hex('ff 020a02 00'), 'batch.invalid', 1],
    ['an endless length', () => hex('ff ffffffffff01'), 'batch.invalid', 0],
    ['nothing at all', () => hex(''), 'batch.invalid', 0],
    ['an unknown marker', () => hex('07 020a02'), 'batch.invalid', 0],
    ['bytes after the DEFLATE stream', () => join(deflated(hex('020a02')), 'x'), 'batch.invalid', 0],
    ['cut DEFLATE', () => deflated(hex('020a02')).subarray(0, -1), 'batch.invalid', 0],
    ['Snappy that declares 2 GiB', () => hex('01 ffffffff070041'), 'batch.invalid', 0],
    ['Snappy that ends early', () => hex('01 0a0041'), 'batch.invalid', 0],
    ['Snappy that copies from before its start', () => hex('01 05 0041 0109'), 'batch.invalid', 0],
    ['no marker where one is due', () => deflateRawSync(hex('020a02')), 'batch.framing', 1],
    ['a decompression bomb', () => deflated(Buffer.alloc(LIMITS.batchBytes + 1)), 'limit.state', 0],
    [
      'too many packets',
      () => deflated(Buffer.alloc(2 * LIMITS.batchPackets + 2, hex('0104'))),
      'limit.state',
      'as many as the limit',
    ],
  ])('%s', (_, payload, code, kept) => {
    lowerLimits({ batchBytes: 2 ** 20, batchPackets: 1000 })
    const talk = new Conversation().open()
    const { codes, packets } = read(talk.post('s2c', talk.wrap('s2c', payload())).play(1))
    expect(codes).toEqual([code])
    expect(packets.s2c.length).toBe(talk.packets.s2c.length + (typeof kept === 'number' ? kept : LIMITS.batchPackets))
    expect(packets.s2c.at(-1)).toBe(talk.packets.s2c.at(-1))
  })
})
