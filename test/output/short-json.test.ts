import { expect, test } from 'vitest'
import { ByteCollector } from '../../src/output/byte-writer.ts'
import { ShortJson } from '../../src/output/json/short-json.ts'
import { nbt, session } from '../helpers/game-packets.ts'
import { packet } from '../helpers/packet.ts'
import { bytes } from '../protocols/game/harness.ts'

function shortened(body: Buffer, budget = 100_000) {
  const collector = new ByteCollector()
  const fields = session(766).keep(body).fields()!
  return JSON.parse(collector.collect((out) => new ShortJson(out, budget).write(fields)).toString())
}

const blockEntity = (tags: object) => bytes('38 02 04 06', nbt(tags))

test('small fields are written whole', () => {
  expect(shortened(blockEntity({ id: 'Chest', Items: [], Lore: ['a "b"', 'c'], tag: {} }))).toEqual({
    position: { x: 1, y: 4, z: 3 },
    nbt: { id: 'Chest', Items: [], Lore: ['a "b"', 'c'], tag: {} },
  })
})

test('long texts, names and bytes are cut', () => {
  const { nbt: tags } = shortened(blockEntity({ ['n'.repeat(300)]: 't'.repeat(5000) }))
  expect(tags).toEqual({ [`${'n'.repeat(256)}…`]: `${'t'.repeat(4096)}…` })
  const { payload } = shortened(packet('resource_pack_chunk_data', { payload: 'ab'.repeat(300) }))
  expect(payload).toBe(`${'ab'.repeat(256)}…`)
})

test('what is past the budget is marked, in a list and in a group', () => {
  const { nbt: tags } = shortened(blockEntity({ Lore: Array(100).fill('line'), id: 'Chest' }), 200)
  expect(Object.keys(tags)).toEqual(['Lore', '…'])
  expect(tags.Lore.at(-1)).toBe('…')
  expect(JSON.stringify(tags).length).toBeLessThan(200)
})

test('a deep tree ends in a mark', () => {
  const deep = Array.from({ length: 60 }).reduce((inner) => ({ a: inner }), {})
  expect(JSON.stringify(shortened(blockEntity(deep as object)))).toMatch(/^[^a]*(\{"a":){40}"…"\}+$/)
})
