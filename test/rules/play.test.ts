import { describe, expect, test } from 'vitest'
import { packet } from '../helpers/packet.ts'
import { allows, client, flags, flagsIfWhole, forSubClient, play, start } from './script.ts'

const START = start()

describe('item ids', () => {
  const table = (...names: string[]) =>
    start(766, { itemstates: names.map((name, index) => ({ name, runtime_id: index + 1 })) })
  const VANILLA = table('minecraft:apple', 'minecraft:bread')
  const slot = (id: number) => packet('inventory_slot', { item: id === 0 ? {} : { network_id: id, count: 1 } })
  flagsIfWhole('an id that is not in the table', [VANILLA, slot(3)], ['2 session.unknown_item', 'item 3'])
  flags('an empty dropped item', [packet('add_item_entity')], 'session.empty_dropped_item')
  allows('a listed id, and an empty slot', [VANILLA, slot(2), slot(0)])
  allows('any id if the table is empty', [START, slot(3)])
  allows('any id if the table has only custom items', [table('my:gem', 'minecraft:shield'), slot(3)])
})

describe('windows', () => {
  const open = (id: number, type: string) => packet('container_open', { window_id: id, window_type: type })
  const close = (id: number) => packet('container_close', { window_id: id })
  const [INVENTORY, CHEST] = [open(2, 'inventory'), open(3, 'container')]
  flagsIfWhole('the inventory twice', [INVENTORY, INVENTORY], ['2 session.inventory_opened_twice', 'frame 1'])
  flagsIfWhole('a close with no answer', [CHEST, client(close(3)), 6], ['session.close_unanswered', 'frame 2'])
  flags(
    'a close with no answer, at the next window',
    [CHEST, client(close(3)), 6, INVENTORY, 6],
    '3 session.close_unanswered',
  )
  allows('repeated requests', [client(packet('interact')), client(packet('interact')), INVENTORY])
  allows('a close and its answer', [INVENTORY, client(close(2)), client(close(2)), close(2), INVENTORY, 60])
  allows('a close that answers the server', [
    CHEST,
    packet('container_close', { window_id: 3, server: true }),
    client(close(3)),
    60,
  ])
  allows('the close of a trade', [client(close(-1)), 60])
  allows('a lectern, which closes with no packet', [open(4, 'lectern'), 60, INVENTORY])
  allows('a close just before the end', [CHEST, client(close(3)), 1, 'client closes', 60])
  allows('an inventory for each player of a split screen', [INVENTORY, forSubClient(INVENTORY, 1)])
})

describe('enums', () => {
  const effect = (id: number, protocol = 766) => packet('mob_effect', { effect_id: id }, protocol)
  const OUT = 'session.enum_range:'
  flags('a player list action', [packet('player_list', { records: { type: 2 } })], `${OUT} records.type is 2`)
  flags('an effect', [effect(40)], `${OUT} effect_id is 40`)
  flags(
    'a metadata type',
    [packet('set_entity_data', { metadata: [{ key: 4, type: 9 }] })],
    `${OUT} metadata[0].type is 9`,
  )
  flags(
    'a score entry type',
    [packet('set_display_objective'), packet('set_score', { entries: [{ entry_type: 4 }] })],
    `${OUT} entries[0].entry_type is 4`,
  )
  flags('a command origin', [client(packet('command_request', { origin: { type: 16 } }))], `${OUT} origin.type is 16`)
  allows('the last effect, and an unknown sound', [effect(36), packet('level_sound_event', { sound_id: 9999 })])
  test('allows any value in a version that has no schema', () => {
    expect(play([effect(99, 2225)], 9999)).toEqual([expect.stringContaining('game.nearest_schema')])
  })
})

describe('entities', () => {
  const add = (id: number) => packet('add_entity', { unique_id: -id, runtime_id: id, entity_type: 'minecraft:cow' })
  const remove = (id: number) => packet('remove_entity', { entity_id_self: -id })
  const event = (id: number) => packet('entity_event', { runtime_entity_id: id })
  const UUID = '07070707-0707-0707-0707-070707070707'
  const player = packet('add_player', { uuid: UUID, runtime_id: 5 })
  const entry = packet('player_list', {
    records: { type: 'add', records_count: 1, records: [{ uuid: UUID }], verified: [true] },
  })
  const NETHER = packet('change_dimension', { dimension: 1 })
  flagsIfWhole(
    'one that was never added, once',
    [START, event(300), event(300)],
    '2 session.unknown_entity: entity 300 has not been added',
  )
  flags(
    'one that was removed',
    [START, add(7), remove(7), event(7)],
    'entity 7 was removed in frame 3; the client ignores this',
  )
  flags('one from another dimension', [START, add(7), NETHER, event(7)], 'the change of dimension in frame 3')
  flagsIfWhole('one that is added twice', [START, add(7), add(7)], ['3 session.entity_added_twice', 'frame 2'])
  flagsIfWhole('a player with no entry', [START, player, 6], 'session.player_not_listed')
  allows('a player whose entry comes late, as Geyser sends it', [START, player, 2, entry, 9])
  allows('a player with no entry as the capture stops', [START, player, 1])
  test('says when an entity that was updated early is added', () => {
    expect(play([START, event(7), add(7)])).toEqual([
      expect.stringContaining('2 session.unknown_entity'),
      expect.stringMatching(/^3 session.entity_added_late: entity 7 was not added until frame 3, .* since frame 2$/),
    ])
  })
  flags(
    'a player whose entry was removed',
    [
      START,
      entry,
      packet('player_list', { records: { type: 'remove', records_count: 1, records: [{ uuid: UUID }] } }),
      player,
      6,
    ],
    'session.player_not_listed',
  )
  allows('a player whose entry came before start_game', [entry, START, player, event(5)])
  allows("the player's own id, and 0", [START, event(1), NETHER, event(1), event(0)])
  allows("a client's packet that races a removal", [START, add(7), remove(7), client(event(7))])
  allows('an id that is used again', [START, add(7), remove(7), add(7), event(7), NETHER, add(7)])
  flags(
    'one that was never added to a split screen',
    [START, forSubClient(start(766, { runtime_entity_id: 2 }), 1), forSubClient(event(7), 1)],
    '3 session.unknown_entity',
  )
  allows('one that only the other player of a split screen has lost', [
    START,
    add(7),
    forSubClient(add(7), 1),
    forSubClient(remove(7), 1),
    event(7),
  ])
  allows('a split screen', [
    START,
    forSubClient(start(766, { runtime_entity_id: 2 }), 1),
    add(7),
    forSubClient(event(7), 1),
    forSubClient(add(7), 1),
    event(2),
  ])
})

describe('directions', () => {
  flags(
    "a server's packet from the client",
    [client(packet('set_time'))],
    'session.wrong_direction: only the server sends set_time',
  )
  flags(
    "a client's packet from the server",
    [packet('modal_form_response')],
    'only the client sends modal_form_response',
  )
  allows("what Mojang's software sends against minecraft-data's word", [
    ...['player_action', 'inventory_transaction', 'script_message'].map((name) => packet(name)),
    ...['show_credits', 'block_entity_data', 'level_sound_event', 'move_player', 'disconnect'].map((name) =>
      client(packet(name)),
    ),
  ])
})
