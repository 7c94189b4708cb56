// Every packet goes from bytes to `--ndjson --reveal` and back to the same bytes.
import { readdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { expect, test } from 'vitest'
import { parseGameVersion } from '../../src/protocols/game/version/game-version.ts'
import { ndjson } from '../analysis/diff/harness.ts'
import { bedshark, parseLines, sample, scratch, shared } from '../helpers/cli.ts'
import { PROTOCOLS, vectorsOf } from './vectors/gophertunnel.ts'
import { builtPackets, mojangVectors } from './vectors/mojang.ts'

const FLAGS = ['--ndjson', '--reveal', '--layer', 'game']

/** The names of the packets that came back with other bytes, and how many packets were encoded from their fields. */
function roundTrip(...args: string[]) {
  const sent = parseLines(bedshark([...args, ...FLAGS, '-x']).stdout).filter(({ layer }) => layer === 'game')
  if (sent.length === 0) return { changed: [], encoded: 0 }
  const json = scratch('round-trip.ndjson', bedshark([...args, ...FLAGS]).stdout)
  const back = parseLines(bedshark([json, ...FLAGS, '-x']).stdout).filter(({ layer }) => layer === 'game')
  expect(back).toHaveLength(sent.length)
  const changed = sent.filter(({ hex }, index) => back[index].hex !== hex).map(({ name }) => name)
  return { changed, encoded: sent.filter(({ sha256 }) => sha256 === undefined).length }
}

/** Each packet is a connection of its own, since some state a version. */
const logOf = (packets: { version: string; hex: string }[]) =>
  scratch(
    'vectors.ndjson',
    ndjson(packets.map(({ version, hex }, connection) => ({ connection, direction: 's2c', ...stated(version), hex }))),
  )

function stated(version: string) {
  const { protocol } = parseGameVersion(version)
  return { protocol, ...(version.includes('.') && { version }) }
}

const filesIn = (folder: string, pattern: RegExp) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).flatMap((name) =>
    pattern.test(name) ? join(folder, name) : [],
  )

const FOLDERS = [sample(''), ...['captures/dragonfly', 'captures/raknet', 'captures/nethernet', 'servers'].map(shared)]

/** bedrock-protocol wrote random values by a layout that bedshark corrects, so a byte above 1 is read as a bool. */
const MISWRITTEN: Record<string, string[]> = {
  'a-1.26.51-deflate.pcapng': ['graphics_override_parameter'],
  'e-reorder-duplicate.pcap': ['clientbound_update_sound_data'],
  'n-gap-fragment.pcap': ['event'],
}

test.each(FOLDERS)('the captures in %s', { timeout: 600_000 }, (folder) => {
  let encoded = 0
  for (const capture of filesIn(folder, /\.(pcap(ng|2)?)(\.gz)?$/)) {
    const result = roundTrip(capture)
    expect.soft([capture, result.changed]).toEqual([capture, MISWRITTEN[basename(capture)] ?? []])
    encoded += result.encoded
  }
  expect(encoded).toBeGreaterThan(0)
})

/**
 * gophertunnel writes another layout here (see known-differences.ts), which happens to read to its end. A byte above 1
 * then lands on a bool or a presence byte, and JSON says only `true`.
 */
const OTHER_LAYOUT: Record<number, string[]> = { 924: ['start_game'], 2193: ['player_auth_input', 'primitive_shapes'] }

test.each(PROTOCOLS)("gophertunnel's vectors for %i", (protocol) => {
  const { changed, encoded } = roundTrip(
    logOf(vectorsOf(protocol).map(({ hex }) => ({ version: String(protocol), hex }))),
  )
  expect([...new Set(changed)]).toEqual(OTHER_LAYOUT[protocol] ?? [])
  expect(encoded).toBeGreaterThan(500)
})

test("Mojang's single packets, and those built by hand", () => {
  const vectors = mojangVectors().flatMap(({ versions, hex }) => versions.map((version) => ({ version, hex })))
  const { changed, encoded } = roundTrip(logOf([...vectors, ...builtPackets()]))
  expect([changed, encoded]).toEqual([[], vectors.length + builtPackets().length])
})

test("Mojang's registries of 898", () => {
  const files = filesIn(shared('captures/public/packets-898'), /\.bin$/)
  const packets = files.map((path) => ({ version: '898', hex: readFileSync(path, 'hex') }))
  expect(roundTrip(logOf(packets))).toEqual({ changed: [], encoded: files.length })
})

test.each(filesIn(shared('vectors/mojang'), /\d\.(batch|bin)$/))("Mojang's %s", (path) => {
  const [, version, ending] = /([\d.]+)\.(batch|bin)$/.exec(path)!
  const result = roundTrip(
    'decode',
    '--file',
    path,
    '--as',
    ending === 'bin' ? 'packet' : 'batch',
    '--game-version',
    version,
  )
  expect(result.changed).toEqual([])
  expect(result.encoded).toBeGreaterThan(0)
})
