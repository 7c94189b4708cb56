// npm run bench:proxy -- [--seconds N] [--only raknet|nethernet]: a connection through `record` beside a direct one.
// It needs root, since WebRTC is loaded only in a network namespace.
import { randomBytes } from 'node:crypto'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { cpus, tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import Table from 'cli-table3'
import { filler, Game, Inbox, login, type Carrier, type GameOptions } from '../endpoint/mock-game.ts'
import { mockClient, mockServer } from '../endpoint/mock-raknet.ts'
import { BIN, envAt, portOf, started } from '../endpoint/recorder.ts'
import { LAN, namespace } from '../shared/record/namespace.ts'

const { values } = parseArgs({
  options: { seconds: { type: 'string', default: '5' }, only: { type: 'string' }, inside: { type: 'string' } },
})
const seconds = Number(values.seconds)
const ROUND_TRIPS = 300
const BATCH = filler('bulk', Buffer.from(randomBytes(32_000).toString('hex')))
const BATCHES_IN_FLIGHT = 8
/** A longer run would write gigabytes, so its capture goes to /dev/null. */
const LONGEST_RUN_ON_DISK = 30

const JOINS_IN_TURN = 9
const JOINS_AT_ONCE = 20
/** A pack of 3 MB, in chunks of 128 kB. */
const PACK = Array.from({ length: 24 }, () => filler('pack', randomBytes(125_000)))

interface Transport {
  encryption: GameOptions['encryption']
  /** Starts a server, and returns its port and ways to get either end of a connection. */
  start(): Promise<{ port: number; dial(port: number): Promise<Carrier>; accept(): Promise<Carrier> }>
}

const TRANSPORTS: Record<string, Transport> = {
  RakNet: {
    encryption: 'on',
    async start() {
      const { port, accept } = await mockServer({ host: LAN.v4 })
      return { port, accept, dial: async (to) => (await mockClient(to, { host: LAN.v4 })).connect() }
    },
  },
  NetherNet: {
    encryption: 'announced',
    async start() {
      const { dial, listen } = await import('../peers/endpoints/webrtc.ts')
      const options = { stack: 'libwebrtc', host: LAN.v4, port: 19132 } as const
      const accepted = new Inbox<Carrier>()
      await listen(options, (peer) => accepted.push(peer))
      return { port: options.port, accept: () => accepted.next(), dial: (port) => dial({ ...options, port }) }
    },
  },
}

/** Joins, and gives the client's end and the server's. Of joins at once, those need not be of one connection. */
type Join = () => Promise<Game[]>

function joiner(
  { dial, accept }: Awaited<ReturnType<Transport['start']>>,
  encryption: Transport['encryption'],
  port: number,
): Join {
  const options = { protocol: 2169, framing: 'marked none', encryption } as const
  const asClient = async (game: Game) => (await game.join(login(2169, game.key, game.key)), game)
  const asServer = async (game: Game) => (await game.admit(), game)
  return () =>
    Promise.all([
      dial(port).then((end) => asClient(new Game(end, options))),
      accept().then((end) => asServer(new Game(end, options))),
    ])
}

async function secondsOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now()
  await work()
  return (performance.now() - start) / 1000
}

async function measureJoins(join: Join) {
  const times: number[] = []
  for (let count = 0; count < JOINS_IN_TURN; count++) times.push(await secondsOf(join))
  const download = async () => {
    const [player, host] = await join()
    for (const chunk of PACK) host.send(chunk)
    for (let left = PACK.length; left > 0; left--) await player.receive()
  }
  return {
    one: median(times),
    many: await secondsOf(() => Promise.all(Array.from({ length: JOINS_AT_ONCE }, download))),
  }
}

const median = (numbers: number[]) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1]

/** The resident memory of a process and its children, in MB. */
function megabytesOf(pid: number): number[] {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean)
  const own = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) / 1000
  return [own, ...children.flatMap((child) => megabytesOf(Number(child)))]
}

/** All its threads' time, which the load of the machine changes little. */
function cpuMillisecondsOf(pid: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(13, 15)
  return (Number(user) + Number(system)) * 10
}

async function measure([player, host]: Game[], duration: number, pid = process.pid) {
  const roundTrips: number[] = []
  for (let count = 0; count < ROUND_TRIPS; count++) {
    const start = performance.now()
    player.send(filler('ping', Buffer.alloc(100)))
    host.send(...(await host.receive()))
    await player.receive()
    roundTrips.push(performance.now() - start)
  }
  const start = performance.now()
  const cpuAtStart = cpuMillisecondsOf(pid)
  let bytes = 0
  for (let count = 0; count < BATCHES_IN_FLIGHT; count++) host.send(BATCH)
  for (; performance.now() - start < duration * 1000; host.send(BATCH)) bytes += (await player.receive())[0].length
  const rate = bytes / (performance.now() - start) / 1000
  const cpu = ((cpuMillisecondsOf(pid) - cpuAtStart) / bytes) * 1e6
  for (let count = 0; count < BATCHES_IN_FLIGHT; count++) await player.receive()
  return { roundTrip: median(roundTrips), rate, cpu }
}

async function compare({ start, encryption }: Transport, folder: string): Promise<string[]> {
  const server = await start()
  const { port } = server
  const joinDirectly = joiner(server, encryption, port)
  const direct = await measure(await joinDirectly(), Math.min(seconds, 5))
  const capture = seconds > LONGEST_RUN_ON_DISK ? '/dev/null' : join(folder, 'bench.pcapng')
  const command = [process.execPath, BIN, 'record', `${LAN.v4}:${port}`, '--listen', LAN.v4, '-w', capture, '--force']
  const recorder = started(command, { env: envAt(folder), stdio: ['ignore', 'ignore', 'pipe'] })
  const joinThroughProxy = joiner(server, encryption, await portOf(recorder))
  const ends = await joinThroughProxy()
  const samples: number[][] = []
  const sampler = setInterval(() => samples.push(megabytesOf(recorder.child.pid!)), seconds * 20)
  const proxied = await measure(ends, seconds, recorder.child.pid)
  clearInterval(sampler)
  const [directJoins, proxiedJoins] = [await measureJoins(joinDirectly), await measureJoins(joinThroughProxy)]
  const { stderr } = await recorder.stop()
  process.stderr.write(stderr.match(/.*(stops here|dropped|fault).*\n/g)?.join('') ?? '')
  const peak = (from: number, to: number, index: number) =>
    Math.max(...samples.slice(samples.length * from, samples.length * to).map((sample) => sample[index] ?? 0)).toFixed(
      0,
    )
  return [
    `${proxiedJoins.one.toFixed(2)} / ${directJoins.one.toFixed(2)}`,
    `${proxiedJoins.many.toFixed(1)} / ${directJoins.many.toFixed(1)}`,
    `${proxied.roundTrip.toFixed(2)} / ${direct.roundTrip.toFixed(2)}`,
    (proxied.roundTrip - direct.roundTrip).toFixed(2),
    `${proxied.rate.toFixed(1)} / ${direct.rate.toFixed(1)}`,
    (proxied.rate / direct.rate).toFixed(2),
    `${proxied.cpu.toFixed(0)} / ${direct.cpu.toFixed(0)}`,
    ...[0, 1].map((index) => `${peak(0.25, 0.5, index)} → ${peak(0.75, 1, index)}`),
  ]
}

if (values.inside === undefined) {
  const folder = mkdtempSync(join(tmpdir(), 'bedshark-bench-'))
  const net = await namespace(folder)
  const { stdout, stderr } = await net.script('bench/proxy.ts', ...process.argv.slice(2), '--inside', folder).exit
  await net.close()
  rmSync(folder, { recursive: true })
  process.stderr.write(stderr)
  process.stdout.write(stdout)
  if (stdout === '') process.exitCode = 1
} else {
  const head = [
    '',
    'Join, s',
    '20 joins with 3 MB, s',
    'Round trip, ms',
    'Added',
    'MB/s',
    'Ratio',
    'CPU ms per MB',
    'Proxy MB',
    'List MB',
  ]
  const table = new Table({ head, style: { head: [], border: [], compact: true } })
  for (const [name, transport] of Object.entries(TRANSPORTS)) {
    if ((values.only ?? name).toLowerCase() === name.toLowerCase())
      table.push([name, ...(await compare(transport, values.inside))])
  }
  const machine = `${cpus().length} × ${cpus()[0].model}, Node ${process.versions.node}`
  const legend = `Through record / direct, ${seconds} s of traffic. Memory is the peak of the second quarter and of the last`
  // libwebrtc can hang in an orderly exit.
  process.stdout.write(`${legend}; ${machine}\n${table}\n`, () => process.kill(process.pid, 'SIGKILL'))
}
