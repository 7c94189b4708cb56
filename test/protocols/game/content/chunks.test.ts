import { describe, expect, test } from 'vitest'
import { createSummariser } from '../../../../src/output/text/summary.ts'
import {
  biomes,
  blobResponse,
  HASHES,
  levelChunk,
  nbt,
  session,
  sized,
  storage,
  subChunk,
  subChunks,
} from '../../../helpers/game-packets.ts'
import { packet } from '../../../helpers/packet.ts'
import { bytes, codes } from '../harness.ts'

const { air, stone, oakLog } = HASHES
const ground = subChunk(
  -4,
  storage(2, [air, stone, oakLog], (cell) => cell % 3),
)
const chest = nbt({ id: 'Chest', x: 17, y: -60, z: 2 })
const inline = bytes(ground, subChunk(-3), biomes(2), '00', chest)
const send = (packet: Buffer, protocol = 766) => session(protocol).send(packet)
const messages = (record) => record.problems.map(({ message }) => message)

test('an inline chunk has its sub-chunks, biomes and block entities', () => {
  const record = session(766).keep(levelChunk(1, 0, 2, inline))
  const palette = [
    { id: air, name: 'minecraft:air', states: {} },
    { id: stone, name: 'minecraft:stone', states: {} },
    { id: oakLog, name: 'minecraft:oak_log', states: { pillar_axis: 'y' } },
  ]
  expect(record.content()!.object()).toEqual({
    dimension: 'overworld',
    mode: 'inline',
    sub_chunks: [
      { x: 1, y: -4, z: 0, version: 9, layers: [{ bits: 2, palette }] },
      { x: 1, y: -3, z: 0, version: 9, layers: [] },
    ],
    biomes: [{ x: 1, y: -4, z: 0, repeats: 23, bits: 0, palette: [{ id: 2, name: 'desert' }] }],
    block_entities: [{ id: 'Chest', x: 17, y: -60, z: 2 }],
  })
  expect(record.fields()!.textOf('payload')).toBe(inline.toString('hex'))
  expect(record.problems()).toEqual([])
  expect(createSummariser()(record)).toBe(
    'chunk (1, 0), dimension 0, 2 sub-chunks (palette stone, oak_log), biome desert, 1 block entity',
  )
})

describe('biomes that are written in full for every height', () => {
  const river = storage(2, [1, 2, 7], (cell) => cell % 3)
  const column = (top: Buffer) => levelChunk(0, 0, 0, bytes(...Array(23).fill(river), top, '00'))
  const runsOf = (top: Buffer) => {
    const content = session(766).keep(column(top)).content()!
    return content
      .children(content.child('biomes'))
      .map((row) => [
        content.numberOf('y', row),
        content.numberOf('repeats', row),
        content.end(row) - content.start(row),
      ])
  }

  test('are one run if all are equal', () => {
    expect(runsOf(river)).toEqual([[-4, 23, 24 * river.length]])
  })

  test.each([
    [320, -64],
    [0, 0],
  ])('are read in a dimension that goes from %i to %i', (min_height, max_height) => {
    const game = session(766)
    game.send(packet('dimension_data', { definitions: [{ id: 'minecraft:overworld', min_height, max_height }] }))
    const content = game.keep(column(river)).content()!.object()
    expect(content.biomes).toMatchObject([{ repeats: 23, bits: 2 }])
  })

  test('are two runs if the last byte differs', () => {
    expect(runsOf(storage(2, [1, 2, 8], (cell) => cell % 3))).toEqual([
      [-4, 22, 23 * river.length],
      [19, 0, river.length],
    ])
  })

  test('are each checked', () => {
    const stray = storage(2, [1, 2, 7], (cell) => (cell === 4095 ? 3 : cell % 3))
    expect(messages(send(column(stray)))).toEqual([expect.stringContaining('biome storage 23: has the index 3')])
    expect(messages(send(levelChunk(0, 0, 0, bytes(...Array(24).fill(stray), '00'))))).toHaveLength(24)
  })
})

test('rows cover their own bytes, and counts come on request', () => {
  const record = session(766).keep(levelChunk(1, 0, 2, inline))
  const content = record.content(true)!
  const bytesOfFirst = (list: string) => {
    const [row] = content.children(content.child(list))
    return record.bytes.subarray(content.start(row), content.end(row))
  }
  expect(['sub_chunks', 'biomes', 'block_entities'].map(bytesOfFirst)).toEqual([ground, biomes(2), chest])
  const { sub_chunks } = content.object() as any
  expect(sub_chunks[0].layers[0].palette.map(({ count }) => count)).toEqual([1366, 1365, 1365])
})

test('before 1.18 biomes go by column, and old sub-chunk versions are passed over', () => {
  const named = storage(1, [{ name: 'minecraft:wool', states: { color: 'red' }, version: 1 }])
  const payload = bytes('01', named, '00', Buffer.alloc(6144), Buffer.alloc(256, 21), '00')
  const { content, problems } = send(bytes('3a 00 00 02 00', sized(payload)), 448)
  expect(problems).toEqual([])
  expect(content.sub_chunks).toEqual([
    {
      x: 0,
      y: 0,
      z: 0,
      version: 1,
      layers: [{ bits: 1, palette: [{ name: 'minecraft:wool', states: { color: 'red' } }] }],
    },
    { x: 0, y: 1, z: 0, version: 0 },
  ])
  expect(content.biomes).toEqual([{ x: 0, z: 0, palette: [{ id: 21, name: 'jungle' }] }])
})

test('a later version may send biomes by column too, also where they could pass for storages', () => {
  const { content, problems } = send(levelChunk(0, 0, 0, bytes(Buffer.alloc(256, 1), '00')))
  expect([content.biomes, problems]).toEqual([[{ x: 0, z: 0, palette: [{ id: 1, name: 'plains' }] }], []])
})

test('a subchunk packet has only the entries that hold something', () => {
  const heights = Buffer.from(Array.from({ length: 256 }, (_, column) => (column === 0x21 ? -1 : 5)))
  const none = Buffer.alloc(0)
  const { content, problems } = send(
    subChunks(3, -2, [-4, 1, bytes(ground, chest), heights], [-3, 6, none], [9, 2, none]),
  )
  expect(problems).toEqual([])
  expect(content.sub_chunks).toMatchObject([{ x: 3, y: -4, z: -2, height_map: { lowest: -1, highest: 5 } }])
  expect(content.sub_chunks[0].height_map.heights[2].slice(0, 3)).toEqual([5, -1, 5])
  expect(content.block_entities).toHaveLength(1)
})

describe('blobs', () => {
  const [first, second] = [2n ** 64n - 1n, 7n]

  test('are read as what they were announced as', () => {
    const { send } = session(766)
    const chunk = send(levelChunk(1, 0, 1, bytes('00'), [first, second]))
    expect(chunk.problems).toEqual([])
    expect(chunk.content.sub_chunks).toEqual([{ x: 1, y: -4, z: 0, blob_id: `${first}` }])
    const { content } = send(blobResponse([second, biomes(1)], [first, ground]))
    expect(content.sub_chunks).toMatchObject([{ x: 1, y: -4, z: 0, blob_id: `${first}`, version: 9 }])
    expect(content.biomes).toMatchObject([{ x: 1, blob_id: '7', palette: [{ name: 'plains' }] }])
    expect(messages(send(blobResponse([first, bytes('2a')])))).toEqual([
      `blob ${first}, sub-chunk (1, -4, 0): has the unknown version 42 (byte 12)`,
    ])
  })

  test('that nobody announced are no fault', () => {
    const { content, problems } = send(blobResponse([first, ground], [second, bytes('2a')]))
    expect(problems).toEqual([])
    expect(content).toMatchObject({ sub_chunks: [{ y: -4, version: 9 }], unknown_blobs: ['7'] })
  })
})

describe('faults', () => {
  test.each([1, 2, 3, 4, 5, 6, 8, 16])(
    'an index outside its palette is found at %i bits, in any place of a word',
    (bits) => {
      const size = Math.min(2 ** bits - 1, 300)
      const palette = Array.from({ length: size }, (_, id) => id)
      const check = (stray: number) =>
        send(
          subChunks(0, 0, [
            0,
            1,
            subChunk(
              0,
              storage(bits, palette, (cell) => (cell === stray ? size : size - 1)),
            ),
          ]),
        )
      expect(check(-1).problems).toEqual([])
      for (const cell of [...Array(Math.floor(32 / bits)).keys(), 4095]) {
        const at = `at x ${cell >> 8}, y ${cell % 16}, z ${(cell >> 4) % 16}`
        expect(check(cell).problems).toMatchObject([
          { code: 'payload.palette_index', message: expect.stringContaining(at) },
        ])
      }
    },
  )

  test('the padding after the last index is no index', () => {
    const layer = storage(3, [air, stone])
    layer[4 * 410] = 0xff
    expect(send(subChunks(0, 0, [0, 1, subChunk(0, layer)])).problems).toEqual([])
  })

  test.each([
    [
      'payload.sub_chunk_count',
      3,
      inline,
      'chunk (1, 0) says 3 sub-chunks and holds 2: sub-chunk 2 is missing (byte 1055)',
    ],
    [
      'payload.sub_chunk_count',
      1,
      inline,
      'chunk (1, 0) says 1 sub-chunk and holds 2: sub-chunk 1 is not counted (byte 1052)',
    ],
    [
      'payload.short',
      1,
      ground.subarray(0, 500),
      'chunk (1, 0), sub-chunk 0, layer 0: indexes needs 1024 bytes, 496 left (byte 12)',
    ],
    [
      'payload.invalid',
      1,
      bytes('0901fc0f'),
      'chunk (1, 0), sub-chunk 0, layer 0: has 7 bits for each index, which no storage has (byte 10)',
    ],
    [
      'payload.invalid',
      0,
      bytes(biomes(1), '00 05'),
      'chunk (1, 0), block entity 0: starts with the NBT tag type 5, not with a compound (byte 33)',
    ],
    ['payload.ends_early', 0, biomes(1), 'chunk (1, 0): ends before its border (byte 32)'],
    [
      'payload.ends_early',
      0,
      bytes('0102 ff 00'),
      'chunk (1, 0): has biomes for 2 sub-chunks, and its dimension is 24 high (byte 10)',
    ],
    ['payload.ends_early', 0, bytes('00'), 'chunk (1, 0), biomes: are missing before the border (byte 7)'],
    [
      'payload.biome_form',
      0,
      bytes('00 0a000000 00 01000000 00', chest),
      'chunk (1, 0), biomes: are written as in a saved world, with no network bit, for 2 sub-chunks (byte 7)',
    ],
    ['payload.spare', 0, bytes(biomes(1), '00 00', chest), 'chunk (1, 0): has a spare 0 after its border (byte 33)'],
  ])('%s, case %#', (code, count, payload, message) => {
    const record = send(levelChunk(1, 0, count, payload))
    expect(record.problems).toMatchObject([{ code, message, field: 'payload' }])
    expect(record.sha256).toBeUndefined()
  })

  test('a chunk in request mode may have no payload', () => {
    expect(send(levelChunk(1, 0, -1, bytes())).problems).toEqual([])
  })

  test('a payload of very many parts meets a limit', () => {
    const payload = bytes(biomes(1), '00', '0a0000'.repeat(110_000))
    expect(
      session(766)
        .keep(levelChunk(0, 0, 0, payload))
        .problems(),
    ).toMatchObject([{ code: 'limit.record' }])
  })

  test('whatever one byte of a payload is changed to, its content and summary can be made', () => {
    const named = storage(0, [{ name: 'a:b', states: { c: 1 } }])
    const whole = levelChunk(0, 0, 1, bytes(subChunk(-4, named, storage(0, [stone])), biomes(2), '00', chest))
    const summaryOf = createSummariser()
    for (let at = 7; at < whole.length; at++) {
      for (const byte of [0, 1, 2, 8, 9, 10, 0x7f, 0xff]) {
        const record = session(766).keep(Buffer.from(whole).fill(byte, at, at + 1))
        expect(record.content(true)!.object()).toHaveProperty('sub_chunks')
        expect(summaryOf(record)).toContain('chunk (0, 0)')
      }
    }
  })

  test('a payload that is cut anywhere has a problem, unless only whole block entities are gone', () => {
    const payload = bytes(subChunk(-4, storage(0, [stone])), biomes(2), '00', chest)
    for (let length = 0; length < payload.length; length++) {
      const isWhole = length === payload.length - chest.length
      expect(codes(send(levelChunk(0, 0, 1, payload.subarray(0, length)))), `${length}`).toHaveLength(isWhole ? 0 : 1)
    }
  })
})

test('a token in a block entity is not given away', () => {
  const token = `eyJ${'a'.repeat(30)}.${'b'.repeat(20)}.${'c'.repeat(50)}`
  const record = send(levelChunk(0, 0, 0, bytes(biomes(1), '00', nbt({ Text: token }))))
  expect(record.fields.payload).toBe('[masked]')
  expect(JSON.stringify(record)).not.toContain('eyJ')
})
