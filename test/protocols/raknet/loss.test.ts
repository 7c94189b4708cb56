import { describe, expect, test } from 'vitest'
import { ethernetFrame, udpDatagram, type TestFrame } from '../../helpers/frames.ts'
import * as wire from '../../helpers/raknet-wire.ts'
import { CLIENT, Conversation, dissect, SERVER } from '../../helpers/raknet.ts'
import { fragment } from '../net/links.ts'

const start = (options = {}) => new Conversation(options).open().play(8)
const hasGap = (talk: Conversation, frames: TestFrame[] = talk.frames) =>
  dissect(frames, { keys: talk.keyLog, skim: true }).codes.includes('batch.gap')
const batchFrame = (talk: Conversation) => talk.framesOf('c2s', talk.batch('c2s', [talk.nextPacket('c2s')]))[0]
const PING = wire.frame(wire.connectedPing(), { reliability: 0 })

/** The client sends these frames in a datagram that the capture lacks. */
function lose(talk: Conversation, ...frames: Buffer[]): Conversation {
  talk.transmit('c2s', ...frames).frames.pop()
  return talk
}

describe.each([{}, { key: null }])('with %o', (options) => {
  test('a lost ping hides nothing once a later message shows that no index is missing', () => {
    expect(hasGap(lose(start(options), PING).acknowledge('c2s').play(1))).toBe(false)
    expect(hasGap(lose(start(options), PING).acknowledge('c2s').close())).toBe(false)
    expect(hasGap(lose(start(options).close(), PING).acknowledge('c2s'))).toBe(false)
    expect(hasGap(lose(start(options), PING).acknowledge('c2s').transmit('c2s', PING))).toBe(true)
  })

  test.each([
    [true, 0],
    [true, 40],
    [false, 300],
  ])('a lost datagram (acknowledged: %s) that is resent after %i rounds hides nothing', (isAcknowledged, rounds) => {
    const talk = start(options)
    const frame = batchFrame(talk)
    lose(talk, frame)
    if (isAcknowledged) talk.acknowledge('c2s')
    const { packets, codes } = dissect(talk.play(rounds).wait(100).transmit('c2s', frame).frames, {
      keys: talk.keyLog,
      skim: true,
    })
    expect([packets, codes.includes('batch.gap')]).toEqual([talk.packets, false])
  })

  test.each([0, 2])(
    'a last batch that is lost with its ACK is missed by a later ping of reliability %i',
    (reliability) => {
      const talk = start(options)
      lose(talk, batchFrame(talk))
      const [ping] = reliability === 0 ? [PING] : talk.framesOf('c2s', wire.connectedPing(), 2)
      expect(hasGap(talk.transmit('c2s', ping))).toBe(true)
    },
  )

  test('the resend of an earlier batch does not prove that a lost datagram held none', () => {
    const talk = start(options)
    const earlier = batchFrame(talk)
    lose(lose(talk, earlier), batchFrame(talk)).acknowledge('c2s')
    expect(hasGap(talk.transmit('c2s', earlier))).toBe(true)
  })
})

test('any lost datagram may hide a batch from a side that sends them unreliably', () => {
  const talk = start({ key: null })
  talk.transmit('c2s', wire.frame(talk.batch('c2s', [talk.nextPacket('c2s')]), { reliability: 0 }))
  expect(hasGap(lose(talk, PING).play(2).close())).toBe(true)
})

test('a lost batch among unordered ones is a gap before the next, once it is acknowledged', () => {
  const talk = start({ key: null })
  const unordered = () => talk.framesOf('c2s', talk.batch('c2s', [talk.nextPacket('c2s')]), 2)[0]
  lose(talk.transmit('c2s', unordered()), unordered()).acknowledge('c2s').transmit('c2s', unordered())
  const next = talk.frames.length
  const { records } = dissect(talk.transmit('c2s', unordered()).close().frames)
  expect(records.filter(({ name }) => name === 'gap').map(({ frame }) => frame)).toEqual([next])
})

describe.each([
  'its first IP fragment',
  'its last IP fragment',
  'all but 70 bytes',
  'all but 44 bytes',
  'all but 20 bytes',
])('a datagram that lacks %s', (lack) => {
  const damaged = (isResent: boolean) => {
    const talk = start()
    const frame = batchFrame(talk)
    const udp = udpDatagram(CLIENT, SERVER, wire.frameSet(talk.next.c2s.sequence, [frame]))
    const { bytes, time } = talk.transmit('c2s', frame).frames.pop()!
    const at = talk.frames.length
    if (isResent) talk.transmit('c2s', frame).play(1)
    const [from, to] = lack.includes('first') ? [24, udp.length] : [0, 24]
    const piece = ethernetFrame(fragment(4, 1, udp, from, to))
    // The helper's fragments are between other addresses.
    bytes.copy(piece, 26, 26, 34)
    const length = Number(/\d+/.exec(lack))
    const rest = length ? { bytes: bytes.subarray(0, length), wireLength: bytes.length } : { bytes: piece }
    return hasGap(talk, (talk.frames as TestFrame[]).toSpliced(at, 0, { ...rest, time }))
  }

  test('is a gap only if it does not come again', () => expect([damaged(false), damaged(true)]).toEqual([true, false]))
})
