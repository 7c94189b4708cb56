import { describe, expect, test } from 'vitest'
import { timelineChart } from '../../../src/analysis/stats/chart.ts'
import { createPalette } from '../../../src/output/palette.ts'
import { bedshark, records, sample, scratch } from '../../helpers/cli.ts'
import { pcapFile } from '../../helpers/frames.ts'
import { hex, join } from '../../helpers/nethernet-wire.ts'
import * as wire from '../../helpers/raknet-wire.ts'
import { Conversation, type ConversationOptions } from '../../helpers/raknet.ts'
import { reportOf } from './report.ts'

const TICK = 0.05
const move = (entity: number) => wire.gamePacket(18, Buffer.of(entity), Buffer.alloc(16))
const HERD = [10, 11, 12, 13].map(move)
const SET_TIME = hex('0a 02')
const INITIALIZED = hex('71 01')

function spawned(options: ConversationOptions = {}) {
  return new Conversation({ key: null, step: 0, ...options }).open().send('c2s', INITIALIZED)
}

/** In each tick the client sends a packet, and then the server does as it is told. */
function ticks(talk: Conversation, count: number, server: (tick: number) => unknown) {
  for (let tick = 0; tick < count; tick++) {
    talk.wait(TICK).send('c2s', SET_TIME)
    server(tick)
  }
  return talk
}

const play = (talk: Conversation, packets = HERD) => ticks(talk, 30, () => talk.send('s2c', ...packets))
const rest = (talk: Conversation, count = 9) => ticks(talk, count, () => {})
const frameOf = (talk: Conversation, direction: 'c2s' | 's2c', packets: Buffer[]) =>
  talk.framesOf(direction, talk.batch(direction, packets))[0]

function causesIn(built: Parameters<typeof reportOf>[0]) {
  const { stalls, other_pauses } = reportOf(built)
  return [...stalls, ...other_pauses].map(({ cause }) => cause)
}

describe('a stall', () => {
  test('has its time, its length and what came after it', () => {
    const talk = rest(play(spawned()))
    const frame = talk.frames.length + 3
    ticks(talk, 1, () => talk.send('s2c', SET_TIME, ...HERD))
    expect(reportOf(play(talk)).stalls).toEqual([
      {
        cause: 'server',
        evidence: '4 moving entities froze',
        start: expect.closeTo(30 * TICK, 3),
        duration: expect.closeTo(10 * TICK, 3),
        frame,
        connections: [1],
        after: [
          { name: 'move_entity', count: 4, bytes: 72 },
          { name: 'set_time', count: 1, bytes: 2 },
        ],
      },
    ])
  })

  test('is listed once for all players, and also in a written log', () => {
    const frames = ['192.0.2.11:1', '192.0.2.12:1'].flatMap((client) => play(rest(play(spawned({ client })))).frames)
    const capture = scratch('stall.pcap', pcapFile(frames.sort((a, b) => a.time - b.time)))
    const log = scratch('stall.ndjson')
    bedshark([capture, '-w', log])
    for (const path of [capture, log]) {
      expect(bedshark(['stats', path]).stdout).toMatch(
        /stalled once[^]*500 ms from 1.500 s to frame \d+, for 2 players/,
      )
    }
  })

  test.each([
    ['late', 'server'],
    ['never', 'network'],
  ])("with no key: if the client's datagrams are acknowledged %s, the %s is the cause", (when, cause) => {
    const talk = rest(spawned({ key: Buffer.alloc(32, 7) }), 60)
    const first = talk.next.c2s.sequence
    for (let tick = 0; tick < 10; tick++) talk.wait(TICK).transmit('c2s', frameOf(talk, 'c2s', [SET_TIME]))
    if (when === 'late') talk.acknowledge('c2s', first)
    expect(causesIn({ frames: rest(talk, 20).frames })).toEqual([cause])
  })
})

describe('no stall', () => {
  test('when one or two entities stop for a while', () => {
    const pair = HERD.slice(0, 2)
    expect(causesIn(play(rest(play(spawned(), pair)), pair))).toEqual(['unknown'])
  })

  test('when the server moves its entities once a second, and stops sending chunks', () => {
    const talk = spawned()
    ticks(talk, 200, (tick) => (tick % 20 === 0 ? talk.send('s2c', ...HERD) : tick < 100 && talk.send('s2c', SET_TIME)))
    expect(causesIn(talk)).not.toContain('server')
  })

  test('in a join, or on a loading screen', () => {
    expect(causesIn(play(rest(play(new Conversation({ key: null, step: 0 }).open()))))).toEqual([])
    const changeDimension = wire.gamePacket(61, Buffer.alloc(15))
    expect(causesIn(play(rest(play(spawned()).send('s2c', changeDimension))))).toEqual([])
  })

  test('while a large batch crosses a slow link', () => {
    const talk = play(spawned({ pieceSize: 100 }))
    const pieces = talk.framesOf('s2c', talk.batch('s2c', [talk.nextPacket('s2c', 1000)]))
    ticks(talk, pieces.length, (tick) => talk.transmit('s2c', pieces[tick]).acknowledge('s2c'))
    expect(causesIn(play(talk))).toEqual([])
  })

  test.each([
    ['one datagram, for which the later ones wait', 1],
    ['all datagrams for a while', 9],
  ])('when the network loses %s', (_, losses) => {
    const talk = play(spawned())
    const lost: Buffer[] = []
    ticks(talk, 9, (tick) => {
      const frame = frameOf(talk, 's2c', HERD)
      if (tick >= losses) return talk.transmit('s2c', frame).acknowledge('s2c')
      talk.next.s2c.sequence++
      return lost.push(frame)
    })
    for (const frame of lost) talk.transmit('s2c', frame).acknowledge('s2c')
    expect(causesIn(play(talk))).toEqual(['network'])
  })

  test('when the server only resends, because nothing is acknowledged', () => {
    const talk = play(spawned())
    const frame = frameOf(talk, 's2c', HERD)
    ticks(talk, 9, () => talk.transmit('s2c', frame))
    expect(causesIn(play(talk.acknowledge('s2c')))).toEqual(['network'])
  })

  test('when the capture drops half a second', () => {
    const talk = play(spawned())
    const kept = talk.frames.length
    ticks(talk, 9, () => talk.send('s2c', ...HERD))
    talk.frames.length = kept
    expect(causesIn(play(play(play(talk))))).not.toContain('server')
  })
})

test('corrections are counted for each player', () => {
  const correction = wire.gamePacket(161, Buffer.alloc(27))
  const talks = [2, 0].map((count, at) => {
    const talk = spawned({ client: `192.0.2.1${at + 1}:1` })
    return ticks(talk, count, () => talk.send('s2c', correction))
  })
  const { players } = reportOf({ frames: talks.flatMap(({ frames }) => frames) })
  expect(players.map(({ corrections }) => corrections)).toEqual([2, 0])
})

test("a move_player is a correction only if it resets the connection's own player", () => {
  const path = sample('session.pcap')
  const [start] = records(path, '-Y', 'start_game', '-x')
  const movePlayer = (id: number, mode: number) =>
    join(hex('13'), Buffer.of(id), Buffer.alloc(24), Buffer.of(mode, 0, 0, 0))
  const own = Number(start.fields.runtime_entity_id)
  const talk = spawned({ protocol: start.protocol }).send('s2c', hex(start.hex))
  talk.send('s2c', movePlayer(own, 1), movePlayer(own, 0), movePlayer(own + 1, 1))
  expect(reportOf(talk).players[0].corrections).toBe(1)
})

test('a join does not flatten the chart', () => {
  const s2c = [90_000, ...Array(10).fill([100, 200]).flat()]
  const none = s2c.map(() => 0)
  const timeline = { start: 0, step: 1, strays: 0, s2c, c2s: none, other: none }
  const [, title, top] = timelineChart(createPalette(false), timeline, [])
  expect(title).toContain('up to 90.0 kB/s')
  expect(top).toMatch(/200 B\/s ┤▲{4} {4}█{4}/)
})

describe('--by', () => {
  const SESSION = sample('session.pcap')
  const ranked = (...args: string[]) => JSON.parse(bedshark(['stats', '--json', ...args]).stdout).by

  test("ranks by packets, with the server's packets first", () => {
    const talk = spawned()
    ticks(talk, 3, () => talk.send('s2c', move(13)).send('c2s', move(1), move(1)))
    const { values } = ranked(
      scratch('by.pcap', pcapFile(talk.send('s2c', move(12), move(13)).frames)),
      '--by',
      'entity',
    )
    expect(values).toEqual([
      { direction: 's2c', value: '13', count: 4, bytes: 72 },
      { direction: 's2c', value: '12', count: 1, bytes: 18 },
      { direction: 'c2s', value: '1', count: 7, bytes: 110 },
    ])
  })

  test('takes a name below the game, and a filter', () => {
    const { unit, values } = ranked(SESSION, '--by', 'layer', '-Y', 'ack && direction == "c2s"')
    const count = records(SESSION, '-Y', 'ack && direction == "c2s"').length
    expect([unit, values]).toMatchObject(['records', [{ value: 'raknet', count }]])
  })

  test('says so if the name is wrong, or if nothing has it', () => {
    expect(bedshark(['stats', SESSION, '--by', 'entty'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('entity'),
    })
    expect(bedshark(['stats', SESSION, '--by', 'name', '--by', 'layer'])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^bedshark: a flag that takes one value is given twice.*\n$/),
    })
    expect(bedshark(['stats', SESSION, '--by', 'transfer.port']).stderr).toContain('no record has a value')
  })
})
