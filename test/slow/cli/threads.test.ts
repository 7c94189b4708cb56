// A large file is listed by two threads, and standard input by one.
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { describe, expect, test } from 'vitest'
import { createVocabulary } from '../../../src/api/filter.ts'
import { createRegistry } from '../../../src/protocols/registry.ts'
import { pcapng } from '../../input/capture/files.ts'
import { bedshark, BIN, sample, scratch } from '../../helpers/cli.ts'
import { framesOf, ipPacket, pcapFile, udpFrame } from '../../helpers/frames.ts'
import { packet } from '../../helpers/packet.ts'
import { CLIENT, Conversation, SERVER } from '../../helpers/raknet.ts'
import { textPacket } from '../../helpers/raknet-wire.ts'

const SOURCE_ADDRESS = 26
const DESTINATION_ADDRESS = 30

/** The frames of the lossy sample many times over, each as another client. */
function sampleCopies(clients: number) {
  const frames = framesOf(readFileSync(sample('lossy.pcap')))
  const clientAddress = frames[0].bytes.readUInt32BE(SOURCE_ADDRESS)
  const duration = frames.at(-1)!.time - frames[0].time
  const copies = Array.from({ length: clients }, (_, client) =>
    frames.map(({ bytes, time }) => {
      const copy = Buffer.from(bytes)
      for (const at of [SOURCE_ADDRESS, DESTINATION_ADDRESS]) {
        if (copy.readUInt32BE(at) === clientAddress) copy.writeUInt32BE(0x0a640001 + client, at)
      }
      return { bytes: copy, time: time + client * duration }
    }),
  )
  return copies.flat()
}

const wide = new Conversation({ client: '[2001:db8::11]:50000', server: '[2001:db8::10]:19133' })
  .open()
  .send('s2c', textPacket('s2c', 'a body longer than a block '.repeat(20_000)))
const keys = ['lossy', 'nethernet'].map((name) => readFileSync(sample(`${name}.keys`), 'utf8')).join('') + wide.keyLog
const ballast = Array(140).fill(udpFrame('10.0.0.1:1000', '10.0.0.2:1000', Buffer.alloc(60_000, 1)))
const frames = [
  ...sampleCopies(8).filter((_, index) => index % 499 !== 498),
  ...framesOf(readFileSync(sample('nethernet.pcap'))),
  ...wide.frames,
  ...ballast,
]
const capture = pcapFile(frames)
const KEYS = ['--keys', scratch('all.keys', keys)]

/** A file's last record says that the output is incomplete. On live input, one more record follows to say so. */
const withoutMark = (json: string) =>
  json.replace(/,?\n\{.*"name":"gap".*"incomplete":.*\}/, '').replace(/,"incomplete":"[^"]*"/, '')

function bothWays(file: Buffer, flags: string[]) {
  expect(file.length).toBeGreaterThan(8 * 2 ** 20)
  const path = scratch('large', file)
  const threaded = bedshark([path, ...flags])
  const plain = bedshark(['-', ...flags], { input: file })
  expect(withoutMark(threaded.stdout) === withoutMark(plain.stdout), 'the same output').toBe(true)
  expect(threaded.stderr.replace(path, 'standard input')).toBe(plain.stderr)
  expect(threaded.status).toBe(plain.status)
  return threaded
}

test.each([
  ['--color -t ud', 'disconnect'],
  ['--json -x --layer raknet,batch,sctp', '"packets"'],
  ['-V -x -Y nack||modal_form_request||udp.length>50000', 'a body longer'],
  ['-Y disconnect&&direction==s2c', 'Server closed'],
  ['-e frame -e direction -e name -E header=y', 'move_player'],
  ['--ndjson --reveal -c 1000', '"frame":1000,'],
])('%s', (flags, shown) => {
  expect(bothWays(capture, [...KEYS, ...flags.split(' ')]).stdout).toContain(shown)
})

test('every name that filters know has the same values in both ways', () => {
  // The fields of a packet are read after the seam, on one thread either way. All other names are tested.
  const gamePackets = new Set(createRegistry({}).names('game'))
  const names = createVocabulary({})
    .entries((record) => record !== 'content' && !gamePackets.has(record))
    .map(({ name }) => name)
    .filter((name) => !gamePackets.has(name))
  expect(names).toEqual(expect.arrayContaining(['player', 'entity', 'udp.stream', '_ws.col.Info']))
  bothWays(capture, [...KEYS, ...names.flatMap((name) => ['-e', name])])
})

test('a record below the game has the player of its connection', () => {
  expect(bothWays(capture, [...KEYS, '-Y', 'player && ack', '-e', 'name']).stdout).toContain('ack\n')
})

test('with no keys, the advice is the same', () => {
  expect(bothWays(capture, []).stderr).toContain('--keys')
})

test('a file that is cut gives what it holds, and then the trouble', () => {
  expect(bothWays(capture.subarray(0, -9), [...KEYS, '--json'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('cut short'),
  })
})

test('a file of other traffic says so', () => {
  expect(bothWays(pcapFile([...ballast, ...ballast]), []).stderr).toContain('no RakNet or NetherNet traffic')
})

test("a pcapng's own secrets reach both threads", () => {
  const { section, interface: described, secrets, enhanced } = pcapng('LE')
  const blocks = frames.map((frame, index) => enhanced(0, BigInt(index), frame.bytes ?? frame))
  const file = Buffer.concat([section(), described(1), secrets(0x544c534b, keys), ...blocks])
  expect(bothWays(file, ['-Y', 'disconnect']).stdout.match(/disconnect/g)).toHaveLength(9)
})

test.each([['--layer', 'game'], ['check'], ['diff', sample('lossy.pcap')]])(
  '%s starts a second thread',
  (...command) => {
    const workers = (path: string) => {
      const { stderr } = bedshark([...command, path, ...KEYS], { env: { NODE_DEBUG: 'worker' } })
      return stderr.match(/created Worker with ID/g)?.length ?? 0
    }
    expect(workers(scratch('large', capture)) > 0).toBe(availableParallelism() > 1)
    expect(workers(sample('lossy.pcap'))).toBe(0)
  },
)

test.each([[['check']], [['check', '--ndjson']], [['diff', sample('lossy.pcap')]]])(
  '%j says the same in both ways',
  (command) => {
    const path = scratch('large', capture)
    const threaded = bedshark([...command, path, ...KEYS])
    expect(threaded.stdout).not.toBe('')
    const named = (text: string) => text.replaceAll(path, 'standard input')
    expect({ ...threaded, stdout: named(threaded.stdout), stderr: named(threaded.stderr) }).toEqual(
      bedshark([...command, '-', ...KEYS], { input: capture }),
    )
  },
)

describe.skipIf(process.platform === 'win32')('stopped while it prints long records', () => {
  async function stopped(stop: (child: ChildProcessWithoutNullStreams) => unknown) {
    const child = spawn(process.execPath, [
      BIN,
      scratch('long', pcapFile([...ballast, ...ballast])),
      '--json',
      '-x',
      '--layer',
      'udp',
    ])
    const [stderr, exit] = [child.stderr.toArray(), once(child, 'exit')]
    await once(child.stdout, 'readable')
    const stdout = await stop(child)
    return { status: (await exit)[0], stdout, stderr: (await stderr).join('') }
  }

  test('by a reader that goes away, it ends quietly', async () => {
    expect(await stopped((child) => void child.stdout.destroy())).toMatchObject({ status: 0, stderr: '' })
  })

  test('by Ctrl-C, it closes its JSON after the frames that it says it has read', async () => {
    const { status, stdout, stderr } = await stopped((child) => (child.kill('SIGINT'), child.stdout.toArray()))
    const { length } = JSON.parse(stdout.join(''))
    expect([status, stderr]).toEqual([2, expect.stringMatching(`^.*interrupted after ${length} frames\n$`)])
  })
})

test('a stalled join, and that nobody got in, are found in both ways', () => {
  const talk = new Conversation({ key: null }).open().wait(20).close()
  const stalled = pcapFile([...talk.frames, ...ballast.map((bytes) => ({ bytes, time: talk.time }))])
  for (const command of [['check', '--ndjson'], ['--ndjson', '-Y', 'problems'], []]) {
    const { stdout } = bedshark([...command, scratch('stalled', stalled)])
    expect(stdout).toBe(bedshark([...command, '-'], { input: stalled }).stdout)
    expect(stdout).toContain('the server owed resource_packs_info')
    expect(stdout.includes('session.no_join')).toBe(command[0] === 'check')
  }
})

test('two threads suspect the packet after which a recorded server fell silent', () => {
  const talk = new Conversation({ key: null }).open().wait(9).send('c2s', packet('command_request'))
  const fatalFrame = talk.frames.length - 1
  for (let second = 0; second < 9; second++) talk.wait(0.98).send('c2s', packet('player_auth_input'))
  const facts = { client: CLIENT, event: 'ended', ended_by: 'server', cause: 'silent', server_silence_ms: 9000 }
  const report = { bytes: ipPacket(SERVER, CLIENT, 253, Buffer.from(JSON.stringify(facts))), time: talk.time }
  const recorded = [...talk.frames.map(({ bytes, time }) => ({ bytes: bytes.subarray(14), time })), report]
  for (const rest of [[], ballast.map((frame) => frame.subarray(14))]) {
    const { stdout } = bedshark(['check', scratch('silent.pcap', pcapFile([...recorded, ...rest], 101)), '--json'])
    const { suspects } = JSON.parse(stdout).find(({ code }) => code === 'proxy.server_silent')
    expect(suspects[0]).toMatchObject({ name: 'command_request', frame: fatalFrame })
  }
})
