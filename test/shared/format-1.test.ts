// Reads the JSON that earlier releases print, and compares it with what this checkout prints. They come from git.
import { execFileSync } from 'node:child_process'
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { readReleases } from '../../src/build/minecraft-data.ts'
import { applyCorrections } from '../../src/protocols/game/schema/corrections/apply.ts'
import { parseGameVersion } from '../../src/protocols/game/version/game-version.ts'
import { parseLines, ROOT, sample, scratch, shared } from '../helpers/cli.ts'
import { diff, ndjson } from '../analysis/diff/harness.ts'
import { bytes, varint } from '../protocols/game/harness.ts'
import { RandomPackets } from '../protocols/game/random-packets.ts'
import { PROTOCOLS, vectorsOf } from './vectors/gophertunnel.ts'
import { builtPackets, mojangVectors } from './vectors/mojang.ts'

const RANDOM_PACKETS_PER_TYPE = 4
/** Each changes the version of its connection. */
const STATES_VERSION = /^(01|c101)/

const MOJANG = [...mojangVectors(), ...builtPackets().map(({ version, hex }) => ({ versions: [version], hex }))]
const capturesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).flatMap((name) =>
    name.endsWith('.pcap') ? join(folder, name) : [],
  )
const CAPTURES = [
  ...[sample(''), shared('captures/dragonfly')].flatMap(capturesIn),
  ...['d-1.16.201-cfb8', 'd-1.20.61', 'd-1.21.50'].map((name) => shared(`captures/raknet/${name}.pcap`)),
]

/**
 * Format 1 read these by a wrong layout, and some values that the game never sends lost bits on the way: an expression
 * type that is NaN as a float, a permission level of several bytes, and gophertunnel's wrong stack requests of 712.
 */
const LOST_BY_FORMAT_1 = /\.expression_type$|^changed start_game server_chunk_tick_range$/
const LOST_IN_VECTORS: Record<number, string[]> = { 712: ['changed player_auth_input sha256'] }

describe.each([
  [1, '75cec33'],
  [2, '19741c9'],
])('format %i, as %s wrote it', (format, commit) => {
  const released = scratch(commit)
  const printed = (...args: string[]) =>
    parseLines(
      execFileSync(process.execPath, [join(released, 'bin/bedshark.js'), ...args, '--ndjson'], {
        maxBuffer: 2 ** 29,
      }).toString(),
    )

  beforeAll(() => {
    mkdirSync(released)
    execFileSync('tar', ['-x', '-C', released], {
      input: execFileSync('git', ['archive', commit], { cwd: ROOT, maxBuffer: 2 ** 28 }),
    })
    symlinkSync(join(ROOT, 'node_modules'), join(released, 'node_modules'))
    execFileSync('npm', ['run', '--silent', 'build'], { cwd: released })
  }, 120_000)

  /** The packets whose old JSON differs from their bytes in any field. */
  function differing(version: string, hexes: string[], ...flags: string[]) {
    const packets = hexes.filter((hex) => !STATES_VERSION.test(hex))
    const batch = Buffer.concat(packets.map((hex) => bytes(varint(hex.length / 2), hex)))
    // The marker, and from 649 the byte for no compression.
    const file = scratch('vectors.batch', bytes(parseGameVersion(version).protocol >= 649 ? 'fe ff' : 'fe', batch))
    const route = { connection: 1, direction: 's2c' }
    const olds = printed('decode', '--file', file, '--as', 'batch', '--game-version', version, ...flags)
      .filter(({ layer }) => layer === 'game')
      .map((record) => ({ ...record, ...route }))
    expect(olds).toHaveLength(packets.length)
    const log = scratch('log.ndjson', ndjson(packets.map((hex) => ({ ...route, hex }))))
    const { status, found, stderr } = diff(
      scratch('old.ndjson', ndjson(olds)),
      log,
      '--game-version',
      version,
      '--strict',
      ...flags,
    )
    expect(status, stderr).toBe(found.length === 0 ? 0 : 1)
    return [
      ...new Set(
        found.map(({ change, name, fields }) => `${change} ${name} ${fields[0]?.path.replace(/\[\d+\]/g, '')}`),
      ),
    ]
  }

  test.each(PROTOCOLS)("gophertunnel's vectors for %i", (protocol) => {
    const hexes = vectorsOf(protocol).map(({ hex }) => hex)
    expect(differing(String(protocol), hexes)).toEqual((format === 1 && LOST_IN_VECTORS[protocol]) || [])
  })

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
    expect(
      differing(release.version, packets, '--reveal').filter((found) => format > 1 || !LOST_BY_FORMAT_1.test(found)),
    ).toEqual([])
    if (vectors.length > 0)
      expect(
        differing(
          release.version,
          vectors.map(({ hex }) => hex),
        ),
      ).toEqual([])
  })

  test.each([
    ...CAPTURES,
    ...(format === 2 ? capturesIn(shared('servers')).filter((path) => !/walk-[23]/.test(path)) : []),
  ])('the baseline of %s matches it, until a value is changed', (capture) => {
    const { status } = diff(capture, capture)
    const lines = printed(capture, '--layer', 'game,batch')
    expect(diff(scratch('old.ndjson', ndjson(lines)), capture, '--strict')).toMatchObject({ status, found: [] })
    const start = lines.find(({ name }) => name === 'start_game')
    if (start === undefined) return
    start.fields.difficulty += 1
    const found = [{ name: 'start_game', fields: [{ path: 'difficulty' }] }]
    expect(diff(scratch('planted.ndjson', ndjson(lines)), capture).found).toMatchObject(found)
  })

  test.each(['plain', 'hashes', 'nethernet-http', '766'])(
    'the Dragonfly capture %s matches revealed, and without its protocol',
    (name) => {
      const capture = shared(`captures/dragonfly/${name}.pcap`)
      const lines = printed(capture, '--layer', 'game', '--reveal')
      expect(diff(scratch('old.ndjson', ndjson(lines)), capture, '--strict', '--reveal')).toMatchObject({
        status: 0,
        found: [],
      })
      const unstated = scratch(
        'unstated.ndjson',
        ndjson(lines.filter(({ name }) => !/^(login|request_network_settings)$/.test(name))),
      )
      expect(diff(unstated, unstated)).toMatchObject({ status: 0, stderr: '' })
    },
  )
})
