// Players join these servers every day, so an error on any of them is a false alarm.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { check } from '../../src/index.ts'
import { Random } from '../fuzz/random.ts'
import { records, scratch, shared } from '../helpers/cli.ts'

const capturesIn = (folder: string) =>
  readdirSync(shared(folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.(pcap|pcapng)$|^others.*\.ndjson\.gz$/.test(name))
    .map((name) => `${folder}/${name}`)
const CAPTURES = [...capturesIn('servers'), ...capturesIn('captures/dragonfly')]

/** SerenityJS writes biomes as worlds are saved and none for a chunk of air, and updates entities before it adds them. */
function trueDeviationsOf(name: string): string[] {
  if (!name.includes('serenity')) return []
  return [
    'payload.biome_form',
    ...(name.includes('one-player') ? ['payload.ends_early'] : []),
    'session.unknown_entity',
  ]
}

test.each(CAPTURES)('%s has no error, and only true warnings', async (name) => {
  const { status, groups, endings } = await check(shared(name))
  const codes = groups.filter(({ severity }) => severity !== 'note').map(({ code }) => code)
  expect([status, [...new Set(codes)].sort()]).toEqual(['pass', trueDeviationsOf(name)])
  expect(groups.filter(({ message }) => /crash/.test(message))).toEqual([])
  expect(endings).toEqual([])
})

test("SerenityJS's flat world has its blocks and its biome", () => {
  expect(records('blocks', shared('servers/serenity/run-1.pcapng'), '--at', '0,-64,0', '--at', '0,90,0')).toMatchObject(
    [{ name: 'minecraft:bedrock', biome: expect.any(String) }, { name: 'minecraft:air' }],
  )
})

/** A file's frames or lines, and what must stay before them. */
function partsOf(name: string): { head: Buffer[]; frames: Buffer[] } {
  const file = readFileSync(shared(name))
  if (name.endsWith('.gz')) {
    const lines = String(gunzipSync(file)).split(/(?<=\n)/)
    return { head: [], frames: lines.map((line) => Buffer.from(line)) }
  }
  const isNg = name.endsWith('ng')
  const [head, frames]: Buffer[][] = [isNg ? [] : [file.subarray(0, 24)], []]
  for (let at = isNg ? 0 : 24; at < file.length;) {
    const length = isNg ? file.readUInt32LE(at + 4) : 16 + file.readUInt32LE(at + 8)
    const list = isNg && file.readUInt32LE(at) !== 6 ? head : frames
    list.push(file.subarray(at, (at += length)))
  }
  return { head, frames }
}

// The walks and the columns of each release are alike, so one of each stands for the rest.
const DAMAGED = CAPTURES.filter((name) => !/walk-[23]|crafting|chunks-(?!1.21.60-cache-hash)/.test(name))

test.each(DAMAGED)('cutting %s or dropping its frames adds no session error', { timeout: 120_000 }, async (name) => {
  const { head, frames } = partsOf(name)
  const keyFile = shared(name.replace(/\.pcap$/, '.keys'))
  const keys = name.endsWith('.pcap') && existsSync(keyFile) ? [keyFile] : []
  const random = new Random(1)
  const anywhere = () => random.below(frames.length)
  const dropping = (share: number) => frames.filter(() => random.below(100) >= share)
  const damaged = Array.from({ length: frames.length > 5000 ? 1 : 6 }, () => [
    frames.slice(0, 1 + random.below(150)),
    frames.slice(0, 1 + anywhere()),
    frames.slice(anywhere()),
    // A log cannot show that a line is missing, unless bedshark wrote it.
    ...(head.length === 0
      ? []
      : [
          frames.toSpliced(anywhere(), 1),
          frames.toSpliced(anywhere(), 1 + random.below(30)),
          dropping(3),
          dropping(15).slice(0, 1 + anywhere()),
        ]),
  ]).flat()
  for (const kept of damaged) {
    const { groups } = await check(scratch('damaged', Buffer.concat([...head, ...kept])), { keys })
    expect(groups.filter(({ code, severity }) => code.startsWith('session.') && severity === 'error')).toEqual([])
  }
})

test.each([
  ['recipes/no-furnace-recipes', 'crafting_data'],
  ['other-values/too-many-biomes', 'level_chunk'],
  ['limits/text-empty', 'text'],
  ['enums/build-platform-zero', 'player_list'],
])('the first suspect in %s is %s, and its fixed twin has none', async (name, packet) => {
  const endingsOf = async (suffix: string) => (await check(shared(`faults/crashes/${name}${suffix}.pcap`))).endings
  expect([(await endingsOf(''))[0].suspects[0].name, await endingsOf('.fixed')]).toEqual([packet, []])
})
