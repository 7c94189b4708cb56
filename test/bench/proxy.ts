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

interface Transport {
  encryption: GameOptions['encryption']
  /** Starts a server, and returns its port and a way to connect to it or to a proxy. */
  start(): Promise<{ port: number; connect(port: number): Promise<Carrier[]> }>
}

const TRANSPORTS: Record<string, Transport> = {
  RakNet: {
    encryption: 'on',
    async start() {
      const server = await mockServer({ host: LAN.v4 })
      const connect = async (port: number) =>
        Promise.all([(await mockClient(port, { host: LAN.v4 })).connect(), server.accept()])
      return { port: server.port, connect }
    },
  },
  NetherNet: {
    encryption: 'announced',
    async start() {
      const { dial, listen } = await import('../peers/endpoints/webrtc.ts')
      const options = { stack: 'libwebrtc', host: LAN.v4, port: 19132 } as const
      const accepted = new Inbox<Carrier>()
      await listen(options, (peer) => accepted.push(peer))
      // The proxy dials only once the client has sent something, so the server's end comes later.
      const connect = async (port: number) => {
        let far: Carrier
        const later = {
          send: (batch: Buffer) => far.send(batch),
          next: async () => (far ??= await accepted.next()).next(),
        }
        return [await dial({ ...options, port }), later]
      }
      return { port: options.port, connect }
    },
  },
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

async function measure(carriers: Carrier[], encryption: Transport['encryption'], duration: number, pid = process.pid) {
  const [player, host] = carriers.map((end) => new Game(end, { protocol: 2169, framing: 'marked none', encryption }))
  await Promise.all([player.join(login(2169, player.key, player.key)), host.admit()])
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
  const { port, connect } = await start()
  const direct = await measure(await connect(port), encryption, Math.min(seconds, 5))
  const capture = seconds > LONGEST_RUN_ON_DISK ? '/dev/null' : join(folder, 'bench.pcapng')
  const command = [process.execPath, BIN, 'record', `${LAN.v4}:${port}`, '--listen', LAN.v4, '-w', capture, '--force']
  const recorder = started(command, { env: envAt(folder), stdio: ['ignore', 'ignore', 'pipe'] })
  const carriers = await connect(await portOf(recorder))
  const samples: number[][] = []
  const sampler = setInterval(() => samples.push(megabytesOf(recorder.child.pid!)), seconds * 20)
  const proxied = await measure(carriers, encryption, seconds, recorder.child.pid)
  clearInterval(sampler)
  const { stderr } = await recorder.stop()
  process.stderr.write(stderr.match(/.*(stops here|dropped|fault).*\n/g)?.join('') ?? '')
  const peak = (from: number, to: number, index: number) =>
    Math.max(...samples.slice(samples.length * from, samples.length * to).map((sample) => sample[index] ?? 0)).toFixed(
      0,
    )
  return [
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
  const head = ['', 'Round trip, ms', 'Added', 'MB/s', 'Ratio', 'CPU ms per MB', 'Proxy MB', 'List MB']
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
