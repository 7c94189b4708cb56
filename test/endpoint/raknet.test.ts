import { createHash } from 'node:crypto'
import { networkInterfaces } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, onTestFinished, test } from 'vitest'
import { records, scratch } from '../helpers/cli.ts'
import { client, connect, join, lowerLimits, MODERN, proxyTo, server } from './harness.ts'
import {
  CLIENT_DATA,
  disconnect,
  filler,
  Game,
  login,
  pack,
  PLAYER,
  sha256,
  verified,
  type GameOptions,
} from './mock-game.ts'
import { PING, pong, REQUEST_1 } from './mock-raknet.ts'

const noise = (seed: number, length: number) =>
  createHash('shake128', { outputLength: length }).update(`${seed}`).digest()
const hasIPv6 = Object.values(networkInterfaces()).some((own) => own?.some(({ address }) => address === '::1'))

async function joined(options?: GameOptions) {
  const far = await server()
  const proxy = await proxyTo(far.port)
  return { proxy, server: far, ...(await join(far, proxy.port, options)) }
}

describe('a join', () => {
  test.each<GameOptions>([
    { protocol: 390, framing: 'zlib', encryption: 'on' },
    { protocol: 422, framing: 'deflate', encryption: 'on' },
    { protocol: 431, framing: 'deflate', encryption: 'on' },
    { protocol: 622, framing: 'snappy', encryption: 'on' },
    { protocol: 766, framing: 'marked snappy', encryption: 'off' },
    { protocol: 827, framing: 'marked none', encryption: 'on' },
    { protocol: 9999, framing: 'marked deflate', encryption: 'on' },
  ])('passes batches whole in protocol $protocol with $framing and encryption $encryption', async (options) => {
    const { player, host, admitted } = await joined(options)
    const packets = [filler('a', noise(1, 5000)), Buffer.from('ff07', 'hex')]
    player.send(...packets)
    expect(await host.receive()).toEqual(packets)
    host.send(...packets.toReversed())
    expect(await player.receive()).toEqual(packets.toReversed())
    expect(admitted.clientData).toBe(CLIENT_DATA)
    expect(admitted.key).not.toBe(player.key.spki)
  })

  test.each([
    [766, { chain: [expect.any(String)] }],
    [827, { AuthenticationType: 2, Certificate: expect.any(String), Token: '' }],
  ])('names the player in one self-signed link in protocol %i', async (protocol, envelope) => {
    const { admitted } = await joined({ ...MODERN, protocol })
    expect(admitted.envelope).toEqual(envelope)
    expect(admitted.chain).toHaveLength(1)
    expect(admitted.claims.extraData).toEqual(PLAYER)
    expect(admitted.claims.exp).toBeGreaterThan(Date.now() / 1000)
  })

  test('names the player in a self-signed token alone after protocol 944', async () => {
    const { envelope, claims } = (await joined({ ...MODERN, protocol: 975 })).admitted
    expect(envelope).toMatchObject({ AuthenticationType: 2, Certificate: '{"chain":[""]}' })
    // Python's uuid.UUID(bytes=md5(b'pocket-auth-1-xuid:2535400000000001').digest(), version=3).
    const uuid = '058728db-7a88-3a63-af82-7174a02a2e35'
    const aud = 'api://auth-minecraft-services/multiplayer'
    expect(claims).toMatchObject({
      xname: PLAYER.displayName,
      xid: PLAYER.XUID,
      iss: 'self',
      aud,
      identity: uuid,
      leguuid: uuid,
    })
  })

  test('keeps a packet that shares the Login’s batch', async () => {
    const far = await server()
    const { player, host } = await connect(far, (await proxyTo(far.port)).port, {
      ...MODERN,
      protocol: 503,
      framing: 'deflate',
    })
    player.send(login(503, player.key), Buffer.of(0x81, 1, 1))
    expect((await host.receive())[1]).toEqual(Buffer.of(0x81, 1, 1))
  })

  test('passes a Login that it cannot read as it is, and says so', async () => {
    const far = await server()
    const proxy = await proxyTo(far.port)
    const { player, host } = await connect(far, proxy.port)
    const broken = login(766, player.key).subarray(0, 900)
    expect((await Promise.all([player.sendLogin(broken), host.receiveLogin()]))[1]).toEqual(broken)
    expect(await proxy.said.next()).toMatch(/^the Login of 127.0.0.1:\d+ cannot be read, so it is passed on as it is/)
  })

  test('in protocol 944 the player is also named in a chain, which some servers still read', async () => {
    const { chain, key } = (await joined({ ...MODERN, protocol: 944 })).admitted
    expect(verified(chain[0], key).extraData).toMatchObject({ displayName: PLAYER.displayName, XUID: PLAYER.XUID })
  })

  const LONG_BAN = `You are banned. ${'Appeal on our forum. '.repeat(20)}`
  test.each([
    [
      'disconnectionScreen.notAuthenticated',
      /with "disconnectionScreen.notAuthenticated"; it requires sign-in, so record with --sign-in, or .*online-mode=false.*--forward/,
    ],
    ['You are not on the allow list', /allow list"; record with --sign-in .*, or turn the list off$/],
    ['Your code is 481516, or see https://a.example/?token=Zx81kq02', /code is \[masked\], .*token=\[masked\]"$/],
    [LONG_BAN, new RegExp(`failed at Login: the server refused it with "${LONG_BAN}"$`)],
    [
      null,
      /failed at Login: the server closed the connection without a word; if it requires sign-in, record with --sign-in/,
    ],
  ])('that is refused in case %# gets a sentence, and again when the proxy stops', async (reason, sentence) => {
    const far = await server()
    const proxy = await proxyTo(far.port)
    const ends = await connect(far, proxy.port)
    await Promise.all([ends.player.sendLogin(), ends.host.receiveLogin()])
    if (reason === null) ends.far.sendMessage(Buffer.of(0x15))
    else ends.host.send(disconnect(reason))
    expect(await proxy.said.next()).toMatch(sentence)
    void proxy.stop()
    expect((await proxy.said.next()).split('1 client did not get in: ')[1]).toMatch(sentence)
  })
})

test('a broken batch stays as broken as it was, and the next is unharmed', async () => {
  const { player, host } = await joined()
  for (const payload of [Buffer.from('00ffffff', 'hex'), Buffer.of(0x77), Buffer.of()]) {
    host.sendPayload(payload)
    expect(await player.receivePayload()).toEqual(payload)
  }
  host.sendPayload(pack([Buffer.of(4)], 'marked none'), Buffer.alloc(8))
  expect(await player.receivePayload()).toBeNull()
  host.send(Buffer.of(10, 0))
  expect(await player.receive()).toEqual([Buffer.of(10, 0)])
})

test('the capture holds every packet of several clients, and opens with no key file', async () => {
  const far = await server()
  const proxy = await proxyTo(far.port)
  const sent = new Map<number, string[]>()
  for (let seed = 0; seed < 3; seed++) {
    const { player, host, socket } = await join(far, proxy.port)
    const packets = [filler('up', noise(seed, 3000)), filler('down', noise(seed, 10))]
    player.send(packets[0])
    await host.receive()
    host.send(packets[1])
    await player.receive()
    sent.set(
      socket.port,
      packets.map((packet) => packet.toString('hex')),
    )
  }
  const listed = records(scratch('several.pcapng', proxy.capture()), '-x', '-Y', 'id == 177')
  for (const [port, packets] of sent) {
    const own = listed.filter(({ source, destination }) => [source, destination].includes(`127.0.0.1:${port}`))
    expect(own.map(({ hex }) => hex)).toEqual(packets)
  }
})

test.runIf(hasIPv6).each([
  ['::1', '127.0.0.1'],
  ['127.0.0.1', '::1'],
])('a client on %s reaches a server on %s', async (near, farHost) => {
  const far = await server({ host: farHost })
  const proxy = await proxyTo(far.port, { near, far: farHost })
  await join(far, proxy.port, MODERN, { host: near })
  const [status] = records(scratch('v6.pcapng', proxy.capture()), '-Y', 'play_status')
  expect(status.source).toBe(near === '::1' ? `[::1]:${proxy.port}` : `${near}:${proxy.port}`)
})

test('with every tenth datagram lost on each leg, nothing is lost or reordered, and the goodbye comes last', async () => {
  const everyTenth = (count: number) => () => ++count % 10 === 0
  const far = await server({ loss: everyTenth(0) })
  const ends = await join(far, (await proxyTo(far.port)).port, MODERN, { loss: everyTenth(3) })
  const packets = [
    ...Array.from({ length: 60 }, (_, seed) => filler('x', noise(seed, seed ** 2 * 9))),
    disconnect('Bye'),
  ]
  const ids: number[] = []
  ends.near.onMessage = (id) => ids.push(id)
  for (const packet of packets) for (const end of [ends.host, ends.player]) end.send(packet)
  for (const packet of packets) expect((await ends.host.receive()).map(sha256)).toEqual([sha256(packet)])
  ends.far.sendMessage(Buffer.of(0x15))
  for (const packet of packets) expect((await ends.player.receive()).map(sha256)).toEqual([sha256(packet)])
  expect(await ends.near.control.next()).toEqual(Buffer.of(0x15))
  expect(ids).toEqual([...packets.map(() => 0xfe), 0x15])
})

test('a client that comes again from the same port gets a new connection', async () => {
  const first = await joined()
  await first.socket.close()
  const again = await join(first.server, first.proxy.port, MODERN, { port: first.socket.port })
  again.player.send(Buffer.of(10, 2))
  expect(await again.host.receive()).toEqual([Buffer.of(10, 2)])
})

test('both ends are told when the proxy stops', async () => {
  const { proxy, near, far } = await joined()
  await proxy.stop()
  expect(await Promise.all([near.control.next(), far.control.next()])).toEqual([Buffer.of(0x15), Buffer.of(0x15)])
})

test("a pong names the proxy's port, and is otherwise the server's", async () => {
  const { port } = await proxyTo((await server()).port)
  expect(await (await client(port)).ping()).toEqual(
    pong(`MCPE;A;b;766;1.21.50;0;9;1;World;Survival;1;${port};${port};0;`),
  )
})

test('forwarding leaves every datagram as it is, and so the encryption too', async () => {
  const logs = { client: { sent: new Set(), received: new Set() }, server: { sent: new Set(), received: new Set() } }
  const logTo = (end) => (event, datagram) => logs[end][event].add(datagram.toString('hex'))
  const far = await server({ log: logTo('server') }, true)
  const proxy = await proxyTo(far.port, { isForwarding: true })
  const { player, host } = await connect(far, proxy.port, MODERN, { log: logTo('client') })
  const sent = login(766, player.key)
  expect((await Promise.all([player.sendLogin(sent), host.receiveLogin()]))[1]).toEqual(sent)
  expect([...logs.server.received].filter((datagram) => !logs.client.sent.has(datagram))).toEqual([])
  expect([...logs.client.received].filter((datagram) => !logs.server.sent.has(datagram))).toEqual([])
})

describe('limits', () => {
  async function expectPlaying({ player, host }: { player: Game; host: Game }) {
    player.send(Buffer.of(10, 4))
    expect(await host.receive()).toEqual([Buffer.of(10, 4)])
  }

  test('pending clients evict no player, and keep no new one out', async () => {
    lowerLimits({ pendingClients: 3, proxiedPlayers: 2 })
    const first = await joined()
    for (let count = 0; count < 12; count++) {
      const pending = await client(first.proxy.port)
      pending.transmit(count % 2 ? REQUEST_1 : PING)
      await pending.ping()
    }
    await expectPlaying(await join(first.server, first.proxy.port))
    await expectPlaying(first)
  })

  test('a pending client that makes the proxy hold too much is dropped', async () => {
    lowerLimits({ pendingClientBytes: 1000 })
    const sequences: number[] = []
    const log = (event, datagram) => event === 'received' && datagram[0] === 0xc0 && sequences.push(datagram.at(-3))
    const pending = await client((await proxyTo((await server()).port)).port, { log })
    await pending.open()
    // Pieces of a split that never ends, of 500 bytes each.
    const piece = (number: string) =>
      Buffer.from(`84${number}0000500fa0${number}0000000000ff0000000000${number}${'00'.repeat(500)}`, 'hex')
    pending.transmit(piece('00'))
    await expect.poll(() => sequences, { timeout: 60_000 }).toEqual([0])
    for (const number of ['01', '02']) pending.transmit(piece(number))
    for (let count = 0; count < 2; count++) await pending.ping()
    expect(sequences).toEqual([0])
  })

  test('one player too many is turned away', async () => {
    lowerLimits({ proxiedPlayers: 1 })
    const first = await joined()
    void (await client(first.proxy.port)).connect()
    expect(await first.proxy.said.next()).toBe('a client is turned away at the limit of 1 players')
    await expectPlaying(first)
  })

  test('a slow client slows the server down, and loses nothing', async () => {
    lowerLimits({ proxyQueueBytes: 20_000 })
    const { player, host, near, far } = await joined({ ...MODERN, framing: 'marked none' })
    const packets = Array.from({ length: 400 }, (_, seed) => filler('x', noise(seed, 1000)))
    near.isDeaf = true
    for (const packet of packets) host.send(packet)
    await expect.poll(() => far.unacknowledged, { timeout: 60_000 }).toBeLessThan(400)
    await sleep(100)
    expect(far.unacknowledged).toBeGreaterThan(200)
    near.isDeaf = false
    for (const packet of packets) expect((await player.receive()).map(sha256)).toEqual([sha256(packet)])
  })

  test('a message beyond the limit ends its connection, with a sentence', async () => {
    const { proxy, player } = await joined()
    lowerLimits({ proxyQueueBytes: 1000, messageBytes: 7000 })
    player.send(filler('x', noise(0, 20_000)))
    expect(await proxy.said.next()).toMatch(/dropped [\d.:]+: the client has sent more than the limit of 10000 bytes/)
  })

  test('a silent server is given up, and the client is told', async () => {
    const { proxy, far, near, socket } = await joined()
    // The limit applies to the client too, so it keeps sending empty ACKs. It cannot answer probes during a pause.
    const talking = setInterval(() => socket.transmit(Buffer.of(0xc0, 0, 0)), 1)
    onTestFinished(() => clearInterval(talking))
    far.isDeaf = true
    lowerLimits({ proxySilenceSeconds: 1, proxyStallSeconds: 2 })
    expect(await proxy.said.next()).toMatch(/^dropped [\d.:]+: the server has been silent for 1 seconds/)
    expect(await near.control.next()).toEqual(Buffer.of(0x15))
  })
})
