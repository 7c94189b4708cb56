import { describe, expect, test } from 'vitest'
import { records, scratch } from '../../helpers/cli.ts'
import { pcapFile, udpFrame } from '../../helpers/frames.ts'
import { hex, join, uint } from '../../helpers/nethernet-wire.ts'
import * as wire from '../../helpers/raknet-wire.ts'
import { CLIENT, Conversation, dissect, SERVER } from '../../helpers/raknet.ts'

const magic = wire.MAGIC.toString('hex')
const client_guid = '18364758544493064720'
const server_guid = '9223372036854775809'
const IPV6 = '[fd00:77:1::2]:19133'

const first = (bytes: Buffer) => dissect([udpFrame(CLIENT, SERVER, bytes)]).records[0]
const connected = () => new Conversation().handshake()
const last = (talk: Conversation, layer: string) => dissect(talk.frames).records.findLast((r) => r.layer === layer)!
const inFrame = (content: Buffer) => last(connected().post('c2s', content), 'control')
const alone = (bytes: Buffer) => last(connected().datagram('c2s', bytes), 'raknet')
const codes = ({ problems }: { problems: { code: string }[] }) => problems.map(({ code }) => code)

describe('offline messages', () => {
  const refusal = (id: string) => join(hex(id), wire.MAGIC, uint(8, wire.SERVER_GUID))
  test.each<[string, Buffer, object]>([
    ['unconnected_ping', wire.ping(7), { time: '7', client_guid }],
    ['unconnected_ping', wire.ping(7).subarray(0, -8), { time: '7' }],
    ['unconnected_ping_open_connections', wire.ping(7, 2), { time: '7', client_guid }],
    ['open_connection_request_1', wire.request1(11, 1492), { raknet_version: 11, padding: 1446, mtu: 1492 }],
    ['open_connection_reply_1', wire.reply1(), { server_guid, security: false, mtu: 1400 }],
    [
      'open_connection_reply_1',
      join(wire.reply1(9), Buffer.alloc(50)),
      { server_guid, security: true, cookie: 9, mtu: 1400, padding: 50 },
    ],
    ['open_connection_request_2', wire.request2(SERVER), { server_address: SERVER, mtu: 1400, client_guid }],
    ['open_connection_request_2', wire.request2(IPV6), { server_address: IPV6, mtu: 1400, client_guid }],
    [
      'open_connection_request_2',
      wire.request2(IPV6, 0x04000000),
      { cookie: 0x04000000, has_challenge: false, server_address: IPV6, mtu: 1400, client_guid },
    ],
    [
      'open_connection_reply_2',
      wire.reply2(CLIENT),
      { server_guid, client_address: CLIENT, mtu: 1400, security: false },
    ],
    ['out_of_band_internal', join(hex('0d'), uint(8, 5), wire.MAGIC, hex('1d01')), { guid: '5', data: '1d01' }],
    ['connection_attempt_failed', refusal('11'), { server_guid }],
    ['already_connected', refusal('12'), { server_guid }],
    ['no_free_incoming_connections', refusal('14'), { server_guid }],
    ['connection_banned', refusal('17'), { server_guid }],
    ['incompatible_protocol_version', refusal('190a'), { raknet_version: 10, server_guid }],
    ['ip_recently_connected', refusal('1a'), { server_guid }],
  ])('%s (%#)', (name, bytes, fields) => {
    const record = first(bytes)
    expect(record).toMatchObject({ layer: 'raknet', name, problems: [] })
    expect(record.fields).toEqual({ id: bytes[0], magic, ...fields })
  })

  test('a ping belongs to no connection', () => {
    expect(first(wire.ping())).toMatchObject({ connection: null, direction: null })
  })

  test.each(['', 'v26.40', 'any version'])('a pong with the version "%s" is read by position', (version) => {
    const { server } = first(wire.pong(`MCPE;x;422;${version};1;69;3767;;Default;1;19132;-1;`)).fields
    expect(server).toMatchObject({ name: 'x', protocol: 422, version, players: 1, max_players: 69, id: '3767' })
  })

  test.each(['-9223372036854775807', '9223372036854775809'])('filters match the GUID %s in either form', (id) => {
    const capture = scratch('pong.pcap', pcapFile([udpFrame(SERVER, CLIENT, wire.pong(`MCPE;x;1;1.0;1;2;${id};`))]))
    const filter =
      'server_guid == -9223372036854775807 && server_guid == 9223372036854775809 && server.id == "-9223372036854775807" && server.id == 9223372036854775809 && !(server_guid == -1)'
    expect(records(capture, '-Y', filter.replace(/server[_.]/g, 'unconnected_pong.$&'))).toHaveLength(1)
  })

  test("a pong's status is split up", () => {
    const status = 'MCPE;World;766;1.21.50;3;20;123;Level;Survival;1;19132;19133;0;x;'
    expect(first(wire.pong(status)).fields).toMatchObject({ status, time: '1', server_guid })
    expect(first(wire.pong(status)).fields.server).toEqual({
      edition: 'MCPE',
      name: 'World',
      protocol: 766,
      version: '1.21.50',
      players: 3,
      max_players: 20,
      id: '123',
      subtitle: 'Level',
      game_mode: 'Survival',
      game_mode_id: 1,
      port_v4: 19132,
      port_v6: 19133,
      extras: ['0', 'x'],
    })
  })
})

describe('control messages', () => {
  const system_addresses = Array(20).fill('0.0.0.0:0')
  test.each<[string, Buffer, object]>([
    ['connected_ping', wire.connectedPing(9), { time: '9' }],
    ['connected_pong', join(hex('03'), uint(8, 9), uint(8, 10)), { ping_time: '9', pong_time: '10' }],
    ['connection_request', wire.connectionRequest(4), { client_guid, time: '4', security: false }],
    [
      'connection_request',
      join(wire.connectionRequest(4), 'hunter2'),
      { client_guid, time: '4', security: false, password: '[masked]' },
    ],
    [
      'connection_request_accepted',
      wire.requestAccepted(CLIENT),
      { client_address: CLIENT, system_index: 0, system_addresses, ping_time: '1', pong_time: '2' },
    ],
    [
      'new_incoming_connection',
      wire.newIncoming(SERVER),
      { server_address: SERVER, system_addresses, ping_time: '2', pong_time: '3' },
    ],
    ['invalid_password', join(hex('18'), uint(8, wire.SERVER_GUID)), { server_guid }],
    ['detect_lost_connections', hex('04'), {}],
    ['remote_system_requires_public_key', hex('0a'), {}],
    ['our_system_requires_security', hex('0b'), {}],
    ['public_key_mismatch', hex('0c'), {}],
    ['snd_receipt_acked', hex('0e'), {}],
    ['snd_receipt_loss', hex('0f'), {}],
    ['disconnection_notification', hex('15'), {}],
    ['connection_lost', hex('16'), {}],
    ['timestamp', hex('1b'), {}],
    ['advertise_system', hex('1d'), {}],
  ])('%s (%#)', (name, bytes, fields) => {
    const record = inFrame(bytes)
    expect(record).toMatchObject({ name, problems: [] })
    expect(record.fields).toEqual({ id: bytes[0], ...fields })
  })

  test.each(['1700', '0a00', '1c1e', '1c1c'])('an IPv6 address with the family bytes %s', (family) => {
    const { fields } = inFrame(join(hex('13'), wire.address(IPV6, family), Buffer.alloc(16)))
    expect(fields.server_address).toBe(IPV6)
  })
})

describe('frame sets and acknowledgements', () => {
  const order = { order_index: 0, order_channel: 31 }
  test.each<[number, string, object]>([
    [0, 'unreliable', {}],
    [1, 'unreliable_sequenced', { sequence_index: 0x040506, ...order }],
    [2, 'reliable', { message_index: 0x010203 }],
    [3, 'reliable_ordered', { message_index: 0x010203, ...order }],
    [4, 'reliable_sequenced', { message_index: 0x010203, sequence_index: 0x040506, ...order }],
    [5, 'unreliable_with_ack_receipt', {}],
    [6, 'reliable_with_ack_receipt', { message_index: 0x010203 }],
    [7, 'reliable_ordered_with_ack_receipt', { message_index: 0x010203, ...order }],
  ])('reliability %i is %s', (reliability, name, fields) => {
    const header = { reliability, messageIndex: 0x010203, sequenceIndex: 0x040506, channel: 31 }
    const talk = connected().transmit('c2s', wire.frame(wire.connectedPing(9), header))
    const [set, ping] = dissect(talk.frames).records.slice(-2)
    expect(set.fields.frames).toEqual([{ reliability: name, bits: 72, ...fields }])
    expect(ping).toMatchObject({ name: 'connected_ping', fields: { time: '9' }, problems: [] })
  })

  test.each([0x80, 0x84, 0x88, 0x8c, 0x90])('the flags %i start a frame set', (flags) => {
    const bytes = wire.frameSet(0x123456, [wire.frame(wire.connectedPing(), { reliability: 0 })], flags)
    expect(first(bytes)).toMatchObject({ name: 'frame_set', fields: { sequence: 0x123456 }, problems: [] })
  })

  test('ranges are kept as ranges', () => {
    const ranges = [
      { min: 3, max: 3 },
      { min: 5, max: 0xffffff },
    ]
    expect(first(wire.ack(3, [5, 0xffffff]))).toMatchObject({ name: 'ack', fields: { ranges }, problems: [] })
    expect(first(wire.nack(3, [5, 0xffffff]))).toMatchObject({ name: 'nack', fields: { ranges }, problems: [] })
  })

  test('0xe0 is an ACK with an arrival rate', () => {
    const fields = { arrival_rate: 1.5, ranges: [{ min: 2, max: 2 }] }
    expect(first(hex('e0 3fc00000 0001 01 020000'))).toMatchObject({ name: 'ack', fields })
  })

  test('a bare 0x15 closes a connection, as raknet-node does', () => {
    expect(alone(hex('15'))).toMatchObject({ name: 'disconnection_notification', connection: 1 })
  })
})

describe('broken messages', () => {
  const set = (frame: Buffer) => wire.frameSet(0, [frame])
  test.each<[string, Buffer, string, string | undefined]>([
    ['a short offline message', wire.reply2(CLIENT).subarray(0, -2), 'raknet.short', 'mtu'],
    ['a spare byte', join(wire.ping(), 'x'), 'raknet.spare', undefined],
    ['a short frame', set(wire.frame(hex('000102'))).subarray(0, -1), 'raknet.short', 'frames[0].content'],
    ['an empty frame', set(wire.frame(hex(''))), 'raknet.invalid', 'frames[0].bits'],
    ['channel 32', set(wire.frame(hex('04'), { channel: 32 })), 'raknet.invalid', 'frames[0].order_channel'],
    [
      'a piece past the count',
      set(wire.frame(hex('04'), { split: { count: 2, id: 0, index: 2 } })),
      'raknet.invalid',
      'frames[0].split.index',
    ],
    ['a backward range', wire.ack([5, 4]), 'raknet.invalid', 'ranges[0].max'],
    ['neither magic nor flags', hex('420000'), 'raknet.invalid', undefined],
  ])('%s', (_, bytes, code, field) => {
    expect(alone(bytes).problems.map((problem) => [problem.code, problem.field])).toEqual([[code, field]])
  })

  test('an unknown id is a note before any batch, and an error among batches', () => {
    expect(codes(inFrame(hex('77')))).toEqual(['raknet.unknown'])
    expect(codes(last(new Conversation({ key: null }).open().post('c2s', hex('77')), 'control'))).toEqual([
      'raknet.invalid',
    ])
  })
})

describe('queries', () => {
  const exchange = (request: string, response: Buffer) =>
    dissect([udpFrame(CLIENT, SERVER, hex(request)), udpFrame(SERVER, CLIENT, response)]).records.map(
      ({ layer, name, fields, problems }) => [layer, name, fields, ...problems],
    )

  test('the handshake', () => {
    expect(exchange('fefd 09 00000007', join(hex('09 00000007'), '-12345\0'))).toEqual([
      ['query', 'handshake_request', { session: 7 }],
      ['query', 'handshake_response', { session: 7, token: '-12345' }],
    ])
  })

  test('the short form', () => {
    const response = join(hex('00 00000007'), 'World\0SMP\0map\x002\x0020\0', hex('bc4a'), '0.0.0.0\0')
    const texts = { name: 'World', game_type: 'SMP', map: 'map', players: '2', max_players: '20', host: '0.0.0.0' }
    expect(exchange('fefd 00 00000007 ffffffff', response)).toEqual([
      ['query', 'stat_request', { session: 7, token: -1, full: false }],
      ['query', 'stat_response', { session: 7, ...texts, port: 19132 }],
    ])
  })

  test.each(['splitnum', 'SPLITNUM'])('the full form, with %s', (word) => {
    const response = join(
      hex('00 00000007'),
      word,
      hex('008000'),
      'hostname\0World\0map\0\0\0\x01player_\0\0Al\0Bo\0\0',
    )
    expect(exchange('fefd 00 00000007 00000001 ffffff01', response)).toEqual([
      ['query', 'stat_request', { session: 7, token: 1, full: true }],
      ['query', 'stat_response', { session: 7, values: { hostname: 'World', map: '' }, player_names: ['Al', 'Bo'] }],
    ])
  })

  test('a response that nobody asked for is not a query', () => {
    expect(first(join(hex('09 00000007'), '12345\0'))).toBeUndefined()
  })
})
