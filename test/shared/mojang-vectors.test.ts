import { readdirSync, readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { records, shared } from '../helpers/cli.ts'
import { decode } from '../protocols/game/harness.ts'
import { batchPackets, builtPackets, faults, mojangVectors } from './vectors/mojang.ts'

const packetFile = (name: string) => readFileSync(shared(`vectors/mojang/packets/${name}`))

test('every vector has its values in every version that it names', () => {
  const runs = mojangVectors().flatMap((vector) => vector.versions.map((version) => ({ vector, version })))
  const found = runs.flatMap(({ vector, version }) =>
    faults(vector, version).map((fault) => `${vector.name} in ${version}: ${fault}`),
  )
  expect(found).toEqual([])
  expect(runs.length).toBeGreaterThan(3700)
})

describe('start_game', () => {
  test.each(['1.26.30', '1.26.45'])("of %s has the game's default rules", (version) => {
    const { fields, problems } = decode(version, packetFile(`start_game-${version}.bin`))
    expect(problems).toEqual([])
    expect(Object.fromEntries(fields.gamerules.map(({ name, value }: any) => [name, value]))).toMatchObject({
      maxCommandChainLength: 65535,
      randomTickSpeed: 1,
      functionCommandLimit: 10000,
      spawnRadius: 10,
      playersSleepingPercentage: 100,
    })
  })

  test('with the permission byte 02 is for a member', () => {
    expect(decode('1.26.30', packetFile('start_game-1.26.30-member.bin')).fields.permission_level).toBe('member')
  })
})

test.each([
  ['registries-1.26.44.batch', '1.26.44', 8],
  ['crafting-session-1.21.130.batch', '1.21.130', 14_722],
])('%s is read to its last byte', (file, version, packets) => {
  const read = batchPackets(shared(`vectors/mojang/packets/${file}`), version)
  // The crafting session has both directions in its one batch.
  expect(read.flatMap(({ problems }) => problems).filter(({ code }) => code !== 'session.wrong_direction')).toEqual([])
  expect(read).toHaveLength(packets)
})

test.each(['biome_definition_list-898.bin', 'crafting_data-898.bin'])('%s is read to its last byte', (file) => {
  expect(decode('898', packetFile(file))).toMatchObject({ name: file.split('-')[0], problems: [] })
})

test('chunks are read to their last byte, and a count of sub-chunks is small or negative', () => {
  const folder = shared('vectors/mojang/chunks')
  const files = readdirSync(folder).filter((file) => file.endsWith('.batch'))
  const read = files.flatMap((file) => batchPackets(`${folder}/${file}`, file.replace('.batch', '')))
  const counts = read.flatMap(({ fields }) => fields.sub_chunk_count ?? [])
  expect(read.flatMap(({ problems }) => problems)).toEqual([])
  expect([files.length, Math.min(...counts), Math.max(...counts) <= 24]).toEqual([18, -2, true])
})

test("a command parameter of Mojang's server has a named basic type, or an index that its list has", () => {
  const packet = readFileSync(shared('captures/public/packets-898/available_commands.bin'))
  const { command_data, enums } = decode('898', packet).fields
  const parametersOf = ({ overloads }: any) => overloads.flatMap(({ parameters }: any) => parameters)
  for (const { enum_type, value_type } of command_data.flatMap(parametersOf)) {
    expect([typeof enum_type, typeof value_type]).toEqual(['string', enum_type === 'valid' ? 'string' : 'number'])
    if (enum_type === 'enum') expect(value_type).toBeLessThan(enums.length)
  }
  const typesOf = (command: string) =>
    parametersOf(command_data.find(({ name }: any) => name === command)).map(({ value_type }: any) => value_type)
  expect(typesOf('tellraw')).toEqual(['target', 'json'])
  expect(typesOf('say')).toEqual(['message'])
})

describe('packets built from descriptions of the game', () => {
  const RIGHT: Record<string, object> = {
    'data_store double': { updates: [{ new_value: { type: 'double', value: 0.5 } }] },
    'data_store list': { updates: [{ new_value: { type: 'list', value: [{ type: 'bool', value: true }] } }] },
    'stonecutter c2s': { recipe_index: 3 },
    'stonecutter s2c': { recipe_index: -1 },
    'cloud height': { definitions: [{ cloud_height: 192 }] },
    'audio loop': { loop_count: -1 },
    'dolphin boost': { effect_type: 'DOLPHIN_BOOST' },
    'map trial chambers': { decorations: [{ type: 'trial_chambers' }] },
    'overrides id': { runtime_id: '5' },
    'game test y': { position: { y: 64 } },
    'spline 924': { spline: { spline_type: 0, curve: [{}], progress_key_frames: [{ ease_type: 'linear' }] } },
    'colour attribute': { environment_attributes: [{ attribute: { colour_value: { r: 255, g: 128, b: 0, a: 255 } } }] },
    'fade order': { fade: { duration: 5, target_volume: 0.25 } },
    'ease type': { environment_attributes: [{ ease_type: 'InQuad' }] },
    'move_entity angles': { rotation: { pitch: 45, yaw: 90 } },
  }

  test.each(builtPackets())('$name', ({ name, version, hex }) => {
    expect(decode(version, Buffer.from(hex, 'hex'))).toMatchObject({ fields: RIGHT[name], problems: [] })
  })
})

test("Dragonfly's world below y 0, and its member, show as the server had them", () => {
  const found = (filter: string) =>
    records(shared('captures/dragonfly/766.pcap'), '-Y', filter).map(({ fields }) => fields)
  expect(found('update_block.position.y == -60').length).toBeGreaterThan(0)
  expect(found('start_game').map((fields) => fields.permission_level)).toEqual(['member', 'member'])
  expect(found('network_chunk_publisher_update')[0].coordinates.y).toBe(-59)
})
