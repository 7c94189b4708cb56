import { describe, expect, test } from 'vitest'
import * as wire from '../../helpers/raknet-wire.ts'
import { CLIENT, Conversation, dissect, SERVER, type Direction } from '../../helpers/raknet.ts'

const found = (frames: Conversation['frames']) =>
  dissect(frames, { skim: true }).records.flatMap(({ frame, problems }) =>
    problems
      .filter(({ code }) => code.startsWith('session.'))
      .map(({ code, message }) => `${frame} ${code} ${message}`),
  )

describe('the cookie', () => {
  const handshake = (replies: (number | undefined | 'lost')[], echoed?: number) => {
    const talk = new Conversation()
    for (const cookie of replies) {
      talk.datagram('c2s', wire.request1())
      if (cookie !== 'lost') talk.datagram('s2c', wire.reply1(cookie))
    }
    return found(talk.datagram('c2s', wire.request2(SERVER, echoed)).frames)
  }

  test('must be echoed', () => {
    expect(handshake([7], 8)).toEqual([expect.stringMatching(/^3 session.wrong_cookie .*8.* frame 2 gave 7/)])
    expect(handshake([7])).toEqual([expect.stringMatching(/^3 session.wrong_cookie has no cookie/)])
  })

  test('may be that of any reply, or of one that the capture lacks', () => {
    expect([handshake([7, 8], 7), handshake([7, 'lost'], 8), handshake([], 8), handshake([undefined])].flat()).toEqual(
      [],
    )
  })
})

describe('splits', () => {
  const start = () => {
    const talk = new Conversation({ key: null }).handshake().connect()
    talk.options.pieceSize = 1
    return talk
  }
  const pieces = (talk: Conversation, way: Direction, count: number) => talk.framesOf(way, Buffer.alloc(count, 0xfe))

  test.each([
    ['c2s', 128, /^$/],
    ['c2s', 129, /session.split_pieces .*129 pieces; servers on RakLib/],
    ['c2s', 513, /session.split_pieces .*513 pieces; servers on go-raknet/],
    ['s2c', 513, /^$/],
  ] as const)('%s of %i pieces', (way, count, expected) => {
    const talk = start()
    expect(found(talk.transmit(way, pieces(talk, way, count)[0]).frames).join()).toMatch(expected)
  })

  test('at once are counted only while the capture lacks nothing', () => {
    const talk = start()
    const at = talk.frames.length
    for (let split = 0; split < 17; split++) talk.transmit('c2s', pieces(talk, 'c2s', 2)[0])
    expect(found(talk.frames)).toEqual([
      expect.stringMatching(`^${at + 5} session.splits_at_once .* 5 unfinished at once; servers on RakLib`),
      expect.stringMatching(`^${at + 17} session.splits_at_once .* 17 unfinished at once; servers on go-raknet`),
    ])
    expect(found(talk.frames.toSpliced(at, 1))).toEqual([])
    expect(found(talk.frames.slice(at))).toEqual([])
  })
})

test('a datagram is at most the agreed MTU less 28', () => {
  const talk = new Conversation().datagram('s2c', wire.reply2(CLIENT, 576))
  // A frame set's header has 4 bytes, and an unreliable frame's 3.
  for (const size of [548, 549, 549]) talk.transmit('s2c', wire.frame(Buffer.alloc(size - 7), { reliability: 0 }))
  expect(found(talk.frames)).toEqual([expect.stringMatching(/^3 session.over_mtu .*548 bytes.*576/)])
  expect(found(talk.frames.slice(1))).toEqual([])
})
