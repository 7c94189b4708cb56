// The `old` fields are what release 0.1.0 printed for these packets.
import { expect, test } from 'vitest'
import { upgradeFields } from '../../src/input/baseline/format-1.ts'
import { bytes, decode } from '../protocols/game/harness.ts'

const BLOCK = { position: { x: 1, y: 4294967236, z: 0 }, block_runtime_id: 2186211206, flags: ['network'], layer: 0 }
const STILL = { runtime_entity_id: '1', flags: 0, position: { x: 0, y: 0, z: 0 } }
const FLAGS = { runtime_entity_id: '1', properties: { ints: [], floats: [] }, tick: '0' }

// prettier-ignore
test.each([
  ['update_block', 766, '15 02 c4ffffff0f 00 86dfbb9208 02 00', BLOCK],
  ['network_chunk_publisher_update', 766, '79 00 75 00 10 00000000',
    { coordinates: { x: 0, y: 117, z: 0 }, radius: 16, saved_chunks: [] }],
  ['move_entity', 2169, `12 01 00 ${'00'.repeat(12)} 20 40 00`, { ...STILL, rotation: { yaw: 45, pitch: 90, head_yaw: 0 } }],
  ['move_entity_delta', 766, '6f 01 1000 40', { runtime_entity_id: '1', flags: ['has_rot_y'], rot_y: 64 }],
  ['set_entity_data', 898, '27 01 01 5c 07 02 00 00 00',
    { ...FLAGS, metadata: [{ key: 'flags_extended', type: 'long', value: ['sneezing'] }] }],
  ['event', 898, '41 02 22 00 0c 0501',
    { runtime_id: '1', event_type: 'bell_block_used', use_player_id: 0, event_data: '0c0501' }],
])('%s of protocol %i converts to what its bytes give today', (name, protocol, hex, old) => {
  const today = Object.entries(decode(String(protocol), bytes(hex)).fields!)
  const fields = Object.fromEntries(today.filter(([key]) => !/_(name|states)$/.test(key)))
  expect(fields).not.toEqual(old)
  const before = structuredClone(old)
  expect(upgradeFields(name, old, protocol)).toEqual({ fields, leftOut: [] })
  expect(old).toEqual(before)
})

test('a field that the old release did not read is left out', () => {
  expect(upgradeFields('hurt_armor', { health: 1 }, 440)).toEqual({ fields: { cause: 1 }, leftOut: ['damage'] })
})

test('a name that stood for two numbers is left out', () => {
  const decorations = [{ type: 'marker_white', rotation: 0, x: 0, y: 0, label: '', color_abgr: 0 }]
  const map = { map_id: '1', update_flags: ['decoration'], dimension: 0, locked: false, scale: 0 }
  const old = { ...map, origin: { x: 0, y: 0, z: 0 }, tracked: { objects: [], decorations } }
  expect(upgradeFields('clientbound_map_item_data', old, 766).leftOut).toEqual(['tracked.decorations.type'])
})

test('with no protocol, only what all versions agree on is converted', () => {
  const rotation = { yaw: 45, pitch: 90, head_yaw: 0 }
  expect(upgradeFields('move_entity', { ...STILL, rotation }, null)).toMatchObject({
    fields: { rotation: { pitch: 45 } },
    leftOut: [],
  })
  expect(upgradeFields('update_block', BLOCK, null).leftOut.sort()).toEqual(['block_runtime_id', 'position.y'])
})

test('an edited value stays in the comparison', () => {
  const edited = { ...BLOCK, position: { x: 1, y: 'low', z: 0 }, extra: 1 }
  expect(upgradeFields('update_block', edited, 766)).toMatchObject({
    fields: { position: { y: 'low' }, extra: 1 },
    leftOut: [],
  })
})

test('a packet that has not changed, or that no version has, stays as it is', () => {
  const fields = { time: 5 }
  for (const name of ['set_time', 'unknown']) expect(upgradeFields(name, fields, 766).fields).toBe(fields)
})
