// Each role of an endpoint on its own, against mocks that share no code with it.
import { expect, onTestFinished, test } from 'vitest'
import { openBatch, type ClearBatch } from '../../src/endpoint/clear-batch.ts'
import { dial } from '../../src/endpoint/dial.ts'
import type { GameConnection } from '../../src/endpoint/game-connection.ts'
import { Listener } from '../../src/endpoint/listener.ts'
import { offlineIdentity } from '../../src/endpoint/login/offline-identity.ts'
import { Signer } from '../../src/endpoint/login/signer.ts'
import { Ports } from '../../src/endpoint/ports.ts'
import { endpoint } from '../../src/model/address.ts'
import { client, join, proxyTo, server, silentServer } from './harness.ts'
import * as game from './mock-game.ts'
import { boundSocket } from './mock-raknet.ts'

const VERSIONS: game.GameOptions[] = [
  { protocol: 390, framing: 'zlib', encryption: 'on' },
  { protocol: 503, framing: 'deflate', encryption: 'on' },
  { protocol: 622, framing: 'snappy', encryption: 'on' },
  { protocol: 827, framing: 'marked snappy', encryption: 'on' },
  { protocol: 944, framing: 'marked deflate', encryption: 'off' },
]
const SET_TIME = Buffer.of(10, 4)
const NO_TAP = { datagram() {}, secret() {}, connection: () => ({ data() {}, close() {} }) }

function packetsFrom(connection: GameConnection) {
  const inbox = new game.Inbox<ClearBatch>()
  connection.onBatch = (batch) => inbox.push(batch)
  onTestFinished(() => void connection.close(0))
  return async () => openBatch(await inbox.next())!.packets
}

const dialPort = (port: number, more = {}) =>
  dial({ transport: 'raknet', server: endpoint('127.0.0.1', port), identity: offlineIdentity(), ...more })

test.each(VERSIONS)("a dialled endpoint joins with another player's Login in protocol $protocol", async (options) => {
  const far = await server()
  const connection = await dialPort(far.port)
  const next = packetsFrom(connection)
  const host = new game.Game(await far.accept(), options)
  const admitted = host.admit()
  if (options.protocol >= 554) {
    connection.sendPackets([game.requestSettings(options.protocol)])
    await next()
  }
  connection.sendPackets([game.login(options.protocol, new game.Key())])
  if (options.encryption === 'on') {
    await next()
    connection.sendPackets([Buffer.of(4)])
  }
  expect(await next()).toEqual([game.LOGIN_SUCCESS])
  expect((await admitted).clientData).toBe(game.CLIENT_DATA)
  connection.sendPackets([SET_TIME, SET_TIME])
  expect(await host.receive()).toEqual([SET_TIME, SET_TIME])
})

test.each(VERSIONS)(
  "a listener admits a player with another server's handshake in protocol $protocol",
  async (options) => {
    const ports = await Ports.open({ addresses: ['127.0.0.1'], port: 0, withTcp: false })
    onTestFinished(() => ports.close())
    async function serve(connection: GameConnection) {
      const next = packetsFrom(connection)
      if (options.protocol >= 554) {
        await next()
        connection.sendPackets([game.settings(options.framing)])
      }
      await next()
      if (options.encryption === 'on') {
        connection.sendPackets([game.handshake(new game.Key(), Buffer.alloc(16, 7))])
        await next()
      }
      connection.sendPackets([game.LOGIN_SUCCESS])
      connection.sendPackets([...(await next()), SET_TIME])
    }
    const unused = { say() {}, onJoinFailure() {}, onUnconnected() {}, netherNetStatus: async () => null }
    new Listener(ports, { ...unused, serverKey: new Signer(), tap: NO_TAP, onClient: serve })
    const player = new game.Game(await (await client(ports.port)).connect(), options)
    await player.join()
    player.send(Buffer.of(10, 2))
    expect(await player.receive()).toEqual([Buffer.of(10, 2), SET_TIME])
  },
)

test("a server's refusal of the handshake is named", async () => {
  const socket = await boundSocket()
  onTestFinished(() => void socket.close())
  const banned = Buffer.from('1700ffff00fefefefefdfdfdfd123456780000000000000001', 'hex')
  socket.on('message', (_, { port, address }) => socket.send(banned, port, address))
  await expect(dialPort(socket.address().port)).rejects.toThrow('refused the connection: this address is banned')
})

test('dialling can be given up', async () => {
  const dialling = dialPort(await silentServer(), { signal: AbortSignal.abort() })
  await expect(dialling).rejects.toMatchObject({ kind: 'unanswered' })
})

test("an edit between the relay's two ends can drop and change packets", async () => {
  const far = await server()
  const proxy = await proxyTo(far.port, {
    editFor: () => (from, batch, pass) => {
      const opened = openBatch(batch)!
      pass(from === 'client' ? batch : opened.with(opened.packets.filter((packet) => !packet.equals(SET_TIME))))
    },
  })
  const { player, host } = await join(far, proxy.port)
  host.send(SET_TIME, Buffer.of(10, 6))
  expect(await player.receive()).toEqual([Buffer.of(10, 6)])
})

test('bytes that a later version adds to the Login are kept', async () => {
  const far = await server()
  const connection = await dialPort(far.port)
  packetsFrom(connection)
  const host = new game.Game(await far.accept(), VERSIONS[1])
  const login = game.login(503, new game.Key())
  const tokens = Buffer.concat([login.subarray(5 + game.varint(login.length).length), Buffer.from('inside')])
  const extended = Buffer.concat([login.subarray(0, 5), game.prefixed(tokens), Buffer.from('beyond')])
  connection.sendPackets([extended])
  const received = await host.receiveLogin()
  expect(received.length).not.toBe(extended.length)
  expect(received.toString('latin1', received.length - 12)).toBe('insidebeyond')
})
