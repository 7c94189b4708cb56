import { expect, test } from 'vitest'
import { mutateBytes } from '../fuzz/mutations.ts'
import { Random } from '../fuzz/random.ts'
import * as wire from '../helpers/raknet-wire.ts'
import { dissect } from '../helpers/raknet.ts'
import { client, connect, join, MODERN, proxyTo, server } from './harness.ts'
import { login, Key, pack, requestSettings } from './mock-game.ts'
import { PING, REQUEST_1 } from './mock-raknet.ts'

const ROUNDS = 8
/** Few enough for a socket's buffer. */
const DATAGRAMS_PER_ROUND = 30
const batch = (packet: Buffer) => Buffer.concat([Buffer.of(0xfe), pack([packet], 'marked none')])
const MESSAGES = [
  wire.connectionRequest(),
  wire.newIncoming('127.0.0.1:1'),
  wire.connectedPing(),
  batch(requestSettings(766)),
  batch(login(766, new Key()).subarray(0, 900)),
]

/** A datagram of any kind, damaged. `count` numbers a frame set so that it is near what the proxy expects. */
function malformed(random: Random, count: number): Buffer {
  const split = random.oneIn(3)
    ? { count: random.small(2 ** 32), id: random.below(3), index: random.small(4) }
    : undefined
  const header = {
    reliability: random.below(8),
    messageIndex: count,
    orderIndex: count,
    channel: random.small(40),
    split,
  }
  const frameSet = wire.frameSet(count, [wire.frame(mutateBytes(random, random.pick(MESSAGES)), header)])
  const others = [
    wire.ping(),
    wire.request1(),
    wire.request2('127.0.0.1:1'),
    wire.ack(random.small(9), [0, random.small(2 ** 24)]),
    wire.nack(random.small(9), [0, random.small(2 ** 24)]),
    random.bytes(random.small(40)),
  ]
  if (random.oneIn(3)) return frameSet
  return mutateBytes(random, random.oneIn(2) ? frameSet : random.pick(others))
}

test('malformed datagrams at every stage of a join disturb no other client', async () => {
  const random = new Random(1)
  // The mock server cannot take malformed input. Some of it makes the proxy dial the server, and go on trying, so the
  // valid players are known by the GUID at the end of their Open Connection Request 2.
  const guids = ['a1'.repeat(8), 'a2'.repeat(8)]
  const playerPorts = new Set<number>()
  let isOpenToAll = true
  const far = await server({
    ignores(datagram, port) {
      if (datagram[0] === 7 && guids.includes(datagram.subarray(-8).toString('hex'))) playerPorts.add(port)
      return !isOpenToAll && !playerPorts.has(port) && !datagram.equals(PING) && !datagram.equals(REQUEST_1)
    },
  })
  const proxy = await proxyTo(far.port)
  const [pinging, opened] = [await client(proxy.port), await client(proxy.port)]
  await pinging.ping()
  await opened.open()
  const senders = [pinging, opened, (await connect(far, proxy.port)).socket, (await join(far, proxy.port)).socket]
  isOpenToAll = false
  const before = await join(far, proxy.port, MODERN, { guid: guids[0] })

  for (let round = 0; round < ROUNDS; round++) {
    for (const sender of senders) {
      for (let at = 0; at < DATAGRAMS_PER_ROUND; at++)
        sender.transmit(malformed(random, round * DATAGRAMS_PER_ROUND + at))
      await sender.ping()
    }
  }

  const sound = [before, await join(far, proxy.port, MODERN, { guid: guids[1] })]
  const packet = Buffer.of(10, 4)
  for (const { player, host } of sound) {
    host.send(packet)
    expect(await player.receive()).toEqual([packet])
  }
  const recorded = dissect(proxy.capture()).records.filter(({ name }) => name === 'set_time')
  expect(recorded.map(({ destination }) => destination)).toEqual(
    expect.arrayContaining(sound.map(({ socket }) => `127.0.0.1:${socket.port}`)),
  )
})

test('malformed datagrams from the server disturb no other client', async () => {
  const random = new Random(2)
  const victimPorts = new Set<number>()
  let isPlacing = true
  const far = await server({
    ignores(datagram, port) {
      if (isPlacing && !datagram.equals(PING)) victimPorts.add(port)
      return !isPlacing && victimPorts.has(port) && !datagram.equals(PING)
    },
  })
  const proxy = await proxyTo(far.port)
  const victims = [await connect(far, proxy.port), await join(far, proxy.port)]
  isPlacing = false
  // The mock client cannot take malformed input either.
  for (const { near } of victims) near.close()
  const { player, host } = await join(far, proxy.port)
  expect(victimPorts.size).toBeGreaterThanOrEqual(victims.length)

  for (let round = 0; round < ROUNDS; round++) {
    for (const port of victimPorts) {
      for (let at = 0; at < DATAGRAMS_PER_ROUND; at++)
        far.transmit(malformed(random, round * DATAGRAMS_PER_ROUND + at), port)
    }
    const packet = Buffer.of(10, round)
    host.send(packet)
    expect(await player.receive()).toEqual([packet])
  }
})
