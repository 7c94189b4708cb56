import { describe, expect, test } from 'vitest'
import { Registry } from '../../../src/model/registry.ts'
import { Trouble } from '../../../src/support/trouble.ts'
import { gameTypes } from '../../../src/protocols/game/game-types.ts'
import { versionRange } from '../../../src/protocols/game/version/game-version.ts'
import { bytes, codes, connect, decode, schemaOf, stating, string } from './harness.ts'
import { jwt, login } from './logins.ts'

const SET_TIME = bytes('0a 02')
/** Disconnect gained its reason in 1.20.40 and its filtered message in 1.21.20. */
const OLD_DISCONNECT = bytes('05 00', string('bye'))
const NEW_DISCONNECT = bytes('05 00 00', string('bye'), '00')

describe('--game-version', () => {
  test.each([
    ['1.16.200', 422],
    ['1.19.0', 527],
    ['1.19.62', 567],
    ['1.19.63', 568],
    ['1.21', 685],
    ['1.21.1', 685],
    ['1.21.3', 686],
    ['1.21.40', 748],
    ['1.21.51', 766],
    ['v1.21.94', 819],
    ['1.26.44', 2168],
    ['26.45', 2169],
    ['26.50', 2193],
    ['766', 766],
    ['408', 408],
  ])('%s is protocol %i', (gameVersion, protocol) => {
    expect(connect({ gameVersion }).connection.protocol).toBe(protocol)
  })

  test.each(['', 'latest', '0', '-1', '1.21.10', '1.16.100', '1.99.0', '1.21.50.24'])(
    '"%s" is refused',
    (gameVersion) => {
      expect(() => connect({ gameVersion })).toThrow(Trouble)
    },
  )

  test('gives way to what the connection states', () => {
    const { send, connection } = connect({ gameVersion: '1.19.50' })
    expect(send(stating(766)).negotiation).toEqual({ kind: 'settings_request', protocol: 766 })
    expect(send(NEW_DISCONNECT, 's2c').problems).toEqual([])
    send(stating(560))
    expect(connection.protocol).toBe(766)
  })
})

test('NetworkSettings names an algorithm only from protocol 554', () => {
  const after = (first: Buffer, hex: string) => {
    const { send } = connect()
    send(first)
    return send(bytes(hex), 's2c').negotiation
  }
  expect(after(stating(766), '8f01 0001 ffff 000000000000')).toEqual({ kind: 'settings', algorithm: 0xffff })
  expect(after(login(503, {}, jwt({})), '8f01 0001')).toEqual({ kind: 'settings', algorithm: null })
})

describe('one protocol number with two layouts', () => {
  // One entry: remove scoreboard id 5 from the objective "o". 1.26.44 has one more presence byte.
  const removal = (presence: string) => bytes('6c 01 00', string('remove'), '0a', presence, string('o'))

  test.each([
    ['1.26.40', '01', '0101'],
    ['1.26.43', '01', '0101'],
    ['1.26.44', '0101', '01'],
  ])('SetScore follows the Login of %s', (GameVersion, own, other) => {
    const { send } = connect()
    send(stating(2168))
    send(login(2168, {}, jwt({ GameVersion })))
    expect(send(removal(own), 's2c')).toMatchObject({ fields: { entries: [{ objective_name: 'o' }] }, problems: [] })
    expect(send(removal(other), 's2c').problems).toMatchObject([{ severity: 'error' }])
  })

  test('the number alone leaves open only the packets that differ', () => {
    expect(codes(decode('2168', removal('01')))).toEqual(['game.version_unknown'])
    expect(codes(decode('2168', NEW_DISCONNECT))).toEqual([])
  })
})

describe('a protocol number with no schema', () => {
  test('is read by the nearest schema, with one note, and a mark on each packet that does not fit exactly', () => {
    const { send } = connect()
    const packets = [stating(99_999), SET_TIME, bytes(SET_TIME, '00'), bytes('0a'), bytes('ff07')]
    const records = packets.map((packet) => send(packet))
    expect(records.map((record) => [record.name, record.fields, codes(record)])).toEqual([
      ['request_network_settings', { client_protocol: 99_999 }, ['game.nearest_schema']],
      ['set_time', { time: 1 }, []],
      ['set_time', { time: 1 }, ['game.other_layout']],
      ['set_time', null, ['game.other_layout']],
      ['unknown', null, ['game.other_layout']],
    ])
    expect(records[2].problems[0]).toMatchObject({
      offset: 2,
      message: expect.stringContaining('not the 1 byte after'),
    })
    expect(decode('765', SET_TIME).problems[0].message).toContain('1.21.50 (protocol 766)')
  })

  test('shows no fields where an odd value suggests that the packet grew in the middle', () => {
    const { send } = connect()
    send(stating(99_999))
    // client_cache_status has one bool.
    expect(send(bytes('8101 01 07')).fields).toEqual({ enabled: true })
    expect(send(bytes('8101 07 01')).fields).toBeNull()
  })
})

describe('a version older than the schemas', () => {
  const OLD = { name: 'unknown', fields: null, problems: [{ code: 'game.too_old', severity: 'note' }] }

  test('shows ids only, whether it is stated or the framing shows it', () => {
    expect(connect().send(login(408, {}, jwt({})))).toMatchObject({ ...OLD, id: 1 })
    const { send, receiver } = connect()
    receiver.narrow(0, 390)
    expect(send(SET_TIME)).toMatchObject({ ...OLD, id: 10 })
  })

  test('has sub-client bytes with RakNet 8', () => {
    const { send } = connect()
    expect(send(bytes('01 0000 0000008d 00')).negotiation).toMatchObject({ protocol: 141 })
    expect(send(bytes('13 01 02 ff'))).toMatchObject({ ...OLD, id: 19, sender: 1, target: 2 })
  })
})

describe('a capture that states no version', () => {
  test('shows what all versions agree on', () => {
    expect(connect().send(SET_TIME)).toMatchObject({ name: 'set_time', fields: { time: 1 }, problems: [] })
  })

  test('lists the possible versions where they disagree', () => {
    const { send, receiver } = connect()
    receiver.narrow(554, 766)
    const record = send(NEW_DISCONNECT)
    expect(record).toMatchObject({ name: 'disconnect', fields: null, problems: [{ code: 'game.version_unknown' }] })
    expect(record.problems[0].message).toMatch(/\(1\.19\.30 to 1\.21\.50\).*--game-version/)
  })

  test('is helped by the framing', () => {
    const { send, receiver } = connect()
    send(SET_TIME)
    receiver.narrow(0, 553)
    expect(send(OLD_DISCONNECT).fields).toEqual({ hide_disconnect_reason: false, message: 'bye' })
  })

  test('rules versions out as packets keep missing them', () => {
    const { send } = connect()
    const shown = Array.from({ length: 16 }, () => send(NEW_DISCONNECT).fields?.message)
    expect([shown[0], shown[15]]).toEqual([undefined, 'bye'])
  })

  test('is not misled by a broken packet that fits another version', () => {
    const { send } = connect()
    expect(send(OLD_DISCONNECT).fields).toBeNull()
    for (let round = 0; round < 256; round++) send(NEW_DISCONNECT)
    expect(send(NEW_DISCONNECT).fields).toMatchObject({ reason: 'unknown', message: 'bye' })
    expect(codes(send(OLD_DISCONNECT))).toEqual(['game.spare'])
  })

  test('gives no name to an id that versions name differently', () => {
    const record = connect().send(bytes('a201 00'))
    expect([record.name, record.id, codes(record)]).toEqual(['unknown', 162, ['game.version_unknown']])
  })

  test('calls a packet broken that no version can read', () => {
    expect(codes(connect().send(bytes('05 00 7f 7f')))).toEqual(['game.version_unknown', 'game.invalid'])
  })
})

describe('--schema', () => {
  const schema = schemaOf([{ name: 'level', type: 'u8' }])

  test('reads the connection, and declares its fields', () => {
    const { send } = connect({ schema })
    send(stating(99_999))
    expect(send(bytes('64 07'))).toMatchObject({ name: 'probe', fields: { level: 7 }, problems: [] })
    expect([...new Registry([], gameTypes({ schema })).paths('probe').keys()]).toEqual(['level'])
  })

  test.each([null, 7, {}, { types: { mcpe_packet: 'u8' } }, schemaOf([{ name: 'a', type: ['array', {}] }])])(
    'refuses %j',
    (schema) => expect(() => connect({ schema })).toThrow(Trouble),
  )
})

describe('the bundled schemas', () => {
  test('declare the fields of all versions, with NBT and claims open', () => {
    const registry = new Registry([], gameTypes({}))
    expect(registry.names('game')).toEqual(expect.arrayContaining(['unknown', 'tick_sync', 'item_registry']))
    expect(registry.paths('move_player').has('position.y')).toBe(true)
    expect(registry.isOpen('block_entity_data', 'nbt.Items.Name')).toBe(true)
    expect(registry.isOpen('login', 'client.claims.DeviceOS')).toBe(true)
    expect(registry.isOpen('move_player', 'position.w')).toBe(false)
    expect(versionRange()).toMatch(/^1\.16\.200 to 1\.\d+\.\d+ \(protocols 422 to \d+\)$/)
  })
})
