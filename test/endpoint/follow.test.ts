import { expect, onTestFinished, test } from 'vitest'
import { serverAt } from '../../src/api/recording/addresses.ts'
import { Follower, mayLeadTo } from '../../src/api/recording/follower.ts'
import { Ports } from '../../src/endpoint/ports.ts'
import { redirectTransfers } from '../../src/endpoint/proxy/transfers.ts'
import { waitUntil } from '../../src/endpoint/waiting.ts'
import { records, scratch } from '../helpers/cli.ts'
import { join, lowerLimits, proxyTo, record, server } from './harness.ts'
import { filler, prefixed } from './mock-game.ts'
import { portOf } from './recorder.ts'

/** With `reload_world` set. */
const transfer = (host: string, port: number) =>
  Buffer.concat([Buffer.of(85), prefixed(host), Buffer.of(port & 255, port >> 8, 1)])
const portIn = (packet: Buffer) => packet.readUInt16LE(packet.length - 3)

test('two clients of one address each reach the server that they were sent to, and one is sent back', async () => {
  const [lobby, ...games] = [await server(), await server(), await server()]
  const capture = scratch('followed.pcapng')
  const recorder = record(lobby.port, ['--follow', '-w', capture])
  const port = await portOf(recorder)
  const [before, after] = [filler('before', Buffer.of()), filler('after', Buffer.of())]
  const entrances: number[] = []
  for (const game of games) {
    const { host, player, far } = await join(lobby, port)
    host.send(before, transfer('127.0.0.1', game.port))
    host.send(after)
    far.sendMessage(Buffer.of(0x15))
    const batch = await player.receive()
    entrances.push(portIn(batch[1]))
    expect([batch, await player.receive()]).toEqual([[before, transfer('127.0.0.1', entrances.at(-1)!)], [after]])
  }
  await join(games[1], entrances[1])
  const { host, player } = await join(games[0], entrances[0])
  // The lobby and the proxy itself need no new port. A transfer that names no server, or is cut short, stays as it is.
  const unusable = [transfer('', 0), transfer('127.0.0.1', port).subarray(0, 5)]
  host.send(transfer('127.0.0.1', lobby.port), transfer('127.0.0.1', entrances[1]), ...unusable)
  expect(await player.receive()).toEqual([
    transfer('127.0.0.1', port),
    transfer('127.0.0.1', entrances[1]),
    ...unusable,
  ])

  const { status, stderr } = await recorder.stop()
  expect(status).toBe(0)
  const sentence = `transferred it to "127.0.0.1:${games[0].port}", so record follows it to 127.0.0.1:${games[0].port}`
  expect(stderr).toContain(sentence)
  expect(stderr.match(/left the recording/g)).toHaveLength(1)
  expect(records(capture, '-Y', 'login')).toHaveLength(4)
  expect(records(capture, '-Y', 'proxy_report.event == transferred')[0].fields.reason).toContain(sentence)
})

test('a transfer is delivered although the server has left before its destination is known', async () => {
  const lobby = await server()
  const slowly = async () => {
    far.sendMessage(Buffer.of(0x15))
    await waitUntil(() => far.unacknowledged === 0)
    // The proxy has now had the goodbye, and goes on to serve another client.
    await join(lobby, port)
    return { host: 'elsewhere', port: 7 }
  }
  const { port } = await proxyTo(lobby.port, { editFor: () => redirectTransfers(slowly) })
  const { host, player, far } = await join(lobby, port)
  host.send(transfer('a', 1))
  expect(await player.receive()).toEqual([transfer('elsewhere', 7)])
})

test('past the limit of servers, a transfer passes unchanged and a line says so', async () => {
  lowerLimits({ followedServers: 1 })
  const [lobby, first, second] = [await server(), await server(), await server()]
  const said: string[] = []
  const options = {
    server: await serverAt(`127.0.0.1:${lobby.port}`),
    ports: await Ports.open({ addresses: ['127.0.0.1'], port: 0, withTcp: false }),
    say: (line: string) => said.push(line),
    report() {},
  }
  const follower = new Follower({ ...options, startProxy: (ports): any => ({ stop: () => ports.close() }) })
  onTestFinished(() => (options.ports.close(), follower.stop()))
  const proxy = await proxyTo(lobby.port, { editFor: ({ link }) => follower.editFor(link.peer, options.server) })
  const { host, player } = await join(lobby, proxy.port)
  const ports: number[] = []
  for (const { port } of [first, second, first]) {
    host.send(transfer('127.0.0.1', port))
    ports.push(portIn((await player.receive())[0]))
  }
  expect(ports[0]).not.toBe(first.port)
  expect(ports.slice(1)).toEqual([second.port, ports[0]])
  expect(said[1]).toMatch(/left the recording: record has reached the limit of 1 followed server$/)
})

// Nothing is sent to these addresses.
test.each([
  ['127.0.0.1', '127.0.0.1', true],
  ['127.0.0.1', '11.0.0.1', true],
  ['10.254.253.1', '10.254.253.2', true],
  ['10.254.253.1', '127.0.0.1', false],
  ['11.0.0.1', '11.0.0.2', true],
  ['11.0.0.1', '192.168.0.1', false],
  ['11.0.0.1', '::1', false],
])('whether a server at %s may lead record to %s is %s', (sender, destination, isAllowed) => {
  expect(mayLeadTo(sender, destination)).toBe(isAllowed)
})
