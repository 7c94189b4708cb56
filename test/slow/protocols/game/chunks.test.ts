// Chunks that prismarine-chunk writes, which shares no code with bedshark's reader.
import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { blocksAt } from '../../../../src/analysis/blocks/answers.ts'
import { BlockQuery } from '../../../../src/analysis/blocks/question.ts'
import { Worlds } from '../../../../src/analysis/blocks/worlds.ts'
import { ByteSpool } from '../../../../src/input/files/byte-spool.ts'
import { packet, session, sized } from '../../../helpers/game-packets.ts'
import { loadPeer } from '../../../peers/load.ts'
import { varint } from '../../../protocols/game/harness.ts'

test('the bundled palettes are what the generator writes', () => {
  expect(execFileSync(process.execPath, ['--import', 'tsx', 'src/build/palettes.ts', '--check'])).toHaveLength(0)
})

test.each([
  ['1.17.10', 448, 0],
  ['1.19.1', 527, -64],
  ['1.21.50', 766, -64],
])('every block of a chunk of %s, with palettes of up to 8 bits', async (version, protocol, bottom) => {
  const registry = loadPeer('prismarine-registry')(`bedrock_${version}`)
  registry.handleStartGame?.({ itemstates: [], block_network_ids_are_hashes: false })
  const column = new (loadPeer('prismarine-chunk')(registry))({ x: 0, z: 0 })
  // Above 256 entries it writes widths that the game does not have.
  const kinds = [1, 3, 7, 15, 31, 63, 200]
  const placed = kinds.flatMap((count, section) =>
    Array.from({ length: 1024 }, (_, step) => {
      const cell = (step * 2731) % 4096
      const position = { x: cell >> 8, y: bottom + 16 * section + (cell & 15), z: (cell >> 4) & 15 }
      return { position, id: 7 * (step % count) + section }
    }),
  )
  for (const { position, id } of placed) column.setBlockStateId({ ...position, l: 0 }, id)
  // From 1.18 it leaves the sub-chunks out of the chunk, writes only the biomes that were set, and takes y unsigned.
  const RUNTIME_IDS = 2
  const sections =
    bottom === 0
      ? []
      : column.sections.slice(0, kinds.length).map((one) => Object.assign(one, { y: one.y & 0xff }).encode(RUNTIME_IDS))
  for (let y = bottom; y < bottom + 384; y += 16) if (bottom < 0) column.setBiomeId({ x: 0, y, z: 0 }, 2)
  const payload = Buffer.concat(await Promise.all([...sections, column.networkEncodeNoCache()]))

  const { keep } = session(protocol)
  const worlds = new Worlds(new BlockQuery([]), new ByteSpool())
  worlds.see(keep(packet(protocol, 'start_game')))
  const chunk = keep(
    packet(protocol, 'level_chunk', { sub_chunk_count: varint(kinds.length), payload: sized(payload) }),
  )
  worlds.see(chunk)
  expect(chunk.problems()).toEqual([])
  expect(
    placed
      .map(({ position }) => blocksAt(worlds.byConnection.get(1)!, position)[0])
      .map(({ id, name }) => `${id} ${name}`),
  ).toEqual(placed.map(({ id }) => `${id} minecraft:${registry.blockStates[id].name}`))
})
