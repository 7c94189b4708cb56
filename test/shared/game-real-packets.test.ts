import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { decode } from '../protocols/game/harness.ts'

const FOLDER = new URL('../../../shared/captures/public/packets-898/', import.meta.url)

function fieldsOf(name: string) {
  const packet = readFileSync(new URL(`${name}.bin`, FOLDER))
  const record = decode('898', packet)
  expect([record.name, record.problems, record.bytesRead]).toEqual([name, [], packet.length])
  return record.fields
}

test('available_commands', () => {
  const { command_data, enums, enum_values } = fieldsOf('available_commands')
  expect([command_data.length, enums.length, enum_values.length]).toEqual([79, 242, 4851])
})

test('available_entity_identifiers', () => {
  expect(fieldsOf('available_entity_identifiers').nbt.idlist).toHaveLength(135)
})

test('creative_content, whose shield is found without an item table', () => {
  const { groups, items } = fieldsOf('creative_content')
  expect([groups.length, items.length]).toEqual([123, 1843])
  const blocking = items.filter(({ item }: any) => item.extra?.blocking_tick !== undefined)
  expect(blocking.map(({ item }: any) => item.network_id)).toEqual([387])
})

test('item_registry', () => {
  expect(fieldsOf('item_registry').itemstates).toHaveLength(1905)
})

test('unlocked_recipes', () => {
  expect(fieldsOf('unlocked_recipes').recipes).toHaveLength(3)
})
