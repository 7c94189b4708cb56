import { describe, expect, test } from 'vitest'
import * as make from '../helpers/game-packets.ts'
import { packet } from '../helpers/packet.ts'
import { bytes } from '../protocols/game/harness.ts'
import { allows, client, flags, flagsIfWhole, forSubClient, loggingIn, play, SPAWN, start } from './script.ts'

const { biomes, blobResponse, levelChunk, nbt, storage, subChunk, subChunks } = make
const START = start()
const stone = (y: number) => subChunk(y, storage(0, [1]))
const column = (count: number, biome = 1, rest: string | Buffer = '00') =>
  bytes(...Array.from({ length: count }, (_, y) => stone(y)), biomes(biome), rest)
const chunk = (x: number, z: number) => levelChunk(x, z, 1, column(1))
const requested = (x: number, z: number, rest: string | Buffer = '00') => levelChunk(x, z, -1, column(0, 1, rest))
const publish = (x: number, radius: number) => packet('network_chunk_publisher_update', { coordinates: { x }, radius })

describe('dimensions', () => {
  const change = (dimension: number) => packet('change_dimension', { dimension })
  flagsIfWhole('a change to the first', [START, change(0)], ['2 session.same_dimension', 'since frame 1'])
  flags('the same change twice', [START, change(1), change(1)], '3 session.same_dimension')
  allows('there and back', [START, change(1), change(0)])
  allows('one change for each player of a split screen', [START, change(1), forSubClient(change(1), 1)])
})

describe('the chunk publisher', () => {
  const input = client(packet('player_auth_input', { position: { x: 800 } }))
  const teleport = packet('move_player', { runtime_id: 1, position: { x: 800 } })
  flagsIfWhole(
    'chunks with no update',
    [START, chunk(0, 0), SPAWN, chunk(1, 0)],
    ['3 session.no_publisher_update', 'frame 2'],
  )
  flagsIfWhole(
    'the first chunk that is far away',
    [START, publish(0, 64), chunk(50, 0), chunk(51, 0)],
    ['3 session.chunk_out_of_range', '(50, 0)'],
  )
  allows('an update after the first chunks', [START, chunk(0, 0), publish(0, 64), SPAWN])
  allows('empty chunks with no update', [START, levelChunk(0, 0, 0, column(0)), SPAWN])
  allows('a corner, and a margin', [START, publish(0, 64), chunk(-6, 6)])
  allows('a chunk near a player who walked', [START, publish(0, 64), input, chunk(50, 0)])
  allows('a chunk near a player who was teleported', [START, publish(0, 64), teleport, chunk(50, 0)])
  allows('a chunk in flight after a move', [START, publish(800, 64), publish(0, 64), publish(0, 64), chunk(50, 0)])
})

describe('the shape of a chunk', () => {
  const tall = levelChunk(0, 0, 25, column(25))
  const bordered = levelChunk(0, 0, 0, column(0, 1, '01 23'))
  const heights = packet('dimension_data', {
    definitions: [{ id: 'minecraft:overworld', max_height: 336, min_height: -64 }],
  })
  flagsIfWhole('25 sub-chunks in the overworld', [START, tall], ['session.chunk_height', '(0, 20, 0)', '-4 to 19'])
  flags(
    'a sub-chunk above the world',
    [START, requested(0, 0), subChunks(0, 0, [20, 1, stone(20)])],
    '3 session.chunk_height',
  )
  flags('border blocks', [START, bordered], 'session.border_blocks')
  allows('a world that was made higher', [heights, START, levelChunk(0, 0, 25, bytes(column(25, 1, 'ff00')))])
  allows('25 biomes', [START, levelChunk(0, 0, 1, column(1, 1, 'ff00'))])
  allows('air above the world', [START, requested(0, 0), subChunks(0, 0, [20, 6, bytes()])])
  allows('border blocks in Education', [start(766, { edu_features_enabled: true }), bordered])
})

describe('biomes', () => {
  const withBiome = (id: number) => levelChunk(0, 0, 0, column(0, id))
  const defined = packet(
    'biome_definition_list',
    { biome_definitions: [{ biome_id: 500 }], string_list: ['my:fen'] },
    898,
  )
  flagsIfWhole('an id that does not exist', [START, withBiome(120)], ['session.unknown_biome', 'biome 120'])
  allows('the latest ids, and custom ones', [START, withBiome(192), withBiome(30_000)])
  allows('one that the server defined', [start(898), defined, withBiome(500)], 898)
  test('allows any after a list that could not be read', () => {
    expect(play([start(898), defined.subarray(0, 9), withBiome(500)], 898)).toEqual([
      expect.stringContaining('game.short'),
    ])
  })
})

describe('the blob cache', () => {
  // Mojang's documentation gives this blob's hash.
  const [ID, BLOB] = [13304731967790798388n, Buffer.from('Hello_World_This_Is_A_Data_Blob!')]
  const cached = (count: number, ...ids: bigint[]) => levelChunk(0, 0, count, bytes('00'), ids)
  const cacheStatus = (enabled: boolean) => client(packet('client_cache_status', { enabled }))
  const lists = (missing: bigint[], have: bigint[]) =>
    client(
      packet('client_cache_blob_status', {
        misses: missing.length,
        haves: have.length,
        missing: missing.map(String),
        have: have.map(String),
      }),
    )
  const JOINED = [loggingIn(), START]

  flags('no blob for the biomes', [cached(2, 1n, 2n)], ['session.blob_count', 'has 2 blobs and needs 3'])
  flags('two blobs in request mode', [cached(-1, 1n, 2n)], 'needs 1')
  flagsIfWhole(
    'a cache that was declined',
    [cacheStatus(false), cached(0, 1n)],
    ['2 session.cache_disabled', 'frame 1'],
  )
  allows('the right counts', [cacheStatus(true), cached(2, 1n, 2n, 3n), cached(-1, 1n)])

  flags('another hash', [blobResponse([ID + 1n, BLOB])], ['session.blob_hash', `has the hash ${ID}`])
  allows('another hash before 1.18.30, as WaterdogPE sends it', [blobResponse([ID + 1n, BLOB])], 486)
  flagsIfWhole(
    'a blob that the client has',
    [...JOINED, lists([], [ID]), blobResponse([ID, BLOB])],
    '4 session.blob_not_asked',
  )
  flagsIfWhole('a blob that no chunk named', [...JOINED, blobResponse([ID, BLOB])], '3 session.blob_not_asked')
  allows('a blob that was asked for, and an empty response', [
    ...JOINED,
    lists([ID], []),
    blobResponse([ID, BLOB]),
    blobResponse(),
  ])

  // A sub-chunk with no layers, and its hash as Python's xxhash gives it.
  const [AIR_ID, AIR] = [5908083164086853007n, bytes('090000')]
  const ahead = [...JOINED, cached(1, AIR_ID, 2n), blobResponse([AIR_ID, AIR])]
  flags(
    'a blob sent ahead, at the end',
    [...ahead, client(packet('set_local_player_as_initialized'))],
    ['5 session.blob_not_asked', 'frame 4'],
  )
  allows('a blob whose request turns out to be in a gap', [...ahead, 'gap'])
})

describe('sub-chunk requests', () => {
  const answer = (x: number) => subChunks(x, 0, [0, 1, stone(0)])
  flagsIfWhole(
    'sub-chunks of another column',
    [START, requested(0, 0), answer(1)],
    ['3 session.sub_chunk_without_chunk', '(1, 0)'],
  )
  flags('sub-chunks of a whole column', [START, chunk(0, 0), answer(0)], 'session.sub_chunk_without_chunk')
  flags(
    'block entities in request mode',
    [requested(0, 0, bytes('00', nbt({ id: 'Chest' })))],
    'session.early_block_entities',
  )
  allows('entries that nobody asked for', [START, requested(1, 0), answer(1)])
  allows('a request with no answer, and a column that is not found', [
    START,
    client(packet('subchunk_request')),
    subChunks(5, 5, [0, 2, bytes()]),
  ])
})
