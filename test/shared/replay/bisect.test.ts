// --bisect and --set over real connections.
import { expect, test } from 'vitest'
import { check, replay } from '../../../src/index.ts'
import { client, MODERN, server } from '../../endpoint/harness.ts'
import { disconnect, Game } from '../../endpoint/mock-game.ts'
import { shared } from '../../helpers/cli.ts'
import { packet } from '../../helpers/packet.ts'
import { connectTo, End, opening, recordingOf, recordsIn, useScratchHome, type Line } from '../../replay/harness.ts'

useScratchHome()

const time = (time: number) => packet('set_time', { time })
const recordingFrom = (direction: Line[0], packets: number) =>
  recordingOf([...opening(), ...Array.from({ length: packets }, (_, index): Line => [direction, time(index)])])
const [DISCONNECT, START_GAME] = [5, 11]
const quickly = { bisect: true, speed: 10, linger: 0.2 }

/** Returns once all of these packets have come. */
async function awaitAll(end: End, times: number[]) {
  const awaited = new Set(times.map((value) => time(value).toString('hex')))
  while (awaited.size > 0) awaited.delete((await end.nextBytes()).toString('hex'))
}

const botThatDiesOn =
  (...times: number[]) =>
  async ({ port, signal }) => {
    const player = await connectTo(port)
    const stopped = new Promise((resolve) => signal.addEventListener('abort', () => resolve(0)))
    return Promise.race([
      stopped,
      player.game
        .join()
        .then(() => awaitAll(player, times))
        .then(() => 3),
    ])
  }

test('a bot that dies on one packet among 5,000 is explained, and the small capture kills it too', async () => {
  const client = botThatDiesOn(3210)
  const { bisect, capture } = await replay(recordingFrom('s2c', 5000), { ...quickly, client })
  expect(bisect).toMatchObject({
    status: 'found',
    packets: [{ name: 'set_time', frame: 3217, fields: { time: 3210 } }],
  })
  expect(bisect!.trials).toBeLessThanOrEqual(20)
  expect(await recordsIn(capture, 'set_time')).toHaveLength(1)
  expect(await replay(capture!, { client })).toMatchObject({ status: 'fail', clientStatus: 3 })
})

test('a failure that needs two packets gives both', async () => {
  const { bisect } = await replay(recordingFrom('s2c', 40), { ...quickly, client: botThatDiesOn(5, 31) })
  expect(bisect!.packets.map(({ fields }) => fields)).toEqual([{ time: 5 }, { time: 31 }])
})

test('a server that kicks on one packet among 5,000 is explained', async () => {
  const far = await server()
  void (async () => {
    for (;;) {
      const host = new End(new Game(await far.accept(), MODERN))
      void host.game
        .admit()
        .then(() => awaitAll(host, [1234]))
        .then(() => host.send(disconnect('Bad packet')))
    }
  })()
  const { bisect } = await replay(recordingFrom('c2s', 5000), { ...quickly, to: `127.0.0.1:${far.port}` })
  expect(bisect).toMatchObject({
    failure: 'the server kicked the player with "Bad packet"',
    packets: [{ fields: { time: 1234 } }],
  })
  expect(bisect!.trials).toBeLessThanOrEqual(20)
})

test('--set mends the NaN of a planted bug', async () => {
  const planted = shared('faults/planted/bug-values.pcapng')
  const codesIn = async (capture) => (await check(capture)).groups.map(({ code }) => code)
  const client = async ({ port }) => {
    const player = await connectTo(port, 975)
    await player.game.join()
    player.send(packet('resource_pack_client_response', { response_status: 'completed' }, 975))
    while ((await player.nextBytes())[0] !== START_GAME);
  }
  const { capture } = await replay(planted, { client, set: ['start_game.player_position.y=64'] })
  expect((await recordsIn(capture, 'start_game'))[0].fields.player_position.y).toBe(64)
  expect(await codesIn(planted)).toContain('session.bad_position')
  expect(await codesIn(capture)).not.toContain('session.bad_position')
})

test('a player who joins again at once after each crash is told how many joins are left, and gets a whole capture', async () => {
  const notices: string[] = []
  let isOver = false
  async function playUntilOver({ port }: { port: number }) {
    while (!isOver) {
      const socket = await client(port)
      const player = new End(new Game(await socket.connect(), MODERN))
      await player.game.join()
      for (let bytes = time(0); !bytes.equals(time(5)) && bytes[0] !== DISCONNECT;) bytes = await player.nextBytes()
      await socket.close()
    }
  }
  const onListening = (address: { port: number }) => void playUntilOver(address)
  const options = { ...quickly, listen: 0, onListening, onNotice: (notice: string) => notices.push(notice) }
  const { bisect, capture } = await replay(recordingFrom('s2c', 8), options)
  isOver = true
  expect(bisect).toMatchObject({ status: 'found', packets: [{ fields: { time: 5 } }] })
  expect(notices).toContain('join again for trial 2; about 7 joins left')
  expect(await recordsIn(capture, 'connection == 1 && (connection_request or login or set_time)')).toHaveLength(3)
})
