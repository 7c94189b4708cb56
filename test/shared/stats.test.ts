import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { packetsIn, packetsOf } from '../analysis/stats/report.ts'
import { bedshark, records, shared } from '../helpers/cli.ts'
import { truthOf } from '../helpers/truth.ts'

const raknet = (name: string) => shared(`captures/raknet/${name}.pcap`)
const stats = (path: string, ...flags: string[]) => JSON.parse(bedshark(['stats', path, '--json', ...flags]).stdout)
const withoutKeys = (path: string) =>
  JSON.parse(bedshark(['stats', '-', '--json'], { input: readFileSync(path) }).stdout)

/** By tshark: what one end of the connection sent. */
function sentBy(path: string, source: string, destination: string) {
  const [address, port] = source.split(':')
  const fields = ['udp.length', 'raknet.packet.is_NAK', 'raknet.packet_number', 'raknet.reliable.number']
  const filter = `ip.src == ${address} && udp.srcport == ${port} && udp.dstport == ${destination.split(':')[1]} && !icmp`
  const args = ['-r', path, '-Y', filter, '-T', 'fields', ...fields.flatMap((field) => ['-e', field])]
  const rows = execFileSync('tshark', args, { encoding: 'utf8', stdio: 'pipe' }).split('\n').filter(Boolean)
  const firstDatagrams = new Map<string, string>()
  const sent = { datagrams: rows.length, bytes: 0, nacks: 0, resends: 0 }
  for (const [length, isNack, datagram, indexes] of rows.map((row) => row.split('\t'))) {
    sent.bytes += Number(length) - 8
    if (isNack === '1' || isNack === 'True') sent.nacks++
    for (const index of indexes.split(',').filter(Boolean)) {
      if (!firstDatagrams.has(index)) firstDatagrams.set(index, datagram)
      else if (firstDatagrams.get(index) !== datagram) sent.resends++
    }
  }
  return sent
}

test('planted/lag has its five stalls of about 450 ms, and entity 13 is sent most', () => {
  const { stalls, other_pauses, by } = stats(shared('faults/planted/lag.pcapng'), '--by', 'entity')
  expect(stalls.map(({ duration }: any) => Math.abs(duration - 0.45) < 0.03)).toEqual(Array(5).fill(true))
  expect(stalls.map(({ after }: any) => after[0].name)).toEqual(Array(5).fill('level_chunk'))
  expect(other_pauses).toEqual([])
  expect(by.values[0]).toMatchObject({ value: '13', direction: 's2c' })
})

test.each([
  'servers/dragonfly/walk-3.pcap',
  'servers/dragonfly/small.pcap',
  'servers/serenity/one-player.pcapng',
  'captures/dragonfly/hashes.pcap',
  'captures/dragonfly/nethernet-http.pcap',
  'faults/planted/good.pcapng',
])('%s has no stall and no pause from loss, with or without keys', (name) => {
  for (const { stalls, other_pauses } of [stats(shared(name)), withoutKeys(shared(name))]) {
    expect([...stalls, ...other_pauses].filter(({ cause }) => cause !== 'unknown')).toEqual([])
  }
})

test.each(['e-loss-server-side', 'e-loss-client-side', 'e-loss-plain'])('%s has the counts of tshark', (name) => {
  const [keyed, keyless] = [stats, withoutKeys].map((read) => read(raknet(name)).connections[0])
  const expected = {
    c2s: sentBy(raknet(name), keyed.client, keyed.server),
    s2c: sentBy(raknet(name), keyed.server, keyed.client),
  }
  expect(expected.c2s.resends).toBeGreaterThan(0)
  expect(keyed).toMatchObject(expected)
  expect(keyless).toMatchObject(expected)
})

test('a capture that sees everything twice shows copies, and no resends', () => {
  const [{ c2s, s2c }] = stats(raknet('k-any-sll2')).connections
  for (const flow of [c2s, s2c]) expect(flow).toMatchObject({ resends: 0, lost: 0, missing: 0, copies: flow.datagrams })
})

test('a deleted datagram is missing from the capture, and no loss of the network', () => {
  const healthy = { resends: 0, nacks: 0, lost: 0, missing: 0 }
  for (const read of [stats, withoutKeys]) {
    expect(read(raknet('n-gap-batch')).connections).toMatchObject([{ c2s: healthy, s2c: { ...healthy, missing: 1 } }])
  }
})

/** The truth has minecraft-data's names, which the corrections change for these ids. */
const RENAMED_IDS = [164, 328]

const CAPTURES = ['raknet', 'nethernet'].flatMap((folder) =>
  readdirSync(shared(`captures/${folder}`)).flatMap((name) => (/\.pcap(ng)?$/.test(name) ? `${folder}/${name}` : [])),
)

test.each(CAPTURES)('%s has the packets that its ends logged', (name) => {
  const path = shared(`captures/${name}`)
  // Nothing in this one states its version.
  const meta = name.includes('mid-stream') && JSON.parse(readFileSync(path.replace('.pcap', '.meta.json'), 'utf8'))
  const flags = meta ? ['--game-version', meta.version] : []
  const truth = truthOf(path)
  if (truth.some(({ id }) => RENAMED_IDS.includes(id))) {
    const listed = records(path, '--layer', 'game', ...flags)
    for (const packet of truth.filter(({ id }) => RENAMED_IDS.includes(id))) {
      packet.name = listed.find(({ id }) => id === packet.id).name
    }
  }
  expect(packetsOf(stats(path, ...flags))).toEqual(packetsIn(truth))
})

test("check names both of JSPrismarine's broken packets", () => {
  const broken = truthOf(raknet('o-jsprismarine')).flatMap(({ name, error }) => (error ? name : []))
  const { status, stdout } = bedshark(['check', raknet('o-jsprismarine'), '--json'])
  expect([status, broken.length]).toEqual([1, 2])
  expect(JSON.parse(stdout).flatMap(({ severity, name }: any) => (severity === 'error' ? name : []))).toEqual(broken)
})

test('another game is not called Bedrock', () => {
  const path = shared('captures/public/raknet6-other-game.pcap')
  expect(new Set(stats(path).connections.map(({ bedrock }: any) => bedrock))).toEqual(new Set([false]))
  expect(bedshark(['check', path]).status).toBe(2)
})
