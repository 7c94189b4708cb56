import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { BackgroundWriter } from '../../src/api/recording/background-writer.ts'
import { listeningAt, serverAt } from '../../src/api/recording/addresses.ts'
import { bedshark, parseLines, records, scratch } from '../helpers/cli.ts'
import { join, lowerLimits, record, server } from './harness.ts'
import { prefixed } from './mock-game.ts'
import { portOf } from './recorder.ts'

const isPosix = process.platform !== 'win32'
const modeOf = (path: string) => statSync(path).mode & 0o777
const TRANSFER = Buffer.concat([Buffer.of(85), prefixed('example.net'), Buffer.from('bc4a00', 'hex')])

test.runIf(isPosix)(
  'it lists live, tells of a transfer, and leaves a private capture that needs nothing more',
  async () => {
    const far = await server()
    const capture = scratch('live.pcapng', 'old')
    const recorder = record(far.port, ['-w', capture, '--force', '--ndjson', '-Y', 'direction == c2s'])
    const { host, socket } = await join(far, await portOf(recorder))
    await recorder.prints(/client_to_server_handshake/, 'stdout')
    host.send(TRANSFER)
    await recorder.prints(
      new RegExp(`transferred 127.0.0.1:${socket.port} to example.net:19132, so that client has left the recording`),
    )
    const { status, stdout, stderr } = await recorder.stop()
    expect(status).toBe(0)
    expect(parseLines(stdout).map(({ name }) => name)).toEqual([
      'request_network_settings',
      'login',
      'client_to_server_handshake',
    ])
    expect(records(capture, '--layer', 'game').at(-1).name).toBe('transfer')
    expect(stderr.match(/will hold the keys and the players' tokens; for a copy to share/g)).toHaveLength(1)
    expect(stderr).toMatch(/join 127\.0\.0\.1:\d+ (or \[::1\]:\d+ )?to reach/)
    expect(stderr).not.toContain('wider than loopback')
    expect(modeOf(capture)).toBe(0o600)
  },
)

test('it runs a command with its own flags, ends with its status, and keeps one server key', async () => {
  const { port } = await server()
  const script =
    'console.log(process.env.BEDSHARK_HOST, process.env.BEDSHARK_PORT, process.argv.slice(1).join()); process.exit(7)'
  const first = record(port, ['--wait', '60', '--', process.execPath, '-e', script, '--', '-v', '-w', '007', '--help'])
  const { status, stdout, stderr } = await first.exit
  expect({ status, stdout: stdout.split('\n')[0] }).toEqual({
    status: 7,
    stdout: `127.0.0.1 ${await portOf(first)} -v,-w,007,--help`,
  })
  expect(stderr).toContain('no client came')
  const second = await record(port, ['-w', '-', '--', 'no-such-program']).exit
  expect([second.status, second.stderr.split('\n').at(-2)]).toEqual([
    2,
    'bedshark: cannot run no-such-program: no such file or directory',
  ])
  expect(second.stdout).toMatch(/^\n\r\r\n/)
  expect(second.stderr).toContain(/SHA-256 \w{64}/.exec(stderr)![0])
  if (process.platform === 'linux') expect(modeOf(scratch('home/bedshark/server-key.pem'))).toBe(0o600)
})

test('it replaces no file unasked, and makes none if the port is in use', async () => {
  const { port } = await server()
  const taken = await server()
  const kept = scratch('kept.pcapng')
  writeFileSync(kept, 'precious')
  const runs = [
    record(port, ['-w', kept]),
    record(port, ['-w', scratch('none.pcapng'), '--listen', String(taken.port)]),
  ]
  expect(await Promise.all(runs.map(({ exit }) => exit))).toEqual([
    {
      status: 2,
      stdout: '',
      stderr: `bedshark: ${kept}: it exists; give --force to replace it, or another name to -w\n`,
    },
    {
      status: 2,
      stdout: '',
      stderr: `bedshark: cannot listen on UDP 127.0.0.1:${taken.port}: the port is in use; choose another with --listen PORT\n`,
    },
  ])
  expect([readFileSync(kept, 'utf8'), existsSync(scratch('none.pcapng'))]).toEqual(['precious', false])
})

test.each([
  [[], 'name the server'],
  [['localhost', '-Y', 'no_such_name'], 'no_such_name'],
  [['localhost', '--wait', 'long'], '--wait takes a number of seconds'],
  [['localhost', '-w', 'join.ndjson'], 'record writes pcapng'],
  [['localhost', '-q'], 'nothing would be kept or shown'],
])('record %j is refused before anything listens', (args, cause) => {
  expect(bedshark(['record', ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) })
})

test('addresses are taken as users type them', async () => {
  const typed = ['127.0.0.1', ' 127.0.0.1:5 ', '::1', '[::1]', '[0:0::1]:5', '0.0.0.0:5']
  expect(await Promise.all(typed.map(async (text) => (await serverAt(text)).text))).toEqual([
    '127.0.0.1:19132',
    '127.0.0.1:5',
    '[::1]:19132',
    '[::1]:19132',
    '[::1]:5',
    '127.0.0.1:5',
  ])
  for (const text of ['127.0.0.1:65536', 'udp://127.0.0.1', ':5', '127.0.0.1:0'])
    await expect(serverAt(text)).rejects.toThrow('HOST:PORT')
  expect(await Promise.all([undefined, '7', ':7', '0.0.0.0:7', '[::]:7'].map(listeningAt))).toEqual([
    { addresses: ['127.0.0.1', '::1'], port: 19140 },
    { addresses: ['127.0.0.1', '::1'], port: 7 },
    { addresses: ['127.0.0.1', '::1'], port: 7 },
    { addresses: ['0.0.0.0'], port: 7 },
    { addresses: ['::', '0.0.0.0'], port: 7 },
  ])
})

test('an output that falls too far behind ends, with no hole before its end', async () => {
  lowerLimits({ recordingQueueBytes: 4 })
  const [written, failures] = [[] as string[], [] as string[]]
  const outlet = new BackgroundWriter(
    async (bytes) => void written.push(String(bytes)),
    ({ message }) => failures.push(message),
  )
  for (const text of ['ab', 'c', 'de', 'f']) outlet.push(Buffer.from(text))
  await outlet.drained()
  expect({ written, failures }).toEqual({
    written: ['abc'],
    failures: ['it fell behind by more than the limit of 4 bytes'],
  })
})
