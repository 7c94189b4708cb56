// Chunks, names, `blocks` and `extract`, against what a Dragonfly server logged and what Mojang's server sent.
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { PNG } from 'pngjs'
import { describe, expect, test } from 'vitest'
import { BlockQuery } from '../../src/analysis/blocks/question.ts'
import { Worlds } from '../../src/analysis/blocks/worlds.ts'
import { ByteSpool } from '../../src/input/files/byte-spool.ts'
import { CaptureReading } from '../../src/input/files/capture-reading.ts'
import { openInput } from '../../src/input/files/input.ts'
import { namesByHash, namesByIndex } from '../../src/protocols/game/names/block-names.ts'
import { bedshark, parseLines, records, scratch, shared } from '../helpers/cli.ts'

const sha256 = (bytes: Buffer) => createHash('sha256').update(bytes).digest('hex')
const atFlags = (positions) => positions.flatMap(({ x, y, z }) => ['--at', `${x},${y},${z}`])
const samePlace = (a, b) => a.x === b.x && a.y === b.y && a.z === b.z && (a.layer ?? 0) === (b.layer ?? 0)
/** The server logged some NBT bytes as booleans, and some as numbers. */
const bytesAsNumbers = (states) =>
  Object.fromEntries(Object.entries(states).map(([key, value]) => [key, typeof value === 'boolean' ? +value : value]))
const holding = (value, key): any[] =>
  typeof value !== 'object' || value === null
    ? []
    : [...(key in value ? [value] : []), ...Object.values(value).flatMap((inner) => holding(inner, key))]

describe.each(['plain', 'hashes', '766', 'nethernet-http'])('Dragonfly %s', (name) => {
  const capture = shared(`captures/dragonfly/${name}.pcap`)
  const truth = JSON.parse(readFileSync(shared(`captures/dragonfly/${name}.json`), 'utf8'))
  const idOf = (block) => (truth.block_ids === 'indexes' ? block.index : block.hash)
  const blocks = (positions, ...flags) => records('blocks', capture, ...atFlags(positions), ...flags)
  const all = records(capture, '--layer', 'game')
  const alices = all.filter(({ connection }) => connection === 1)
  const beforeUpdates = ['-c', String(alices.find((record) => record.name === 'update_block').frame - 1)]

  test('no payload has a problem', () => {
    expect(all.flatMap(({ problems }) => problems).filter(({ code }) => code.startsWith('payload.'))).toEqual([])
  })

  test('every block, with its states and block entity, and the last update of each position', () => {
    const wanted = [...truth.blocks, ...truth.flat_layers, ...truth.block_updates]
    const found = blocks(wanted, '--connection', '1')
    for (const block of wanted) {
      const { name, states, ...last } = wanted.findLast((other) => samePlace(other, block))
      const answer = found.find((other) => samePlace(other, block))
      expect(answer).toMatchObject({ name, id: idOf(last) })
      expect(bytesAsNumbers(answer.states)).toEqual(bytesAsNumbers(states))
      expect(answer.block_entity === null).toBe(last.block_entity === undefined)
    }
  })

  test('biomes', () => {
    const found = blocks([...truth.biomes, { x: 20, y: -60, z: -5 }], '--connection', '1')
    expect(found.map(({ biome, biome_id }) => [biome, biome_id])).toEqual(
      [...truth.biomes, truth.biome_elsewhere].map(({ name, id }) => [name, id]),
    )
  })

  test('the 4,096 ids of each sub-chunk', async () => {
    const worlds = new Worlds(new BlockQuery([]), new ByteSpool())
    const options = { frameLimit: Number(beforeUpdates[1]) }
    const steps = new CaptureReading(openInput(capture), options, (record) => worlds.see(record)).steps()
    while (!(await steps.next()).done);
    for (const { x, y, z, sha256: digest } of truth.sub_chunks) {
      const chunk = worlds.byConnection.get(1)!.chunk({ x, z })!
      const ids = Int32Array.from({ length: 4096 }, (_, cell) => {
        const position = { x: 16 * x + (cell >> 8), y: 16 * y + (cell & 15), z: 16 * z + ((cell >> 4) & 15) }
        return (chunk.block(position, 0) as any).entry
      })
      expect(sha256(Buffer.from(ids.buffer)), `${x}, ${y}, ${z}`).toBe(digest)
    }
  })

  test('items and entities', () => {
    const items = holding(
      alices.map(({ fields }) => fields),
      'network_id_name',
    )
    for (const { network_id, name } of truth.items) {
      expect(
        new Set(items.filter((item) => item.network_id === network_id).map((item) => item.network_id_name)),
      ).toEqual(new Set([name]))
    }
    for (const { runtime_id, type } of truth.entities) {
      const name = type === 'minecraft:player' ? 'Bob' : type
      const [byId, byName] = [runtime_id, `"${name}"`].map((value) =>
        records(capture, '-Y', `player == "Alice" && entity == ${value}`),
      )
      expect(byId.map((record) => record.name).join()).toMatch(/\badd_(\w+_)?(entity|player)\b/)
      expect(byId.filter((record) => record.name !== 'player_list')).toEqual(
        byName.filter((record) => record.name !== 'player_list'),
      )
    }
    const removed = truth.entities.find(({ runtime_id }) => runtime_id === truth.entity_removed)
    expect(alices.find((record) => record.name === 'remove_entity').fields.entity_id_self_name).toBe(removed.type)
  })

  test('the pack, skins, capes and form', () => {
    const files = records('extract', capture, '-o', scratch(name))
    const read = (kind, label = '') => readFileSync(files.find(({ file }) => file.includes(`${kind}-${label}`)).file)
    expect(sha256(read('pack'))).toBe(truth.resource_pack.sha256)
    expect(JSON.parse(String(read('form')))).toEqual(truth.form)
    for (const player of truth.players) {
      for (const kind of ['skin', 'cape']) {
        const { width, height, data } = PNG.sync.read(read(kind, `${player.name}.png`))
        expect({ width, height, sha256: sha256(data) }).toEqual(player[kind])
      }
    }
  })
})

test.each([766, 2169])("every state of Dragonfly's palette for %i", (protocol) => {
  const lines = parseLines(String(gunzipSync(readFileSync(shared(`captures/dragonfly/palette-${protocol}.ndjson.gz`)))))
  const [byIndex, byHash] = [namesByIndex(protocol, []), namesByHash([])]
  const text = (name, states) => `${name} ${JSON.stringify(states)}`
  const wrong = lines.filter(([index, hash, name, states]) =>
    [byIndex(index), ...(protocol === 766 ? [] : [byHash(hash)])].some(
      (block) =>
        text(block?.name, block?.states) !==
        text(
          name,
          Object.entries(states).sort(([a], [b]) => (a < b ? -1 : 1)),
        ),
    ),
  )
  expect(lines.length).toBeGreaterThan(14_000)
  expect(wrong).toEqual([])
})

const known = JSON.parse(readFileSync(shared('vectors/mojang/chunks/known.json'), 'utf8'))

test.each(Object.keys(known))("Mojang's chunks of %s parse to the end, with the known counts", (version) => {
  const { packets, first_subchunk_of_packet: place, blocks } = known[version]
  const file = shared(`vectors/mojang/chunks/${version}.batch`)
  const found = records(
    'decode',
    '--file',
    file,
    '--as',
    'batch',
    '--game-version',
    version,
    '--layer',
    'game',
    '--full',
  )
  expect(found).toHaveLength(packets.length)
  expect(found.flatMap(({ problems }) => problems)).toEqual([])
  expect(found.filter(({ content }) => content === undefined || content.unknown_blobs)).toEqual([])
  const { palette } = found[place].content.sub_chunks[0].layers[0]
  const counts = Object.entries(blocks).map(([label, count]) => [Number(/-?\d+(?=\))/.exec(label)), count])
  expect(Object.fromEntries(palette.filter(({ count }) => count > 0).map(({ id, count }) => [id, count]))).toEqual(
    Object.fromEntries(counts),
  )
})

test("every block id of Mojang's creative content has a name", () => {
  const file = shared('captures/public/packets-898/creative_content.bin')
  const [{ fields }] = records('decode', '--file', file, '--as', 'packet', '--game-version', '898')
  const blocks = holding(fields, 'block_runtime_id').filter((item) => item.block_runtime_id !== 0)
  expect(blocks.length).toBeGreaterThanOrEqual(910)
  expect(blocks.filter((item) => item.block_runtime_id_name === undefined)).toEqual([])
})

test('check names the chunk that says one sub-chunk too many', () => {
  const { status, stdout } = bedshark(['check', shared('cases/sessions/bug-chunk.pcap')])
  expect(stdout).toContain('chunk (1, 0) says 5 sub-chunks and holds 4')
  expect(status).toBe(1)
})
