import { describe, expect, it } from 'vitest'
import { VOLATILE_FIELDS } from '../../../src/analysis/diff/rules/defaults.ts'
import { INDEXES, NBT_TABLES, TABLES } from '../../../src/analysis/diff/rules/tables.ts'
import { ID_FIELDS, METADATA_ID_KEYS } from '../../../src/protocols/game/names/ids.ts'
import { briefs, differences, packet, registry } from './harness.ts'

const add = (id: number, type: string, more = {}) =>
  packet('add_entity', { unique_id: `-${id}0`, runtime_id: `${id}`, entity_type: type, ...more })
const hurt = (id: number, rest = {}) => packet('entity_event', { runtime_entity_id: `${id}`, event_id: 'hurt' }, rest)

async function fieldChanges(name: string, a: object, b: object, options = {}) {
  return (await differences([packet(name, a)], [packet(name, b)], options)).flatMap(({ fields }) => fields)
}

describe('ids', () => {
  const first = [add(1, 'cow'), add(2, 'pig'), add(3, 'fox'), hurt(3), hurt(1), hurt(2)]
  const second = [add(50, 'cow'), add(40, 'pig'), add(30, 'fox'), hurt(30), hurt(50), hurt(40)]

  it('are renumbered, unless the comparison is strict', async () => {
    expect(await briefs(first, second)).toEqual([])
    expect(await briefs(first, second, { strict: true })).toHaveLength(6)
  })

  it('show a packet aimed at another entity, with the real values', async () => {
    const [found, ...rest] = await differences(first, second.with(4, hurt(40)))
    expect([found.fields, rest]).toEqual([[{ path: 'runtime_entity_id', a: '1', b: '40' }], []])
  })

  it('show it also when the packets that spawn the entities are ignored', async () => {
    const found = await briefs(first.slice(0, 4), [...second.slice(0, 3), hurt(40)], { ignore: ['add_entity'] })
    expect(found).toEqual(['changed entity_event 3:3 runtime_entity_id'])
  })

  it('are not shifted by a missing entity', async () => {
    expect(await briefs(first, second.slice(1))).toEqual(['removed add_entity 0:'])
    expect(await briefs(first, [add(9, 'bat'), ...second], { ignore: ['add_entity'] })).toEqual([])
  })

  it('are not shifted by a missing entity that is like its neighbours', async () => {
    const tell = (id: number, x: number) => packet('move_entity', { runtime_entity_id: `${id}`, position: { x } })
    const a = [add(1, 'cow'), add(2, 'cow'), add(3, 'cow'), tell(2, 0), tell(3, 1)]
    expect(await briefs(a, [add(7, 'cow'), add(8, 'cow'), tell(7, 0), tell(8, 1)])).toEqual(['removed add_entity 0:'])
  })

  it('are shared by the two directions, however those interleave', async () => {
    const c2s = { direction: 'c2s' }
    const a = [add(1, 'cow'), add(2, 'pig'), hurt(2, c2s)]
    expect(await briefs(a, [hurt(8, c2s), add(7, 'cow'), add(8, 'pig')])).toEqual([])
    expect(await briefs(a, [hurt(7, c2s), add(7, 'cow'), add(8, 'pig')])).toEqual([
      'changed entity_event 2:0 runtime_entity_id',
    ])
  })

  it('count inside metadata and links', async () => {
    const herd = (cow: number, owner: number, rider: number, variant = 5) => [
      add(cow, 'cow'),
      add(cow + 1, 'pig'),
      add(cow + 2, 'fox', {
        metadata: [
          { key: 'variant', value: variant },
          { key: 'owner_eid', value: `-${owner}0` },
        ],
        links: [{ rider_entity_id: `-${rider}0` }],
      }),
    ]
    expect(await briefs(herd(1, 1, 2), herd(7, 7, 8))).toEqual([])
    expect(await briefs(herd(1, 1, 2), herd(7, 8, 7, 6))).toEqual([
      'changed add_entity 2:2 metadata[0].value metadata[1].value links[0].rider_entity_id',
    ])
  })

  it.each([
    ['move_player', 'ridden_runtime_id', '0', '5'],
    ['container_open', 'runtime_entity_id', '-1', '5'],
    ['container_open', 'window_id', 'inventory', 5],
    ['update_block', 'block_runtime_id', 4, 5],
  ])('do not hide that %s.%s went from %s to %s', async (name, path, a, b) => {
    expect(await fieldChanges(name, { [path]: a }, { [path]: b })).toEqual([{ path, a, b }])
  })

  it('leave the ids of items alone', async () => {
    const [a, b] = [4, 5].map((id) => ({ itemstates: [{ name: 'apple', runtime_id: id }] }))
    expect(await fieldChanges('item_registry', a, b)).toEqual([
      { path: 'itemstates[0].runtime_id', label: 'itemstates[apple].runtime_id', a: 4, b: 5 },
    ])
  })

  it('include those of forms, windows and item requests', async () => {
    const run = (form: number, window: number | string, request: number) => [
      packet('modal_form_request', { form_id: form }),
      packet('container_open', { window_id: window }),
      packet('item_stack_request', { requests: [{ request_id: request }] }, { direction: 'c2s' }),
      packet('item_stack_response', { responses: [{ request_id: request }] }),
    ]
    expect(await briefs(run(0, 'first', -1), run(8, 2, -5))).toEqual([])
  })
})

describe('fields', () => {
  it('report one item inserted in a list as one difference', async () => {
    const [a, b] = [
      ['a', 'b', 'c', 'd'],
      ['a', 'x', 'b', 'c', 'd'],
    ].map((names) => ({ items: names.map((name) => ({ name })) }))
    expect(await fieldChanges('text', a, b)).toEqual([{ path: 'items[1]', label: 'items[x]', b: { name: 'x' } }])
    expect(await fieldChanges('text', b, a)).toEqual([{ path: 'items[1]', label: 'items[x]', a: { name: 'x' } }])
  })

  it('take NBT keys and metadata in any order, unless the comparison is strict', async () => {
    const [a, b] = [{ nbt: { tag: { x: 1, y: 2 } } }, { nbt: { tag: { y: 2, x: 1 } } }]
    expect(await fieldChanges('block_entity_data', a, b)).toEqual([])
    expect(await fieldChanges('block_entity_data', a, b, { strict: true })).toEqual([
      { path: 'nbt.tag (order of keys)', a: ['x', 'y'], b: ['y', 'x'] },
    ])
    const metadata = [
      { key: 'air', value: 1 },
      { key: 'scale', value: 2 },
    ]
    expect(await fieldChanges('set_entity_data', { metadata }, { metadata: metadata.toReversed() })).toEqual([])
  })

  it('leave out a tick, but no NBT tag of that name', async () => {
    expect(await fieldChanges('move_player', { tick: '1' }, { tick: '2' })).toEqual([])
    expect(await fieldChanges('block_entity_data', { nbt: { tick: 1 } }, { nbt: { tick: 2 } })).toHaveLength(1)
  })

  it('compare a Login by its stable claims', async () => {
    const login = (DeviceId: string, SkinId: string) => ({ client: { claims: { DeviceId, SkinId } } })
    expect(await fieldChanges('login', login('1', 'a'), login('2', 'b'))).toEqual([
      { path: 'client.claims.SkinId', a: 'a', b: 'b' },
    ])
  })

  it('leave out what the user names, also inside NBT', async () => {
    const [a, b] = [1, 2].map((n) => ({ position: { x: n }, nbt: { Age: n, Items: [{ Count: n }] } }))
    const ignore = ['block_entity_data.position', 'block_entity_data.nbt.Items.Count']
    expect(await fieldChanges('block_entity_data', a, b, { ignore })).toEqual([{ path: 'nbt.Age', a: 1, b: 2 }])
  })

  it('give the tolerance to floats, even whole ones, and not to integers', async () => {
    const [a, b] = [64, 65].map((y) => ({ position: { y } }))
    expect(await fieldChanges('move_player', a, b, { tolerance: 1 })).toEqual([])
    expect(await fieldChanges('move_player', a, b, { tolerance: 0.9 })).toHaveLength(1)
    expect(await fieldChanges('update_block', a, b, { tolerance: 1 })).toHaveLength(1)
  })

  it('take a number for a long only across game versions', async () => {
    const run = (protocol_version: number, seed: unknown) => [
      packet('login', { protocol_version }),
      packet('start_game', { seed }),
    ]
    expect(await briefs(run(422, 5), run(766, '5'))).toEqual(['changed login 0:0 protocol_version'])
    expect(await briefs(run(766, 5), run(766, '5'))).toEqual(['changed start_game 1:1 seed'])
  })

  it('compare sub-clients, and unread packets by their bytes', async () => {
    const unread = (sha256: string, sender = 0) => [packet('unknown', null, { sha256, sender })]
    expect(await briefs(unread('aa'), unread('aa'))).toEqual([])
    expect(await briefs(unread('aa'), unread('bb', 1))).toEqual(['changed unknown 0:0 sender sha256'])
  })
})

describe('the default rules', () => {
  it('each name a field that exists', () => {
    const paths = registry
      .names('game')
      .flatMap((name) => [...registry.paths(name).keys()].map((path) => `${name}.${path}`))
    const unused = [...ID_FIELDS, ...VOLATILE_FIELDS].filter(([, pattern]) => !paths.some((path) => pattern.test(path)))
    expect(unused).toEqual([])
    const known = [...paths, ...NBT_TABLES]
    expect([...TABLES, ...INDEXES].filter(([pattern]) => !known.some((path) => pattern.test(path)))).toEqual([])
    const keys = registry
      .paths('set_entity_data')
      .get('metadata.key')!
      .flatMap(({ labels }) => [...labels.values()])
    expect(keys).toEqual(expect.arrayContaining([...METADATA_ID_KEYS]))
  })
})
