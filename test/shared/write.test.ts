import { execFileSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { bedshark, records, sample, scratch, shared } from '../helpers/cli.ts'

const FOLDERS = [sample(''), ...['dragonfly', 'raknet', 'nethernet'].map((name) => shared(`captures/${name}`))]
const CAPTURES = FOLDERS.flatMap((folder) =>
  readdirSync(folder).flatMap((name) => (/\.pcap(ng)?(\.gz)?$/.test(name) ? join(folder, name) : [])),
)

const hexOf = (path: string) =>
  bedshark([path, '--layer', 'game', '-x', '--reveal', '--ndjson']).stdout.match(/"hex":"\w*"/g)

/** The game's problems. Those below it are written once for each code, and its notes not at all. */
function problemsOf(path: string) {
  const groups = JSON.parse(bedshark(['check', path, '--json']).stdout)
  return groups
    .flatMap(({ layer, code, name, count }: any) => (layer === 'game' ? `${code} ${name} ${count}` : []))
    .sort()
}

test.for(CAPTURES)('%s is the same after -w', (capture, { skip }) => {
  if (bedshark(['diff', capture, capture]).status !== 0) skip('it cannot be read whole')
  for (const ending of ['ndjson.gz', 'pcapng']) {
    const path = scratch(`written.${ending}`)
    expect(bedshark([capture, '-w', path, '--force']).status).toBe(0)
    expect(bedshark(['diff', capture, path])).toMatchObject({ status: 0 })
    bedshark([capture, '-w', path, '--force', '--reveal'])
    expect(hexOf(path)).toEqual(hexOf(capture))
  }
  const anonymized = scratch('anonymized.ndjson')
  bedshark([capture, '-w', anonymized, '--force', '--anonymize'])
  expect(problemsOf(anonymized)).toEqual(problemsOf(capture))
})

describe('tshark', () => {
  const capture = shared('captures/dragonfly/plain.pcap')
  const path = scratch('plain.pcapng')
  bedshark([capture, '-w', path])
  const tshark = (filter: string) =>
    execFileSync('tshark', ['-r', path, '-Y', filter, '-T', 'fields', '-e', 'frame.comment'], {
      encoding: 'utf8',
      stdio: 'pipe',
    })
      .split('\n')
      .slice(0, -1)

  test('reads a written pcapng to its end, with no malformed frame', () => {
    const names = tshark('json')
      .filter((comment) => !comment.startsWith('more bytes of'))
      .map((comment) => comment.split(' ')[0])
    expect(names).toEqual(records(capture, '--layer', 'game').map(({ name }) => name))
    expect(tshark('_ws.malformed || _ws.expert.severity >= warning')).toEqual([])
  })

  test('finds a chat line by its field', () => {
    const [{ fields }] = records(capture, '-Y', 'text && direction == "c2s"')
    expect(tshark(`json.path_with_value == "/fields/message:${fields.message}"`)).toEqual([
      expect.stringContaining(fields.message),
    ])
  })
})

test.each(['servers/serenity/one-player.pcapng', 'faults/planted/bug-values.pcapng', 'faults/planted/bug-typo.pcapng'])(
  'tshark gives each packet of a copy of %s the number, direction and problems that bedshark does',
  (name) => {
    const path = scratch('numbered.pcapng.gz')
    bedshark([shared(name), '-w', path, '--force'])
    const columns = ['frame.number', '_ws.col.Protocol', 'frame.comment'].flatMap((column) => ['-e', column])
    const rows = execFileSync('tshark', ['-r', path, '-T', 'fields', '-E', 'aggregator=|', ...columns], {
      encoding: 'utf8',
      stdio: 'pipe',
    }).split('\n')
    const packets = records(path, '--layer', 'game')
    expect(packets.at(-1).frame).toBeGreaterThan(packets.length)
    for (const { frame, direction, name, problems } of packets) {
      const [number, protocol, comments] = rows[frame - 1].split('\t')
      expect([Number(number), protocol]).toEqual([frame, `${direction} ${name}/JSON`])
      for (const { severity, code } of problems) expect(comments).toContain(`|${severity} ${code}: `)
    }
  },
)

test.each(['sessions/bug-chunk', 'sessions/bug-misc', 'sessions/bug-startgame', 'verdicts/newer-broken'])(
  'check gives the same verdict on %s after --anonymize',
  (name) => {
    const [capture, path] = [shared(`cases/${name}.pcap`), scratch('case.ndjson')]
    bedshark([capture, '--anonymize', '-w', path, '--force'])
    const [before, after] = [capture, path].map((file) => {
      const { status, stdout } = bedshark(['check', file, '--json'])
      return [
        status,
        ...JSON.parse(stdout)
          .flatMap(({ code, severity }: any) => (severity === 'note' ? [] : code))
          .sort(),
      ]
    })
    expect(after).toEqual(before)
  },
)
