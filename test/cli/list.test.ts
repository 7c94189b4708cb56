import { spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { closeSync, existsSync, openSync, readFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { bedshark, BIN, parseLines, records, ROOT, sample, scratch } from '../helpers/cli.ts'
import { framesOf, pcapFile, udpFrame } from '../helpers/frames.ts'
import { truthOf } from '../helpers/truth.ts'

const JOIN = sample('join.pcap')
const joinBytes = readFileSync(JOIN)
const lineWith = (text: string, word: string) => text.split('\n').find((line) => line.includes(word))

describe.each([
  'session.pcap',
  'join.pcap',
  'join-again.pcap',
  'join-changed.pcap',
  'lossy.pcap',
  'old.pcap',
  'plain.pcapng',
])('%s', (name) => {
  test('gives the game packets that the two ends logged, with no fault in their bytes', () => {
    const all = records(sample(name), '-x', '--reveal')
    for (const direction of ['c2s', 's2c']) {
      const got = all.filter((record) => record.layer === 'game' && record.direction === direction)
      const want = truthOf(sample(name)).filter((packet) => packet.direction === direction)
      const sha256 = (hex) => createHash('sha256').update(Buffer.from(hex, 'hex')).digest('hex')
      expect(got.map((r) => [r.id, r.name, r.length, sha256(r.hex)])).toEqual(
        want.map((p) => [p.id, p.name, p.length, p.sha256]),
      )
    }
    const problems = all.flatMap((record) => record.problems)
    expect(problems.filter(({ severity, code }) => severity !== 'note' && !code.startsWith('session.'))).toEqual([])
  })
})

describe('input', () => {
  const expected = bedshark([JOIN]).stdout
  const keys = ['--keys', sample('join.keys')]

  test.each([
    ['-r', () => bedshark(['-r', JOIN])],
    ["tshark's joined flags", () => bedshark(['-nr', JOIN, '-Ttext', '-tr'])],
    ['standard input', () => bedshark(['-', ...keys], { input: joinBytes })],
    ['-r -', () => bedshark([...keys, '-r', '-'], { input: joinBytes })],
    ['gzip on standard input', () => bedshark(['-', ...keys], { input: gzipSync(joinBytes) })],
    ['a private key', () => bedshark([scratch('bare.pcap', joinBytes), '--keys', sample('join.server.pem')])],
    ['repeated --keys', () => bedshark([JOIN, '--keys', sample('old.keys'), ...keys])],
  ])('%s gives the same list', (_, run) => {
    expect(run()).toEqual({ status: 0, stdout: expected, stderr: '' })
  })

  test('the keys beside a gzipped capture are found', () => {
    scratch('packed.keys', readFileSync(sample('join.keys')))
    expect(bedshark([scratch('packed.pcap.gz', gzipSync(joinBytes))]).stdout).toBe(expected)
  })

  test('without keys, the clear packets are shown and one line says what to do and what is hidden', () => {
    const { status, stdout, stderr } = bedshark([scratch('keyless.pcap', joinBytes), '--layer', 'game', '--ndjson'])
    const names = parseLines(stdout).map(({ name }) => name)
    expect(names).toEqual(['request_network_settings', 'network_settings', 'login', 'server_to_client_handshake'])
    expect(stderr).toMatch(/^bedshark: .*--keys.*; matches may be hidden by \d+ undecrypted batches.*\n$/)
    expect(status).toBe(0)
  })
})

describe('flags', () => {
  test('-c counts frames, and reports nothing as missing where it stops inside a split', () => {
    const some = records(JOIN, '-c', '25')
    expect(some.at(-1).incomplete).toBe('-c stopped the reading after 25 frames')
    delete some.at(-1).incomplete
    expect(some).toEqual(records(JOIN).filter(({ frame }) => frame <= 25))
    expect(some.at(-1).fields.frames[0].split).toBeDefined()
  })

  test('--layer picks layers, and only it shows udp', () => {
    const layersOf = (...flags) => new Set(records(JOIN, ...flags).map(({ layer }) => layer))
    expect(layersOf()).toEqual(new Set(['raknet', 'control', 'batch', 'game']))
    expect(layersOf('--layer', 'udp,Game', '--layer', 'control')).toEqual(new Set(['udp', 'game', 'control']))
  })

  const twoPings = () => {
    const { bytes } = framesOf(joinBytes)[0]
    return scratch(
      'pings.pcap',
      pcapFile([1700000000.25, 1700000001.5, 1700000001.625].map((time) => ({ bytes, time }))),
    )
  }

  test.each([
    ['r', '1.375000'],
    ['d', '0.125000'],
    ['e', '1700000001.625000'],
    ['u', '22:13:21.625000'],
    ['ud', '2023-11-14 22:13:21.625000'],
    ['a', '07:13:21.625000'],
    ['ad', '2023-11-15 07:13:21.625000'],
  ])('-t %s', (format, time) => {
    const { stdout } = bedshark([twoPings(), '-t', format], { env: { ...process.env, TZ: 'Asia/Tokyo' } })
    expect(stdout.split('\n')[3].replace(/ +/g, ' ')).toContain(` 3 ${time} `)
  })

  test('-d reads a port as RakNet whatever it carries', () => {
    const odd = Buffer.from('840000000000087b', 'hex')
    const capture = scratch('odd.pcap', pcapFile([udpFrame('10.0.0.1:5000', '10.0.0.2:6000', odd)]))
    expect(bedshark([capture])).toMatchObject({ stdout: '', stderr: expect.stringContaining('no RakNet or NetherNet') })
    expect(records(capture, '-d', 'udp.port==6000,raknet')[0]).toMatchObject({ name: 'frame_set', direction: 'c2s' })
  })

  test('colour is off in a pipe, and --color only adds colour', () => {
    const plain = bedshark([JOIN, '-V', '-x', '-c', '20']).stdout
    const coloured = bedshark([JOIN, '-V', '-x', '-c', '20', '--color']).stdout
    expect(plain).not.toContain('\x1b')
    expect(coloured).toContain('\x1b[')
    expect(coloured.replaceAll('\x1b', '~esc').replace(/~esc\[\d+m/g, '')).toBe(plain)
  })

  test('--version gives the range of game versions, and --help has examples', () => {
    expect(bedshark(['--version']).stdout).toMatch(/^bedshark \d+\.\d+\.\d+, .*1\.16\.200.* 1\.26\.\d+/)
    expect(bedshark(['--help'])).toMatchObject({ status: 0, stdout: expect.stringContaining('Examples:') })
  })
})

describe('formats', () => {
  test('JSON is one array of the NDJSON records, also when there are none', () => {
    expect(JSON.parse(bedshark([JOIN, '--json']).stdout)).toEqual(records(JOIN))
    expect(JSON.parse(bedshark([JOIN, '-T', 'json', '--layer', 'stun']).stdout)).toEqual([])
  })

  test('the text has a line for each record, and says why the client was kicked', () => {
    const { stdout } = bedshark([JOIN])
    expect(stdout.trimEnd().split('\n')).toHaveLength(1 + records(JOIN).length)
    expect(lineWith(stdout, ' disconnect ')).toMatch(/Bedrock +\d+ {6}disconnect {2}"Server closed — à bientôt"$/)
  })

  test('-V shows nested fields, and with -x their offsets and the bytes', () => {
    expect(bedshark([JOIN, '-V', '--layer', 'game']).stdout).toMatch(/\n {4}position\n {6}x: [\d.]+\n {6}y: 65\.62\n/)
    const { stdout } = bedshark([JOIN, '-V', '-x', '--layer', 'game', '-c', '20'])
    expect(stdout).toMatch(/\n +2 \+4 +client_protocol: 2193 .*\n {4}0000 {2}c1 01 00 00 08 91 +\.{6}\n/)
  })
})

describe('trouble is one line and exit code 2', () => {
  test.each([
    [['-V'], 'name a capture'],
    [['missing.pcap'], 'missing.pcap: no such file'],
    [['samples'], 'directory'],
    [['README.md'], 'README.md: '],
    [[JOIN, 'second.pcap'], 'second.pcap'],
    [[JOIN, '--nonsense'], 'nonsense; see bedshark --help'],
    [['check', JOIN, '--nonsense'], 'nonsense; see bedshark check --help'],
    [['chekc', JOIN], 'no command chekc, and no file of that name; did you mean check?'],
    [['missing'], 'no command missing, and no file of that name'],
    [[JOIN, '-T', 'ek'], 'ndjson'],
    [[JOIN, '--json', '--ndjson'], 'one format'],
    [[JOIN, '--layer', 'gmae'], 'gmae'],
    [[JOIN, '-c', 'many'], '-c takes'],
    [[JOIN, '-c'], 'c'],
    [[JOIN, '-t', 'x'], '-t takes'],
    [[JOIN, '-d', 'udp.port==99999,raknet'], '-d takes'],
    [[JOIN, '--keys', 'missing.keys'], 'missing.keys: no such file'],
    [[JOIN, '--keys', 'LICENSE'], 'no key in it'],
    [[JOIN, '--game-version', 'latest'], 'latest'],
    [[JOIN, '--schema', 'LICENSE'], 'not valid JSON'],
    [['-i', 'eth0'], 'tcpdump'],
    [[JOIN, '-qz', 'expert'], 'bedshark stats'],
    [[JOIN, '-o', 'tls.keylog_file:x'], '--keys'],
    [[JOIN, '-f', 'udp'], '-Y'],
    [[JOIN, '-w', 'out.pcap'], '.pcapng'],
  ])('%j', (args, cause) => {
    const { status, stdout, stderr } = bedshark(args)
    expect(stderr).toMatch(/^bedshark: [^\n]+\n$/)
    expect(stderr).toContain(cause)
    expect([status, stdout]).toEqual([2, ''])
  })

  test('a file that ends early gives what could be read, in closed JSON, and the frame', () => {
    const whole = framesOf(joinBytes).slice(0, 12)
    const length = pcapFile(whole).length + 30
    const { status, stdout, stderr } = bedshark([scratch('cut.pcap', joinBytes.subarray(0, length)), '--json'])
    expect(JSON.parse(stdout).at(-1).frame).toBe(12)
    expect(stderr).toMatch(/^bedshark: [^\n]*frame 13\b[^\n]*cut short[^\n]*\n$/)
    expect(status).toBe(2)
  })

  test('a cut gzip says how far it got', () => {
    const { status, stderr } = bedshark(['-'], { input: gzipSync(joinBytes).subarray(0, 3000) })
    expect(stderr).toMatch(/^bedshark: standard input: the gzip data is cut short, after \d+ frames\n$/)
    expect(status).toBe(2)
  })

  test.runIf(existsSync('/dev/full'))('a full disk', () => {
    const full = openSync('/dev/full', 'w')
    const { status, stderr } = bedshark([JOIN], { stdio: ['ignore', full, 'pipe'] })
    closeSync(full)
    expect([status, stderr]).toEqual([2, 'bedshark: standard output: no space left on device\n'])
  })
})

test('a capture with only its header is no trouble, and says so', () => {
  const { status, stdout, stderr } = bedshark([scratch('none.pcap', pcapFile([]))])
  expect([status, stdout]).toEqual([0, ''])
  expect(stderr).toContain('holds no frames')
})

test('a closed pipe ends the run in silence, although its input stays open', async () => {
  const child = spawn(process.execPath, [BIN, '-', '-V', '-x', '--keys', sample('join.keys')], { cwd: ROOT })
  let stderr = ''
  child.stderr.on('data', (text) => (stderr += text))
  child.stdin.on('error', () => {}).write(joinBytes)
  await once(child.stdout, 'data')
  child.stdout.destroy()
  expect([...(await once(child, 'close')), stderr]).toEqual([0, null, ''])
})

test.each([
  [0, [scratch('empty.pcap', pcapFile([]))]],
  [2, ['diff', JOIN, 'missing.pcap', '--ndjson']],
])('the exit code stays %i if standard error is a closed pipe', async (code, args) => {
  const child = spawn(process.execPath, [BIN, ...args], { cwd: ROOT, stdio: ['ignore', 'ignore', 'pipe'] })
  child.stderr.destroy()
  expect(await once(child, 'close')).toEqual([code, null])
})
