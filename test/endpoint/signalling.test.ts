// The parts of the NetherNet proxy that come before WebRTC. Those with it are in test/shared/record.
import { spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { createServer, request } from 'node:http'
import { connect } from 'node:net'
import { expect, test } from 'vitest'
import { withoutCandidates, withServerCandidates } from '../../src/endpoint/nethernet/candidates.ts'
import { mutateBytes, mutateJson, mutateText } from '../fuzz/mutations.ts'
import { Random } from '../fuzz/random.ts'
import { records, ROOT, scratch } from '../helpers/cli.ts'
import { client, lowerLimits, proxyTo, server, silentServer } from './harness.ts'
import { assert, Key } from './mock-game.ts'
import { PING } from './mock-raknet.ts'

const STATUS = '{"name":"Test","protocol":2169}'

const netherNetServer = () =>
  silentServer(createServer((_, response) => response.setHeader('Content-Type', 'application/json').end(STATUS)))

async function opened(port: number) {
  const socket = connect(port, '127.0.0.1').on('error', () => {})
  await once(socket, 'connect')
  return socket.resume()
}

const closed = (socket) => new Promise((resolve) => socket.on('close', resolve))

test("the server's status is passed on and recorded", async () => {
  const proxy = await proxyTo(await netherNetServer())
  const response = await fetch(`http://127.0.0.1:${proxy.port}/v1/join`)
  expect([response.status, response.headers.get('content-type'), await response.text()]).toEqual([
    200,
    'application/json',
    STATUS,
  ])
  expect(records(scratch('status.pcapng', proxy.capture())).map(({ name }) => name)).toEqual([
    'http_request',
    'http_response',
  ])
})

test('no other path reaches the server', async () => {
  const proxy = await proxyTo(await netherNetServer())
  expect((await fetch(`http://127.0.0.1:${proxy.port}/admin`)).status).toBe(404)
})

test.each([
  ['a.b%2Fc~d+e', 400],
  ['%2e%2E', 404],
  ['1/admin', 404],
])('an offer under the network id %s is answered with %i', async (id, status) => {
  const { port } = await proxyTo(await netherNetServer())
  const sent = request({ host: '127.0.0.1', port, method: 'POST', path: `/v1/join/${id}`, agent: false })
  expect((await once(sent.end('not SDP'), 'response'))[0].resume().statusCode).toBe(status)
})

test('an offer from a web page is refused', async () => {
  const { port } = await proxyTo(await netherNetServer())
  const headers = { origin: 'https://page.example' }
  const sent = request({ host: '127.0.0.1', port, method: 'POST', path: '/v1/join/1', headers, agent: false })
  expect((await once(sent.end('not SDP'), 'response'))[0].resume().statusCode).toBe(403)
})

test('a TLS hello is turned away with no answer', async () => {
  const socket = await opened((await proxyTo(await netherNetServer())).port)
  socket.write(Buffer.from('160301', 'hex'))
  await closed(socket)
  expect(socket.bytesRead).toBe(0)
})

test('idle TCP connections make room for new ones', async () => {
  lowerLimits({ pendingClients: 2 })
  const { port } = await proxyTo(await netherNetServer())
  const evicted = closed(await opened(port))
  await opened(port)
  expect(await (await fetch(`http://127.0.0.1:${port}/v1/join`)).text()).toBe(STATUS)
  await evicted
})

test.each([
  ['hello', 'it is not SDP'],
  [
    assert('v=0\r\nm=application\r\na=fingerprint:sha-256 AA\r\n', new Key(), {}).replace('256 AA', '256 BB'),
    'its identity has not signed its fingerprint',
  ],
])('a bad offer is refused (%#)', async (body, cause) => {
  const proxy = await proxyTo(await netherNetServer())
  const response = await fetch(`http://127.0.0.1:${proxy.port}/v1/join/1`, { method: 'POST', body })
  expect([response.status, await response.text()]).toEqual([400, cause])
  expect(await proxy.said.next()).toContain(`the join failed at signalling: the client's offer is refused: ${cause}`)
})

test('damaged identities are refused, and damaged requests leave the service running', async () => {
  const random = new Random(3)
  const { port } = await proxyTo(await netherNetServer())
  const [, signed] = /^a=identity:(\S+)/m.exec(assert('m=\r\na=fingerprint:sha-256 AA\r\n', new Key(), {}))!
  const identity = JSON.parse(Buffer.from(signed, 'base64').toString())
  const assertion = JSON.parse(identity.assertion)
  for (let round = 0; round < 40; round++) {
    const damaged = random.pick([
      () => mutateJson(random, identity),
      () => ({ assertion: JSON.stringify(mutateJson(random, assertion)) }),
      () => ({ assertion: JSON.stringify({ ...assertion, token: mutateText(random, assertion.token) }) }),
    ])()
    // Its fingerprint was never signed, so no damage can make it an offer that starts WebRTC.
    const body = `v=0\r\na=identity:${Buffer.from(`${JSON.stringify(damaged)}`).toString('base64')}\r\na=fingerprint:sha-256 BB\r\n`
    const response = await fetch(`http://127.0.0.1:${port}/v1/join/1`, { method: 'POST', body })
    expect([response.status, await response.text()]).toEqual([400, 'its identity has not signed its fingerprint'])

    const socket = await opened(port)
    const request = Buffer.from('POST /v1/join/1 HTTP/1.1\r\nHost: a\r\nContent-Length: 5\r\n\r\nhello')
    await new Promise((resolve) => socket.write(mutateBytes(random, request), resolve))
    socket.destroy()
  }
  expect(await (await fetch(`http://127.0.0.1:${port}/v1/join`)).text()).toBe(STATUS)
})

test('a NetherNet client of a RakNet server is closed on, so that it goes on to RakNet', async () => {
  const proxy = await proxyTo((await server()).port)
  await expect(fetch(`http://127.0.0.1:${proxy.port}/v1/join`)).rejects.toThrow()
  expect(await proxy.said.next()).toMatch(/answers only on RakNet, not on NetherNet.*transport=nethernet/)
})

test('a RakNet client of a NetherNet server is explained', async () => {
  const proxy = await proxyTo(await netherNetServer())
  ;(await client(proxy.port)).transmit(PING)
  expect(await proxy.said.next()).toMatch(
    /answers only on NetherNet, not on RakNet: join with a client that speaks NetherNet/,
  )
})

// A deadlock would stop this process's timers too, so the keys are made in another.
test('a new key can be exported as a JWK while garbage is collected', () => {
  const script = `import { Signer } from './src/endpoint/login/signer.ts'
    for (let keys = 0; keys < 50; keys++) {
      const { publicKey } = new Signer()
      for (let times = 0; times < 500; times++) publicKey.export({ format: 'jwk' })
    }`
  const args = ['--import', 'tsx', '--max-semi-space-size=1', '--input-type=module', '-e', script]
  expect(spawnSync(process.execPath, args, { cwd: ROOT, timeout: 120_000, killSignal: 'SIGKILL' }).status).toBe(0)
})

const SDP = [
  'v=0',
  'a=candidate:1 1 udp 9 203.0.113.5 5000 typ host',
  'a=candidate:2 1 UDP 8 172.17.0.2 5001 typ host generation 0',
  'a=candidate:3 1 udp 7 name.local 5001 typ host',
  'a=candidate:4 1 tcp 6 203.0.113.5 5002 typ host tcptype passive',
  'a=candidate:5 1 udp 5 198.51.100.1 5003 typ relay',
  'a=end-of-candidates',
  'a=mid:0\r\n',
].join('\r\n')

test("a server's candidates are kept to the address that the user named", () => {
  const places = [...withServerCandidates(SDP, '203.0.113.5').matchAll(/ udp \d+ (\S+ \d+)/g)].map(([, place]) => place)
  expect(places).toEqual(['203.0.113.5 5000', '203.0.113.5 5001'])
  expect(withoutCandidates(SDP)).toBe('v=0\r\na=mid:0\r\n')
})
