import { describe, expect, test } from 'vitest'
import { endpoint } from '../../../src/model/address.ts'
import { Connection } from '../../../src/model/connection.ts'
import { NO_ORIGIN } from '../../../src/model/origin.ts'
import { Recorder } from '../../../src/records/recorder.ts'
import { RakNetDissector } from '../../../src/protocols/raknet/raknet-dissector.ts'
import { MemoryBudget } from '../../../src/support/memory-budget.ts'
import { LIMITS } from '../../../src/support/limits.ts'
import { udpFrame } from '../../helpers/frames.ts'
import { hex, join, noise } from '../../helpers/nethernet-wire.ts'
import * as wire from '../../helpers/raknet-wire.ts'
import { CLIENT, Conversation, dissect } from '../../helpers/raknet.ts'
import { IS_FULL_SCALE, lowerLimits } from '../../helpers/scale.ts'

describe('a reconnect from the same port', () => {
  // The second connection's frames, by their index: 3 is Open Connection Reply 2, and 4 the Connection Request.
  const losses = [[], [4], [3, 4], [0, 1, 2, 3], [0, 1, 2, 3, 4]]
  const cases = [true, false].flatMap((closes) =>
    [0.01, 60].flatMap((pause) => losses.map((lost) => ({ closes, pause, lost }))),
  )
  // With neither greeting (6 is the server's), only a handshake too late to be a repeat can tell.
  test.each([...cases, { closes: true, pause: 0.01, lost: [4, 6] }, { closes: false, pause: 60, lost: [4, 6] }])(
    'closed: $closes, after $pause s, lacking frames $lost',
    ({ closes, pause, lost }) => {
      const before = new Conversation().open().play(3)
      if (closes) before.close()
      const after = new Conversation({ key: noise('second', 32), time: before.time + pause }).open().play(4)
      const frames = [...before.frames, ...after.frames.filter((_, index) => !lost.includes(index))]
      const { game, problems } = dissect(frames, { keys: before.keyLog + after.keyLog, skim: true })
      for (const [index, { packets }] of [before, after].entries()) {
        const own = game.filter(({ connection }) => connection === index + 1)
        const sent = (way: string) => own.filter(({ direction }) => direction === way).map(({ hex }) => hex)
        expect({ c2s: sent('c2s'), s2c: sent('s2c') }).toEqual(packets)
      }
      expect(problems.filter(({ severity }) => severity === 'error')).toEqual([])
    },
  )

  test('after a connection that the capture joined late', () => {
    const before = new Conversation({ key: null, firstNumber: 500 }).play(2)
    const after = new Conversation({ time: before.time }).open().play(2)
    const { records, packets, codes } = dissect([...before.frames, ...after.frames], { keys: after.keyLog })
    expect(packets.s2c).toEqual([...before.packets.s2c, ...after.packets.s2c])
    expect(records.find(({ name }) => name === 'open_connection_request_1')!.connection).toBe(2)
    expect(codes).toEqual([])
  })
})

describe('repeats start no connection', () => {
  test.each([0, 1, 2, 3, 4, 6])('a copy of frame %i, anywhere in the opening', (index) => {
    const talk = new Conversation().open().play(1)
    for (let at = index + 1; at < talk.frames.length; at++) {
      const frames = talk.frames.toSpliced(at, 0, { ...talk.frames[index], time: talk.frames[at].time })
      const { records, packets } = dissect(frames, { keys: talk.keyLog, skim: true })
      expect(new Set(records.map(({ connection }) => connection))).toEqual(new Set([1]))
      expect(packets).toEqual(talk.packets)
    }
  })

  test('a request that the server refuses does not end the live connection', () => {
    const talk = new Conversation().open().wait(5).play(1).datagram('c2s', wire.request1())
    talk.datagram('s2c', join(hex('12'), wire.MAGIC, Buffer.alloc(8))).play(2)
    const { game, packets } = dissect(talk.frames, { keys: talk.keyLog })
    expect(packets).toEqual(talk.packets)
    expect(game.at(-1)!.connection).toBe(1)
  })
})

test('connections at once, over IPv4 and IPv6, keep apart', () => {
  const ends = [{}, { client: '192.0.2.11:50001' }, { client: '[fd00::1]:50000', server: '[fd00::2]:25000' }]
  const talks = ends.map((own, index) =>
    new Conversation({ ...own, key: noise(`${index}`, 32) }).open().play(index + 1),
  )
  const frames = talks.flatMap(({ frames }) => frames).sort((a, b) => a.time - b.time)
  const { game, codes } = dissect(frames, { keys: talks.map(({ keyLog }) => keyLog).join('') })
  expect(codes).toEqual([])
  for (const [index, { options, packets }] of talks.entries()) {
    const sent = game.filter(({ source }) => source === options.client)
    expect(sent).toMatchObject(packets.c2s.map((hex) => ({ hex, connection: index + 1, direction: 'c2s' })))
  }
})

test('datagrams of other protocols are not taken for RakNet, unless their port is named', () => {
  const frames = Array.from({ length: 3000 }, (_, index) => {
    const bytes = join(Buffer.of([0x80, 0x84, 0x90, 0xa0, 0xc0][index % 5]), noise(`${index}`, 4 + (index % 200)))
    return udpFrame(CLIENT, '192.0.2.10:5004', bytes)
  })
  expect(dissect(frames).records).toEqual([])
  expect(dissect(frames.slice(0, 1), { raknetPorts: [5004] }).records[0].name).toBe('frame_set')
})

describe('the budget of held bytes', () => {
  /** RakNet alone, with a live connection on port 1 that is half way through a batch. */
  function start(held = new MemoryBudget()) {
    const events: string[] = []
    const raknet = new RakNetDissector(
      {
        recorder: new Recorder(() => {}, false),
        held,
        connect: (transport, first, second) => new Connection(first.port, transport, first, second),
        receiverFor: ({ number }) => ({
          batch: ({ bytes }) => events.push(`${number}: batch of ${bytes.length}`),
          gap: ({ byLimit }) => events.push(`${number}: ${byLimit ? 'limit' : 'gap'}`),
          missedStart() {},
          end() {},
        }),
      },
      [],
    )
    let frames = 0
    const send = (port: number, content: Buffer, number: number, split?: wire.FrameHeader['split']) =>
      raknet.datagram({
        stamp: { ...NO_ORIGIN.stamp, number: ++frames },
        source: endpoint('192.0.2.11', port),
        destination: endpoint('192.0.2.10', 19132),
        flow: `${port}`,
        bytes: wire.frameSet(number, [
          wire.frame(content, { reliability: 2, messageIndex: number, ...(split && { split }) }),
        ]),
        missing: 0,
        proxiedFor: null,
      })
    const piece = Buffer.alloc(8000, 0xfe)
    send(1, wire.connectionRequest(), 0)
    for (let index = 0; index < 99; index++) send(1, piece, index + 1, { count: 100, id: 0, index })
    const flood = (port: number, index: number) => send(port, piece, index, { count: 3, id: index, index: 0 })
    return { events, flood, finish: () => send(1, piece, 100, { count: 100, id: 0, index: 99 }) }
  }

  test.runIf(IS_FULL_SCALE).each([1, 6000])(
    'a flood of unfinished splits from %i ports spares a live connection',
    (ports) => {
      const { events, flood, finish } = start()
      for (let index = 0; index < 13_000; index++) flood(2 + (index % ports), Math.floor(index / ports))
      finish()
      expect(events).toContain('2: limit')
      expect(events.filter((event) => event.startsWith('1:'))).toEqual(['1: batch of 800000'])
    },
  )

  test('RakNet gives nothing up while another layer holds the budget', () => {
    const held = new MemoryBudget()
    held.copy(Buffer.allocUnsafe(LIMITS.heldBytes))
    const { events, finish } = start(held)
    finish()
    expect(events).toEqual(['1: batch of 800000'])
  })

  test('a message beyond the limit of size is given up, and said to be', () => {
    lowerLimits({ messageBytes: 2 ** 18 })
    const talk = new Conversation({ key: null, pieceSize: 8000, step: 0 }).open()
    talk.post('s2c', Buffer.alloc(LIMITS.messageBytes + 1, 0xfe)).play(1)
    expect(dissect(talk.frames, { skim: true })).toMatchObject({
      codes: ['limit.state', 'session.over_mtu'],
      packets: talk.packets,
    })
  })
})
