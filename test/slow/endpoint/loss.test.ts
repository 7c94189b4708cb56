// RakNet joins through the proxy under loss. test/shared/record has the same for NetherNet.
import { Socket } from 'node:dgram'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { expect, test, vi } from 'vitest'
import { seededLoss } from '../../endpoint/faulty-sockets.ts'
import { join, MODERN, proxyTo, server } from '../../endpoint/harness.ts'
import { filler } from '../../endpoint/mock-game.ts'
import type { Loss } from '../../endpoint/mock-raknet.ts'

const WORLD = filler('world', Buffer.alloc(10_000, 'stone'))
const UNCOMPRESSED = { ...MODERN, framing: 'marked none' } as const

async function joinWith(near?: Loss, far?: Loss, repeatsReply2 = true) {
  const farEnd = await server({ loss: far, repeatsReply2 })
  const { host, player } = await join(farEnd, (await proxyTo(farEnd.port)).port, UNCOMPRESSED, { loss: near })
  host.send(WORLD)
  return (await player.receive())[0].equals(WORLD)
}

test.each(['client', 'server'])("a join finishes whichever datagram of the %s's leg is lost", async (leg) => {
  const onLeg = (loss: Loss) => (leg === 'client' ? joinWith(loss) : joinWith(undefined, loss, false))
  let seen = 0
  await onLeg(() => ++seen < 0)
  const datagrams = seen
  const dropped = new Set<number>()
  const dropping = (nth: number, count = 0) => onLeg(() => count++ === nth && dropped.add(nth).has(nth))
  const finished = await Promise.all(Array.from({ length: datagrams }, (_, nth) => dropping(nth)))
  expect(finished).toEqual(Array(datagrams).fill(true))
  // The last few may not occur in a join whose ACKs were merged otherwise. RakNet's own handshake and the Login take 20.
  expect([...dropped].filter((nth) => nth < 20)).toHaveLength(20)
})

test('with 10% loss on each leg, 100 joins of 100 finish', async () => {
  const joins = Array.from({ length: 100 }, (_, seed) =>
    joinWith(seededLoss(seed, 10), seededLoss(100 + seed, 10), false),
  )
  expect(await Promise.all(joins)).toEqual(Array(100).fill(true))
})

test('under bulk traffic a server gets at most 10 ACKs in any 10 ms', async () => {
  const far = await server()
  const { port } = await proxyTo(far.port)
  const { host, player } = await join(far, port, UNCOMPRESSED)
  // As the proxy sends them, since this process may read several at once.
  const sentAt: number[] = []
  const { send } = Socket.prototype as any
  const spy = vi.spyOn(Socket.prototype, 'send').mockImplementation(function (this: Socket, ...args: any[]) {
    // The proxies of the test before may still be stopping.
    const isToServer = args.length === 1 && this.remoteAddress().port === far.port
    if (isToServer && args[0][0] === 0xc0) sentAt.push(performance.now())
    return send.apply(this, args)
  })
  // One datagram in each turn of the event loop, which would earn an ACK each.
  for (let count = 0; count < 2000; count++) await nextTurn(host.send(filler('x', Buffer.alloc(1000))))
  for (let count = 0; count < 2000; count++) await player.receive()
  spy.mockRestore()
  expect(sentAt.length).toBeGreaterThan(10)
  expect(
    Math.max(...sentAt.map((start) => sentAt.filter((at) => at >= start && at < start + 10).length)),
  ).toBeLessThanOrEqual(10)
})
