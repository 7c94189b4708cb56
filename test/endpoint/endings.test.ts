// Who ended a RakNet connection, by record's notices, stats and check. test/shared/record has NetherNet, with real kills.
import { readFileSync } from 'node:fs'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { check } from '../../src/api/check.ts'
import { record } from '../../src/api/record.ts'
import { bedshark, records, scratch } from '../helpers/cli.ts'
import { seededLoss } from './faulty-sockets.ts'
import { client, join, lowerLimits, MODERN, proxyTo, server } from './harness.ts'
import { disconnect, filler } from './mock-game.ts'
import type { Wire } from './mock-raknet.ts'

const [SET_TIME, RESPAWN] = [Buffer.of(10, 4), Buffer.from(`2d${'00'.repeat(14)}`, 'hex')]
let captures = 0

async function playing(wire?: Wire) {
  const far = await server(wire)
  const proxy = await proxyTo(far.port)
  const ends = await join(far, proxy.port)
  ends.player.send(RESPAWN)
  await ends.host.receive()
  return { ...ends, proxy }
}

const connectionsIn = (path: string) => JSON.parse(bedshark(['stats', path, '--json']).stdout).connections

async function verdicts(proxy: Awaited<ReturnType<typeof proxyTo>>) {
  await proxy.stop()
  const path = scratch(`ending-${++captures}.pcapng`, proxy.capture())
  const codes = (await check(path)).groups.map(({ code }) => code).filter((code) => code.startsWith('proxy.'))
  return { path, codes, connection: connectionsIn(path)[0] }
}

test('a server that hangs is named with its last packet, and fails check, also in every kind of copy', async () => {
  const { proxy, far, near } = await playing()
  lowerLimits({ proxyStallSeconds: 0.3 })
  far.isDeaf = true
  expect(await proxy.said.next()).toMatch(/: the server has not answered for 0.3 seconds; the last packet.* respawn$/)
  const { path, codes, connection } = await verdicts(proxy)
  expect(codes).toEqual(['proxy.server_silent', 'proxy.server_stalled'])
  expect(connection.ending).toMatchObject({
    kind: 'silent',
    by: 'server',
    time: expect.closeTo(connection.server_leg.last_answer, 2),
  })
  expect(await near.control.next()).toEqual(Buffer.of(0x15))
  for (const [name, ...flags] of [['copy.ndjson'], ['copy.pcapng'], ['anonymous.ndjson', '--anonymize']]) {
    bedshark([path, '-w', scratch(name), ...flags])
    const [{ ended, server_leg }] = connectionsIn(scratch(name))
    expect([ended, server_leg.sent]).toEqual([connection.ended, connection.server_leg.sent])
    expect(await check(scratch(name))).toMatchObject({
      status: 'fail',
      groups: expect.arrayContaining([expect.objectContaining({ code: 'proxy.server_silent' })]),
    })
  }
  expect(records(path, '-Y', 'respawn')).toHaveLength(1)
})

test('a server that has exited is noticed at once, and the client is told', async () => {
  const far = await server()
  const proxy = await proxyTo(far.port)
  const { near } = await join(far, proxy.port)
  await far.exit()
  expect(await proxy.said.next()).toMatch(/^dropped [\d.:]+: the server is gone: nothing listens on its port/)
  expect(await near.control.next()).toEqual(Buffer.of(0x15))
  const { codes, connection } = await verdicts(proxy)
  expect([codes, connection.ending.by]).toEqual([['proxy.server_silent'], 'server'])
})

test('a client that never disconnects is judged by the exit status of its command', async () => {
  const ends = await Promise.all([playing(), playing(), playing()])
  await Promise.all(ends.map(({ socket }) => socket.close()))
  await Promise.all([0, 3, undefined].map((status, index) => ends[index].proxy.stop(status)))
  const [done, failed, unknown] = await Promise.all(ends.map(({ proxy }) => verdicts(proxy)))
  expect([done.codes, done.connection.ending]).toMatchObject([[], { kind: 'closed', by: 'client' }])
  expect([failed.codes, failed.connection.ending]).toMatchObject([
    ['proxy.client_gone'],
    { kind: 'silent', by: 'client' },
  ])
  expect([unknown.codes, unknown.connection.ended]).toEqual([[], expect.stringMatching('stopped answering')])
  expect(await ends[1].proxy.said.next()).toMatch('the command exited with status 3 without disconnecting')
  const { groups } = await check(unknown.path)
  expect(groups[0]).toMatchObject({
    code: 'session.no_join',
    suspects: expect.arrayContaining([expect.objectContaining({ name: 'play_status' })]),
  })
})

test('a server that hangs just before its client leaves is still the one that failed', async () => {
  const { proxy, far, near } = await playing()
  lowerLimits({ proxyStallSeconds: 0.3 })
  far.isDeaf = true
  // An answer that was already on its way must not pass for a sign of life.
  await (await client(proxy.port)).ping()
  near.sendMessage(Buffer.of(0x15))
  expect((await verdicts(proxy)).connection.ending).toMatchObject({ kind: 'silent', by: 'server' })
})

describe('a healthy server is not blamed', () => {
  test.each<[string, (ends: Awaited<ReturnType<typeof playing>>) => unknown, object]>([
    ['record stops', () => {}, { kind: 'stopped', by: 'proxy' }],
    ['the client dies', ({ near }) => (near.isDeaf = true), { kind: 'silent', by: 'client' }],
    [
      'the client closes',
      ({ near, far }) => (near.sendMessage(Buffer.of(0x15)), far.control.next()),
      { kind: 'closed', by: 'client' },
    ],
    [
      'it closes',
      ({ near, far }) => (far.sendMessage(Buffer.of(0x15)), near.control.next()),
      { kind: 'closed', by: 'server' },
    ],
    [
      'it kicks and then exits',
      async ({ host, player, far }) => (host.send(disconnect('Closing')), await player.receive(), (far.isDeaf = true)),
      { kind: 'disconnect', by: 'server', message: 'Closing' },
    ],
  ])('when %s', async (_, act, ending) => {
    const ends = await playing()
    await act(ends)
    const { codes, connection } = await verdicts(ends.proxy)
    expect(connection.ending).toMatchObject(ending)
    expect(codes).toEqual([])
  })
})

test('a pause of the proxy as it stops is not taken for the silence of the client', async () => {
  let isPauseDue = false
  // The client shares this process. Its answer to the proxy's probe is on its way when the pause ends.
  const log: Wire['log'] = (event, datagram) => {
    if (!isPauseDue || event !== 'received' || datagram[0] !== 0x84) return
    isPauseDue = false
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1100)
  }
  const far = await server()
  const proxy = await proxyTo(far.port)
  await join(far, proxy.port, MODERN, { log })
  isPauseDue = true
  expect((await verdicts(proxy)).connection.ending).toMatchObject({ kind: 'stopped', by: 'proxy' })
})

test("a server that cannot be reached is the proxy's ending, with the step", async () => {
  const gone = await server()
  await gone.exit()
  const proxy = await proxyTo(gone.port)
  const near = await (await client(proxy.port)).connect()
  expect(await proxy.said.next()).toMatch(/the join failed at RakNet's handshake: the server has not answered/)
  expect(await near.control.next()).toEqual(Buffer.of(0x15))
  const { codes, connection } = await verdicts(proxy)
  expect([codes, connection.ending.by]).toEqual([['proxy.dropped'], 'proxy'])
})

test("the server's leg has its own loss", async () => {
  const { proxy, host, player } = await playing({ loss: seededLoss(1, 20) })
  for (let count = 0; count < 40; count++) for (const end of [host, player]) end.send(filler('x', Buffer.alloc(9)))
  for (let count = 0; count < 40; count++) await Promise.all([host.receive(), player.receive()])
  const { server_leg, s2c } = (await verdicts(proxy)).connection
  expect(server_leg.missed).toBeGreaterThan(3)
  expect(server_leg.rtt_ms).toBeGreaterThan(0)
  expect(s2c.lost).toBe(0)
})

test('the library starts a recording, tells its port, and gives what check takes', async () => {
  for (const name of ['HOME', 'XDG_CONFIG_HOME', 'APPDATA']) vi.stubEnv(name, scratch('home'))
  onTestFinished(() => void vi.unstubAllEnvs())
  for (const file of [undefined, scratch('library.pcapng')]) {
    const far = await server()
    const recording = await record(`127.0.0.1:${far.port}`, { file })
    const { host, player } = await join(far, recording.port, MODERN)
    host.send(SET_TIME)
    await player.receive()
    const capture = await recording.stop()
    expect(typeof capture === 'string' ? readFileSync(capture) : capture).toBeInstanceOf(Buffer)
    expect(await check(capture, { filter: 'set_time' })).toMatchObject({ unseen: null, frames: expect.any(Number) })
  }
  await expect(record('127.0.0.1', { port: 1 } as any)).rejects.toThrow('record has no option "port"')
})
