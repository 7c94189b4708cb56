import { expect, test } from 'vitest'
import { mayLeadTo } from '../../src/api/recording/follower.ts'
import { records, scratch } from '../helpers/cli.ts'
import { join, record, server } from './harness.ts'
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
