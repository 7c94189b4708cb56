// Converts what release 0.1.0 prints, and compares it with what this checkout prints. The old release comes from git.
import { execFileSync } from 'node:child_process'
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { beforeAll, expect, test } from 'vitest'
import { readReleases } from '../../src/build/minecraft-data.ts'
import { upgradeFields } from '../../src/input/baseline/format-1.ts'
import { applyCorrections } from '../../src/protocols/game/schema/corrections/apply.ts'
import { parseGameVersion } from '../../src/protocols/game/version/game-version.ts'
import { parseLines, records, ROOT, sample, scratch, shared } from '../helpers/cli.ts'
import { diff, ndjson } from '../analysis/diff/harness.ts'
import { bytes, varint } from '../protocols/game/harness.ts'
import { RandomPackets } from '../protocols/game/random-packets.ts'
import { PROTOCOLS, vectorsOf } from './vectors/gophertunnel.ts'
import { builtPackets, mojangVectors } from './vectors/mojang.ts'

const RELEASE = '75cec33'
const RANDOM_PACKETS_PER_TYPE = 4
/** Each changes the version of its connection. */
const STATES_VERSION = /^(01|c101)/

const released = scratch('released')

beforeAll(() => {
  mkdirSync(released)
  execFileSync('tar', ['-x', '-C', released], {
    input: execFileSync('git', ['archive', RELEASE], { cwd: ROOT, maxBuffer: 2 ** 28 }),
  })
  symlinkSync(join(ROOT, 'node_modules'), join(released, 'node_modules'))
  execFileSync('npm', ['run', '--silent', 'build'], { cwd: released })
})

function without(value: any, paths: string[], path = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => without(item, paths, path))
  if (typeof value !== 'object' || value === null) return value
  const isNameOfId = (key: string) => /_(name|states)$/.test(key) && key.replace(/_[a-z]+$/, '') in value
  const entries = Object.entries(value).filter(([key]) => !paths.includes(path + key) && !isNameOfId(key))
  return Object.fromEntries(entries.map(([key, inner]) => [key, without(inner, paths, `${path}${key}.`)]))
}

/** Returns the share of the packets that have something left out, and the paths. */
function compare(args: string[], protocol: number | null) {
  const command = [join(released, 'bin/bedshark.js'), ...args, '--ndjson']
  const isGame = ({ layer }: any) => layer === 'game'
  const olds = parseLines(execFileSync(process.execPath, command, { maxBuffer: 2 ** 29 }).toString()).filter(isGame)
  const news = records(...args).filter(isGame)
  expect(olds.length).toBeGreaterThan(0)
  expect(news).toHaveLength(olds.length)
  const results = olds.map((old, index) => {
    const { fields, leftOut } =
      old.fields === null ? { fields: null, leftOut: [] } : upgradeFields(old.name, old.fields, protocol)
    const [converted, current] = [fields, news[index].fields].map((whole) => without(whole, leftOut))
    if (!isDeepStrictEqual(converted, current)) expect.soft(converted, `${old.name} ${index}`).toEqual(current)
    return leftOut.map((path) => `${old.name}.${path}`)
  })
  return {
    share: results.filter((paths) => paths.length > 0).length / olds.length,
    paths: [...new Set(results.flat())],
  }
}

function comparePackets(version: string, hexes: string[]) {
  const packets = hexes.filter((hex) => !STATES_VERSION.test(hex))
  const batch = Buffer.concat(packets.map((hex) => bytes(varint(hex.length / 2), hex)))
  const { protocol } = parseGameVersion(version)
  // The marker, and from 649 the byte for no compression.
  const file = scratch('vectors.batch', bytes(protocol >= 649 ? 'fe ff' : 'fe', batch))
  return compare(['decode', '--file', file, '--as', 'batch', '--game-version', version, '--reveal'], protocol)
}

test.each(PROTOCOLS)("gophertunnel's vectors for %i", (protocol) => {
  const hexes = vectorsOf(protocol).map(({ hex }) => hex)
  expect(comparePackets(String(protocol), hexes).share).toBeLessThan(0.05)
})

const MOJANG = [...mojangVectors(), ...builtPackets().map(({ version, hex }) => ({ versions: [version], hex }))]

test.each(readReleases())("Mojang's vectors and random packets for $version", ({ types, ...release }) => {
  const names = [release.version, String(release.protocol)]
  const vectors = MOJANG.filter(({ versions }) => versions.some((version) => names.includes(version)))
  const corrected: any = applyCorrections(release, types)
  const [ids, bodies] = corrected.mcpe_packet[1].map(({ type }: any) => type[1])
  const random = new RandomPackets(corrected, release.protocol)
  const packets = Object.entries<string>(ids.mappings).flatMap(([id, name]) =>
    Array.from({ length: RANDOM_PACKETS_PER_TYPE }, () =>
      random.packet(Number(id), bodies.fields[name]).toString('hex'),
    ),
  )
  expect(comparePackets(release.version, [...vectors.map(({ hex }) => hex), ...packets]).share).toBeLessThan(0.1)
})

test.each([
  ['plain', 2169],
  ['hashes', 2169],
  ['nethernet-http', 2169],
  ['766', 766],
])('the Dragonfly capture %s converts whole, and also without its protocol', (name, protocol) => {
  const args = [shared(`captures/dragonfly/${name}.pcap`), '--reveal']
  expect(compare(args, protocol).paths).toEqual([])
  compare(args, null)
})

const CAPTURES = [sample(''), shared('captures/dragonfly')].flatMap((folder) =>
  readdirSync(folder).flatMap((name) => (name.endsWith('.pcap') ? join(folder, name) : [])),
)
const OLD_VERSIONS = ['d-1.16.201-cfb8', 'd-1.20.61', 'd-1.21.50'].map((name) => shared(`captures/raknet/${name}.pcap`))

test.each([...CAPTURES, ...OLD_VERSIONS])(
  "the release's baseline of %s matches it, until a value is changed",
  (capture) => {
    const command = [join(released, 'bin/bedshark.js'), capture, '--ndjson', '--layer', 'game,batch']
    const lines = parseLines(execFileSync(process.execPath, command, { maxBuffer: 2 ** 29 }).toString())
    expect(diff(scratch('old.ndjson', ndjson(lines)), capture)).toMatchObject({ status: 0, found: [] })
    lines.find(({ name }) => name === 'start_game').fields.difficulty += 1
    const found = [{ name: 'start_game', fields: [{ path: 'difficulty' }] }]
    expect(diff(scratch('planted.ndjson', ndjson(lines)), capture)).toMatchObject({ status: 1, found })
  },
)
