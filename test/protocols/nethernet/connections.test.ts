import { describe, expect, test } from 'vitest'
import { LIMITS } from '../../../src/support/limits.ts'
import { udpFrame } from '../../helpers/frames.ts'
import { channelData, hex, iceCheck, noise, stun, uint, xorAddress } from '../../helpers/nethernet-wire.ts'
import { CLIENT, Join, SERVER, type Direction } from '../../helpers/nethernet.ts'
import { dissect } from './dissect.ts'
import { IS_FULL_SCALE } from '../../helpers/scale.ts'

const text = (words: string) => Buffer.from(words)
const RELAY = '198.51.100.1:3478'

describe('a join', () => {
  test('has its client told by ICE and the channels, although the server is the DTLS client', () => {
    const join = new Join().open().send('c2s', text('hello')).send('s2c', text('moved'), 'unreliable')
    const { batches, records, connections, codes, fromStart } = dissect(join.frames, join.keyLog)
    expect(batches.map(({ direction, channel, bytes }) => [direction, channel, String(bytes)])).toEqual([
      ['c2s', 'reliable', 'hello'],
      ['s2c', 'unreliable', 'moved'],
    ])
    expect(records.every((record) => record.direction === (record.source === CLIENT ? 'c2s' : 's2c'))).toBe(true)
    expect(connections).toMatchObject([{ transport: 'nethernet', encrypted: true }])
    expect([codes, fromStart]).toEqual([[], [true]])
  })

  test('with no ICE in the capture has its client told by who opens the channels', () => {
    const join = new Join().handshake().associate().openChannels().check().send('c2s', text('hello'))
    const { batches, connections } = dissect(join.frames, join.keyLog)
    expect(batches).toMatchObject([{ direction: 'c2s', connection: 1 }])
    expect(connections).toHaveLength(1)
  })

  test('survives a change of path, in the middle of a batch', () => {
    const join = new Join({ chunkSize: 4 }).open()
    const [first, ...rest] = join.chunks('c2s', text('on two paths'))
    join.transmit('c2s', first)
    join.options.client = '[2001:db8::11]:50001'
    join.options.server = '[2001:db8::10]:40001'
    join.check().transmit('c2s', ...rest)
    const { texts, connections, codes, named } = dissect(join.frames, join.keyLog)
    expect([texts, codes]).toEqual([['on two paths'], []])
    expect(connections.flatMap(({ sides }) => sides.map(({ endpoint }) => endpoint.text))).toEqual([
      '[2001:db8::11]:50001',
      '[2001:db8::10]:40001',
    ])
    expect(named('binding_success_response').at(-2)!.fields.xor_mapped_address).toBe('[2001:db8::11]:50001')
  })

  test.each([
    ['the same', ['cli1', 'srv1']],
    ['new', ['cli2', 'srv2']],
  ])('is followed by a new connection when a handshake comes on its flow with %s ufrags', (_, ufrags) => {
    const first = new Join().open().send('c2s', text('one'))
    const second = new Join({ name: 'again', ufrags }).open().check().send('c2s', text('two'))
    const { batches, texts, connections, codes } = dissect(
      [...first.frames, ...second.frames],
      first.keyLog + second.keyLog,
    )
    expect([texts, codes, connections.length]).toEqual([['one', 'two'], [], 2])
    expect(batches.map(({ connection, direction }) => [connection, direction])).toEqual([
      [1, 'c2s'],
      [2, 'c2s'],
    ])
  })

  test('is not disturbed by a repeated hello, or by a check with other ufrags', () => {
    const join = new Join()
      .open()
      .handshake()
      .datagram('c2s', iceCheck('else', 'else2', true))
      .send('c2s', text('on'))
    expect(dissect(join.frames, join.keyLog).batches).toMatchObject([{ connection: 1 }])
  })

  test.runIf(IS_FULL_SCALE)('is not pushed out by a flood of checks and hellos', () => {
    const join = new Join().open()
    for (let index = 0; index < 2 * LIMITS.candidateFlows; index++) {
      const bytes = index % 8 === 0 ? join.dtls.s2c.hello() : iceCheck(`a${index}`, 'bbbb', true)
      join.frames.push(udpFrame(`10.0.${index >> 8}.${index & 255}:5000`, SERVER, bytes))
    }
    const { batches, codes } = dissect(join.send('c2s', text('alive')).frames, join.keyLog)
    expect(batches).toMatchObject([{ connection: 1 }])
    expect(codes).toEqual(['limit.state'])
  })
})

describe('TURN', () => {
  const viaRelay = (direction: Direction, bytes: Buffer) =>
    direction === 'c2s' ? udpFrame(CLIENT, RELAY, bytes) : udpFrame(RELAY, CLIENT, bytes)
  const byIndication = (peer: string) => (direction: Direction, bytes: Buffer) =>
    viaRelay(direction, stun(direction === 'c2s' ? 0x0016 : 0x0017, [0x0012, xorAddress(peer)], [0x0013, bytes]))
  const byChannel = (direction: Direction, bytes: Buffer) => viaRelay(direction, channelData(0x4001, bytes))

  test('carries a join in indications, and then in a bound channel', () => {
    const join = new Join()
    join.frames.push(viaRelay('c2s', stun(0x0003, [0x0006, '1700000000:user'], [0x0019, hex('11000000')])))
    join.frames.push(viaRelay('s2c', stun(0x0113, [0x0009, hex('00000401 6e6f')])))
    join.route = byIndication(SERVER)
    join.open().send('c2s', text('indicated'))
    join.frames.push(viaRelay('c2s', stun(0x0009, [0x000c, hex('40010000')], [0x0012, xorAddress(SERVER)])))
    join.route = byChannel
    join.send('s2c', text('channelled'))
    const { batches, texts, connections, codes, named } = dissect(join.frames, join.keyLog)
    expect([texts, codes]).toEqual([['indicated', 'channelled'], []])
    expect(batches.map(({ direction }) => direction)).toEqual(['c2s', 's2c'])
    expect(connections.flatMap(({ sides }) => sides.map(({ endpoint }) => endpoint.text))).toEqual([CLIENT, SERVER])
    expect(named('allocate_error_response')).toMatchObject([
      { connection: null, fields: { error: { code: 401, reason: 'no' } } },
    ])
    expect(named('channel_data')).toMatchObject([{ connection: 1, direction: 's2c' }])
  })

  test('carries on a direct connection, in a channel whose binding the capture lacks', () => {
    const join = new Join().open().send('c2s', text('direct'))
    join.route = byChannel
    const { texts, connections } = dissect(join.check().send('c2s', text('relayed')).frames, join.keyLog)
    expect([texts, connections.length]).toEqual([['direct', 'relayed'], 1])
  })

  test('keeps apart two peers behind one relay', () => {
    const joins = [1, 2].map((n) => new Join({ name: `peer ${n}`, ufrags: [`cli${n}`, `srv${n}`] }))
    joins.forEach((join, index) => {
      join.route = byIndication(`203.0.113.${index}:1000`)
      join.open().send('c2s', text(`to ${index}`))
    })
    const frames = joins[0].frames.flatMap((frame, index) => [frame, joins[1].frames[index]])
    expect(dissect(frames, joins[0].keyLog + joins[1].keyLog).texts).toEqual(['to 0', 'to 1'])
  })
})

describe('other traffic', () => {
  test('of WebRTC gives no batch, and is not called NetherNet', () => {
    const join = new Join({ labels: ['chat'] }).open().send('c2s', hex('06c10100000879'))
    const { batches, gaps, connections, named, codes } = dissect(join.frames, join.keyLog)
    expect([batches, gaps, codes]).toEqual([[], [], []])
    expect(connections).toMatchObject([{ transport: 'webrtc' }])
    expect(named('data_channel_open')[0].fields.label).toBe('chat')
    expect(named('data_channel_message')[0].fields).toEqual({ stream: 1, ppid: 'binary' })
  })

  test('to a STUN server makes no connection', () => {
    const request = stun(0x0001, [0x0006, 'time:user'], [0x7777, 'odd'], [0x001b, 'token'], [0x0006, 'twice'])
    const response = stun(0x0101, [0x0020, hex('0001a147e112a643')])
    const { records, connections } = dissect([udpFrame(CLIENT, RELAY, request), udpFrame(RELAY, CLIENT, response)])
    expect(connections).toEqual([])
    expect(records[0].fields.other_attributes).toEqual([
      { type: 0x7777, value: '6f6464' },
      { type: 0x001b, value: '[masked]' },
      { type: 0x0006, value: '7477696365' },
    ])
    // The address of RFC 5769 section 2.2.
    expect(records[1].fields.xor_mapped_address).toBe('192.0.2.1:32853')
  })

  test('of other protocols is turned down', () => {
    const frames = Array.from({ length: 2000 }, (_, index) =>
      udpFrame(CLIENT, index % 2 ? SERVER : '192.0.2.10:7551', noise(`udp ${index}`, index % 130)),
    )
    const { records, unclaimed } = dissect(frames)
    expect([records, unclaimed.length]).toEqual([[], frames.length])
  })

  test('that breaks STUN is an error', () => {
    const broken = Buffer.concat([stun(0x0001, [0x0024, uint(4, 1)]).subarray(0, -1)])
    expect(dissect([udpFrame(CLIENT, RELAY, broken)]).records[0].problems).toMatchObject([
      { code: 'stun.malformed', field: 'priority', offset: 20 },
    ])
  })
})
