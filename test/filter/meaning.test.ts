import { describe, expect, test } from 'vitest'
import { filterFrom } from '../../src/api/filter.ts'
import { bedshark, records, sample } from '../helpers/cli.ts'
import { truthOf } from '../helpers/truth.ts'
import { eachRecord, select } from './select.ts'
import { stored } from '../helpers/stored.ts'

type Case = [filter: string, expected: (record: any) => unknown]

const JOIN = sample('join.pcap')
const named = (name: string, holds: (fields: any) => unknown) => (record: any) =>
  record.name === name && holds(record.fields)
const reliabilities = (holds: (names: string[]) => boolean) =>
  named('frame_set', ({ frames }) => holds(frames.map(({ reliability }: any) => reliability)))
const sign = (holds: (nbt: any) => unknown) => named('block_entity_data', ({ nbt }) => holds(nbt))

/** The filter must pick some records but not all, and the same ones from the capture as from its NDJSON. */
function picks(capture: string, cases: Case[]) {
  test.each(cases)('%s', async (text, expected) => {
    const { all, picked } = await select(capture, text)
    const places = (some: any[]) => some.map((record) => all.indexOf(record))
    expect(places(picked)).toEqual(places(all.filter(expected)))
    expect(picked.length).toBeGreaterThan(0)
    expect(picked.length).toBeLessThan(all.length)
  })
}

describe('names and logic', () =>
  picks(JOIN, [
    ['disconnect || text', ({ name }) => name === 'disconnect' || name === 'text'],
    ['name in {text, "ack"}', ({ name }) => name === 'ack' || name === 'text'],
    ['name contains "chunk"', ({ name }) => name.includes('chunk')],
    ['control', ({ layer }) => layer === 'control'],
    ['noise and not move_player and direction == c2s', ({ name }) => name === 'player_auth_input'],
    ['ack or text and length > 31', (r) => r.name === 'ack' || (r.name === 'text' && r.length > 31)],
    ['(ack || text) && length gt 30', (r) => r.name === 'text' && r.length > 30],
    ['!length <= 1000', ({ length }) => length > 1000],
    ['1000 < length', ({ length }) => length > 1000],
    ['id', ({ layer }) => layer === 'game'],
    ['id != 19', ({ id }) => id !== undefined && id !== 19],
    ['!(id == 19)', ({ id }) => id !== 19],
    ['id not in {1..20}', ({ id }) => !(id <= 20)],
    ['frame in {3, 010..0xa, 0b1100}', ({ frame }) => [3, 8, 9, 10, 12].includes(frame)],
    ['udp.srcport < udp.dstport', ({ source }) => source.endsWith(':19132')],
    ['source == 10.77.2.2:19132', ({ source }) => source.endsWith(':19132')],
    ['source == 10.77.2.0/24', ({ source }) => source.endsWith(':19132')],
    ['ip.dst == 10.77.2.2 && game', (r) => r.layer === 'game' && r.direction === 'c2s'],
    ['ip.src in {10.77.1.1..10.77.1.3}', ({ source }) => source.startsWith('10.77.1.2:')],
    ['fields.position.y > 65', ({ fields }) => fields.position?.y > 65],
  ]))

describe('types', () =>
  picks(JOIN, [
    ['move_player.position.y == 65.62', ({ name }) => name === 'move_player'],
    ['move_player.position.y == 65.62000274658203', ({ name }) => name === 'move_player'],
    [
      'move_player.position.z in {-41.5..-22.3}',
      named('move_player', ({ position: { z } }) => z >= -41.5 && z <= -22.3),
    ],
    ['move_player.tick >= 10', named('move_player', ({ tick }) => Number(tick) >= 10)],
    ['move_player.tick == "6"', named('move_player', ({ tick }) => tick === '6')],
    ['text.type == "chat"', named('text', ({ type }) => type === 'chat')],
    ['text.type == 1', named('text', ({ type }) => type === 'chat')],
    ['move_player.on_ground == 1', named('move_player', (fields) => fields.on_ground)],
    ['text.needs_translation == false', named('text', (fields) => !fields.needs_translation)],
    ['text.needs_translation', ({ name }) => name === 'text'],
    ['inventory_slot.item.extra.has_nbt == true', named('inventory_slot', ({ item }) => item.extra.nbt)],
    ['text.message contains "Köln"', named('text', ({ message }) => message.includes('Köln'))],
    ['text.message matches "^GRÜßE\\s"', named('text', ({ message }) => message.startsWith('Grüße '))],
    ['text.message matches "\\bquote\\b"', named('text', ({ message }) => message.includes('"quote"'))],
    ['text && !(text.message ~ "(?-i)GR")', ({ name }) => name === 'text'],
    ['text.message == "tab\\t\\"quote\\" \\\\ \\x65nd"', named('text', ({ message }) => message.endsWith(' end'))],
    ['upper(text.source_name) == "STEVE"', named('text', (fields) => fields.source_name === 'Steve')],
    ['len(text.source_name) == 5', named('text', (fields) => ['Steve', 'Ałex'].includes(fields.source_name))],
    ['text.message[0:2] == "Gr"', named('text', ({ message }) => message.startsWith('Gr'))],
    ['fields.magic[1-2,-1] == ff:ff:78', ({ fields }) => fields.magic],
    ['fields.magic == "00ffff00fefefefefdfdfdfd12345678"', ({ fields }) => fields.magic],
    ['unconnected_ping.magic contains fe:fd && !(unconnected_ping.magic contains 0f:ff)', ({ frame }) => frame === 1],
    ['frame_set.flags == "continuous_send"', named('frame_set', ({ flags }) => flags.includes('continuous_send'))],
    ['frame_set.flags.continuous_send', named('frame_set', ({ flags }) => flags.includes('continuous_send'))],
    ['frame_set.flags & 0x08', named('frame_set', ({ flags }) => flags.includes('continuous_send'))],
    ['(frame_set.flags & 0x0c) == 4', named('frame_set', ({ flags }) => !flags.includes('continuous_send'))],
    ['update_block.flags != "network"', named('update_block', ({ flags }) => !flags.includes('network'))],
    [
      'add_entity.metadata.value == 300 && add_entity.metadata.value == "breathing"',
      ({ name }) => name === 'add_entity',
    ],
  ]))

describe('lists, NBT and claims', () =>
  picks(JOIN, [
    ['frame_set.frames.reliability == "reliable"', reliabilities((all) => all.includes('reliable'))],
    ['frame_set.frames.reliability != "unreliable"', reliabilities((all) => !all.includes('unreliable'))],
    ['frame_set.frames.bits === 72', named('frame_set', ({ frames }) => frames.every(({ bits }: any) => bits === 72))],
    ['frame_set.frames.bits !== 72', named('frame_set', ({ frames }) => frames.some(({ bits }: any) => bits !== 72))],
    ['all frame_set.frames.bits > 72', named('frame_set', ({ frames }) => frames.every(({ bits }: any) => bits > 72))],
    ['count(frame_set.frames) > 1', named('frame_set', ({ frames }) => frames.length > 1)],
    ['frame_set.frames[1]', named('frame_set', ({ frames }) => frames.length > 1)],
    ['frame_set.frames[-1].bits == 72', named('frame_set', ({ frames }) => frames.at(-1).bits === 72)],
    ['count(resource_packs_info.texture_packs) == 0', ({ name }) => name === 'resource_packs_info'],
    ['block_entity_data.nbt.id == "Sign"', sign(({ id }) => id === 'Sign')],
    ['block_entity_data.nbt["display"].Name contains "Köln"', sign(({ display }) => display.Name.includes('Köln'))],
    ['block_entity_data.nbt.ench.lvl > 3', sign(({ ench }) => ench?.[0].lvl > 3)],
    ['block_entity_data.nbt.Heights[0] < 0', sign(({ Heights }) => Heights?.[0] < 0)],
    ['block_entity_data.nbt.Seed == 1611627238109159036', sign(({ Seed }) => Seed === '1611627238109159036')],
    ['block_entity_data.nbt.Seed != 1611627238109159037', ({ name }) => name === 'block_entity_data'],
    ['login.identity.token.claims.xname == login.player', ({ name }) => name === 'login'],
  ]))

describe('problems', () =>
  picks(sample('lossy.pcap'), [
    ['problems', ({ problems }) => problems.length > 0],
    ['problems.severity == "note"', ({ problems }) => problems.some(({ severity }: any) => severity === 'note')],
    ['problems[0].message contains "e"', ({ problems }) => problems[0]?.message.includes('e')],
  ]))

describe('a protocol picks what it carries', () =>
  picks(sample('nethernet.pcap'), [
    ['stun', ({ layer }) => layer === 'stun'],
    ['dtls', ({ layer }) => ['dtls', 'sctp', 'batch', 'game'].includes(layer)],
    ['ip && !raknet && !ipv6 && mcpe', ({ layer }) => ['batch', 'game'].includes(layer)],
  ]))

test('game fields pick what the two ends logged', async () => {
  const { picked } = await select(JOIN, 'move_player.position.x > 90 && move_player.runtime_id == 2')
  const logged = truthOf(JOIN).filter(
    named('move_player', (fields) => fields.position.x > 90 && fields.runtime_id === 2),
  )
  expect(logged.length).toBeGreaterThan(0)
  expect(picked.map(({ fields }) => fields.tick)).toEqual(logged.map(({ fields }) => fields.tick))
})

test('IPv6 addresses and blocks', () => {
  const record: any = { layer: 'raknet', name: 'ack', source: '[fd00:77:1::2]:5', destination: '[fd00:77:2::2]:19133' }
  const holds = (text: string) => filterFrom(text, {})!.matches(stored(record))
  const right = [
    'ipv6',
    'ipv6.src == fd00:77:1:0:0:0:0:2',
    'ipv6.addr === fd00:77::/32',
    'udp.port == 5',
    'source == fd00::/8',
  ]
  const wrong = [
    'ip',
    'ipv6.dst == fd00:77:1::/48',
    'ipv6.addr != fd00:77:1::2',
    'ip.addr == 0.0.0.0/0',
    'source == 0.0.0.0/0',
  ]
  expect(right.filter(holds)).toEqual(right)
  expect(wrong.filter(holds)).toEqual([])
})

test.each([
  ['disconnect || (direction == "c2s" && length > 1000) || ip.src == 10.0.0.1 || !noise', []],
  ['problems.severity == "error" && text', ['text']],
  ['fields.position.y > 70 && id == 19', ['move_player']],
  ['move_player.position.y > 70', ['move_player']],
])('%s decodes only %j', async (text, names) => {
  const filter = filterFrom(text, {})!
  const decoded = new Set<string>()
  await eachRecord(JOIN, (record) => {
    const watch = (target: any, key: string | symbol) => {
      if (['fields', 'problems', 'bytesRead'].includes(key as string)) decoded.add(record.type.name)
      return typeof target[key] === 'function' ? target[key].bind(target) : target[key]
    }
    filter.matches(new Proxy(record, { get: watch }))
  })
  expect([...decoded]).toEqual(names)
})

describe('credentials', () => {
  const PLAIN = sample('plain.pcapng')

  test.each([
    'login.tokens.client contains "eyJ"',
    'login.tokens.client matches "^ey"',
    'login.tokens.client[0] == "e"',
    'login.tokens.client > "d"',
    'len(login.tokens.client) > 100',
    'lower(server_to_client_handshake.token) contains "eyj" || fields.tokens.identity contains "eyJ"',
    'frame_set && udp.payload contains fe',
    'frame_set && udp.payload[20]',
  ])('%s needs --reveal', async (text) => {
    expect((await select(PLAIN, text)).picked).toEqual([])
    expect((await select(PLAIN, text, { reveal: true })).picked).not.toEqual([])
  })

  test('a masked payload is pointed out, unless only its header is used', () => {
    expect(bedshark([JOIN, '-Y', 'udp.payload contains "MCPE"', '-e', 'name'])).toMatchObject({
      stdout: 'unconnected_pong\n',
      stderr: expect.stringContaining('--reveal'),
    })
    expect(bedshark([JOIN, '-Y', 'udp.payload[0] == 84 && len(udp.payload) > 9']).stderr).toBe('')
  })
})

describe('the command', () => {
  test('no match is no trouble, and an empty filter picks everything', () => {
    expect(bedshark([JOIN, '-Y', 'transfer', '--json'])).toEqual({ status: 0, stdout: '[]\n', stderr: '' })
    expect(records(JOIN, '-Y', '')).toEqual(records(JOIN))
  })

  test('datagrams are shown when the filter names them, unless --layer says otherwise', () => {
    const datagrams = records(JOIN, '--layer', 'udp').map((record) => ({ ...record, incomplete: expect.any(String) }))
    expect(records(JOIN, '-Y', 'datagram.ttl > 0')).toEqual(datagrams)
    expect(records(JOIN, '-Y', 'layer == "udp"')).toEqual(datagrams)
    expect(records(JOIN, '-Y', 'datagram', '--layer', 'game')).toEqual([])
  })
})

test('the escapes of a surrogate pair are one character', () => {
  const [record] = records(JOIN, '-Y', 'text')
  const smiling = stored({ ...record, fields: { ...record.fields, message: 'hi 😀' } })
  expect(filterFrom('text.message contains "\\ud83d\\ude00"', {})!.matches(smiling)).toBe(true)
})
