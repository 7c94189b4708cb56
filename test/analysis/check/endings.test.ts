import { describe, expect, test } from 'vitest'
import { check, type CheckResult } from '../../../src/index.ts'
import { bedshark, records, scratch } from '../../helpers/cli.ts'
import { pcapFile } from '../../helpers/frames.ts'
import { packet } from '../../helpers/packet.ts'
import * as wire from '../../helpers/raknet-wire.ts'
import { Conversation, type Direction } from '../../helpers/raknet.ts'

const title = (type: string, text = 'Hello') => packet('set_title', { type, text })
const TIME = packet('set_time')
const INPUT = packet('player_auth_input')
const goodbye = (reason: string) => packet('disconnect', { reason })

/** A player who has joined, has been shown a few titles, and has then played for a while. */
function playing(): Conversation {
  const talk = new Conversation({ key: null }).open()
  talk.send(
    's2c',
    packet('start_game', { runtime_entity_id: 1 }),
    packet('creative_content'),
    packet('play_status', { status: 'player_spawn' }),
  )
  talk.send('s2c', packet('move_player', { runtime_id: 1 }))
  talk.send('c2s', packet('set_local_player_as_initialized'))
  for (let round = 0; round < 4; round++) talk.send('s2c', title('set_title'), TIME).wait(2)
  return talk
}

/** The end sends on for this many seconds, and nothing is acknowledged. */
function unanswered(talk: Conversation, direction: Direction, seconds: number, sent = TIME, perSecond = 1) {
  for (let count = 0; count < seconds * perSecond; count++) {
    talk.transmit(direction, ...talk.framesOf(direction, talk.batch(direction, [sent]))).wait(1 / perSecond)
  }
  return talk
}

const fileOf = (talk: Conversation) => scratch('ending.pcap', pcapFile(talk.frames))
const resultOf = (talk: Conversation) => check(fileOf(talk))
const codesOf = async (talk: Conversation) => (await resultOf(talk)).groups.map(({ code }) => code)
const suspectsOf = async (talk: Conversation) =>
  (await resultOf(talk)).endings[0].suspects.map(({ name, field }) => (field ? `${name}.${field}` : name))

test.each([
  ['s2c', 'session.client_vanished', 'pass'],
  ['c2s', 'session.server_silent', 'fail'],
] as const)('the JSON of a capture whose %s packets go unanswered has %s too', async (direction, code, status) => {
  const talk = playing().send(direction, packet('text', { type: 'chat', message: 'last words' }))
  const capture = fileOf(unanswered(talk, direction, 8, direction === 's2c' ? TIME : INPUT))
  const namesIn = ({ endings }: CheckResult) => endings[0].suspects.map(({ name, frame }) => [name, frame])
  const original = await check(capture)
  const readBack = await check(Buffer.from(bedshark([capture, '--ndjson']).stdout))
  expect(readBack).toMatchObject({ status, endings: [{ code }] })
  expect(namesIn(readBack)[0][0]).toBe('text')
  expect(namesIn(readBack)).toEqual(namesIn(original))
})

test.each([
  ['a silent client', () => unanswered(playing(), 's2c', 8), { kind: 'silent', by: 'client' }],
  ['a silent server', () => unanswered(playing(), 'c2s', 8, INPUT), { kind: 'silent', by: 'server' }],
  [
    'an abrupt close',
    () => playing().send('s2c', packet('toast_request')).wait(0.1).close(),
    { kind: 'closed', by: 'client' },
  ],
])('stats gives the ending of %s for a copy, as it does for the capture', (_, talk, expected) => {
  const endingIn = (path: string) => JSON.parse(bedshark(['stats', path, '--json']).stdout).connections[0].ending
  const capture = fileOf(talk())
  const original = endingIn(capture)
  expect(original).toMatchObject(expected)
  // A copy starts at the first game packet, and its times count from there.
  const start = parseFloat(bedshark([capture, '--layer', 'game', '-T', 'fields', '-e', 'frame.time_relative']).stdout)
  for (const [name, ...flags] of [['copy.ndjson'], ['copy.pcapng'], ['copy.pcapng', '--anonymize']]) {
    const copy = scratch(name, '')
    bedshark([capture, '-w', copy, '--force', ...flags])
    expect(endingIn(copy)).toMatchObject({ ...expected, time: expect.closeTo(original.time - start, 3) })
  }
})

describe('a client that vanishes', () => {
  const LAST_BATCH = [TIME, title('set_title'), title('set_subtitle'), packet('toast_request')]
  const vanishing = () => unanswered(playing().send('s2c', ...LAST_BATCH), 's2c', 8)

  test('is a warning, and what was new in its last batch comes first', async () => {
    expect(await resultOf(vanishing())).toMatchObject({
      status: 'pass',
      groups: [{ severity: 'warning', code: 'session.client_vanished' }],
      endings: [{ connection: 1, victim: 'client' }],
    })
    expect((await suspectsOf(vanishing())).slice(0, 4)).toEqual([
      'set_title.type',
      'toast_request',
      'set_title',
      'set_time',
    ])
  })

  test('has suspects whose frames and records are those of the list', async () => {
    const [{ suspects }] = (await resultOf(vanishing())).endings
    const [toast] = records(fileOf(vanishing()), '-Y', 'toast_request')
    expect(suspects[1]).toMatchObject({ frame: toast.frame, record: toast.number, direction: 's2c' })
  })

  test('keeps its suspects in a copy', async () => {
    const copy = scratch('ending-copy.ndjson')
    bedshark([fileOf(vanishing()), '-w', copy])
    const [toast] = records(copy, '-Y', 'toast_request')
    const { groups, endings } = await check(copy)
    expect(groups).toMatchObject([{ code: 'session.client_vanished', count: 1 }])
    expect(groups[0].message).toMatch(/fell silent after frame \d+ of the original capture, /)
    expect(endings[0].suspects[1]).toMatchObject({ name: 'toast_request', record: toast.number })
  })

  test('has a problem just before as its first suspect', async () => {
    const talk = playing()
      .send('s2c', packet('chunk_radius_update', { chunk_radius: 200 }))
      .wait(1)
    expect((await suspectsOf(unanswered(talk.send('s2c', ...LAST_BATCH), 's2c', 8)))[0]).toBe(
      'chunk_radius_update.chunk_radius',
    )
  })

  test('may have died of the batch that it never acknowledged', async () => {
    const talk = unanswered(unanswered(playing(), 's2c', 1, title('set_title', 'x'.repeat(300))), 's2c', 8)
    expect((await suspectsOf(talk))[0]).toBe('set_title.text')
  })

  test('keeps its last batch although the server sends thousands more', async () => {
    const talk = playing().send('c2s', INPUT).send('s2c', title('set_title'))
    expect((await suspectsOf(unanswered(talk, 's2c', 6, TIME, 300)))[0]).toBe('set_title')
  })

  test('is reported although the server kicks it in the end', async () => {
    expect(await codesOf(unanswered(vanishing(), 's2c', 1, goodbye('timeout')))).toEqual(['session.client_vanished'])
  })
})

test('a server that falls silent is an error, with the last packet that it got', async () => {
  const talk = unanswered(playing().send('c2s', packet('command_request', { command: '/boom' })), 'c2s', 6, INPUT)
  talk.transmit('c2s', ...talk.framesOf('c2s', Buffer.of(0x15)))
  const { status, endings } = await resultOf(talk)
  expect([status, endings]).toMatchObject(['fail', [{ code: 'session.server_silent', victim: 'server' }]])
  expect(endings[0].suspects[0]).toMatchObject({ name: 'command_request', direction: 'c2s' })
  expect(bedshark(['check', fileOf(talk)]).stdout).toMatch(/Suspects +1\. frame \d+: command_request is the first/)
})

describe('a client that leaves', () => {
  const surprised = () => playing().send('s2c', packet('toast_request')).wait(0.1)
  const warning = packet('packet_violation_warning', { severity: 'warning', packet_id: 88 })

  test('right after something new gets its suspects', async () => {
    expect(await codesOf(surprised().close())).toEqual(['session.abrupt_end'])
    expect(await suspectsOf(surprised().close())).toEqual(['toast_request'])
  })

  test('and blames a packet is an error', async () => {
    expect(await resultOf(surprised().send('c2s', goodbye('bad_packet')).close())).toMatchObject({
      status: 'fail',
      endings: [{ code: 'session.dropped', victim: 'client', suspects: [{ name: 'toast_request' }] }],
    })
  })

  test('after a mere warning of a violation is an error, and the rejected packet comes first', async () => {
    const warned = () => surprised().send('c2s', warning)
    for (const talk of [warned().close(), warned().send('c2s', goodbye('bad_packet'))]) {
      expect(await codesOf(talk)).toEqual(['session.violation', 'session.violation_warning'])
      expect(await suspectsOf(talk)).toEqual(['set_title', 'toast_request'])
    }
    expect(await codesOf(warned().wait(20).close())).toEqual(['session.violation_warning'])
  })
})

describe('a join in which nobody spawns', () => {
  const loading = () => new Conversation({ key: null }).open().send('s2c', packet('start_game')).wait(1)
  const SPAWN = packet('play_status', { status: 'player_spawn' })

  test('is an error if the client leaves or vanishes while it loads', async () => {
    for (const talk of [loading().close(), unanswered(loading().send('s2c', SPAWN), 's2c', 8)]) {
      expect(await codesOf(talk)).toContain('session.no_join')
    }
  })

  test('is none if the capture stops, or if a bot plays without saying that it has spawned', async () => {
    for (const talk of [loading(), loading().send('s2c', SPAWN).wait(1).send('c2s', INPUT).close()]) {
      expect((await resultOf(talk)).status).toBe('pass')
    }
  })
})

describe('nothing is said of', () => {
  const surprised = () => playing().send('s2c', packet('toast_request'))
  const onlyAcknowledgements = () => {
    const talk = playing()
    for (let second = 0; second < 8; second++) unanswered(talk, 'c2s', 1, packet('tick_sync')).acknowledge('s2c')
    return talk
  }
  test.each([
    ['a Disconnect from the client', surprised().send('c2s', goodbye('disconnected')).close()],
    ['a kick that is never acknowledged', unanswered(unanswered(surprised(), 's2c', 1, goodbye('kicked')), 's2c', 8)],
    ['a transfer', surprised().send('s2c', packet('transfer')).close()],
    ['a server that goes on sending after a close', unanswered(playing().close(), 's2c', 8)],
    ['a bot that quits after ordinary packets', playing().send('s2c', title('set_title')).close()],
    ['a bot that acts on what is new and then quits', surprised().send('c2s', packet('command_request')).close()],
    [
      'a bot that quits on the echo of its packet',
      playing().send('c2s', packet('animate')).send('s2c', packet('animate')).close(),
    ],
    ['a capture that stops', surprised()],
    ['a capture that stops in a short stall', unanswered(playing(), 'c2s', 3, packet('tick_sync'))],
    ['a silence that ends', unanswered(playing(), 'c2s', 8, packet('tick_sync')).send('s2c', TIME)],
    ['a server whose datagrams the client still acknowledges', onlyAcknowledgements()],
  ])('%s', async (_, talk) => {
    expect(await resultOf(talk)).toMatchObject({ groups: [], endings: [] })
  })
})

describe('the bug report', () => {
  test('has the versions, the ending, the suspects and the problems', () => {
    const talk = unanswered(playing().send('s2c', packet('chunk_radius_update', { chunk_radius: 200 })), 's2c', 8)
    expect(bedshark(['check', fileOf(talk), '-T', 'markdown']).stdout).toMatch(
      /protocol 766 over RakNet.*`ending.pcap`, read by bedshark \d[^]*client fell silent[^]*1\. frame \d+: chunk_radius_update[^]*more than 96/,
    )
  })

  test.each(['markdown', 'junit'])('as %s names no file when it is anonymized', (format) => {
    const whole = pcapFile(playing().frames)
    const [first, cut] = [scratch('alice-1.pcap', whole), scratch('alice-2.pcap', whole.subarray(0, -3))]
    for (const paths of [[first], [cut], [first, cut], [scratch('alice-3.pcap', pcapFile([]))]]) {
      const report = (...flags: string[]) => bedshark(['check', ...paths, '-T', format, ...flags]).stdout
      expect(report()).toContain('alice')
      expect(report('--anonymize')).toContain('the capture')
      expect(report('--anonymize')).not.toContain('alice')
    }
  })

  test('fits a chat message, and says what it leaves out', () => {
    const talk = playing()
    for (let id = 11; id < 60; id++) talk.send('s2c', wire.gamePacket(id))
    const { stdout } = bedshark(['check', fileOf(unanswered(talk, 's2c', 8)), '-T', 'markdown'])
    expect(stdout.length).toBeLessThanOrEqual(2000)
    expect(stdout).toMatch(/\*\*error\*\*[^]*\d+ more sorts of problem did not fit\.\n$/)
  })
})

describe('--known', () => {
  const OLD_FAULT = packet('chunk_radius_update', { chunk_radius: 200 })
  const run = (talk: Conversation, ...flags: string[]) => bedshark(['check', fileOf(talk), ...flags])
  const reportOf = (format: string) => run(playing().send('s2c', OLD_FAULT), '-T', format).stdout
  const later = () => playing().send('s2c', TIME).send('s2c', OLD_FAULT, OLD_FAULT)

  test.each([
    ['JSON', reportOf('json')],
    ['NDJSON with other line ends', `\r\n${reportOf('ndjson')}`.replaceAll('\n', '\r\n')],
    ["JSON as PowerShell's > saves it", Buffer.from(`\ufeff${reportOf('json')}`, 'utf16le')],
  ])('passes the problems of a report in %s, at other frames and counts', (_, report) => {
    const { status, stdout } = run(later(), '--known', scratch('known.json', report))
    expect([status, stdout]).toEqual([0, expect.stringMatching(/^No new problems in \d+ frames; 2 problems known\n$/)])
  })

  test('fails on a new problem, and its JSON is a whole report again', () => {
    const flags = ['--known', scratch('known.json', reportOf('json')), '--json']
    const { status, stdout } = run(later().send('s2c', packet('add_item_entity')), ...flags)
    expect([status, JSON.parse(stdout).map(({ code, known }) => [code, known])]).toEqual([
      1,
      [
        ['session.chunk_radius', true],
        ['session.empty_dropped_item', undefined],
      ],
    ])
  })

  test("passes a copy with its capture's report, and the capture with the copy's", () => {
    const talk = playing().send('s2c', packet('container_open', { window_id: 1 }))
    talk
      .send('c2s', packet('container_close', { window_id: 1 }))
      .wait(6)
      .send('s2c', TIME)
    const capture = fileOf(talk)
    const copy = `${capture}.ndjson`
    bedshark([capture, '-w', copy])
    for (const [earlier, now] of [
      [capture, copy],
      [copy, capture],
    ]) {
      const report = bedshark(['check', earlier, '--json']).stdout
      expect(report).toContain('session.close_unanswered')
      expect(bedshark(['check', now, '--known', scratch('known.json', report)]).status).toBe(0)
    }
  })

  test('says when a known problem is gone', () => {
    expect(run(playing(), '--known', scratch('known.json', reportOf('json'))).stderr).toMatch(
      /1 known problem .* did not occur/,
    )
  })

  test('does not pass a check from which a known error hides packets', () => {
    const talk = playing().post('s2c', Buffer.of(0xfe, 0, 0xff, 0xff, 0xff))
    const first = run(talk, '--json')
    expect([first.status, run(talk, '--known', scratch('known.json', first.stdout)).status]).toEqual([1, 2])
  })

  test.each(['1 error in 9 frames', '[1]', '{"ignore": []}', '"text"'])('refuses %s', (text) => {
    const { status, stderr } = run(playing(), '--known', scratch('known.json', text))
    expect([status, stderr]).toEqual([2, expect.stringContaining('check -T json')])
  })
})
