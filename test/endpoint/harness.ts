import { once } from 'node:events'
import { createServer, type AddressInfo, type Server } from 'node:net'
import { onTestFinished } from 'vitest'
import { endpoint } from '../../src/model/address.ts'
import { Recording } from '../../src/api/recording/recording.ts'
import { Signer } from '../../src/endpoint/login/signer.ts'
import { Ports } from '../../src/endpoint/ports.ts'
import { Proxy, type ProxyOptions } from '../../src/endpoint/proxy/proxy.ts'
import { LIMITS } from '../../src/support/limits.ts'
import { scratch } from '../helpers/scratch.ts'
import { Game, Inbox, type GameOptions } from './mock-game.ts'
import { boundSocket, mockClient, mockServer, type Wire } from './mock-raknet.ts'
import { BIN, envAt, started } from './recorder.ts'

export const MODERN: GameOptions = { protocol: 766, framing: 'marked deflate', encryption: 'on' }

/** Until the end of the test. */
export function lowerLimits(limits: Partial<Record<keyof typeof LIMITS, number>>): void {
  const before = { ...LIMITS }
  Object.assign(LIMITS, limits)
  onTestFinished(() => void Object.assign(LIMITS, before))
}

/** The `stop` of each proxy that has not stopped yet. */
const proxyStops = new Set<() => Promise<void>>()

/**
 * A mock keeps its port until the proxies have stopped. Otherwise they would send to whichever socket gets it next.
 * That is not awaited, since a proxy gives a deaf mock some seconds to answer.
 */
function closeAtEnd(close: () => unknown): void {
  onTestFinished(() => void Promise.all([...proxyStops].map((stop) => stop())).then(close))
}

/** A proxy in this process, on a free port of loopback. */
export async function proxyTo(
  serverPort: number,
  { isForwarding = false, near = '127.0.0.1', far = '127.0.0.1', editFor = undefined as ProxyOptions['editFor'] } = {},
) {
  const ports = await Ports.open({ addresses: [near], port: 0, withTcp: !isForwarding })
  const [blocks, said] = [[] as Buffer[], new Inbox<string>()]
  const recording = new Recording((bytes) => blocks.push(bytes))
  const proxy = new Proxy(ports, {
    server: endpoint(far, serverPort),
    tap: recording,
    onReport: (report) => recording.report(report),
    say: (message) => said.push(message),
    editFor,
    serverKey: isForwarding ? null : new Signer(),
  })
  let stopping: Promise<void> | undefined
  const stop = (commandStatus?: number) => (stopping ??= proxy.stop(commandStatus))
  proxyStops.add(stop)
  onTestFinished(() => void stop().then(() => proxyStops.delete(stop)))
  return { port: ports.port, said, capture: () => Buffer.concat(blocks), stop }
}

/**
 * Opens a UDP socket and a TCP listener on one free port. The proxy probes both, and must not reach another program.
 * By default the listener hangs up on everyone.
 */
async function onBothProtocols<Udp extends { close(): unknown }>(
  openUdp: (port: number) => Promise<Udp>,
  host = '127.0.0.1',
  tcp: Server = createServer((socket) => socket.destroy()),
) {
  for (;;) {
    await once(tcp.listen(0, host), 'listening')
    const { port } = tcp.address() as AddressInfo
    const udp = await openUdp(port).catch(() => null)
    if (udp !== null) {
      closeAtEnd(() => (udp.close(), tcp.close()))
      return { port, udp }
    }
    await once(tcp.close(), 'close')
  }
}

export async function server(wire?: Wire, isLenient?: boolean) {
  return (await onBothProtocols((port) => mockServer({ ...wire, port }, isLenient), wire?.host)).udp
}

/** The port of a server that is silent on UDP. */
export async function silentServer(tcp?: Server): Promise<number> {
  return (await onBothProtocols((port) => boundSocket('127.0.0.1', port), '127.0.0.1', tcp)).port
}

export async function client(port: number, wire?: Wire) {
  const mock = await mockClient(port, wire)
  closeAtEnd(() => mock.close().catch(() => {}))
  return mock
}

/** A client's RakNet connection through the proxy at `port`, with the game at both of its ends. */
export async function connect(far: Awaited<ReturnType<typeof server>>, port: number, options = MODERN, wire?: Wire) {
  const socket = await client(port, wire)
  const [near, accepted] = await Promise.all([socket.connect(), far.accept()])
  return { socket, near, far: accepted, player: new Game(near, options), host: new Game(accepted, options) }
}

export async function join(...args: Parameters<typeof connect>) {
  const ends = await connect(...args)
  const [, admitted] = await Promise.all([ends.player.join(), ends.host.admit()])
  return { ...ends, admitted }
}

/** The command, as a process. */
export function record(serverPort: number, args: string[], { readsOutput = true, before = [] as string[] } = {}) {
  const listen = args.includes('--listen') ? [] : ['--listen', '0']
  const command = [...before, process.execPath, BIN, 'record', `127.0.0.1:${serverPort}`, ...listen, ...args]
  const recorder = started(command, { env: envAt(scratch('home')) }, readsOutput)
  onTestFinished(() => void recorder.child.kill('SIGKILL'))
  return recorder
}
