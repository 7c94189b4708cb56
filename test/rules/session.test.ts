// The general rules that need the session's earlier packets.
import { describe, expect, test } from 'vitest'
import { EXCHANGES } from '../../src/rules/answers.ts'
import { ORDER_ROWS } from '../../src/rules/join-order.ts'
import { biomes, levelChunk, nbt, storage, subChunk } from '../helpers/game-packets.ts'
import { packet } from '../helpers/packet.ts'
import { bytes } from '../protocols/game/harness.ts'
import { allows, client, flags, flagsIfWhole, loggingIn, play, SPAWN, start } from './script.ts'

const START = start()
const UUID = '07070707-0707-0707-0707-070707070707'

describe('what is named was declared', () => {
  const score = (action: string) => packet('set_score', { action, entries: [{ objective_name: 'kills' }] })
  const objective = packet('set_display_objective', { objective_name: 'kills' })
  const listed = { type: 'add', records_count: 1, records: [{ uuid: UUID }], verified: [true] }
  const cases: [string, Buffer, Buffer][] = [
    [
      'pack',
      packet('resource_packs_info', { texture_packs: [{ uuid: UUID }] }),
      packet('resource_pack_data_info', { pack_id: `${UUID}_1.0.0` }),
    ],
    [
      'entity type',
      packet('available_entity_identifiers', { nbt: { idlist: [{ id: 'my:yak' }] } }),
      packet('add_entity', { entity_type: 'my:yak' }),
    ],
    ['objective', objective, score('change')],
    ['window', packet('container_open', { window_id: 3 }), packet('container_set_data', { window_id: 3 })],
    ['player', packet('player_list', { records: listed }), packet('player_skin', { uuid: UUID })],
    [
      'soft enum',
      packet('available_commands', { dynamic_enums: [{ name: 'world' }] }),
      packet('update_soft_enum', { enum_type: 'world' }),
    ],
    [
      'camera preset',
      packet('camera_presets', { presets: [{ name: 'my:a' }] }),
      packet('camera_presets', { presets: [{ parent: 'my:a' }] }),
    ],
  ]
  for (const [noun, declaration, use] of cases) {
    flagsIfWhole(
      `an undeclared ${noun}, once`,
      [START, use, ...(noun === 'entity type' ? [] : [use])],
      ['2 session.undeclared', `that ${noun}`],
    )
    allows(`a declared ${noun}`, [START, declaration, use])
  }
  flags(
    'an objective that was removed',
    [objective, packet('remove_objective', { objective_name: 'kills' }), score('change')],
    '3 session.undeclared',
  )
  allows("the removal of a score, and the game's own entity types", [
    score('remove'),
    packet('add_entity', { entity_type: 'minecraft:cow' }),
  ])

  const oldScore = (type: number) =>
    packet('set_score', { entries: { type, entries: [{ objective_name: 'kills' }] } }, 428)
  flags('an undeclared objective in 1.16.210', [oldScore(0)], 'that objective', 428)
  allows('the removal of a score in 1.16.210', [oldScore(1)], 428)
  flags(
    'an undeclared pack in 1.16.210',
    [packet('resource_pack_data_info', { package_id: UUID }, 428)],
    'that pack',
    428,
  )
})

describe('requests get their answers', () => {
  allows('a spawn with no radius, as Geyser sends it', [
    START,
    packet('creative_content'),
    client(packet('request_chunk_radius')),
    SPAWN,
    client(packet('set_local_player_as_initialized')),
    60,
  ])
  const JOINED = [START, client(packet('set_local_player_as_initialized'))]
  const FIELDS = {
    subchunk_request: { requests: [{}] },
    client_cache_blob_status: { misses: 1, missing: [1] },
    item_stack_request: { requests: [{}] },
  }
  allows('sub-chunks of a dimension that the player has left', [
    ...JOINED,
    client(packet('subchunk_request', FIELDS.subchunk_request)),
    packet('change_dimension', { dimension: 1 }),
    60,
  ])
  for (const [name, { answer, list }] of Object.entries(EXCHANGES)) {
    const request = client(packet(name, FIELDS[name]))
    flagsIfWhole(
      `${name} with no answer`,
      [...JOINED, request, 5],
      ['session.unanswered', `${name} of frame 3 got no ${answer}`],
    )
    allows(`${name} with its answer`, [
      ...JOINED,
      request,
      packet(answer, answer === 'chunk_radius_update' ? { chunk_radius: 4 } : {}),
      60,
    ])
    allows(`${name} just before the end`, [...JOINED, request, 1, 'client closes', 60])
    if (list) allows(`an empty ${name}`, [START, client(packet(name)), 60])
  }
})

test.each(ORDER_ROWS)('$packet has its place in the join', ({ packet: name, after }) => {
  const isFlagged = (...names: string[]) =>
    play([loggingIn(), ...names.map((one) => packet(one))])
      .join()
      .includes(`join_order: ${name}`)
  expect(after ? [isFlagged(name, after), isFlagged(after, name)] : [isFlagged(name, name), isFlagged(name)]).toEqual([
    true,
    false,
  ])
})

describe('windows take turns', () => {
  const open = (window_id: number) => packet('container_open', { window_id })
  const close = (window_id: number, server = false) => packet('container_close', { window_id, server })
  flagsIfWhole('one over another', [START, open(2), open(3)], ['3 session.window_order', 'while window 2 of frame 2'])
  flagsIfWhole('a close of none', [START, close(2, true)], 'the server has opened none')
  flags('a close that poses as an answer', [START, open(2), close(2)], 'server is false')
  const unopened = client(close(-1))
  allows('two answers to two closes', [START, unopened, unopened, close(-1), close(-1)])
  allows('a close by either end', [
    START,
    open(2),
    close(2, true),
    client(close(2)),
    close(2),
    open(3),
    client(close(3)),
    open(4),
    close(3),
  ])
})

describe('recipes', () => {
  const crafting = (...blocks: string[]) =>
    packet(
      'crafting_data',
      { recipes: blocks.map((block, network_id) => ({ type: 'shapeless', recipe: { block, network_id } })) },
      975,
    )
  const smithing = packet('crafting_data', { recipes: [{ type: 'smithing_trim', recipe: { recipe_id: 'trim' } }] }, 898)
  const unlock = (name: string) => packet('unlocked_recipes', { recipes: [name] }, 898)
  flags('none for the furnace', [crafting('crafting_table')], 'session.no_furnace_recipe', 975)
  allows(
    'one for the furnace, in this or an earlier packet',
    [crafting('stonecutter'), crafting('crafting_table', 'furnace'), crafting('crafting_table')],
    975,
  )
  flags('an unlocked smithing recipe', [smithing, unlock('trim')], '2 session.unlocked_smithing', 898)
  allows('another unlocked recipe', [smithing, unlock('stick')], 898)
})

describe('the world', () => {
  const payload = (block = 1, rest: string | Buffer = '00') => bytes(subChunk(0, storage(0, [block])), biomes(1), rest)
  const chunk = (x: number, block = 1) => levelChunk(x, 0, 1, payload(block))
  const inNether = packet('level_chunk', { dimension: 1, payload: bytes(storage(0, [1]), 'ff'.repeat(7), '00') })
  const playing = (protocol = 766) => [
    packet('network_chunk_publisher_update', { radius: 9999 }, protocol),
    SPAWN,
    client(packet('player_auth_input', {}, protocol)),
    2,
  ]
  const hashed = start(766, { block_network_ids_are_hashes: true })
  flagsIfWhole(
    'a dimension that is not defined',
    [START, packet('change_dimension', { dimension: -1 })],
    'session.unknown_dimension',
  )
  flagsIfWhole('chunks of another dimension, once', [START, inNether, inNether], '2 session.chunk_dimension')
  allows('a late chunk of the former dimension', [
    START,
    chunk(0),
    packet('change_dimension', { dimension: 1 }),
    chunk(0),
    inNether,
  ])
  flagsIfWhole('indexes for hashes', [hashed, chunk(0), chunk(1)], ['2 session.block_ids', 'is an index'])
  flags('hashes for indexes', [START, chunk(0, -2144268767)], 'is a hash')
  allows('hashes for hashes', [hashed, chunk(0, -2144268767)])
  flags('32 biome sections', [START, levelChunk(0, 0, 1, payload(1, `${'ff'.repeat(8)}00`))], 'session.biome_count')
  flagsIfWhole('a spawn with no chunk', [START, ...playing()], 'no level_chunk came at all')
  flags('a spawn far from the chunks', [START, chunk(60), ...playing()], 'near (0, 0)')
  allows('a player whom the server moved', [START, chunk(60), packet('move_player', { runtime_id: 1 }), ...playing()])
  flagsIfWhole(
    'no list of biomes',
    [start(800), packet('item_registry', { itemstates: [{}] }, 800), chunk(0), ...playing(800)],
    'session.no_biome_list',
    800,
  )
  flags(
    'the removal of the player',
    [start(766, { entity_id: 5 }), packet('remove_entity', { entity_id_self: 5 })],
    'session.player_removed',
  )
  flags(
    "a chunk's block entity",
    [levelChunk(0, 0, 1, payload(1, bytes('00', nbt({ id: 'EndGateway' }))))],
    ['session.gateway_exit', 'block entity 0, ExitPortal'],
  )
})

describe('single packets', () => {
  const form = (content: object) =>
    packet('modal_form_request', { data: JSON.stringify({ type: 'custom_form', content: [content] }) })
  flags(
    'a position of NaN',
    [packet('move_entity', { position: { y: NaN } })],
    'session.bad_position: position.y is NaN',
  )
  flags('a position beyond any world', [packet('move_entity', { position: { x: 3e38 } })], 'session.bad_position')
  flags('another infinite float', [packet('set_entity_motion', { velocity: { x: Infinity } })], 'session.not_finite')
  allows('the largest float as a maximum', [packet('update_attributes', { attributes: [{ max: 3.4e38 }] })])
  flags(
    "a dropdown's default past its options",
    [form({ type: 'dropdown', options: ['a'], default: 1 })],
    'has the default 1',
  )
  flags('a slider that runs backwards', [form({ type: 'slider', min: 2, max: 1 })], 'min is above its max')
  flags('a raw text with no parts', [packet('text', { type: 'json', message: '{"text":"a"}' })], 'rawtext')
  const skin = (geometry_data: string) =>
    packet('player_skin', { skin: { geometry_data, geometry_data_version: '0.0.0', trusted: 'true' } }, 2168)
  test('from 1.26.40 a geometry is an object or null', () => {
    const isBad = (text: string) =>
      play([skin(text)], 2168)
        .join()
        .includes('skin_geometry')
    expect(['', '[]', '{}', 'null\n'].map(isBad)).toEqual([true, true, false, false])
  })
  const slot = (protocol: number) => packet('inventory_slot', { item: { network_id: 1, count: 65 } }, protocol)
  allows('a bound before it was published', [slot(944)], 944)
  flags('a bound in later protocols too', [slot(2225)], 'session.out_of_bounds', 2225)
  flags(
    "a client's packet as a warning",
    [client(packet('text', { message: '' }, 898))],
    'session.published_bound',
    898,
  )
  allows('a member that a newer enum may have gained', [packet('entity_event', { event_id: 82 }, 2225)], 2225)
})

describe('older versions', () => {
  const skin = (geometry_data: string) => client(packet('player_skin', { skin: { geometry_data } }))
  const geometryProblems = (text: string) => play([skin(text)]).filter((line) => line.includes('geometry_data'))
  test("a skin's geometry may be left out, but not broken", () => {
    expect(['', 'null\n', '{}'].flatMap(geometryProblems)).toEqual([])
    expect(geometryProblems('{"bones":')).toEqual([expect.stringContaining('session.bad_json')])
  })

  const item = { network_id: 5, has_nbt: 0xffff, nbt: { version: 1, nbt: { display: 'x' } } }
  flags("an item's NBT in 1.16.210", [packet('mob_equipment', { item }, 428)], 'session.nbt_type', 428)
})
