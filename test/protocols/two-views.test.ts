// One connection that a capture holds twice: on both sides of an address translation, or from both ends.
import { describe, expect, test } from 'vitest'
import { bedshark, scratch } from '../helpers/cli.ts'
import { pcapFile, udpFrame } from '../helpers/frames.ts'
import { hex, sdp } from '../helpers/nethernet-wire.ts'
import * as nether from '../helpers/nethernet.ts'
import * as wire from '../helpers/raknet-wire.ts'
import { CLIENT, Conversation, dissect, SERVER } from '../helpers/raknet.ts'

type Frames = Conversation['frames']
const [PUBLIC_CLIENT, CONTAINER] = ['198.51.100.7:61000', '172.17.0.2:19133']

/** The frames, `delay` seconds later and between other endpoints. */
function moved(frames: Frames, client: string, server: string, delay: number): Frames {
  return frames.map(({ bytes, time }) => {
    const [from, to] = bytes.readUInt16BE(34) === 50_000 ? [client, server] : [server, client]
    return { bytes: udpFrame(from, to, bytes.subarray(42, 34 + bytes.readUInt16BE(38))), time: time + delay }
  })
}

const withSecondView = (frames: Frames, client: string, server: string, delay: number) =>
  [...frames, ...moved(frames, client, server, delay)].sort((a, b) => a.time - b.time)

function connectionsIn(frames: Parameters<typeof pcapFile>[0], keyLog: string) {
  const { stdout } = bedshark([
    'stats',
    scratch('views.pcap', pcapFile(frames)),
    '--keys',
    scratch('views.log', keyLog),
    '--json',
  ])
  return JSON.parse(stdout).connections
}

describe('RakNet', () => {
  const talk = new Conversation().open().play(3).wait(5).close()

  test.each([
    ['a port forward', CLIENT, CONTAINER, 0.00002],
    ["the client's router", PUBLIC_CLIENT, SERVER, 0.00002],
    ['both ends, behind translations', PUBLIC_CLIENT, CONTAINER, 0.035],
    ['both ends, with clocks that differ', PUBLIC_CLIENT, CONTAINER, 4],
    ['both ends, with no translation', CLIENT, SERVER, 4],
  ])('seen at %s is one connection', (_, client, server, delay) => {
    const frames = withSecondView(talk.frames, client, server, delay)
    const { packets, problems } = dissect(frames, { keys: talk.keyLog, skim: true })
    expect(packets).toEqual(talk.packets)
    expect(problems.filter(({ severity }) => severity !== 'note')).toEqual([])
    const isTranslated = client !== CLIENT || server !== SERVER
    const [connection, ...others] = connectionsIn(frames, talk.keyLog)
    expect([connection.also_seen_as, others]).toEqual([isTranslated ? { client, server } : null, []])
    expect(connection.notes.join()).toMatch(isTranslated ? /both sides of an address translation/ : /seen twice/)
  })

  test.each([
    ['after it has ended', [CLIENT, PUBLIC_CLIENT], 20],
    ['from addresses that the server never saw', [PUBLIC_CLIENT, '198.51.100.8:61000'], 0.1],
  ])('that is replayed %s is another connection', (_, clients, delay) => {
    const frames = clients.flatMap((client, at) => moved(talk.frames, client, SERVER, at * delay))
    const { game } = dissect(
      frames.sort((a, b) => a.time - b.time),
      { keys: talk.keyLog, skim: true },
    )
    expect(game).toHaveLength(2 * (talk.packets.c2s.length + talk.packets.s2c.length))
  })

  test('that began before the capture is one connection behind a port forward', () => {
    const late = new Conversation({ key: null, firstNumber: 500 }).play(4)
    const { packets, records } = dissect(withSecondView(late.frames, CLIENT, CONTAINER, 0.00002), { skim: true })
    expect([packets, new Set(records.map(({ connection }) => connection))]).toEqual([late.packets, new Set([1])])
  })

  test('from one socket to two servers at once is two connections', () => {
    const other = new Conversation({ server: CONTAINER, key: null, time: talk.options.time + 0.001 })
    const reply = wire.reply1()
    reply[17] ^= 1
    other.datagram('c2s', wire.request1()).datagram('s2c', reply).wait(0.1).connect().negotiate()
    const frames = [...talk.frames, ...other.frames].sort((a, b) => a.time - b.time)
    const { game } = dissect(frames, { keys: talk.keyLog, skim: true })
    expect(game.filter(({ connection }) => connection === 2)).toHaveLength(2)
  })
})

test('NetherNet with HTTP signalling, seen at a port forward, is one connection', () => {
  const join = new nether.Join()
  const offer = sdp('cli1', 'password')
  const request = `POST /v1/join/1 HTTP/1.1\r\nContent-Length: ${offer.length}\r\n\r\n${offer}`
  const signals = [undefined, '172.17.0.2:19132'].flatMap((server) =>
    new nether.TcpConnection(undefined, server).write('c2s', request),
  )
  join.open().send('c2s', hex('06c10100000879')).acknowledge('c2s')
  const timed = join.frames.map((bytes, time) => ({ bytes, time: time / 100 }))
  const frames = [
    ...signals.map((bytes) => ({ bytes, time: 0 })),
    ...withSecondView(timed, nether.CLIENT, CONTAINER, 0.00002),
  ]
  expect(connectionsIn(frames, join.keyLog)).toMatchObject([
    { client: nether.CLIENT, server: nether.SERVER, also_seen_as: { client: nether.CLIENT, server: CONTAINER } },
  ])
  expect(dissect(frames, { keys: join.keyLog }).game).toHaveLength(1)
})
