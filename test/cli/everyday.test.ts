import { describe, expect, test } from 'vitest'
import { bedshark, records, sample } from '../helpers/cli.ts'
import { logLine } from '../helpers/log-files.ts'
import { packet } from '../helpers/packet.ts'

const SESSION = sample('session.pcap')
const lines = (text: string) => text.trimEnd().split('\n')
const logOf = (...packets: [name: string, fields: Record<string, unknown>, time?: number][]) =>
  packets
    .map(([name, fields, time]) =>
      logLine(
        { direction: name === 'player_auth_input' ? 'c2s' : 's2c', bytes: packet(name, fields) },
        { protocol: 766, time },
      ),
    )
    .join('')

describe('help', () => {
  test.each([[[]], [['help']], [['help', 'check']]])('is printed for %j, without types', (args) => {
    const { status, stdout } = bedshark(args)
    expect([status, stdout]).toEqual([0, bedshark([...args.slice(1), '--help']).stdout])
    expect(stdout).toContain('Options:')
    expect(stdout).not.toMatch(/\[(string|boolean)\]/)
  })

  test.each([
    [['chek', SESSION], 'there is no command chek, and no file of that name; did you mean check?'],
    [['analyse', SESSION], 'there is no command analyse'],
    [['help', 'stat'], 'there is no command stat; did you mean stats?'],
    [['explain', 'StartGame'], '"bedshark layout start_game"'],
  ])('%j points to the right command', (args, words) => {
    expect(bedshark(args)).toMatchObject({ status: 2, stderr: expect.stringContaining(words) })
  })
})

describe('the time since the line above', () => {
  const input = logOf(
    ['set_time', {}, 1],
    ['play_status', {}, 1.25],
    ['set_time', {}, 1.5],
    ['play_status', {}, 3.25],
    ['set_time', {}, 3.5],
  )
  const list = (...args: string[]) => lines(bedshark(['-', ...args], { input }).stdout)

  test('is the Time column with -t dd', () => {
    const times = (...args: string[]) =>
      list('-t', 'dd', ...args)
        .slice(1)
        .map((line) => line.trim().split(/ +/)[1])
    expect(times('-Y', 'set_time')).toEqual(['0.000000', '0.500000', '2.000000'])
    expect(times('-g')).toEqual(['0.000000', '0.250000', '0.250000', '1.750000', '0.250000'])
  })

  test('is a field, which in a filter counts from the last record that passed the other tests', () => {
    expect(list('-Y', 'set_time', '-e', 'frame.time_delta_displayed')).toEqual([
      '0.000000000',
      '0.500000000',
      '2.000000000',
    ])
    expect(list('-Y', 'frame.time_delta_displayed > 1 && set_time.time == 0', '-e', 'frame')).toEqual(['5'])
    for (const test of ['!(frame.time_delta_displayed <= 1)', 'frame.time_delta_displayed > count(frame)']) {
      expect(list('-Y', `${test} && set_time.time == 0`, '-e', 'frame')).toEqual(['5'])
    }
    expect(bedshark(['check', '-', '-Y', 'frame.time_delta_displayed > 1'], { input }).stderr).toContain(
      'only the list',
    )
  })
})

test("entity picks a player's own inputs and corrections", () => {
  const picked = (filter: string) => records(SESSION, '-Y', `player_auth_input && ${filter}`).length
  expect(['entity == "Alice"', 'entity == 1', 'entity == 7'].map(picked)).toEqual([4, 4, 0])
  const input = logOf(['start_game', { runtime_entity_id: 9, entity_id: 9 }], ['correct_player_move_prediction', {}])
  expect(bedshark(['-', '-Y', 'entity == 9', '-e', 'frame'], { input }).stdout).toBe('1\n2\n')
})

test("an inventory's summary names its items, and a movement's starts with the position", () => {
  const input = logOf(
    ['move_player', { runtime_id: 2, position: { x: 1, y: 2, z: 3 } }],
    ['move_entity_delta', { runtime_entity_id: 2, flags: ['has_x'], x: 1.5 }],
  )
  expect(lines(bedshark(['-', '-e', '_ws.col.Info'], { input }).stdout)).toEqual([
    'move_player  at (1, 2, 3), entity 2, normal',
    'move_entity_delta  at (1.5, ~, ~), entity 2',
  ])
  expect(bedshark([SESSION, '-Y', 'inventory_content']).stdout).toContain('minecraft:diamond_sword, 12 minecraft:bread')
})

test.each([
  ['at (2, -45, 2)', 'update_block'],
  ['12 minecraft:bread', 'inventory_content'],
  ['play_status player_spawn', 'play_status'],
])('--grep finds %s, which only the Info column has', (text, name) => {
  expect(records(SESSION, '--grep', text).map((record) => record.name)).toEqual([name])
})
