import { describe, expect, test } from 'vitest'
import { comparePackets } from '../../../src/analysis/layout/layout-changes.ts'
import { userRelease } from '../../../src/protocols/game/layout/releases.ts'
import { bedshark, records, sample, scratch } from '../../helpers/cli.ts'
import { schemaOf } from '../../protocols/game/harness.ts'

const layout = (...args: string[]) => records('layout', ...args)[0]

test('a packet has its id, and its fields in wire order with types, conditions and enum values', () => {
  const { id, protocol, fields } = layout('DisconnectPacket', '--game-version', '1.21.50')
  expect([id, protocol]).toEqual([5, 766])
  expect(fields).toMatchObject([
    { name: 'reason', type: 'zigzag32 enum', values: { 0: 'unknown' } },
    { name: 'hide_disconnect_reason', type: 'bool' },
    { name: 'message', type: 'string[varint]', when: ['hide_disconnect_reason is not true'] },
    { name: 'filtered_message', type: 'string[varint]', when: ['hide_disconnect_reason is not true'] },
  ])
  expect(bedshark(['layout', '10']).stdout).toMatch(/^set_time {2}id 10 \(0xa\), in .*\n {2}time {2}zigzag32\n$/)
})

test("a field has the game's bounds in the versions that publish them", () => {
  const distance = (version: string) =>
    layout('camera_aim_assist', '--game-version', version).fields.find(({ name }: any) => name === 'distance')
  expect([distance('1.21.50').bounds, distance('1.21.130').bounds]).toEqual([
    undefined,
    [{ kind: 'value', allowed: '1..16' }],
  ])
  expect(bedshark(['layout', 'boss_event']).stdout).toMatch(
    / title +string\[varint\]\n +the game allows a length of at most 256\n/,
  )
})

test('the changes name the fields that start_game gained', () => {
  const { stdout } = bedshark(['layout', '--from', '1.21.130', '--to', '1.26.20'])
  expect(stdout).toMatch(
    /\nstart_game {2}id 11\n( .*\n)* {2}\+ has_server_join_info {2}bool, after server_controlled_sound\n/,
  )
})

test("with a capture, only its packets are compared, from the capture's version", () => {
  const { from, packets } = layout(sample('session.pcap'), '--to', '1.21.60')
  expect(from).toEqual({ version: '1.21.50', protocol: 766 })
  const used = new Set(records(sample('session.pcap'), '--layer', 'game').map(({ name }) => name))
  expect(new Set(packets.map(({ name }: any) => name))).toEqual(used)
  // 1.21.60 moved the items to item_registry.
  const { fields } = packets.find(({ name }: any) => name === 'start_game')
  expect(fields).toContainEqual(expect.objectContaining({ change: 'removed', path: 'itemstates' }))
})

test('a capture that hides packets gives exit code 2', () => {
  const { status, stderr } = bedshark(['layout', sample('session.pcap'), '--keys', sample('old.keys')])
  expect([status, stderr]).toEqual([2, expect.stringContaining('packets may be missing')])
})

describe('a change of one member', () => {
  const member = (name: string, type: unknown = 'u8') => ({ name, type })
  const mapper = (mappings: object) => ['mapper', { type: 'u8', mappings }]
  const onA = (fields: object) => ['switch', { compareTo: 'a', fields, default: 'void' }]
  const [a, b, c] = ['a', 'b', 'c'].map((name) => member(name))
  const changes = (...sides: unknown[][]) => {
    const [from, to] = sides.map((members) => userRelease(schemaOf(members)))
    return comparePackets(from, to).flatMap(({ fields }) => fields.map(({ change, path }) => `${change} ${path}`))
  }

  test.each([
    [[a, b], [a, b], []],
    [[a, b], [a, c, b], ['added c']],
    [[a, b], [b], ['removed a']],
    [[a, b, c], [c, a, b], ['moved c']],
    [[a], [member('a', 'lu16')], ['type a']],
    [[a], [member('a', ['option', 'u8'])], ['type a']],
    [[member('a', mapper({ 1: 'x' }))], [member('a', mapper({ 2: 'x' }))], ['values a']],
    [[a, member('b', onA({ 1: 'u8' }))], [a, member('b', onA({ 2: 'u8' }))], ['condition b']],
    [[member('g', ['container', [a]])], [member('g', ['container', [a, b]])], ['added g.b']],
  ])('is named: %#', (from, to, expected) => {
    expect(changes(from, to)).toEqual(expected)
  })

  test("may be in a user's schema", () => {
    const schema = scratch('protocol.json', JSON.stringify(schemaOf([a])))
    expect(bedshark(['layout', '--from', '1.21.50', '--schema', schema]).stdout).toMatch(/start_game {2}id 11, removed/)
  })
})

test('fields lists only those of the version given', () => {
  const count = (version: string) => records('fields', '^start_game.itemstates$', '--game-version', version).length
  expect([count('1.21.50'), count('1.21.60')]).toEqual([1, 0])
})

test.each([
  [['start_gam'], 'did you mean start_game?'],
  [['item_registry', '--game-version', '1.21.50'], 'it is in 1.21.60 to'],
  [['--from', '1.5'], '--from 1.5 is none of the releases'],
  [['--from', '767'], 'no protocol 767'],
  [['--to', '1.21.50'], '--to needs --from'],
  [[], 'name a packet'],
])('%j is refused', (args, cause) => {
  expect(bedshark(['layout', ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) })
})
