// What the tree and the filters make of names and content.
import { expect, test } from 'vitest'
import { bedshark, records } from '../helpers/cli.ts'
import { serverCapture } from '../helpers/game-capture.ts'
import {
  biomes,
  HASHES,
  levelChunk,
  listOf,
  little,
  packet,
  storage,
  subChunk,
  updateBlock,
  zigzag,
} from '../helpers/game-packets.ts'
import { bytes, string, varint } from '../protocols/game/harness.ts'

const apples = bytes(zigzag(278), '0c00 00 00 00 00')
const form = { title: 'Shop', buttons: Array.from({ length: 60 }, (_, at) => ({ text: `button ${at}` })) }
const capture = serverCapture('content', [
  packet(766, 'start_game', {
    itemstates: listOf([bytes(string('minecraft:apple'), little(2, 278), '00')]),
    block_network_ids_are_hashes: '01',
  }),
  levelChunk(1, 0, 1, bytes(subChunk(-4, storage(0, [HASHES.oakLog])), biomes(2), '00')),
  updateBlock(0, 0, 0, HASHES.stone),
  packet(766, 'inventory_content', { input: listOf([bytes('00'), bytes('00'), apples, bytes('00')]) }),
  packet(766, 'add_entity', { unique_id: zigzag(-70), runtime_id: varint(7), entity_type: string('minecraft:cow') }),
  packet(766, 'entity_event', { runtime_entity_id: varint(7) }),
  packet(766, 'entity_event', { runtime_entity_id: varint(8) }),
  packet(766, 'set_entity_link', { link: bytes(zigzag(3), zigzag(-70), '01 00 00 00000000') }),
  bytes('0e', zigzag(-70)),
  bytes('64 01', string(JSON.stringify(form))),
])
const cow = 'add_entity entity_event set_entity_link remove_entity'

test.each([
  ['entity == 7', cow],
  ['entity == -70', cow],
  ['entity == "minecraft:cow"', cow],
  ['network_id == "minecraft:apple"', 'inventory_content'],
  ['inventory_content.input.network_id in {"minecraft:apple", "a:b"}', 'inventory_content'],
  ['inventory_content.input.network_id == 278', 'inventory_content'],
  ['block_runtime_id contains "stone"', 'update_block'],
  ['content.sub_chunks.layers.palette.states.pillar_axis == "y"', 'level_chunk'],
  ['level_chunk.content.biomes[0].palette.id == "desert"', 'level_chunk'],
  ['content.biomes.palette.name == "plains"', ''],
])('%s', (filter, names) => {
  expect(
    records(capture, '-Y', filter)
      .map(({ name }) => name)
      .join(' '),
  ).toBe(names)
})

test("player picks that player's connection", () => {
  const [login] = records('samples/join.pcap', '-Y', 'login')
  const picked = (name: string) => records('samples/join.pcap', '-Y', `player == "${name}" && game`)
  expect(picked(login.fields.player)).toEqual(records('samples/join.pcap', '-Y', `game && frame >= ${login.frame}`))
  expect(picked('Nobody')).toEqual([])
})

test('a wrong name in content gets a suggestion', () => {
  expect(bedshark([capture, '-Y', 'content.subchunks']).stderr).toContain('did you mean content.sub_chunks?')
})

test('the tree names ids, folds empty slots and opens JSON', () => {
  const { stdout } = bedshark([capture, '-V', '--layer', 'game'])
  expect(stdout).toContain(`[0]: ${HASHES.oakLog} (minecraft:oak_log[pillar_axis=y])\n`)
  expect(stdout).toContain(
    '      [0 to 1]: empty\n      [2]\n        network_id: 278 (minecraft:apple)\n        count: 12\n',
  )
  expect(stdout).toContain('entity_event  0, entity 7 (minecraft:cow)')
  expect(stdout).toContain('      title: "Shop"\n      buttons: 60 items\n        [0]\n          text: "button 0"\n')
  expect(stdout).not.toContain('button 59')
})

test('--full cuts and folds nothing, and counts cells', () => {
  const { stdout } = bedshark([capture, '--full', '--layer', 'game'])
  expect(stdout).toContain(`data: ${JSON.stringify(JSON.stringify(form))}\n`)
  expect(stdout).toContain('text: "button 59"')
  expect(stdout).toContain('[pillar_axis=y]), count 4096\n')
  expect(stdout).not.toContain(': empty')
})
