import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { expect, onTestFinished, test } from 'vitest'
import { overviewOf } from '../../../src/analysis/blocks/answers.ts'
import { parsePosition, BlockQuery, type BlockPosition } from '../../../src/analysis/blocks/question.ts'
import { Worlds } from '../../../src/analysis/blocks/worlds.ts'
import { ByteSpool } from '../../../src/input/files/byte-spool.ts'
import { bedshark, records } from '../../helpers/cli.ts'
import { serverCapture } from '../../helpers/game-capture.ts'
import {
  biomes,
  blobResponse,
  hashedStart,
  HASHES,
  levelChunk,
  nbt,
  packet,
  position,
  session,
  storage,
  subChunk,
  subChunks,
  updateBlock,
} from '../../helpers/game-packets.ts'
import { bytes } from '../../protocols/game/harness.ts'

const { air, stone, oakLog, candle } = HASHES
/** A floor of stone, with a log at x 1, y 2, z 3 and a candle in layer 1 beside it. */
const ground = subChunk(
  -4,
  storage(2, [air, stone, oakLog], (cell) => (cell === 0x132 ? 2 : cell % 16 === 0 ? 1 : 0)),
  storage(1, [air, candle], (cell) => Number(cell === 0x132)),
)
const sign = { id: 'Sign', x: -15, y: -62, z: -13 }
const inline = (x: number, z: number) =>
  levelChunk(x, z, 1, bytes(ground, biomes(2), '00', x === -1 && z === -1 ? nbt(sign) : ''))
const ask = (capture: string, ...positions: string[]) =>
  records('blocks', capture, ...positions.flatMap((at) => ['--at', at]))

test('gives each layer at a position, and applies later updates', () => {
  const capture = serverCapture('updates', [
    hashedStart(),
    inline(-1, -1),
    updateBlock(-15, -62, -13, stone),
    updateBlock(40, 0, 0, stone),
  ])
  const [chunk, update] = records(capture, '-Y', 'level_chunk || update_block').map(({ frame }) => frame)
  const place = { x: -15, y: -62, z: -13, biome: 'desert', connection: 1 }
  expect(records('blocks', capture, '--at', '-15,-62,-13', '-c', `${chunk}`)).toMatchObject([
    { ...place, layer: 0, name: 'minecraft:oak_log', states: { pillar_axis: 'y' }, block_entity: sign, frame: chunk },
    { ...place, layer: 1, name: 'minecraft:candle', block_entity: null, frame: chunk },
  ])
  expect(ask(capture, '-15,-62,-13', '-1,100,-1', '40,0,0')).toMatchObject([
    { layer: 0, name: 'minecraft:stone', block_entity: null, frame: update },
    { layer: 1, name: 'minecraft:candle' },
    { y: 100, name: 'minecraft:air', frame: chunk },
    { x: 40, name: null, frame: null, unknown: 'the capture holds no chunk there' },
  ])
})

test('follows blobs and requested sub-chunks, and says what it has not seen', () => {
  const capture = serverCapture('modes', [
    hashedStart(),
    levelChunk(5, 5, 1, bytes('00'), [1n, 2n]),
    blobResponse([1n, ground], [2n, biomes(21)]),
    levelChunk(0, 0, 2, bytes('00'), [1n, 3n, 2n]),
    levelChunk(1, 0, -1, bytes(biomes(1), '00')),
    subChunks(1, 0, [-4, 1, ground]),
  ])
  expect(ask(capture, '0,-64,0', '0,-48,0', '16,-64,0', '16,-48,0')).toMatchObject([
    { name: 'minecraft:stone', biome: 'jungle' },
    { name: null, unknown: expect.stringContaining('blob is not in the capture') },
    { name: 'minecraft:stone', biome: 'plains' },
    { name: null, unknown: 'its sub-chunk was not sent' },
  ])
})

test('a change of dimension drops the chunks, also one that comes late', () => {
  const capture = serverCapture('dimension', [
    hashedStart(),
    inline(0, 0),
    packet(766, 'change_dimension', { dimension: '02' }),
    inline(1, 1),
  ])
  expect(records('blocks', capture)).toMatchObject([{ dimension: 'nether', chunks: [], blocks: [] }])
})

test('every chunk outside the published radius is left out, until it is sent again within it', () => {
  const view = (x: number) =>
    packet(766, 'network_chunk_publisher_update', { coordinates: position(x, 0, 0), radius: '20' })
  const login = [hashedStart(), view(0), inline(0, 0), inline(100, 0), inline(101, 0), view(1600), inline(100, 0)]
  const capture = serverCapture('dropped', login)
  expect(records('blocks', capture)[0].chunks.map(({ x }: BlockPosition) => x)).toEqual([0, 100])
  expect(ask(capture, '1616,-64,0')).toMatchObject([
    { name: null, unknown: expect.stringContaining('the client drops') },
  ])
})

test('draws a hole, and counts blocks', () => {
  const view = packet(766, 'network_chunk_publisher_update', { coordinates: position(8, 0, 8), radius: '20' })
  const whole = [
    [-1, -1],
    [0, -1],
    [1, -1],
    [-1, 0],
    [0, 0],
    [-1, 1],
  ].map(([x, z]) => inline(x, z))
  const others = [levelChunk(0, 1, -1, bytes(biomes(1), '00')), levelChunk(1, 1, 1, bytes('2a'))]
  const { stdout, status } = bedshark([
    'blocks',
    serverCapture('hole', [hashedStart(), view, ...whole, ...others, updateBlock(0, -64, 0, oakLog)]),
  ])
  expect(stdout).toContain('z -1  # # #\nz  0  # # .\nz  1  # + !\n')
  expect(stdout).toMatch(/1,535 +minecraft:stone\n +7 +minecraft:oak_log\n +6 +minecraft:candle\n$/)
  expect(status).toBe(0)
})

test('the limit is on what is held, and --at holds only its own chunk', () => {
  const feed = (positions: BlockPosition[], placeOf: (step: number) => number) => () => {
    const worlds = new Worlds(new BlockQuery(positions), new ByteSpool(), 4000)
    const { keep } = session(766)
    for (let step = 0; step < 60; step++) worlds.see(keep(inline(placeOf(step), 0)))
  }
  expect(feed([], (step) => step)).toThrow('more than the limit')
  expect(feed([], (step) => step % 3)).not.toThrow()
  expect(feed([{ x: 0, y: 0, z: 0 }], (step) => step)).not.toThrow()
})

test('the blocks of a large world are not kept in memory', () => {
  setFlagsFromString('--expose-gc')
  const collectGarbage = runInNewContext('gc')
  const memory = () => {
    // The second collection waits until the buffers that the first one found have been freed.
    collectGarbage()
    collectGarbage()
    const { heapUsed, arrayBuffers } = process.memoryUsage()
    return heapUsed + arrayBuffers
  }
  const spool = new ByteSpool()
  onTestFinished(() => spool.close())
  const worlds = new Worlds(new BlockQuery([]), spool)
  const layer = storage(16, [stone, oakLog], (cell) => Number(cell === 0))
  const payload = bytes(...[-4, -3, -2, -1].map((y) => subChunk(y, layer)), biomes(2), '00')
  const start = hashedStart()
  const feed = (from: number, to: number) => {
    for (let x = from; x < to; x++) {
      // A session keeps all its records, so each chunk gets its own.
      const { keep } = session(766)
      keep(start)
      worlds.see(keep(levelChunk(x, 0, 4, payload)))
    }
  }
  feed(0, 20)
  const before = memory()
  // These chunks hold 10 MB of blocks.
  feed(20, 320)
  expect(memory() - before).toBeLessThan(2e6)
  expect(overviewOf(worlds.all()[0]).blocks).toEqual([
    { name: 'minecraft:stone', count: 320 * 4 * 4095 },
    { name: 'minecraft:oak_log', count: 320 * 4 },
  ])
})

test('an update that comes before the blob replaces the block entity in it', () => {
  const start = [hashedStart(), levelChunk(-1, -1, 1, bytes('00'), [1n, 2n])]
  const blobs = blobResponse([1n, bytes(ground, nbt(sign))], [2n, biomes(2)])
  const entityAfter = (name: string, ...packets: Buffer[]) =>
    ask(serverCapture(name, [...start, ...packets]), '-15,-62,-13')[0].block_entity
  expect(entityAfter('blob-entity', blobs)).toEqual(sign)
  expect(entityAfter('early-update', updateBlock(-15, -62, -13, stone), blobs)).toBeNull()
})

test('a capture without a world is trouble', () => {
  const { status, stderr } = bedshark(['blocks', serverCapture('empty', [])])
  expect([status, stderr]).toEqual([2, expect.stringContaining('holds no world')])
})

test('takes a position as people paste it, and refuses what is none', () => {
  for (const text of ['-2,64,3', ' (-1.5, 64.62, 3) ', '-2 64 +3'])
    expect(parsePosition(text)).toEqual({ x: -2, y: 64, z: 3 })
  for (const text of ['1,2', '1,,2', '1,2,z', '1,2,3,4', '1,2,99999999999'])
    expect(() => parsePosition(text)).toThrow('three coordinates')
})

test.each([
  ['are cut', bytes('05 0000'), null],
  ['make no sense', bytes('0f 00'), null],
  ['are as in a saved world', bytes('00 02000000 00'), 'desert'],
])('a chunk whose biomes %s still gives its blocks, and the air above them', (_, rest, biome) => {
  const capture = serverCapture('biome-fault', [hashedStart(), levelChunk(0, 0, 1, bytes(ground, rest))])
  expect(ask(capture, '0,-64,0', '0,100,0')).toMatchObject([
    { name: 'minecraft:stone', biome },
    { name: 'minecraft:air' },
  ])
})
