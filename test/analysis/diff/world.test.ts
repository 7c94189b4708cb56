import { describe, expect, it } from 'vitest'
import { diff } from '../../../src/index.ts'
import { serverCapture } from '../../helpers/game-capture.ts'
import {
  biomes,
  blobResponse,
  HASHES,
  hashedStart,
  levelChunk,
  storage,
  subChunk,
  subChunks,
} from '../../helpers/game-packets.ts'
import { packet } from '../../helpers/packet.ts'
import { bytes } from '../../protocols/game/harness.ts'

let files = 0
const capture = (packets: Buffer[]) => serverCapture(`world-${files++}`, [hashedStart(), ...packets])
const compare = (a: Buffer[], b: Buffer[], options = {}) =>
  diff(capture(a), capture(b), { unordered: ['chunks'], ...options })

/** Stone, with air in one cell. A cell is `x << 8 | z << 4 | y`. */
const stone = (y: number, hole = -1) =>
  subChunk(
    y,
    storage(1, [HASHES.stone, HASHES.air], (cell) => Number(cell === hole)),
  )
const chunk = (x: number, blocks = stone(-4)) => levelChunk(x, 0, 1, bytes(blocks, biomes(1), '00'))
const HOLE = '1 sub-chunk differs: (1, -4, 0), block (17, -62, 3): stone → air'

describe('the world, compared by place', () => {
  it('is the same however the sub-chunks were grouped', async () => {
    const together = [subChunks(1, 0, [-4, 1, stone(-4)], [-3, 1, stone(-3)])]
    const apart = (hole: number) => [subChunks(1, 0, [-3, 1, stone(-3)]), subChunks(1, 0, [-4, 1, stone(-4, hole)])]
    expect((await compare(together, apart(-1))).status).toBe('pass')
    expect((await compare(together, apart(0x132))).changes).toEqual([HOLE])
  })

  it('is the same in blobs as in the packet', async () => {
    const cached = (blocks: Buffer) => [
      levelChunk(1, 0, 1, bytes('00'), [5n, 6n]),
      blobResponse([6n, biomes(1)]),
      blobResponse([5n, blocks]),
    ]
    expect((await compare([chunk(1)], cached(stone(-4)))).status).toBe('pass')
    expect((await compare([chunk(1)], cached(stone(-4, 0x132)))).changes).toEqual([HOLE])
  })

  it('compares a blob that the client had by its id', async () => {
    const announced = (id: bigint) => [levelChunk(1, 0, 1, bytes('00'), [id, 6n])]
    expect((await compare(announced(5n), [...announced(5n), blobResponse([5n, stone(-4)])])).status).toBe('pass')
    expect((await compare(announced(5n), announced(7n))).differences).toMatchObject([{ fields: [{ path: 'blob_id' }] }])
  })

  it('is the same with another palette', async () => {
    const swapped = subChunk(
      -4,
      storage(1, [HASHES.air, HASHES.stone], () => 1),
    )
    expect((await compare([chunk(1)], [chunk(1, swapped)])).status).toBe('pass')
  })

  it('counts the places that only one run reached, and allows as many as the rule says', async () => {
    const [a, b] = [
      [0, 1, 2],
      [3, 1, 0],
    ].map((order) => order.map((x) => chunk(x)))
    expect((await compare(a, b, { unmatched_places: 1 })).changes).toEqual([
      '1 chunk only in A: (2, 0)',
      '1 chunk only in B: (3, 0)',
    ])
    const { status, notes } = await compare(a, b, { unmatched_places: 2 })
    expect([status, notes]).toEqual([
      'pass',
      expect.arrayContaining([expect.stringContaining('2 in only one (2 are allowed)')]),
    ])
  })

  it('lets no allowance hide that chunks or sub-chunks no longer come', async () => {
    const chunks = [0, 1, 2, 3].map((x) => chunk(x))
    const answers = [4, 5, 6, 7].map((x) => subChunks(x, 0, [-4, 1, stone(-4)]))
    const requested = [levelChunk(4, 0, -1, bytes(biomes(1), '00'))]
    const changes = async (a: Buffer[], b: Buffer[]) => (await compare(a, b, { unmatched_places: 100 })).changes
    expect(await changes(chunks, [])).toEqual(['level_chunk no longer comes (4 → 0)'])
    expect(await changes(requested, [...requested, ...answers])).toEqual(['subchunk is new (0 → 4)'])
    expect(await changes(chunks, chunks.slice(3))).toEqual([])
  })

  it('does not take a blank that makes the client drop a chunk for a changed chunk', async () => {
    const blank = levelChunk(1, 0, 0, bytes('00'))
    expect((await compare([blank], [chunk(1)], { unmatched_places: 2 })).status).toBe('pass')
    expect((await compare([blank], [chunk(1)])).status).toBe('fail')
  })

  it('counts a chunk that is sent again, unless chunks may repeat', async () => {
    expect((await compare([chunk(1)], [chunk(1), chunk(1)])).status).toBe('fail')
    expect((await compare([chunk(1)], [chunk(1), chunk(1)], { repeated: ['chunks'] })).status).toBe('pass')
  })

  it('passes over a block that the server had set before it sent the chunk, and over no other', async () => {
    const dug = packet('update_block', { position: { x: 17, y: -62, z: 3 }, block_runtime_id: HASHES.air | 0 })
    expect((await compare([chunk(1), dug], [dug, chunk(1, stone(-4, 0x132))])).status).toBe('pass')
    expect((await compare([chunk(1), dug], [dug, chunk(1, stone(-4, 0x133))])).changes).toEqual([
      HOLE.replace('-62', '-61'),
    ])
  })

  it('passes over a few blocks that grew unseen, where the server is seen to grow them by chance', async () => {
    const [dirt, grass] = [-2108756090, -567203660]
    const soil = (grown: number, other = grass) =>
      chunk(
        1,
        subChunk(
          -4,
          storage(1, [dirt, other], (cell) => Number(cell < grown)),
        ),
      )
    const elsewhere = packet('update_block', { position: { x: 500, y: 0, z: 0 }, block_runtime_id: dirt })
    const against = async (other: Buffer, shape = ['update_block']) =>
      (await compare([soil(0), elsewhere], [other, elsewhere], { shape })).changes
    expect(await against(soil(2))).toEqual([])
    expect(await against(soil(2), [])).toEqual([expect.stringContaining('dirt → grass_block')])
    expect(await against(soil(9))).toHaveLength(1)
    expect(await against(soil(1, HASHES.stone))).toEqual([expect.stringContaining('dirt → stone')])
  })

  it('is left to the packets where a rule leaves out their payloads', async () => {
    const options = { ignore: ['level_chunk.payload'] }
    expect((await compare([chunk(1), chunk(2)], [chunk(2), chunk(1, stone(-4, 5))], options)).status).toBe('pass')
  })
})
