import { describe, expect, test } from 'vitest'
import { LIMITS } from '../../../src/support/limits.ts'
import { createPalette } from '../../../src/output/palette.ts'
import { reportText } from '../../../src/analysis/stats/report-text.ts'
import { udpFrame } from '../../helpers/frames.ts'
import { noise, sack } from '../../helpers/nethernet-wire.ts'
import { Join } from '../../helpers/nethernet.ts'
import * as wire from '../../helpers/raknet-wire.ts'
import { CLIENT, Conversation, SERVER } from '../../helpers/raknet.ts'
import { connectionOf, goingOn, reportOf } from './report.ts'
import { IS_FULL_SCALE } from '../../helpers/scale.ts'

const opened = (options = {}) => new Conversation({ key: null, ...options }).open()
const nextFrame = (talk: Conversation, size?: number) =>
  talk.framesOf('s2c', talk.batch('s2c', [talk.nextPacket('s2c', size)]))[0]

describe('round trips', () => {
  test.each([0, 2 ** 24 - 5])('equal a known delay, with numbers from %i', (firstNumber) => {
    const talk = new Conversation({ key: null, step: 0, firstNumber })
    for (let round = 0; round < 600; round++) {
      talk.transmit('s2c', nextFrame(talk)).wait(0.08).acknowledge('s2c')
      const [frame] = talk.framesOf('c2s', wire.connectedPing(round))
      talk.transmit('c2s', frame).wait(0.002).acknowledge('c2s')
    }
    const { c2s, s2c } = connectionOf(talk)
    expect(s2c).toMatchObject({ rtt_samples: 600, missing: 0, lost: 0 })
    for (const time of [s2c!.rtt_ms, s2c!.rtt_min_ms, s2c!.rtt_max_ms]) expect(time).toBeCloseTo(80, 1)
    expect(c2s!.rtt_ms).toBeCloseTo(2, 1)
  })

  test('never come from a resend, or from a datagram that was sent again under its number', () => {
    const talk = new Conversation({ key: null, step: 0 })
    const frame = nextFrame(talk)
    talk.transmit('s2c', frame).wait(0.3).transmit('s2c', frame).wait(0.05).acknowledge('s2c')
    const twice = wire.frameSet(2, [nextFrame(talk)])
    talk.datagram('s2c', twice).wait(0.3).datagram('s2c', twice).wait(0.05).datagram('c2s', wire.ack(2))
    expect(connectionOf(talk).s2c).toMatchObject({ resends: 1, copies: 1, rtt_ms: null, rtt_samples: 0 })
  })

  test('ranges of 2^24 count for no loss and no time', () => {
    const talk = opened().play(20)
    const all = Array<[number, number]>(150).fill([0, 2 ** 24 - 1])
    for (let round = 0; round < 50; round++) talk.datagram('c2s', wire.nack(...all)).datagram('c2s', wire.ack(...all))
    expect(connectionOf(talk).s2c).toMatchObject({ lost: 0, rtt_ms: 10 })
  })
})

describe('the three ways for a datagram to go astray', () => {
  test('the network loses it', () => {
    const talk = opened()
    for (let round = 0; round < 6; round++) {
      const [lost, next] = [nextFrame(talk), nextFrame(talk)]
      const number = talk.next.s2c.sequence
      talk.transmit('s2c', lost).transmit('s2c', next).datagram('c2s', wire.nack(number))
      talk.transmit('s2c', lost).acknowledge('s2c', number + 1)
    }
    expect(connectionOf(talk)).toMatchObject({
      s2c: { resends: 6, lost: 6, missing: 0, copies: 0, nacks: 0 },
      c2s: { nacks: 6, lost: 0 },
      notes: ['heavy loss: the network lost 6 of 21 numbered datagrams (29%) from the server'],
    })
  })

  test('a datagram that is only late is not lost', () => {
    const talk = opened()
    for (let round = 0; round < 10; round++) {
      const [frame, number] = [nextFrame(talk), talk.next.s2c.sequence]
      talk.transmit('s2c', frame).datagram('c2s', wire.nack(number)).transmit('s2c', frame).acknowledge('s2c', number)
    }
    expect(connectionOf(talk)).toMatchObject({
      s2c: { resends: 10, lost: 0 },
      notes: [
        '10 of 23 numbered datagrams (43%) from the server hold resends: data or its acknowledgements came late or never',
      ],
    })
  })

  test('the capture lacks it, which one that comes after its ACK takes back', () => {
    const talk = opened().play(2)
    const [datagram] = talk.frames.splice(-2, 1)
    expect(connectionOf(talk)).toMatchObject({
      s2c: { missing: 1, lost: 0, resends: 0 },
      notes: [
        'the capture lacks 1 datagram from the server that the network did deliver',
        'game packets are lacking in 1 place, and are not counted',
      ],
    })
    expect(connectionOf({ frames: [...talk.frames, datagram] })).toMatchObject({ s2c: { missing: 0 }, notes: [] })
  })

  test('the capture copies it', () => {
    const talk = opened().play(5)
    const frames = talk.frames.flatMap((frame) => [frame, { ...frame, time: frame.time + 0.00002 }])
    const [once, twice] = [reportOf(talk), reportOf({ frames })]
    const [{ c2s, s2c }] = once.connections
    expect(twice).toMatchObject({ datagrams: talk.frames.length, bytes: once.bytes, packets: once.packets })
    expect(twice.connections[0]).toMatchObject({
      c2s: { ...c2s, copies: c2s!.datagrams },
      s2c: { ...s2c, copies: s2c!.datagrams },
      notes: [
        'datagrams are seen twice, as when a capture covers two interfaces: the copies are not counted as traffic',
      ],
    })
  })

  test('an ACK that its sender repeats is no copy', () => {
    expect(connectionOf(opened({ step: 0 }).acknowledge('s2c')).c2s!.copies).toBe(0)
  })
})

describe('sentences', () => {
  test('large datagrams that are never acknowledged, until one is', () => {
    const talk = opened({ pieceSize: 1400 }).send('s2c', wire.textPacket('s2c', noise('a', 900).toString('base64')))
    const largest = talk.frames.at(-2)!.bytes.length - 42
    const large = nextFrame(talk, 3000)
    for (let round = 0; round < 3; round++) talk.transmit('s2c', large).post('s2c', wire.connectedPing(), 2)
    expect(connectionOf(talk).notes[0]).toBe(
      `no datagram above ${largest} bytes was acknowledged, although the server kept sending up to 1,424 bytes: ` +
        'the path may drop large datagrams, so try a lower MTU',
    )
    expect(String(connectionOf(talk.transmit('s2c', large).acknowledge('s2c')).notes)).not.toContain('no datagram')
  })

  test('large datagrams at the very end of a capture prove nothing', () => {
    const talk = opened()
    for (let round = 0; round < 9; round++) talk.transmit('s2c', nextFrame(talk, 900))
    expect(connectionOf(talk).notes).toEqual([])
  })

  test('an MTU that had to be lowered', () => {
    const talk = new Conversation().datagram('c2s', wire.request1(11, 1492)).handshake()
    expect(connectionOf(talk).notes).toEqual([
      'the client lowered its MTU from 1,492 to 576 before the server answered',
    ])
  })

  test.each([
    ['', 'no key was given'],
    ['11'.repeat(32), 'no key that was given fits'],
  ])('encryption with the keys "%s"', (keyLog, why) => {
    expect(connectionOf({ frames: new Conversation().open().play(2).frames, keyLog }).notes).toEqual([
      `6 batches stayed encrypted, because ${why}: a Disconnect and its message would be hidden there`,
    ])
  })

  test('pings that get no answer, which a broadcast gets from elsewhere', () => {
    const pings = new Conversation({ step: 1 }).datagram('c2s', wire.ping(1)).datagram('c2s', wire.ping(2))
    expect(reportOf(pings).notes).toEqual([`2 pings to ${SERVER} got no answer`])
    expect(reportOf({ frames: pings.frames.slice(0, 1) }).notes).toEqual([])
    const pong = wire.pong('MCPE;Lab;766;1.21.50;0;20;')
    const broadcast = [udpFrame(CLIENT, '192.0.2.255:19132', wire.ping()), udpFrame(SERVER, CLIENT, pong)]
    expect(reportOf(goingOn({ frames: broadcast }, 5))).toMatchObject({
      notes: [],
      servers: [{ pings: 1 }, { server: SERVER, pongs: 1, name: 'Lab', version: '1.21.50' }],
    })
    expect(reportOf(pings.datagram('s2c', pong), ({ type }) => type.name === 'unconnected_ping').notes).toEqual([])
  })

  test("other games' RakNet and other WebRTC are not called Bedrock", () => {
    expect(connectionOf(new Conversation().handshake(6).connect())).toMatchObject({
      bedrock: false,
      notes: ["this is RakNet version 6, which is not Bedrock's"],
    })
    expect(connectionOf(new Join({ labels: ['chat'] }).open())).toMatchObject({
      transport: 'webrtc',
      bedrock: false,
      notes: ['this is WebRTC, and nothing shows that it is NetherNet'],
    })
  })
})

test('roles that are never known, or only later', () => {
  const talk = new Conversation({ server: '192.0.2.10:4000', key: null }).post('s2c', wire.connectedPing())
  expect(connectionOf(talk)).toMatchObject({
    client: null,
    c2s: null,
    handshake: 'not in the capture',
    senders: [{ source: '192.0.2.10:4000', datagrams: 1, rtt_ms: 10 }, { source: CLIENT }],
    notes: ['this is RakNet, and nothing shows that it is Bedrock'],
  })
  const report = reportOf(talk.play(40).send('s2c', wire.gamePacket(2, Buffer.alloc(4))))
  expect(report.connections[0]).toMatchObject({ client: CLIENT, s2c: { datagrams: 82 } })
  expect(report.packets.map(({ direction }) => direction).sort()).toEqual(['c2s', 's2c', 's2c'])
})

test('SCTP gives resends, missing chunks and round trips; with no key, ICE gives round trips', () => {
  const built = new Join().open()
  const next = () => built.chunks('s2c', wire.batchPayload([wire.textPacket('s2c', 'a')], 'none', true))[0]
  const [first, second] = [next(), next()]
  built
    .transmit('s2c', first)
    .transmit('s2c', second)
    .transmit('c2s', sack(1001, [2, 2]))
  built.transmit('s2c', first).acknowledge('s2c')
  built.frames.push(built.frames.at(-2)!)
  next()
  built.transmit('s2c', next()).acknowledge('s2c')
  expect(connectionOf(built)).toMatchObject({
    s2c: { resends: 1, lost: 1, missing: 1, copies: 1, rtt_ms: 1 },
    c2s: { nacks: 1 },
  })
  expect(connectionOf({ frames: built.frames }).s2c).toMatchObject({
    resends: null,
    missing: null,
    copies: 1,
    rtt_ms: 1,
  })
})

describe('traffic over time', () => {
  test.each([
    [0, 1],
    [0, 2e9],
    [30, 1],
    [-1, 2e9],
  ])('frame %i with the time %i is left off', (index, time) => {
    const { frames } = opened({ step: 0.1 }).play(10)
    const [wild] = frames.slice(index)
    wild.time = time
    const { timeline, bytes } = reportOf({ frames })
    expect(timeline).toMatchObject({ step: 0.1, strays: 1 })
    expect([...timeline!.c2s, ...timeline!.s2c].reduce((a, b) => a + b)).toBe(bytes - (wild.bytes.length - 42))
  })

  test('a long capture has few columns, and each byte is in its own', () => {
    const talk = new Conversation({ step: 1 })
    for (let second = 0; second < 5000; second++) talk.datagram('c2s', wire.ping(second))
    expect(reportOf(talk).timeline).toMatchObject({ start: 0, step: 100, other: Array(50).fill(100 * 33) })
  })
})

test.runIf(IS_FULL_SCALE)('a flood pushes out only its like, and the text says how much it leaves out', () => {
  const strangers = LIMITS.candidateFlows + 2000
  const flood = Array.from({ length: strangers }, (_, index) =>
    udpFrame(`10.0.${index >> 8}.${index & 255}:5000`, `10.1.${index >> 8}.1:19132`, wire.request1(11, 60)),
  )
  const talk = opened()
  const opening = talk.frames.splice(0)
  const frames = [...opening, ...flood.map((bytes) => ({ bytes, time: talk.time })), ...talk.close().frames]
  const report = reportOf({ frames })
  expect(report.connections[0]).toMatchObject({ player: 'Steve', ending: { kind: 'closed' } })
  expect(report.connections.length + report.unlisted_connections).toBe(strangers + 1)
  expect(report.notes[0]).toMatch(/^[\d,]+ more connections count only in the totals: the list is limited/)
  const text = reportText(createPalette(false), report, false)
  expect(text).toMatch(/… and [\d,]+ more connections/)
  expect(text.split('\n').length).toBeLessThan(200)
  expect(reportOf({ frames }, ({ side }) => side?.connection.number === 2).connections).toHaveLength(1)
})

test('servers beyond the limit are counted', () => {
  const frames = Array.from({ length: LIMITS.listedServers + 3 }, (_, port) =>
    udpFrame(CLIENT, `10.0.0.1:${port}`, wire.ping()),
  )
  expect(reportOf({ frames }).notes).toEqual([
    '3 more pings and pongs count only in the totals: at most 1,024 servers are listed',
  ])
})
