import { describe, expect, it } from 'vitest'
import { diff } from '../../../src/index.ts'
import { packet as encoded } from '../../helpers/packet.ts'
import { scratch } from '../../helpers/cli.ts'
import { baseline, ndjson, briefs, packet, type Packet } from './harness.ts'

let files = 0
const compare = (a: Packet[], b: Packet[], options = {}) =>
  diff(baseline(`shape-${files++}`, a), baseline(`shape-${files++}`, b), options)
const times = <Item>(length: number, make: (index: number) => Item) => Array.from({ length }, (_, index) => make(index))
const add = (id: number, type: string, x = 0) =>
  packet('add_entity', {
    unique_id: `${id}`,
    runtime_id: `${id}`,
    entity_type: `minecraft:${type}`,
    position: { x, y: 0, z: 0 },
  })
const moves = (id: number, length: number, flags = 0) =>
  times(length, (x) =>
    packet('move_entity', { runtime_entity_id: `${id}`, flags, position: { x: x * id, y: 0, z: 0 } }),
  )
const events = (length: number, event_id = 'hurt_animation') =>
  times(length, () => packet('entity_event', { runtime_entity_id: '1', event_id }))
const shape = ['move_entity', 'entity_event']

describe('packets compared by shape', () => {
  const herd = [add(1, 'cow'), add(2, 'pig')]
  const usual = [...herd, ...moves(1, 40), ...moves(2, 40), ...events(12)]

  it('may have other values, another order and a somewhat other count', async () => {
    const result = await compare(usual, [...herd, ...events(9), ...moves(2, 55), ...moves(1, 30)], { shape })
    expect([result.status, result.coverage]).toEqual(['pass', { exact: 4, shape: 186, none: 0 }])
  })

  it.each([
    [[...moves(1, 40), ...moves(2, 40)], ['entity_event no longer comes (12 → 0)']],
    [[...moves(1, 120), ...moves(2, 120), ...events(12)], ['move_entity comes 3.0 times as often (80 → 240)']],
    [[...moves(1, 60), ...events(12)], ['move_entity of minecraft:pig no longer comes (40 → 0)']],
    [
      [...moves(1, 40), ...moves(2, 40), ...events(12, 'death_animation')],
      [
        'entity_event of minecraft:cow with event_id hurt_animation no longer comes (12 → 0)',
        'entity_event of minecraft:cow with event_id death_animation is new (0 → 12)',
      ],
    ],
  ])('differ in case %#', async (other, changes) => {
    expect((await compare(usual, [...herd, ...other], { shape })).changes).toEqual(changes)
  })

  it('differ if their floats stop being finite', async () => {
    const lost = times(40, () => packet('move_entity', { runtime_entity_id: '2', position: { x: NaN, y: 0, z: 0 } }))
    expect((await compare(usual, [...herd, ...moves(1, 40), ...lost, ...events(12)], { shape })).changes).toEqual([
      'move_entity of minecraft:pig with position.x not finite is new (0 → 40)',
    ])
    const at = (x: number) => compare([add(1, 'cow', 1)], [add(1, 'cow', x)], { shape: ['add_entity.position'] })
    expect([(await at(2)).status, (await at(Infinity)).status]).toEqual(['pass', 'fail'])
  })

  it('need not have what is rare in the other run', async () => {
    const rare = [...usual, ...events(2, 'death_animation'), ...times(3, () => packet('animate', {}))]
    expect((await compare(usual, rare, { shape: [...shape, 'animate'] })).status).toBe('pass')
    const cows = times(20, (id) => add(id + 10, 'cow'))
    const withBat = [...cows, ...usual, add(3, 'bat'), ...moves(3, 30)]
    expect((await compare([...cows, ...usual], withBat, { shape: [...shape, 'add_entity'] })).status).toBe('pass')
  })

  it('may all come less often on a busy machine, but not one of them alone', async () => {
    const run = (...counts: number[]) =>
      ['move_entity', 'set_entity_motion', 'level_event'].flatMap((name, at) => times(counts[at], () => packet(name)))
    const rules = { shape: ['move_entity', 'set_entity_motion', 'level_event'] }
    expect(await briefs(run(100, 80, 40), run(20, 12, 5), rules)).toEqual([])
    expect(await briefs(run(100, 80, 40), run(20, 70, 45), rules)).toEqual(['changed move_entity 0:0'])
  })

  it('may come more often in a run that is longer', async () => {
    const run = (seconds: number) => moves(1, 20 * seconds).map((move, index) => ({ ...move, time: index / 20 }))
    expect(await briefs(run(3), run(10), { shape })).toEqual([])
  })
})

it('a field compared by shape keeps its words and loses its numbers', async () => {
  const line = (message: string) => [packet('text', { message })]
  const rules = { shape: ['text.message'] }
  expect(await briefs(line('Saved in 12.5 ms as 7f3a-bc'), line('Saved in 9 ms as c0ffee'), rules)).toEqual([])
  expect(await briefs(line('Saved in 12 ms'), line('Failed in 12 ms'), rules)).toEqual(['changed text 0:0 message'])
})

describe('packets compared by shape and by values', () => {
  const rules = {
    repeated: ['add_entity', 'set_entity_data'],
    shape: ['add_entity', 'add_entity.position', 'set_entity_data', 'entity_ids'],
  }
  const herd = (...types: string[]) => types.map((type, index) => add(index + 1, type, Math.sqrt(types.length + index)))
  const data = (key: string, type: string, value: unknown) =>
    packet('set_entity_data', { runtime_entity_id: '1', metadata: [{ key, type, value }] })

  it('may add one more entity of a known type, but no entity may change its type', async () => {
    expect((await compare(herd('cow', 'cow', 'pig'), herd('pig', 'cow', 'cow', 'cow'), rules)).status).toBe('pass')
    expect((await compare(herd('cow', 'cow', 'pig'), herd('cow', 'pig', 'pig'), rules)).differences).toMatchObject([
      { fields: [{ path: 'entity_type', a: 'minecraft:cow', b: 'minecraft:pig' }] },
    ])
  })

  it('may have a rare kind in one run, but not another value in a kind of both', async () => {
    const named = (name: string, ...rest: Packet[]) => [add(1, 'cow'), data('nametag', 'string', name), ...rest]
    expect(
      (
        await compare(
          named('Daisy'),
          named('Daisy', data('nametag', 'string', 'Daisy'), data('air', 'short', 5)),
          rules,
        )
      ).status,
    ).toBe('pass')
    expect((await compare(named('Daisy'), named('Rose'), rules)).status).toBe('fail')
  })

  it('may have one more attribute of the player, but not a renamed one', async () => {
    const attributes = ['update_attributes']
    const run = (...names: string[]) => [
      packet('add_player', { runtime_id: '1', username: 'Dana' }),
      ...names.map((name) => packet('update_attributes', { runtime_entity_id: '1', attributes: [{ name }] })),
    ]
    const changesWith = async (...names: string[]) =>
      (await compare(run('health', 'player.level'), run(...names), { repeated: attributes, shape: attributes })).changes
    expect(await changesWith('health', 'player.level', 'movement')).toEqual([])
    expect(await changesWith('health', 'level')).toEqual([
      'update_attributes of minecraft:player with attributes[player.level] no longer comes (1 → 0)',
      'update_attributes of minecraft:player with attributes[level] is new (0 → 1)',
    ])
  })

  it('may have a flag of movement in one packet, but not a flag that only the server changes', async () => {
    const flags = (...names: string[]) => data('flags', 'long', names)
    const usual = [add(1, 'cow'), flags('has_collision')]
    const changesWith = async (last: Packet) => (await compare(usual, [...usual, last], rules)).changes
    expect(await changesWith(flags('has_collision', 'sprinting'))).toEqual([])
    expect(await changesWith(data('air', 'short', 5))).toEqual([])
    expect(await changesWith(flags('has_collision', 'invisible'))).toEqual([
      'set_entity_data of minecraft:cow with metadata[flags].value invisible is new (0 → 1)',
    ])
    expect(await changesWith(flags())).toEqual([
      'set_entity_data of minecraft:cow with metadata[flags].value not has_collision is new (0 → 1)',
    ])
  })
})

it('repeated packets that differ only in an id match the one packet that a blanked baseline has of them', async () => {
  const log = (masked: boolean, ...lines: [string, string][]) => {
    const hexes = lines.map(([xuid, message]) => encoded('text', { type: 'raw', message, xuid }).toString('hex'))
    return scratch(`blanked-${files++}`, ndjson(hexes.map((hex) => ({ direction: 's2c', protocol: 766, hex, masked }))))
  }
  const blanked = log(true, ['****************', 'hi'], ['****************', 'hi'])
  const against = async (message: string) =>
    (await diff(blanked, log(false, ['2535400000000001', 'hi'], ['2535400000000002', message]), { repeated: ['text'] }))
      .status
  expect([await against('hi'), await against('bye')]).toEqual(['pass', 'fail'])
})
