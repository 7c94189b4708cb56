// NetherNet joins through the proxy, with datagrams dropped on its legs: faulty-joins.ts each|loss OPTIONS.
// It prints one line of JSON.
import { setTimeout as sleep } from 'node:timers/promises'
import { record } from '../../../src/api/record.ts'
import { injectFaults, seededLoss } from '../../endpoint/faulty-sockets.ts'
import { filler, Game, sha256, type GameOptions } from '../../endpoint/mock-game.ts'
import { dial, listen } from './webrtc.ts'

const [mode, json] = process.argv.slice(2)
const { client, server, host, joins, percent } = JSON.parse(json)
const GAME: GameOptions = { protocol: 2169, framing: 'marked deflate', encryption: 'announced' }
const WORLD = filler(
  'world',
  Buffer.from(Array.from({ length: 300 }, (_, at) => sha256(Buffer.from(`${at}`))).join(''), 'hex'),
)
const AT_ONCE = 20
const GIVE_UP_MS = 90_000

type LegFault = (way: 'in' | 'out', datagram: Buffer) => boolean
const faults = new Map<number, LegFault>()
injectFaults((port, way, datagram) => faults.get(port)?.(way, datagram) ?? false)
/** The proxy's description names its ports on that leg, before any datagram has passed there. */
const onLeg = (fault: LegFault | undefined) => (sdp: string) => {
  for (const [, port] of sdp.matchAll(/ udp \d+ \S+ (\d+) typ/g)) faults.set(Number(port), fault ?? (() => false))
}

const serverFaults: LegFault[] = []
await listen(
  { stack: server, host, port: 19132, onDescription: (sdp) => onLeg(serverFaults.shift())(sdp) },
  async (peer) => {
    const game = new Game(peer, GAME)
    await game.admit()
    game.send(WORLD)
  },
)
const notices: string[] = []
const proxy = await record(host, { onNotice: (notice) => notices.push(notice) })

async function join(near?: LegFault, far?: LegFault): Promise<boolean> {
  if (far !== undefined) serverFaults.push(far)
  const peer = await dial({ stack: client, host: proxy.host, port: proxy.port, onDescription: onLeg(near) })
  const game = new Game(peer, GAME)
  await game.join()
  const [world] = await game.receive()
  peer.connection.close()
  return world.equals(WORLD)
}

async function countFinished(cases: (() => Promise<boolean>)[]): Promise<number> {
  let finished = 0
  const work = async () => {
    for (let next; (next = cases.shift());) if (await Promise.race([next(), sleep(GIVE_UP_MS, false)])) finished++
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work))
  return finished
}

const KINDS = ['in', 'out'].flatMap((way) => ['STUN', 'DTLS', 'SCTP'].map((protocol) => `${way} ${protocol}`))
const kindOf = (way: string, [first]: Buffer) => `${way} ${first < 20 ? 'STUN' : first === 23 ? 'SCTP' : 'DTLS'}`

/** The same datagram of two joins has the same name, although their ICE checks and their data interleave differently. */
function namer() {
  const counts = new Map<string, number>()
  return (way: string, datagram: Buffer) => {
    const kind = kindOf(way, datagram)
    return `${kind} ${counts.set(kind, (counts.get(kind) ?? 0) + 1).get(kind)}`
  }
}

async function dropEach() {
  const names = { near: [] as string[], far: [] as string[] }
  const listing =
    (list: string[], nameOf = namer()): LegFault =>
    (way, datagram) =>
      list.push(nameOf(way, datagram)) < 0
  await join(listing(names.near), listing(names.far))
  const dropped: string[] = []
  const dropping =
    (leg: string, name: string, nameOf = namer()): LegFault =>
    (way, datagram) =>
      nameOf(way, datagram) === name && dropped.push(`${leg} ${name}`) > 0
  const [near, far] = [[...names.near], [...names.far]]
  const finished =
    (await countFinished(near.map((name) => () => join(dropping('near', name))))) +
    (await countFinished(far.map((name) => () => join(undefined, dropping('far', name)))))
  return { joins: near.length + far.length, finished, dropped }
}

async function loseSome() {
  const lost = { near: 0, far: 0 }
  const losing = (leg: keyof typeof lost, seed: number): LegFault => {
    // Each kind has its own seed, so the timing of the ICE checks does not decide which other datagrams are lost.
    const isLost = Object.fromEntries(KINDS.map((kind, at) => [kind, seededLoss(KINDS.length * seed + at, percent)]))
    return (way, datagram) => isLost[kindOf(way, datagram)]() && ++lost[leg] > 0
  }
  const cases = Array.from(
    { length: joins },
    (_, seed) => () => join(losing('near', seed), losing('far', joins + seed)),
  )
  return { joins, finished: await countFinished(cases), lost }
}

const result = await (mode === 'each' ? dropEach() : loseSome())
// The native stacks can hang in an orderly exit.
process.stdout.write(`${JSON.stringify({ ...result, notices })}\n`, () => process.kill(process.pid, 'SIGKILL'))
