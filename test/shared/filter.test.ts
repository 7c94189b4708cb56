import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { createHash } from 'node:crypto'
import { gunzipSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { bedshark, records, shared } from '../helpers/cli.ts'

const raknet = (name: string) => shared(`captures/raknet/${name}.pcap`)
const linesOf = (text: string) => text.split('\n').filter(Boolean)
const tshark = (args: string[]) =>
  execFileSync('tshark', args, { stdio: ['ignore', 'pipe', 'ignore'], maxBuffer: 2 ** 28 }).toString()

const FRAME_FILTERS: [capture: string, filters: string[]][] = [
  [
    raknet('e-loss-plain'),
    [
      'frame.number in {10..20} && ip.addr == 10.77.1.0/24',
      'frame.number in {1, 2, 5..7} or frame.len gt 1400 and udp.srcport == 19132',
      'frame.time_relative > 1.5 && frame.time_delta < 0.001',
      'ip.src > 10.77.1.255',
      'ip.addr !== 10.77.1.2 and not ip.dst eq 10.77.2.2',
      'any udp.port != 19132 && udp.length == 15',
      'udp.srcport < udp.dstport',
      'udp.payload[0:1] == 84',
      'udp.payload[0] & 0x40',
      'udp.payload[1-4] == 00:ff:ff:00',
      'udp.payload contains "MCPE"',
      'len(udp.payload) < 10',
      'raknet',
      'raknet.offline.message.id in {0x05, 0x1c}',
      'raknet.offline.message.id == "Unconnected Ping"',
      'raknet.MTU > 1000',
      'raknet.server_id_str matches "^mcpe;lab"',
      'raknet.packet.is_ACK',
      'raknet.packet.is_ACK == 1',
      'raknet.packet.is_NAK == 0',
      'raknet.packet.is_NAK == True',
      'raknet.packet.type & 0x0c == 0x0c',
      'raknet.packet_number <= 010',
      'raknet.NACK.record_count > 1',
      'raknet.range.packet_number.max',
      'raknet.message.reliability == "reliable ordered"',
      'raknet.message.reliability != 0',
      'raknet.payload.length === 72',
      'raknet.payload.length !== 72',
      'all raknet.payload.length > 100',
      'count(raknet.message.reliability) > 1',
      'raknet.message.has_split_packet == 1 && raknet.split.index == 0',
      'raknet.ordering.index in {5..9} || raknet.reliable.number == 0',
      'raknet.system.message.id == 0x10',
    ],
  ],
  [
    raknet('f-ipv6'),
    ['ipv6 && !ip', 'ipv6.src == fd00:77:1::/48', 'ipv6.addr == fd00:77:1::2 && udp.dstport == 19133'],
  ],
  [shared('captures/nethernet/basic.pcap'), ['stun', 'dtls', 'udp && !dtls']],
  [shared('captures/nethernet/lan.pcap'), ['udp.port == 7551']],
]

describe.each(FRAME_FILTERS)('the same frames as tshark in %s', (capture, filters) => {
  test.each(filters)('%s', (filter) => {
    const flags = ['-r', capture, '-Y', filter, '-T', 'fields', '-e', 'frame.number']
    const expected = linesOf(tshark(flags))
    expect(expected).not.toEqual([])
    expect([...new Set(linesOf(bedshark(flags).stdout))]).toEqual(expected)
  })
})

test('-T fields prints what tshark prints', () => {
  const names = `frame.number frame.len frame.time_epoch frame.time_relative frame.time_delta ip.addr udp.port udp.length
    udp.payload raknet.offline.message.id raknet.proto_ver raknet.MTU raknet.server_id raknet.packet.type
    raknet.packet.is_ACK raknet.packet.is_NAK raknet.packet_number raknet.NACK.record_count raknet.range.packet_number.min
    raknet.range.packet_number.max raknet.message.reliability raknet.message.has_split_packet raknet.payload.length
    raknet.reliable.number raknet.ordering.index raknet.ordering.channel raknet.split.count raknet.split.id raknet.split.index`
  const flags = [
    ...['-r', raknet('e-loss-server-side'), '-T', 'fields', '-E', 'header=y', '-E', 'separator=,', '-E', 'quote=d'],
    ...names.split(/\s+/).flatMap((name) => ['-e', name]),
  ]
  expect(linesOf(bedshark([...flags, '--layer', 'raknet', '--reveal']).stdout)).toEqual(linesOf(tshark(flags)))
})

const GAME_FILTERS = [
  ['disconnect || text', '.name == "disconnect" or .name == "text"'],
  ['game && direction == "c2s" && length > 100', '.direction == "c2s" and .length > 100'],
  ['move_player.position.z > -30', '.name == "move_player" and .fields.position.z > -30'],
  ['move_player.tick in {5..20}', '.name == "move_player" and (.fields.tick | tonumber | . >= 5 and . <= 20)'],
  [
    'text.type == 1 && text.source_name != "Steve"',
    '.name == "text" and .fields.type == "chat" and .fields.source_name != "Steve"',
  ],
  ['text.message matches "KÖLN|quote"', '.name == "text" and (.fields.message | test("Köln|quote"))'],
  ['game && fields.position.y < 60', '(.fields.position.y? // 60) < 60'],
  ['add_entity.unique_id < -4294966990', '.name == "add_entity" and (.fields.unique_id | tonumber) < -4294966990'],
  ['block_entity_data.nbt.Delay < 0', '.name == "block_entity_data" and .fields.nbt.value.Delay.value < 0'],
  [
    'count(player_auth_input.input_data) > 0',
    '.name == "player_auth_input" and (.fields.input_data | if type == "array" then length > 0 else any(. == true) end)',
  ],
]

describe.each(['a-newest-deflate', 'd-1.21.50', 'd-1.19.50'])('the same packets as jq in the truth of %s', (name) => {
  const truth = gunzipSync(readFileSync(shared(`captures/raknet/${name}.truth.ndjson.gz`)))
  test.each(GAME_FILTERS)('%s', (filter, condition) => {
    const expected = linesOf(execFileSync('jq', ['-r', `select(${condition}) | .sha256`], { input: truth }).toString())
    const digests = records(raknet(name), '-Y', filter, '-x', '--reveal').map(({ hex }) =>
      createHash('sha256').update(hex, 'hex').digest('hex'),
    )
    expect(expected).not.toEqual([])
    expect(digests.sort()).toEqual(expected.sort())
  })
})
