import { createCipheriv, createHash } from 'node:crypto'
import { describe, expect, test } from 'vitest'
import { CaptureReader } from '../../../src/input/capture/capture-reader.ts'
import { Dissector } from '../../../src/protocols/stack.ts'
import { LIMITS } from '../../../src/support/limits.ts'
import { pcapFile } from '../../helpers/frames.ts'
import { noise } from '../../helpers/nethernet-wire.ts'
import { batchPayload } from '../../helpers/raknet-wire.ts'
import { Conversation, DIRECTIONS, dissect } from '../../helpers/raknet.ts'
import { IS_FULL_SCALE, lowerLimits } from '../../helpers/scale.ts'

const MiB = 2 ** 20
const strangerKeys = (count: number) =>
  noise('strangers', 32 * count)
    .toString('hex')
    .replace(/.{64}/g, '$&\n')
const STRANGER_KEYS = strangerKeys(IS_FULL_SCALE ? 10_000 : 600)
const withoutAddress = (talk: Conversation) => `${talk.options.key!.toString('hex')}\n`

/** A connection whose capture starts so many bytes into each direction's stream. The cipher is worked out here. */
function lateStart(depth: number, rounds: number, options = {}) {
  const earlier = Math.ceil(depth / 1000)
  const talk = new Conversation({ firstNumber: earlier + 3, ...options })
  const key = talk.options.key!
  const block = Buffer.alloc(4)
  block.writeUInt32BE(2 + Math.floor(depth / 16))
  const ciphers = DIRECTIONS.map(() => createCipheriv('aes-256-ctr', key, Buffer.concat([key.subarray(0, 12), block])))
  for (const cipher of ciphers) cipher.update(Buffer.alloc(depth % 16))
  for (let round = 0; round < rounds; round++) {
    DIRECTIONS.forEach((direction, side) => {
      const packet = talk.nextPacket(direction)
      const payload = batchPayload([packet], 'deflate', true)
      const counter = Buffer.from(new BigUint64Array([BigInt(earlier + round)]).buffer)
      const checksum = createHash('sha256').update(counter).update(payload).update(key).digest().subarray(0, 8)
      talk.packets[direction].push(packet.toString('hex'))
      talk.post(direction, Buffer.concat([Buffer.of(0xfe), ciphers[side].update(Buffer.concat([payload, checksum]))]))
    })
  }
  return talk
}

describe.each([422, 428, 503, 622, 766])('among thousands of keys with no address, in protocol %i', (protocol) => {
  const joiner = () => new Conversation({ protocol }).open().play(3)

  test('the right one is found although earlier connections have used up every budget', () => {
    lowerLimits({ searchBytes: MiB })
    const hopeless = [1, 2].map((at) =>
      lateStart(MiB, 8, { client: `192.0.2.${20 + at}:1`, key: noise(`lost ${at}`, 32) }),
    )
    const talk = joiner()
    const frames = [...hopeless.flatMap(({ frames }) => frames), ...talk.frames]
    expect(dissect(frames, { keys: STRANGER_KEYS + withoutAddress(talk), skim: true }).packets).toEqual(talk.packets)
  })

  test('they are called wrong once all have been tried', () => {
    expect(dissect(joiner().frames, { keys: STRANGER_KEYS, skim: true }).codes).toContain('batch.wrong_key')
  })
})

test('keys that were not all tried are not called wrong, and the search goes on where it stopped', () => {
  lowerLimits({ searchBytes: 1, searchBytesPerByte: 0 })
  // With its first batch damaged, the client's stream gives no shortcut.
  const talk = new Conversation({ protocol: 503 }).handshake().connect().logIn()
  talk.send('s2c', Buffer.from('0300', 'hex')).encrypt()
  const damaged = talk.batch('c2s', [talk.nextPacket('c2s')])
  damaged[3] ^= 1
  talk.post('c2s', damaged)
  for (let sent = 0; sent < 20; sent++) talk.send('c2s', talk.nextPacket('c2s'))
  const { codes, packets } = dissect(talk.frames, { keys: strangerKeys(100) + withoutAddress(talk), skim: true })
  expect(codes).not.toContain('batch.wrong_key')
  expect(packets.c2s.slice(-5)).toEqual(talk.packets.c2s.slice(-5))
})

test.each([true, false])(
  'a capture that starts deep in a session gives every packet (address logged: %s)',
  (isHinted) => {
    const talk = lateStart((IS_FULL_SCALE ? 64 : 5) * MiB + 7, 8)
    const keys = isHinted ? talk.keyLog : strangerKeys(2) + withoutAddress(talk)
    expect(dissect(talk.frames, { keys, skim: true })).toMatchObject({ packets: talk.packets, codes: [] })
  },
)

test('past the limit, the message names the limit and not the key', () => {
  lowerLimits({ searchDepth: MiB })
  const talk = lateStart(LIMITS.searchDepth + 5000, 6)
  const { problems, advice } = dissect(talk.frames, { keys: talk.keyLog, skim: true })
  expect(problems[0]).toMatchObject({
    code: 'limit.state',
    message: expect.stringContaining(`limit of ${LIMITS.searchDepth / MiB} MiB`),
  })
  expect(advice).toEqual([])
})

test.each([
  ['three seconds late opens every batch', 3, true],
  ['a minute late is not waited for', 60, false],
])('on live input, a key that is %s', (_, delay, isInTime) => {
  const talk = new Conversation().open().play(3)
  const packets = { c2s: [], s2c: [] }
  const dissector = new Dissector((record) => {
    if (record.type.layer === 'game') packets[record.side.direction].push(record.bytes.toString('hex'))
  })
  dissector.keys.mayGrow = true
  talk.wait(delay)
  talk.play(1)
  new CaptureReader(dissector).push(pcapFile(talk.frames))
  dissector.secrets(talk.keyLog)
  dissector.retry(false)
  if (isInTime) expect(packets).toEqual(talk.packets)
  else expect(dissector.problems.has('batch.no_key')).toBe(true)
})
