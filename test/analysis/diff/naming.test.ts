import { describe, expect, it } from 'vitest'
import { bedshark, parseLines, scratch } from '../../helpers/cli.ts'
import { serverCapture } from '../../helpers/game-capture.ts'
import {
  biomes,
  blobResponse,
  HASHES,
  hashedStart,
  levelChunk,
  nbt,
  storage,
  subChunk,
  subChunks,
} from '../../helpers/game-packets.ts'
import { bytes } from '../../protocols/game/harness.ts'
import { baseline, diff, ndjson, packet } from './harness.ts'

let files = 0
const capture = (...packets: Buffer[]) => serverCapture(`chunks-${files++}`, [hashedStart(), ...packets])

/** Stone, but for air in the cells that `isHole` picks. A cell is `x << 8 | z << 4 | y`. */
const stone = (isHole: (cell: number) => boolean = () => false) =>
  subChunk(
    -4,
    storage(1, [HASHES.stone, HASHES.air], (cell) => Number(isHole(cell))),
  )
const holed = stone((cell) => cell === 0x132)
const chunk = (x: number, blocks: Buffer, ...entities: object[]) =>
  levelChunk(x, 0, 1, bytes(blocks, biomes(1), '00', ...entities.map(nbt)))

describe('a changed chunk', () => {
  const [whole, broken] = [capture(chunk(1, stone())), capture(chunk(1, holed))]

  it('is named, with the blocks that differ', () => {
    const { stdout } = bedshark(['diff', whole, broken])
    expect(stdout).toMatch(/level_chunk \(1, 0\)\n +block \(17, -62, 3\): stone → air\n/)
  })

  it.each([
    ['a subchunk', (blocks: Buffer) => [subChunks(1, 0, [-4, 1, blocks])]],
    ['a blob', (blocks: Buffer) => [levelChunk(1, 0, 1, bytes('00'), [5n, 6n]), blobResponse([5n, blocks])]],
  ])('has its blocks placed also in %s', (_, send) => {
    const parts = [{ label: 'block (17, -62, 3)', a: 'minecraft:stone', b: 'minecraft:air' }]
    expect(diff(capture(...send(stone())), capture(...send(holed))).found).toMatchObject([{ fields: [{ parts }] }])
  })

  it('is the same from a baseline, also from one that has no content', () => {
    const lines = parseLines(bedshark([whole, '--ndjson']).stdout)
    expect(diff(scratch('new', ndjson(lines)), broken).found).toEqual(diff(whole, broken).found)
    const old = scratch('old', ndjson(lines.map((line) => ({ ...line, content: undefined }))))
    expect(diff(old, whole).status).toBe(0)
    expect(diff(old, broken).found).toEqual(diff(whole, broken).found)
  })

  it('lists the first blocks, and counts all', () => {
    const [{ parts, part_count }] = diff(
      whole,
      capture(
        chunk(
          1,
          stone(() => true),
        ),
      ),
    ).found[0].fields
    expect([parts.length, part_count]).toEqual([100, 4096])
  })

  it('differs by the tags of its block entities, and by their order only with --strict', () => {
    const [chest, sign] = [
      { x: 1, y: 2, z: 3, Count: 5 },
      { x: 4, y: 2, z: 3 },
    ]
    const first = capture(chunk(0, stone(), chest, sign))
    const reordered = capture(chunk(0, stone(), sign, { Count: 5, z: 3, y: 2, x: 1 }))
    expect([diff(first, reordered).status, diff(first, reordered, '--strict').status]).toEqual([0, 1])
    expect(diff(first, capture(chunk(0, stone(), { ...chest, Count: true }, sign))).found[0].fields[0].parts).toEqual([
      { label: 'block entity (1, 2, 3).Count (NBT type)', a: 'int', b: 'byte' },
      { label: 'block entity (1, 2, 3).Count', a: 5, b: 1 },
    ])
  })
})

it('noise in any order passes chunks in another order, and finds a broken one', () => {
  const run = (order: number[], broken?: number) =>
    capture(...order.map((x) => chunk(x, x === broken ? holed : stone())))
  const against = (other: string) => diff(run([0, 1, 2]), other, '--unordered', 'noise')
  expect(against(run([2, 0, 1])).status).toBe(0)
  expect(against(run([2, 0, 1], 1))).toMatchObject({ status: 1, found: [{ subject: '(1, 0)' }] })
})

it('names the item of a list and what an id stands for, and takes no name for a difference', () => {
  const itemstates = ['iron_sword', 'apple'].map((name, at) => ({ name: `minecraft:${name}`, runtime_id: at + 1 }))
  const start = packet('start_game', { itemstates })
  const sword = (network_id: number) => packet('mob_equipment', { runtime_entity_id: '7', item: { network_id } })
  const rule = (value: boolean) => packet('game_rules_changed', { rules: [{ name: 'pvp', value }] })
  const a = baseline('a', [start, sword(1), rule(true)])
  expect(
    diff(a, baseline('nameless', [packet('start_game'), sword(1), rule(true)]), '--ignore', 'start_game').status,
  ).toBe(0)
  const { stdout } = bedshark(['diff', a, baseline('b', [start, sword(2), rule(false)])])
  expect(stdout).toMatch(/mob_equipment entity 7\n +item.network_id: iron_sword → apple \(1 → 2\)\n/)
  expect(stdout).toContain('rules[pvp].value: true → false')
})
