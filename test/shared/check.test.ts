import { readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { parseGameVersion } from '../../src/protocols/game/version/game-version.ts'
import { bedshark, records, shared } from '../helpers/cli.ts'
import { framesOf, pcapFile } from '../helpers/frames.ts'
import { client, play, start } from '../rules/script.ts'
import { Random } from '../fuzz/random.ts'

const caseOf = (name: string) => shared(`cases/${name}.pcap`)

function check(path: string, ...flags: string[]) {
  const { status, stdout, stderr } = bedshark(['check', path, '--json', ...flags])
  return { status, stderr, groups: JSON.parse(stdout) }
}

test('a newer protocol whose packets do not fit is not passed', () => {
  expect(check(caseOf('verdicts/newer-broken'))).toMatchObject({ status: 2, stderr: expect.stringContaining('unread') })
})

test.each([
  ['server-down', 1, 'never answered'],
  ['refused', 2, 'refused the connection'],
])('nobody gets into %s', (name, frame, message) => {
  expect(check(caseOf(`sessions/${name}`))).toMatchObject({
    status: 1,
    groups: [{ code: 'session.no_join', frame, message: expect.stringContaining(message) }],
  })
})

test('stats takes a refusal for an answer', () => {
  const { stdout } = bedshark(['stats', caseOf('sessions/refused')])
  expect([stdout.includes('refused the connection'), stdout.includes('never answered')]).toEqual([true, false])
})

const findings = (path: string) =>
  check(path, '--fail-on', 'warning').groups.flatMap(({ severity, code, frame }) =>
    severity === 'note' ? [] : `${code} ${frame}`,
  )

// The frames are those of the planted packets, which a diff against `good` shows.
test.each([
  ['sessions/bug-chunk', ['payload.sub_chunk_count 91']],
  ['sessions/bug-early', ['session.before_start_game 48', 'session.before_start_game 48']],
  ['sessions/bug-ghost', ['session.unknown_entity 112', 'session.unknown_entity 126']],
  ['sessions/bug-misc', ['session.pack_hash 65', 'session.no_publisher_update 90', 'session.entity_added_twice 94']],
  ['sessions/bug-startgame', ['game.short 86', 'session.unfinished_join 117']],
  ['sessions/bug-field', []],
  ['receivers/batch-of-813', ['session.batch_packets 10']],
  ['receivers/over-16-mib', ['session.batch_size 23']],
  ['receivers/snappy-after-zlib', ['session.wrong_compression 10']],
])('the faults planted in %s are named at their frames', (name, expected) => {
  expect(findings(caseOf(name))).toEqual(expected)
})

const HEALTHY = [
  caseOf('sessions/good'),
  ...['plain', 'hashes', '766', 'nethernet-http'].map((name) => shared(`captures/dragonfly/${name}.pcap`)),
]

test.each(HEALTHY)('%s has no error and no warning', (path) => {
  expect([check(path).status, findings(path)]).toEqual([0, []])
})

test.each(HEALTHY)('cutting %s or dropping its frames adds no session error', (path) => {
  const frames = framesOf(readFileSync(path))
  const keys = path.replace('.pcap', '.keys')
  const random = new Random(1)
  const dropping = (share: number) => frames.filter(() => random.below(100) >= share)
  const damaged = Array.from({ length: 5 }, () => [
    frames.slice(0, 1 + random.below(80)),
    frames.slice(0, 1 + random.below(frames.length)),
    frames.slice(random.below(frames.length)),
    frames.toSpliced(random.below(frames.length), 1),
    frames.toSpliced(random.below(frames.length), 1 + random.below(30)),
    dropping(3),
    dropping(15).slice(0, 1 + random.below(frames.length)),
  ]).flat()
  for (const kept of damaged) {
    const { stdout } = bedshark(['check', '-', '--json', '--keys', keys], { input: pcapFile(kept) })
    expect(
      JSON.parse(stdout).filter(({ code, severity }) => code.startsWith('session.') && severity === 'error'),
    ).toEqual([])
  }
})

const packetsOf = (path: string, version: string) =>
  records(
    'decode',
    '--file',
    shared(`vectors/mojang/${path}`),
    '--as',
    'batch',
    '--game-version',
    version,
    '-x',
    '--reveal',
  ).filter(({ layer }) => layer === 'game')
const bytesOf = ({ hex }) => Buffer.from(hex, 'hex')

test("Mojang's registries, commands and inventory packets break no rule", () => {
  const published = ['item_registry', 'creative_content', 'available_commands', 'unlocked_recipes'].map((name) =>
    readFileSync(shared(`captures/public/packets-898/${name}.bin`)),
  )
  const crafting = packetsOf('packets/crafting-session-1.21.130.batch', '1.21.130')
  const inventory = crafting.filter(({ name }) => name.startsWith('inventory_')).map(bytesOf)
  expect(inventory.length).toBeGreaterThan(100)
  expect(play([start(898), ...published, ...inventory], 898)).toEqual([])
  expect(play(packetsOf('packets/registries-1.26.44.batch', '1.26.44').map(bytesOf), 2168)).toEqual([])
})

// These are picked from several sessions, with and without hashed ids, so what they lack says nothing.
test.each(readdirSync(shared('vectors/mojang/chunks')).filter((name) => name.endsWith('.batch')))(
  "Mojang's chunks of %s break no rule",
  (name) => {
    const packets = packetsOf(`chunks/${name}`, name.replace('.batch', ''))
    const { protocol } = parseGameVersion(name.replace('.batch', ''))
    const steps = packets.map((packet) =>
      /request$|status$/.test(packet.name) ? client(bytesOf(packet)) : bytesOf(packet),
    )
    expect(
      play([start(protocol), ...steps], protocol).filter((line) => !/sub_chunk_without_chunk|block_ids/.test(line)),
    ).toEqual([])
  },
)
