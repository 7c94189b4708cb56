import { describe, expect, test } from 'vitest'
import {
  HASHES,
  hashedStart,
  listOf,
  little,
  nbt,
  packet,
  session,
  updateBlock,
  zigzag,
} from '../../helpers/game-packets.ts'
import { bytes, codes, string, varint } from './harness.ts'

const nameOf = (record) => record.fields.block_runtime_id_name

describe('blocks', () => {
  const custom = (name: string, definition: object) => bytes(string(name), nbt(definition))
  const started = (protocol: number, ...blocks: Buffer[]) => {
    const { send } = session(protocol)
    const start = send(packet(protocol, 'start_game', { block_properties: listOf(blocks) }))
    return Object.assign((id: number) => send(updateBlock(0, 0, 0, id)), { start })
  }
  const lamp = {
    properties: [
      { name: 'a:level', enum: [1, 2, 3] },
      { name: 'a:on', enum: [false, true] },
    ],
  }

  test('a hash has a name and states, even without start_game', () => {
    expect(session(766).send(updateBlock(0, 0, 0, HASHES.candle)).fields).toMatchObject({
      block_runtime_id_name: 'minecraft:candle',
      block_runtime_id_states: { candles: 2, lit: true },
    })
  })

  test.each([
    [486, 134],
    [766, 11996],
    [898, 12530],
  ])('at %i, air has the index %i', (protocol, index) => {
    expect(nameOf(started(protocol)(index))).toBe('minecraft:air')
  })

  test('an index has no name where it is not certain', () => {
    expect(nameOf(session(766).send(updateBlock(0, 0, 0, 11996)))).toBeUndefined()
    expect(nameOf(started(554)(100))).toBeUndefined()
    expect(nameOf(started(766)(60_000))).toBeUndefined()
    const { send } = session(766)
    send(packet(766, 'start_game').subarray(0, -1))
    expect(nameOf(send(updateBlock(0, 0, 0, 11996)))).toBeUndefined()
  })

  test('custom blocks are sorted in, and shift what follows', () => {
    // By the alphabet, this name comes before all of the game's.
    const update = started(486, custom('a:lamp', lamp), custom('a:lamp', {}), custom('minecraft:air', lamp))
    expect(update(3).fields).toMatchObject({
      block_runtime_id_name: 'a:lamp',
      block_runtime_id_states: { 'a:level': 2, 'a:on': true },
    })
    expect(nameOf(update(134 + 6))).toBe('minecraft:air')
  })

  test('a trait adds states in an order that is not known, and an unknown trait ends all certainty', () => {
    const turning = started(
      486,
      custom('a:lamp', { traits: [{ enabled_states: { cardinal_direction: true, facing_direction: false } }] }),
    )
    expect([nameOf(turning(3)), turning(3).fields.block_runtime_id_states]).toEqual(['a:lamp', undefined])
    expect(nameOf(turning(134 + 4))).toBe('minecraft:air')
    expect(
      nameOf(started(486, custom('a:lamp', { traits: [{ enabled_states: { novel: true } }] }))(134)),
    ).toBeUndefined()
  })

  test('a custom block has a hash too', () => {
    const littleNbt = bytes(
      '0a0000 08 0400',
      Buffer.from('name'),
      '0300',
      Buffer.from('a:b'),
      '0a 0600',
      Buffer.from('states'),
      '03 0100 6e 07000000 00 00',
    )
    const hash = littleNbt.reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5)
    const { send } = session(766)
    const block_properties = listOf([custom('a:b', { properties: [{ name: 'n', enum: [6, 7] }] })])
    send(packet(766, 'start_game', { block_properties, block_network_ids_are_hashes: '01' }))
    expect(send(updateBlock(0, 0, 0, hash)).fields).toMatchObject({
      block_runtime_id_name: 'a:b',
      block_runtime_id_states: { n: 7 },
    })
  })

  test('a name too long to repeat is reported, and gives no names', () => {
    const update = started(486, custom(`a:${'a'.repeat(4095)}`, {}))
    expect([codes(update.start), nameOf(update(0))]).toEqual([['limit.record'], undefined])
  })

  test('too many custom states are reported, and give no names', () => {
    const properties = Array.from({ length: 19 }, (_, at) => ({ name: `p${at}`, enum: [false, true] }))
    const update = started(766, custom('a:huge', { properties }))
    expect(codes(update.start)).toEqual(['limit.record'])
    expect(nameOf(update(5))).toBeUndefined()
  })
})

describe('items', () => {
  const registry = (...items: [string, number][]) =>
    bytes('a201', listOf(items.map(([name, id]) => bytes(string(name), little(2, id), '00 00', nbt({})))))
  const slot = (id: number) =>
    packet(800, 'inventory_slot', { item: bytes(zigzag(id), id === 0 ? '' : '0100 00 00 00 00') })

  test("come from the connection's own table, which a second list adds to", () => {
    const { send } = session(800)
    const name = (id: number) => send(slot(id)).fields.item.network_id_name
    expect(name(-5)).toBeUndefined()
    send(registry(['minecraft:apple', -5], ['minecraft:air', 0]))
    send(registry(['a:ruby', 900]))
    send(registry(['a:forged', -5]), 'c2s')
    expect([-5, 900, 0, 6].map(name)).toEqual(['minecraft:apple', 'a:ruby', undefined, undefined])
    expect(send(slot(-5)).fields.item.block_runtime_id_name).toBeUndefined()
  })

  test('a kept record has the names of its own time', () => {
    const { send, keep } = session(800)
    const kept = ['a:old', 'a:new'].map((name) => (send(registry([name, 1])), keep(slot(1))))
    expect(kept.map((record) => (record.fields()!.object() as any).item.network_id_name)).toEqual(['a:old', 'a:new'])
  })
})

describe('entities', () => {
  const UNIQUE = -(2n ** 60n) - 1n
  const add = (type: string, runtime: number, unique: bigint) =>
    packet(766, 'add_entity', { unique_id: zigzag(unique), runtime_id: varint(runtime), entity_type: string(type) })
  const event = (runtime: number) => packet(766, 'entity_event', { runtime_entity_id: varint(runtime) })

  test('have a name by either id, from their addition to their removal, also in kept records', () => {
    const { keep } = session(766)
    const owner = listOf([bytes('05 07', zigzag(UNIQUE))])
    const kept = [
      event(7),
      add('minecraft:cow', 7, UNIQUE),
      event(7),
      packet(766, 'set_entity_data', { metadata: owner }),
      bytes('0e', zigzag(UNIQUE)),
      event(7),
    ]
    const [before, , during, data, removal, after] = kept
      .map((one) => keep(one))
      .map((record): any => record.fields()!.object())
    expect([before, during, after].map((fields) => fields.runtime_entity_id_name)).toEqual([
      undefined,
      'minecraft:cow',
      undefined,
    ])
    expect(data.metadata).toMatchObject([{ key: 'owner_eid', value_name: 'minecraft:cow' }])
    expect(removal.entity_id_self_name).toBe('minecraft:cow')
  })

  test('a change of dimension leaves only the player', () => {
    const { send } = session(766)
    for (const one of [hashedStart(), add('minecraft:cow', 7, 8n), packet(766, 'change_dimension')]) send(one)
    expect([0, 7].map((id) => send(event(id)).fields.runtime_entity_id_name)).toEqual(['minecraft:player', undefined])
  })
})

test('a violation names the packet that it blames', () => {
  const { fields } = session(766).send(packet(766, 'packet_violation_warning', { packet_id: zigzag(58) }), 'c2s')
  expect(fields.packet_id_name).toBe('level_chunk')
})
