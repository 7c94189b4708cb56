import { createHash } from 'node:crypto'
import { describe, expect, test } from 'vitest'
import { packet } from '../helpers/packet.ts'
import { allows, client, flags, flagsIfWhole, forSubClient, loggingIn, play, SPAWN, start, status } from './script.ts'

const answer = (value: number) =>
  client(packet('resource_pack_client_response', { response_status: value, resourcepackids: [''] }))
const RADIUS = [client(packet('request_chunk_radius')), packet('chunk_radius_update', { chunk_radius: 4 })]
const PACKS = [loggingIn(), status(0), packet('resource_packs_info')]
const STARTED = [...PACKS, answer(3), packet('resource_pack_stack'), answer(4), start()]
const DISCONNECT = packet('disconnect', { hide_disconnect_reason: true })

describe('a stalled join', () => {
  const owedSpawn = 'the server owed play_status player_spawn after request_chunk_radius in frame 8'
  flagsIfWhole('a spawn that never comes', [...STARTED, ...RADIUS, 12], ['session.stalled_join', owedSpawn])
  flags(
    'a client that gives up',
    [...STARTED, ...RADIUS, 6, 'client closes', 60],
    ['stalled_join', '6.0 s later the client hung up'],
  )
  flags('a short wait as a warning', [...STARTED, ...RADIUS, 4], 'session.unfinished_join')
  flags('a client that stops', [...STARTED, 40], ['stalled_join', 'the client owed request_chunk_radius'])
  flags('a slow client as a warning', [...STARTED, 20], 'session.unfinished_join')
  flags('the pack prompt as a warning', [...PACKS, 600], 'session.unfinished_join')
  flags('the step that was skipped', [...PACKS, answer(3), start(), 12], 'the server owed resource_pack_stack')
  flags('a missing start, whatever a bot sends', [...PACKS, answer(4), ...RADIUS, 12], 'the server owed start_game')
  flags('a pack that is not offered', [...PACKS, answer(2), 12], 'the server owed resource_pack_data_info')
  flags(
    'a piece that does not come',
    [...PACKS, answer(2), packet('resource_pack_data_info'), client(packet('resource_pack_chunk_request')), 12],
    'the server owed resource_pack_chunk_data',
  )
  flags(
    'no login_success only by what follows it',
    [loggingIn(), ...STARTED.slice(2), ...RADIUS, 12],
    'owed play_status player_spawn',
  )
  allows('a whole join, with no handshake', [
    ...STARTED,
    packet('set_time'),
    ...RADIUS,
    SPAWN,
    packet('creative_content'),
    client(packet('set_local_player_as_initialized')),
    60,
  ])
  allows('a capture that merely stops', [...STARTED, ...RADIUS, 2])
  flags(
    'a client that leaves at once as abrupt, not as stalled',
    [...STARTED, ...RADIUS, 'client closes', 60],
    'abrupt_end',
  )
  allows('a refusal', [loggingIn(), status(1), 60])
  allows('a server that says why it does not go on', [...STARTED, ...RADIUS, 20, DISCONNECT])
  allows('a capture of one direction', [loggingIn(), answer(3), 60])
})

describe('the order around start_game', () => {
  flagsIfWhole(
    'an entity before it',
    [loggingIn(), packet('add_entity', { entity_type: 'minecraft:cow' })],
    '2 session.before_start_game',
  )
  flags('a second one', [start(), start()], ['2 session.after_start_game', 'frame 1'])
  flags('dimension_data after it', [start(), packet('dimension_data')], '2 session.after_start_game')
  allows('what servers send early', [
    loggingIn(),
    ...['dimension_data', 'player_list', 'set_time', 'available_commands', 'inventory_slot'].map((name) =>
      packet(name),
    ),
    start(),
  ])
  allows('one for each player of a split screen', [start(), forSubClient(start(), 1)])
})

describe('the item registry', () => {
  const [registry, creative] = ['item_registry', 'creative_content'].map((name) => packet(name, {}, 776))
  const full = packet('item_registry', { itemstates: [{ name: 'minecraft:apple', runtime_id: 1 }] }, 776)
  flagsIfWhole('none before creative_content', [start(776), creative, full], '2 session.no_item_registry', 776)
  flagsIfWhole('one that comes too early', [full, start(776), SPAWN, 2], '3 session.no_item_registry', 776)
  allows('one just after the spawn, as SerenityJS sends it', [start(776), SPAWN, full, creative, 9], 776)
  allows('a capture that stops at the spawn', [start(776), SPAWN], 776)
  flags('an empty one as a warning', [start(776), registry, creative], '2 session.empty_item_registry', 776)
  allows('an empty second one', [start(776), full, creative, registry], 776)
  allows('none before 1.21.60', [start(), packet('creative_content'), SPAWN])
})

describe('menus', () => {
  const withCommands = start(766, { enable_commands: true })
  const item = { network_id: 1, count: 1 }
  const group = (icon_item: object) => ({ category: 'construction', name: 'planks', icon_item })
  const creative = (...groups: object[]) => packet('creative_content', { groups, items: [{ entry_id: 1, item }] }, 776)
  flagsIfWhole('no creative_content', [start(), SPAWN, 5], 'session.no_creative_content')
  flagsIfWhole('no commands', [withCommands, packet('creative_content'), SPAWN, 5], 'session.no_commands')
  flags('an empty group', [creative(group(item), group(item))], ['session.empty_creative_group', 'group 1'], 776)
  allows('an empty group with no icon', [creative(group(item), group({}))], 776)
  allows('both empty, and after the spawn', [
    withCommands,
    SPAWN,
    1,
    packet('creative_content'),
    packet('available_commands'),
    60,
  ])
  allows('a session that ends with the spawn', [withCommands, SPAWN, 1, DISCONNECT, 60])
})

describe('commands', () => {
  const parameter = (type: number, optional = false) => ({
    parameter_name: 'p',
    value_type: type & 0xffff,
    enum_type: type >> 16,
    optional,
  })
  const commands = (name: string, parameters: object[], alias = -1, value = 0) =>
    packet('available_commands', {
      values_len: 1,
      enum_values: ['red'],
      enums: [{ name: 'colour', values: [value] }],
      command_data: [{ name, alias, overloads: [{ parameters }] }],
    })
  flags('a capital letter', [commands('Paint', [])], ['session.command_name', '"Paint"'])
  flags('an alias past the enums', [commands('paint', [], 1)], ['session.command_index', 'enums[1], and there are 1'])
  flags('a value past the values', [commands('paint', [], -1, 1)], 'enum_values[1]')
  flags('a parameter past the soft enums', [commands('paint', [parameter(0x4100000)])], 'dynamic_enums[0]')
  flags('a parameter with no type', [commands('paint', [parameter(1)])], 'the unknown type 0x1')
  allows('a mandatory parameter after an optional one', [
    commands('paint', [parameter(0x300000, true), parameter(0x100038)], 0),
  ])
})

describe('packs', () => {
  const zip = Buffer.from('0123456789')
  const UUID = '5d1c6f0e-3b7a-4c52-9e41-8a2f7d90b6c3'
  const OFFER = packet('resource_packs_info', { texture_packs: [{ uuid: UUID }] })
  const info = (hashed: Buffer) =>
    packet('resource_pack_data_info', {
      pack_id: `${UUID}_1.0.0`,
      max_chunk_size: 4,
      chunk_count: 3,
      size: 10,
      hash: createHash('sha256').update(hashed).digest(),
    })
  const piece = (chunk_index: number, payload = zip.subarray(4 * chunk_index, 4 * chunk_index + 4)) =>
    packet('resource_pack_chunk_data', { pack_id: UUID, chunk_index, payload })
  flags('another hash', [OFFER, info(Buffer.of(0)), piece(2), piece(0), piece(1)], ['5 session.pack_hash', 'frame 2'])
  flags(
    'a piece of another size',
    [OFFER, info(zip), piece(0), piece(1, Buffer.of(0)), piece(2)],
    '4 session.pack_size',
  )
  allows('pieces in any order, and twice', [OFFER, info(zip), piece(2), piece(1), piece(1), piece(0), piece(0)])
  allows('a pack that is not sent, or not all of it', [OFFER, info(zip), info(zip), piece(0)])
})

describe('version traps', () => {
  const text = (protocol: number, message: string) => packet('text', { message }, protocol)
  const recipes = (unlock_type: number) => packet('unlocked_recipes', { unlock_type })
  const block = (name: string, state = {}) => ({ block_properties: [{ name, state }] })
  const radius = (chunk_radius: number) => packet('chunk_radius_update', { chunk_radius })
  flags('an empty text in 1.21.130', [text(898, '')], 'session.empty_text', 898)
  allows('a space in 1.21.130', [text(898, ' ')], 898)
  allows('an empty text before', [text(766, '')])
  flags('no new recipes in 1.20.60', [recipes(2)], 'session.empty_recipe_list', 649)
  allows('no first recipes in 1.20.60', [recipes(1)], 649)
  allows('no new recipes later', [recipes(2)])
  flags(
    'a block with no category',
    [start(766, block('my:lamp', { vanilla_block_data: {} }))],
    'session.no_menu_category',
  )
  allows('a block with one', [start(766, block('my:lamp', { menu_category: {}, vanilla_block_data: {} }))])
  allows("the game's own block", [start(766, block('minecraft:lamp'))])
  flags('a radius of 97', [radius(97)], 'session.chunk_radius')
  allows('a radius of 96', [radius(96)])
})

describe('the end of a connection', () => {
  const FAULT = packet('chunk_radius_update', { chunk_radius: 200 })
  const INPUT = client(packet('player_auth_input'))
  const notes = (...steps) => play(steps).filter((line) => line.includes('ended_after_problem'))

  test('points at the problem before a disconnect, a close or a silence', () => {
    expect(notes(FAULT, 1, client(DISCONNECT), 'server closes')).toEqual([
      expect.stringMatching(/^2 .*chunk_radius in frame 1$/),
    ])
    expect(notes(FAULT, 1, 'client closes')).toEqual([expect.stringContaining('the client closed the connection')])
    expect(notes(INPUT, FAULT, 15, packet('set_time'))).toEqual([
      expect.stringMatching(/last game packet in frame 1, .* frame 2$/),
    ])
  })

  test('does not blame a kick on its sender, an old problem, a harmless one, or the end of the capture', () => {
    expect([
      notes(FAULT, 1, DISCONNECT),
      notes(FAULT, 9, client(DISCONNECT)),
      notes(start(), packet('entity_event', { runtime_entity_id: 9 }), DISCONNECT),
      notes(INPUT, FAULT, 2),
    ]).toEqual([[], [], [], []])
  })
})
