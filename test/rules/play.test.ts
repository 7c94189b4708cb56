import { describe, expect, test } from 'vitest'
import { listOf, little, packet, zigzag } from '../helpers/game-packets.ts'
import { bytes, string, varint } from '../protocols/game/harness.ts'
import { allows, client, flags, flagsIfWhole, forSubClient, play, start } from './script.ts'

const of = (name: string, given = {}, protocol = 766) => packet(protocol, name, given)
const START = start()

describe('item ids', () => {
  const table = (...names: string[]) =>
    start(766, { itemstates: listOf(names.map((name, index) => bytes(string(name), little(2, index + 1), '00'))) })
  const VANILLA = table('minecraft:apple', 'minecraft:bread')
  const slot = (id: number) => of('inventory_slot', { item: id === 0 ? '00' : bytes(zigzag(id), '0100 00 00 00 00') })
  flagsIfWhole('an id that is not in the table', [VANILLA, slot(3)], ['2 session.unknown_item', 'item 3'])
  flags('an empty dropped item', [of('add_item_entity')], 'session.empty_dropped_item')
  allows('a listed id, and an empty slot', [VANILLA, slot(2), slot(0)])
  allows('any id if the table is empty', [START, slot(3)])
  allows('any id if the table has only custom items', [table('my:gem', 'minecraft:shield'), slot(3)])
})

describe('windows', () => {
  const open = (id: number, type: string) => bytes('2e', Buffer.of(id), type, '000000 01')
  const close = (id: number) => bytes('2f', Buffer.of(id), '00 00')
  const [INVENTORY, CHEST] = [open(2, 'ff'), open(3, '00')]
  flagsIfWhole('the inventory twice', [INVENTORY, INVENTORY], ['2 session.inventory_opened_twice', 'frame 1'])
  flagsIfWhole('a close with no answer', [CHEST, client(close(3)), 6], ['session.close_unanswered', 'frame 2'])
  flags(
    'a close with no answer, at the next window',
    [CHEST, client(close(3)), 6, INVENTORY, 6],
    '3 session.close_unanswered',
  )
  allows('repeated requests', [client(of('interact')), client(of('interact')), INVENTORY])
  allows('a close and its answer', [INVENTORY, client(close(2)), client(close(2)), close(2), INVENTORY, 60])
  allows('a close that answers the server', [CHEST, close(3), client(close(3)), 60])
  allows('the close of a trade', [client(close(255)), 60])
  allows('a lectern, which closes with no packet', [open(4, '19'), 60, INVENTORY])
  allows('a close just before the end', [CHEST, client(close(3)), 1, 'client closes', 60])
  allows('an inventory for each player of a split screen', [INVENTORY, forSubClient(INVENTORY, 1)])
})

describe('enums', () => {
  const effect = (id: number, protocol = 766) => of('mob_effect', { effect_id: zigzag(id) }, protocol)
  const OUT = 'session.enum_range: there is no'
  flags('a player list action', [bytes('3f 02 00')], `${OUT} player list action 2`)
  flags('an effect', [effect(40)], `${OUT} effect 40`)
  flags('a metadata type', [bytes('27 01 02 00 00 00 04 09 00 00 00')], `${OUT} metadata type 9`)
  flags('a score entry type', [bytes('6c 00 01 02', string('a'), '00000000 04')], `${OUT} score entry type 4`)
  flags(
    'a command origin',
    [client(of('command_request', { origin: bytes('10', Buffer.alloc(17)) }))],
    `${OUT} command origin 16`,
  )
  allows('the last effect, and an unknown sound', [effect(36), of('level_sound_event', { sound_id: varint(9999) })])
  test('allows any value in a version that has no schema', () => {
    expect(play([effect(99, 2225)], 9999)).toEqual([expect.stringContaining('game.nearest_schema')])
  })
})

describe('entities', () => {
  const add = (id: number) => of('add_entity', { unique_id: zigzag(-id), runtime_id: varint(id) })
  const remove = (id: number) => bytes('0e', zigzag(-id))
  const event = (id: number) => bytes('1b', varint(id), '02 00')
  const UUID = Buffer.alloc(16, 7)
  const player = of('add_player', { uuid: UUID, runtime_id: '05' })
  const entry = of('player_list', { records: bytes('00 01', UUID, Buffer.alloc(200)) })
  const NETHER = of('change_dimension', { dimension: '02' })
  flagsIfWhole(
    'one that was never added, once',
    [START, event(300), event(300)],
    '2 session.unknown_entity: entity 300 was never added',
  )
  flags(
    'one that was removed',
    [START, add(7), remove(7), event(7)],
    'entity 7 was removed in frame 3; the client ignores this',
  )
  flags('one from another dimension', [START, add(7), NETHER, event(7)], 'the change of dimension in frame 3')
  flagsIfWhole('one that is added twice', [START, add(7), add(7)], ['3 session.entity_added_twice', 'frame 2'])
  flagsIfWhole('a player with no entry', [START, player], 'session.player_not_listed')
  flags(
    'a player whose entry was removed',
    [START, entry, bytes('3f 01 01', UUID), player],
    'session.player_not_listed',
  )
  allows('a player whose entry came before start_game', [entry, START, player, event(5)])
  allows("the player's own id, and 0", [START, event(1), NETHER, event(1), event(0)])
  allows("a client's packet that races a removal", [START, add(7), remove(7), client(event(7))])
  allows('an id that is used again', [START, add(7), remove(7), add(7), event(7), NETHER, add(7)])
  allows('a split screen', [
    START,
    forSubClient(start(766, { runtime_entity_id: '02' }), 1),
    add(7),
    forSubClient(event(7), 1),
    forSubClient(add(7), 1),
    event(2),
  ])
})

describe('directions', () => {
  flags(
    "a server's packet from the client",
    [client(of('set_time'))],
    'session.wrong_direction: only the server sends set_time',
  )
  flags("a client's packet from the server", [of('modal_form_response')], 'only the client sends modal_form_response')
  allows("what Mojang's software sends against minecraft-data's word", [
    ...['player_action', 'inventory_transaction', 'script_message'].map((name) => of(name)),
    ...['show_credits', 'block_entity_data', 'level_sound_event', 'move_player', 'disconnect'].map((name) =>
      client(of(name)),
    ),
  ])
})
