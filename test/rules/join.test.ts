import { createHash } from 'node:crypto'
import { describe, expect, test } from 'vitest'
import { listOf, little, packet, sized, zigzag } from '../helpers/game-packets.ts'
import { bytes, string, varint } from '../protocols/game/harness.ts'
import { allows, client, flags, flagsIfWhole, forSubClient, loggingIn, play, SPAWN, start, status } from './script.ts'

const of = (name: string, given = {}, protocol = 766) => packet(protocol, name, given)
const answer = (value: number) => client(bytes('08', Buffer.of(value), '0000'))
const RADIUS = client(of('request_chunk_radius'))
const PACKS = [loggingIn(), status(0), of('resource_packs_info')]
const STARTED = [...PACKS, answer(3), of('resource_pack_stack'), answer(4), start()]
const DISCONNECT = bytes('05 00 01')

describe('a stalled join', () => {
  const owedSpawn = 'the server owed play_status player_spawn after request_chunk_radius in frame 8'
  flagsIfWhole('a spawn that never comes', [...STARTED, RADIUS, 12], ['session.stalled_join', owedSpawn])
  flags(
    'a client that gives up',
    [...STARTED, RADIUS, 6, 'client closes', 60],
    ['stalled_join', '6.0 s later the client hung up'],
  )
  flags('a short wait as a warning', [...STARTED, RADIUS, 4], 'session.unfinished_join')
  flags('a client that stops', [...STARTED, 40], ['stalled_join', 'the client owed request_chunk_radius'])
  flags('a slow client as a warning', [...STARTED, 20], 'session.unfinished_join')
  flags('the pack prompt as a warning', [...PACKS, 600], 'session.unfinished_join')
  flags('the step that was skipped', [...PACKS, answer(3), start(), 12], 'the server owed resource_pack_stack')
  flags('a missing start, whatever a bot sends', [...PACKS, answer(4), RADIUS, 12], 'the server owed start_game')
  flags('a pack that is not offered', [...PACKS, answer(2), 12], 'the server owed resource_pack_data_info')
  flags(
    'a piece that does not come',
    [...PACKS, answer(2), of('resource_pack_data_info'), client(of('resource_pack_chunk_request')), 12],
    'the server owed resource_pack_chunk_data',
  )
  flags(
    'no login_success only by what follows it',
    [loggingIn(), ...STARTED.slice(2), RADIUS, 12],
    'owed play_status player_spawn',
  )
  allows('a whole join, with no handshake', [
    ...STARTED,
    of('set_time'),
    RADIUS,
    SPAWN,
    of('creative_content'),
    client(bytes('71 01')),
    60,
  ])
  allows('a capture that merely stops', [...STARTED, RADIUS, 2])
  allows('a client that leaves at once', [...STARTED, RADIUS, 'client closes', 60])
  allows('a refusal', [loggingIn(), status(1), 60])
  allows('a server that says why it does not go on', [...STARTED, RADIUS, 20, DISCONNECT])
  allows('a capture of one direction', [loggingIn(), answer(3), 60])
})

describe('the order around start_game', () => {
  flagsIfWhole('an entity before it', [loggingIn(), of('add_entity')], '2 session.before_start_game')
  flags('a second one', [start(), start()], ['2 session.after_start_game', 'frame 1'])
  flags('dimension_data after it', [start(), of('dimension_data')], '2 session.after_start_game')
  allows('what servers send early', [
    loggingIn(),
    ...['dimension_data', 'player_list', 'set_time', 'available_commands'].map((name) => of(name)),
    start(),
  ])
  allows('one for each player of a split screen', [start(), forSubClient(start(), 1)])
})

describe('the item registry', () => {
  const [registry, creative] = ['item_registry', 'creative_content'].map((name) => of(name, {}, 776))
  const full = of('item_registry', { itemstates: listOf([bytes(string('minecraft:apple'), '0100 00 00 0a0000')]) }, 776)
  flagsIfWhole('none before creative_content', [start(776), creative, full], '2 session.no_item_registry', 776)
  flags('one that comes too early', [full, start(776), SPAWN], '3 session.no_item_registry', 776)
  flags('an empty one as a warning', [start(776), registry, creative], '2 session.empty_item_registry', 776)
  allows('an empty second one', [start(776), full, creative, registry], 776)
  allows('none before 1.21.60', [start(), of('creative_content'), SPAWN])
})

describe('menus', () => {
  const withCommands = start(766, { enable_commands: '01' })
  const item = bytes('02 0100 00 00 00')
  const group = (icon: Buffer | string) => bytes('01000000', string('planks'), icon)
  const creative = (...groups: Buffer[]) => bytes('9101', listOf(groups), listOf([bytes('01', item, '00')]))
  flagsIfWhole('no creative_content', [start(), SPAWN, 5], 'session.no_creative_content')
  flagsIfWhole('no commands', [withCommands, of('creative_content'), SPAWN, 5], 'session.no_commands')
  flags('an empty group', [creative(group(item), group(item))], ['session.empty_creative_group', 'group 1'], 776)
  allows('an empty group with no icon', [creative(group(item), group('00'))], 776)
  allows('both empty, and after the spawn', [
    withCommands,
    SPAWN,
    1,
    of('creative_content'),
    of('available_commands'),
    60,
  ])
  allows('a session that ends with the spawn', [withCommands, SPAWN, 1, DISCONNECT, 60])
})

describe('commands', () => {
  const parameter = (type: number, isOptional = false) => bytes(string('p'), little(4, type), Buffer.of(+isOptional, 0))
  const commands = (name: string, parameters: Buffer[], alias = -1, value = 0) =>
    bytes(
      ...['4c 01', string('red'), '00 00 01', string('colour'), Buffer.of(1, value), '00'],
      ...['01', string(name), string(''), '0000 00', little(4, alias), '00 01 00', listOf(parameters), '00 00'],
    )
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
  const info = (hashed: Buffer) =>
    bytes(
      '52',
      string(`${UUID}_1.0.0`),
      little(4, 4),
      little(4, 99),
      little(8, 10),
      sized(createHash('sha256').update(hashed).digest()),
      '00 06',
    )
  const piece = (index: number, data = zip.subarray(4 * index, 4 * index + 4)) =>
    bytes('53', string(UUID), little(4, index), little(8, 0), sized(data))
  flags('another hash', [info(bytes('00')), piece(2), piece(0), piece(1)], ['4 session.pack_hash', 'frame 1'])
  flags('a piece of another size', [info(zip), piece(0), piece(1, bytes('00')), piece(2)], '3 session.pack_size')
  allows('pieces in any order, and twice', [info(zip), piece(2), piece(1), piece(1), piece(0), piece(0)])
  allows('a pack that is not sent, or not all of it', [info(zip), info(zip), piece(0)])
})

describe('version traps', () => {
  const text = (protocol: number, message: string) => of('text', { message: string(message) }, protocol)
  const recipes = (type: number) => bytes('c701', little(4, type), '00')
  const block = (name: string, nbt: string | Buffer) => ({
    block_properties: listOf([bytes(string(name), '0a00', nbt, '00')]),
  })
  const radius = (chunks: number) => bytes('46', zigzag(chunks))
  flags('an empty text in 1.21.130', [text(898, '')], 'session.empty_text', 898)
  allows('a space in 1.21.130', [text(898, ' ')], 898)
  allows('an empty text before', [text(766, '')])
  flags('no new recipes in 1.20.60', [recipes(2)], 'session.empty_recipe_list', 649)
  allows('no first recipes in 1.20.60', [recipes(1)], 649)
  allows('no new recipes later', [recipes(2)])
  flags('a block with no category', [start(766, block('my:lamp', ''))], ['session.no_menu_category', '"my:lamp"'])
  allows('a block with one', [start(766, block('my:lamp', bytes('0a', string('menu_category'), '00')))])
  allows("the game's own block", [start(766, block('minecraft:lamp', ''))])
  flags('a radius of 97', [radius(97)], 'session.chunk_radius')
  allows('a radius of 96', [radius(96)])
})

describe('the end of a connection', () => {
  const FAULT = bytes('46', zigzag(200))
  const INPUT = client(of('request_chunk_radius'))
  const notes = (...steps) => play(steps).filter((line) => line.includes('ended_after_problem'))

  test('points at the problem before a disconnect, a close or a silence', () => {
    expect(notes(FAULT, 1, DISCONNECT, 'server closes')).toEqual([
      expect.stringMatching(/^2 .*chunk_radius in frame 1$/),
    ])
    expect(notes(FAULT, 1, 'client closes')).toEqual([expect.stringContaining('the client closed the connection')])
    expect(notes(INPUT, FAULT, 15)).toEqual([expect.stringMatching(/no game packet after frame 1, .* frame 2$/)])
  })

  test('does not blame an old problem, a harmless one, or the end of the capture', () => {
    expect([
      notes(FAULT, 9, DISCONNECT),
      notes(start(), bytes('1b', varint(9), '02 00'), DISCONNECT),
      notes(INPUT, FAULT, 2),
    ]).toEqual([[], [], []])
  })
})
