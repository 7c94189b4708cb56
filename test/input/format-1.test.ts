// The `old` fields are what release 0.1.0 printed for these packets.
import { expect, test } from 'vitest'
import { diff, ndjson, packet, recordsOf } from '../analysis/diff/harness.ts'
import { records, scratch } from '../helpers/cli.ts'
import { bytes, decode } from '../protocols/game/harness.ts'

const BLOCK = { position: { x: 1, y: 4294967236, z: 0 }, block_runtime_id: 2186211206, flags: ['network'], layer: 0 }
const STILL = { runtime_entity_id: '1', flags: 0, position: { x: 0, y: 0, z: 0 } }
const FLAGS = { runtime_entity_id: '1', properties: { ints: [], floats: [] }, tick: '0' }

const format1 = (name: string, fields: object, more = {}) =>
  scratch('old.ndjson', ndjson(recordsOf([packet(name, fields, { format: undefined, ...more })])))
const log = (hex: string) => scratch('log.ndjson', ndjson([{ direction: 's2c', hex: bytes(hex).toString('hex') }]))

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
  const today = decode(String(protocol), bytes(hex)).fields
  const [record] = records(format1(name, old), '--game-version', String(protocol), '-x')
  expect(today).not.toMatchObject(old)
  expect(record).toMatchObject({ fields: today, hex: bytes(hex).toString('hex') })
})

test('a packet that the old release did not read to its end matches by its digest', () => {
  // printf '\x26\x02\x04' | sha256sum
  const sha256 = 'edee71180a9aeb5e7d87f1ae1269d907391fb272ca78bf34bb9ecfbb29db37af'
  const old = format1('hurt_armor', { health: 1 }, { id: 38, sha256 })
  expect(diff(old, log('26 02 04'), '--game-version', '440')).toMatchObject({ status: 0, found: [] })
  expect(diff(old, log('26 02 06'), '--game-version', '440').status).toBe(1)
})

test('a name that stood for two numbers is not compared', () => {
  const decorations = [{ type: 'marker_white', rotation: 0, x: 0, y: 0, label: '', color_abgr: 0 }]
  const map = { map_id: '1', update_flags: ['decoration'], dimension: 0, locked: false, scale: 0 }
  const old = format1('clientbound_map_item_data', {
    ...map,
    origin: { x: 0, y: 0, z: 0 },
    tracked: { objects: [], decorations },
  })
  const sent = (type: string, rotation = '00') => log(`43 02 04 00 00 000000 00 00 01 ${type} ${rotation} 00 00 00 00`)
  for (const type of ['00', '18']) expect(diff(old, sent(type), '--game-version', '766').status).toBe(0)
  expect(diff(old, sent('18', '01'), '--game-version', '766').status).toBe(1)
})

test('with no protocol, a packet is read as the newest release that takes its fields', () => {
  const rotation = { yaw: 45, pitch: 90, head_yaw: 0 }
  expect(records(format1('move_entity', { ...STILL, rotation }))[0].fields.rotation).toMatchObject({
    pitch: 45,
    yaw: 90,
  })
})

test('an edited value that fits no layout is refused', () => {
  const edited = format1('update_block', { ...BLOCK, position: { x: 1, y: 'low', z: 0 } })
  const stderr = expect.stringContaining('line 1 cannot be encoded: update_block.position.y must be a whole number')
  expect(diff(edited, edited, '--game-version', '766')).toMatchObject({ status: 2, stderr })
})
