import { describe, expect, test } from 'vitest'
import { hex } from '../../helpers/nethernet-wire.ts'
import * as wire from '../../helpers/raknet-wire.ts'
import { Conversation, DIRECTIONS, dissect, type ConversationOptions } from '../../helpers/raknet.ts'
import { IS_FULL_SCALE, lowerLimits } from '../../helpers/scale.ts'

const read = (talk: Conversation, keys = talk.keyLog) => dissect(talk.frames, { keys, skim: true })
const next = (talk: Conversation, size?: number) => talk.batch('s2c', [talk.nextPacket('s2c', size)])

const COMMON_FRAMINGS: [string, ConversationOptions][] = [
  ['CTR with a marker', {}],
  ['CFB8', { protocol: 422 }],
]
const OTHER_FRAMINGS: [string, ConversationOptions][] = [
  ['CTR with no marker', { protocol: 560 }],
  ['CTR with Snappy and no marker', { protocol: 622, compression: 'snappy' }],
  ['CTR with no settings', { protocol: 440 }],
]

describe.each([...COMMON_FRAMINGS, ...(IS_FULL_SCALE ? OTHER_FRAMINGS : [])])('%s', (name, options) => {
  // CFB8's state is the last 16 bytes of ciphertext, so it cannot read the batch after those.
  const toll = name === 'CFB8' ? 1 : 0
  const start = () => {
    const talk = new Conversation(options).open().play(2)
    return { talk, at: talk.packets.s2c.length }
  }

  test.each<[string, number[], number[], boolean]>([
    ['one batch', [50], [0], true],
    ['three batches', [50, 300, 50], [0, 1, 2], true],
    ['a whole split', [4000], [0, 1, 2, 3], true],
    ['the first piece', [4000], [0], false],
    ['a middle piece', [4000], [2], false],
    ['the last piece', [4000], [3], true],
    ['the end of one split and the start of the next', [1500, 1500], [1, 2], false],
  ])('the capture lacks %s', (_, sizes, lost, losesEnd) => {
    for (const step of [0.001, 1]) {
      const talk = new Conversation({ ...options, step }).open().play(2)
      const at = talk.packets.s2c.length
      for (const [index, frame] of sizes.flatMap((size) => talk.framesOf('s2c', next(talk, size))).entries()) {
        talk.transmit('s2c', frame)
        if (lost.includes(index)) talk.frames.pop()
        talk.acknowledge('s2c')
      }
      const { packets, codes } = read(talk.play(4))
      const unread = losesEnd ? toll : 0
      expect(packets).toEqual({ c2s: talk.packets.c2s, s2c: talk.packets.s2c.toSpliced(at, sizes.length + unread) })
      expect(codes).toEqual(['batch.gap', ...(unread ? ['batch.no_keystream'] : []), 'raknet.missing'])
    }
  })

  test('a large batch follows the gap', () => {
    const { talk, at } = start()
    talk.framesOf('s2c', next(talk, 200))
    const { packets } = read(talk.post('s2c', next(talk, 100_000)).play(1))
    expect(packets.s2c).toEqual(talk.packets.s2c.toSpliced(at, 1 + toll))
  })

  test('the checksums prove that a lost control message was no batch', () => {
    const { talk } = start()
    talk.framesOf('s2c', wire.connectedPing())
    expect(read(talk.play(2))).toMatchObject({ packets: talk.packets, codes: [] })
  })

  test.each([
    ['by a few frames', false, []],
    ['after its ACK', true, ['raknet.missing']],
  ])('a batch is late %s', (_, isAcknowledged, codes) => {
    const { talk } = start()
    const late = talk.transmit('s2c', ...talk.framesOf('s2c', next(talk))).frames.pop()!
    if (isAcknowledged) talk.acknowledge('s2c')
    talk.play(3).frames.push({ ...late, time: talk.time })
    expect(read(talk.play(1))).toMatchObject({ packets: talk.packets, codes })
  })

  test.each([50, 4000])('a batch of %i bytes comes after it was given up', (size) => {
    const { talk, at } = start()
    const [late, ...rest] = talk.framesOf('s2c', next(talk, size))
    for (const frame of rest) talk.transmit('s2c', frame)
    for (let round = 0; round < 30; round++) talk.play(1).wait(1)
    const { s2c } = talk.transmit('s2c', late).play(1).packets
    const inTurn = s2c.toSpliced(at, rest.length > 0 ? 1 : 1 + toll)
    expect(read(talk).packets.s2c).toEqual(inTurn.toSpliced(-1, 0, s2c[at]))
  })

  test.each<[string, (batch: Buffer) => Buffer]>([
    ['a wrong bit', (batch) => Buffer.from(batch).fill(batch[5] ^ 1, 5, 6)],
    ['bytes too few', (batch) => Buffer.concat([batch.subarray(0, 5), batch.subarray(1000)])],
    ['bytes too many', (batch) => Buffer.concat([batch.subarray(0, 3000), batch.subarray(5)])],
  ])('a batch with %s is reported and not shown, and the later ones are read', (_, damage) => {
    const { talk, at } = start()
    talk.post('s2c', damage(next(talk, 3500)))
    const { packets, problems } = read(talk.play(3))
    expect(problems).toMatchObject([{ code: 'batch.checksum', severity: 'error' }])
    expect(packets.s2c).toEqual(talk.packets.s2c.toSpliced(at, 1))
  })

  test("damage to a batch's 0xfe loses only that batch", () => {
    const { talk, at } = start()
    const { packets } = read(talk.post('s2c', next(talk).fill(0x7e, 0, 1)).play(3))
    expect(packets.s2c).toEqual(talk.packets.s2c.toSpliced(at, 1 + toll))
  })

  test('a damaged first batch does not make the right key wrong', () => {
    const talk = new Conversation(options).handshake().connect().negotiate().logIn()
    const damaged = talk
      .send('s2c', wire.serverHandshake())
      .encrypt()
      .batch('c2s', [talk.nextPacket('c2s')])
    damaged[3] ^= 1
    const { packets, codes, advice } = read(talk.post('c2s', damaged).send('s2c', talk.nextPacket('s2c')).play(2))
    expect(packets).toEqual({ c2s: talk.packets.c2s.toSpliced(-3, 1), s2c: talk.packets.s2c })
    expect({ codes, advice }).toEqual({ codes: ['batch.unverified'], advice: [] })
  })

  test.each([true, false])('the capture lacks any one message of the opening (encrypted: %s)', (isEncrypted) => {
    const whole = new Conversation({ ...options, ...(!isEncrypted && { key: null }) }).open()
    const opening = whole.frames.length
    const { records } = read(whole.play(3))
    for (let lost = 0; lost < opening; lost++) {
      const { packets, problems } = dissect(whole.frames.toSpliced(lost, 1), { keys: whole.keyLog, skim: true })
      const batch = records.find(({ name, frame }) => name === 'batch' && frame === lost + 1)
      for (const direction of DIRECTIONS) {
        const at = records.filter((r) => r.layer === 'game' && r.direction === direction && r.frame <= lost).length
        const unread = batch?.direction !== direction ? 0 : batch.fields.encrypted ? 1 + toll : 1
        expect(packets[direction], `without frame ${lost + 1}`).toEqual(whole.packets[direction].toSpliced(at, unread))
      }
      expect(problems.filter(({ severity }) => severity === 'error')).toEqual([])
    }
  })

  test('with the key, a capture that starts in mid-stream is read after a few batches at most', () => {
    const talk = new Conversation(options).open().play(20)
    talk.frames.length = 0
    const { packets } = read(talk.play(10))
    for (const direction of DIRECTIONS) {
      expect(packets[direction].length).toBeGreaterThanOrEqual(name === 'CTR with a marker' ? 10 : 6)
      expect(packets[direction]).toEqual(talk.packets[direction].slice(-packets[direction].length))
    }
  })
})

test('a Login that comes after it was given up does not spoil the stream', () => {
  const talk = new Conversation().handshake().connect().negotiate()
  const login = talk.framesOf('c2s', talk.batch('c2s', [wire.login(766), talk.nextPacket('c2s', 9000)]))
  talk.secure()
  for (let round = 0; round < 25; round++) talk.play(1).wait(1)
  for (const frame of login) talk.transmit('c2s', frame)
  expect(read(talk.play(3)).packets.c2s).toEqual(talk.packets.c2s.toSpliced(1, 2))
})

test('bare batches are not called encrypted after a gap in the opening', () => {
  const talk = new Conversation({ protocol: 503, key: null }).handshake().connect().logIn()
  talk.framesOf('s2c', hex('fe 050200000000'))
  const packsInfo = wire.gamePacket(6, Buffer.alloc(9))
  for (const packet of [packsInfo, talk.nextPacket('s2c', 4)]) talk.post('s2c', talk.batch('s2c', [packet], 'none'))
  expect(read(talk)).toMatchObject({ packets: talk.packets, codes: ['batch.gap'] })
})

test("a client's bare batches are not called encrypted while a gap holds up the server's", () => {
  const talk = new Conversation({ protocol: 503, key: null }).handshake().connect().logIn()
  talk.framesOf('s2c', hex('fe 050200000000'))
  talk.send('s2c', talk.nextPacket('s2c'))
  for (const packet of [hex('08030000'), hex('08040000'), hex('09 3f8a51c7e2946bd01f75ae')]) {
    talk.post('c2s', talk.batch('c2s', [packet], 'none'))
  }
  expect(read(talk)).toMatchObject({ packets: talk.packets, codes: ['batch.gap'] })
})

test('ciphertext that looks like a bare packet is not shown as one', () => {
  const talk = new Conversation({ firstNumber: 90 }).post('s2c', hex('fe 0c 09 3f8a51c7e2946bd01f75ae'))
  expect(read(talk, '')).toMatchObject({ game: [], codes: ['batch.no_key'] })
})

test('a search that reaches its limit says so', () => {
  lowerLimits({ searchBytes: 2 ** 22 })
  const talk = new Conversation({ firstNumber: 5_000_000 }).post('s2c', Buffer.alloc(40, 0xfe))
  expect(read(talk)).toMatchObject({ game: [], codes: ['limit.state'] })
})
