import { describe, expect, test } from 'vitest'
import { encode } from '../../src/api/encode.ts'
import { bundledReleases } from '../../src/protocols/game/layout/releases.ts'
import { Trouble } from '../../src/support/trouble.ts'
import { packet } from '../helpers/packet.ts'
import { bytes, codes, connect, decode, string } from '../protocols/game/harness.ts'

const V = '1.21.50'
const encoded = (name: string, fields: any, more = {}) => encode({ name, fields, ...more }, { gameVersion: V })
const again = (sent: Buffer, reveal = true) => encode(decode(V, sent, { reveal }), { gameVersion: V })
const blockEntity = (nbt: string) => bytes('38 000000', nbt)
const position = { x: 0, y: 0, z: 0 }

describe('values as people write them', () => {
  test.each([
    ['set_time', { time: -2 }, '0a 03'],
    ['SetTimePacket', { time: '64' }, '0a 8001'],
    ['remove_entity', { entity_id_self: 5 }, '0e 0a'],
    ['remove_entity', { entity_id_self: -(2n ** 63n) }, '0e ffffffffffffffffff01'],
    ['remove_entity', { entity_id_self: '9223372036854775807' }, '0e feffffffffffffffff01'],
    ['play_status', { status: 'player_spawn' }, '02 00000003'],
    ['play_status', { status: 3 }, '02 00000003'],
    ['play_status', { status: 999 }, '02 000003e7'],
    ['update_block', { position, block_runtime_id: 1, flags: ['network', 'bit_6'], layer: 0 }, '15 000000 01 42 00'],
    ['update_block', { position, block_runtime_id: 1, flags: 3, layer: 0 }, '15 000000 01 03 00'],
    ['client_cache_miss_response', { blobs: [{ hash: 1, payload: Buffer.of(7) }] }, '8801 01 0100000000000000 0107'],
    ['modal_form_response', { form_id: 1, has_response_data: false, has_cancel_reason: 0 }, '65 01 00 00'],
  ])('%s %o', (name, fields, hex) => expect(encoded(name, fields)).toEqual(bytes(hex)))

  test('the header has the split-screen players', () => {
    expect(encoded('set_time', { time: 0 }, { sender: 1, target: 2 })).toEqual(bytes('8a48 00'))
  })

  test('NBT without types takes them from its values', () => {
    const nbt = { a: true, b: 2, c: 0.5, d: 3n, e: ['x'], f: [1, 1.5] }
    const tags =
      '01 0161 01  03 0162 04  05 0163 0000003f  04 0164 06  09 0165 08 02 0178  09 0166 05 04 0000803f 0000c03f'
    expect(encoded('block_entity_data', { position, nbt })).toEqual(blockEntity(`0a00 ${tags} 00`))
  })
})

describe('a value that fits no shape is refused with its path and the reason', () => {
  const update = { position, block_runtime_id: 1, flags: [], layer: 0 }
  test.each([
    ['set_time', {}, 'set_time.time is missing'],
    ['set_time', null, 'set_time has no fields'],
    ['set_time', { time: 1.5 }, 'set_time.time must be a whole number'],
    ['set_time', { time: 2 ** 31 }, 'set_time.time must be from -2147483648 to 2147483647, not 2147483648'],
    ['set_time', { time: 1, tme: 2 }, 'set_time.tme is not a field; did you mean time?'],
    ['set_tim', {}, '1.21.50 has no packet set_tim; did you mean set_time?'],
    ['remove_entity', { entity_id_self: 2 ** 60 }, 'entity_id_self has lost digits as a number: give it as a string'],
    [
      'play_status',
      { status: 'player_spwn' },
      'play_status.status has no value named "player_spwn"; did you mean player_spawn?',
    ],
    ['update_block', { ...update, flags: ['netwrk'] }, 'flags has no flag named "netwrk"; did you mean network?'],
    ['update_block', { ...update, layer: -1 }, 'update_block.layer must be from 0 to 4294967295, not -1'],
    ['client_cache_miss_response', { blobs: [{ hash: 1, payload: 'xy' }] }, 'blobs[0].payload must be pairs of hex'],
    ['client_cache_blob_status', { misses: 2, haves: 0, missing: [1], have: [] }, 'has the length 1, but misses is 2'],
    ['disconnect', { reason: 0, hide_disconnect_reason: true, message: 'x' }, 'message is not sent with these other'],
    ['block_entity_data', { position, nbt: { a: [1, 'x'] } }, 'block_entity_data.nbt.a[1] must be a number'],
  ])('%s %o', (name, fields, message) => {
    expect(() => encoded(name, fields)).toThrow(Trouble)
    expect(() => encoded(name, fields)).toThrow(message)
  })

  test('NBT that no longer has the tags that its types count', () => {
    const record = decode(V, blockEntity('0a00 02 0161 0100 00'))
    record.fields.nbt.b = 1
    expect(() => encode(record, { gameVersion: V })).toThrow('nbt has 3 NBT tags, but "nbt" has types for 2')
  })

  test('NBT that holds itself', () => {
    const nbt: any = {}
    nbt.a = nbt
    expect(() => encoded('block_entity_data', { position, nbt })).toThrow('is nested deeper than the limit')
  })

  test('a missing or unknown option', () => {
    const time = { name: 'set_time', fields: { time: 0 } }
    expect(() => encode(time, {})).toThrow('encode needs the option gameVersion')
    expect(() => encode(time, { version: V } as any)).toThrow('encode has no option "version"')
  })
})

describe('a record gives its bytes back', () => {
  test.each([
    ['a root name and narrow types', blockEntity('0a 0172 02 0162 0100 01 0161 ff 06 0163 000000000000f03f 00')],
    ['empty lists of two types', blockEntity('0a00 09 0162 0a00 09 0161 09 02 0800 00')],
    ['array tags', blockEntity('0a00 07 0161 02 01 0b 0162 00 0c 0163 02 03 00')],
    ['a repeated name, and one that is not UTF-8', blockEntity('0a00 01 0161 01 01 0161 02 01 01ff 03 00')],
    ['no NBT', blockEntity('00')],
    ['text that is not UTF-8', bytes('05 00 00 03ff5c41 00')],
    ['text that only looks escaped', bytes('05 00 00', string('\\xff'), '00')],
    ['negative zero and infinity', bytes('28 01 00000080 0000807f 0000c07f 00')],
  ])('%s', (_, sent) => {
    expect(decode(V, sent).sha256).toBeUndefined()
    expect(again(sent)).toEqual(sent)
  })
})

describe('Login and the handshake', () => {
  const jwt = (claims: string) => `eyJhbGciOiJFUzM4NCJ9.${Buffer.from(claims).toString('base64url')}.c2lnbmF0dXJl`
  const client = jwt('{ "ThirdPartyName": "Alex", "ClientRandomId": 1234567890123456789 }')
  const identity = JSON.stringify({ chain: [jwt('{"extraData":{"displayName":"Alex"}}')] })
  const sent = encoded('login', { protocol_version: 766, tokens: { identity, client } })
  const read = (login: Buffer, reveal = true) => connect({ reveal }).send(login)

  test('tokens that are given as text are written as they are', () => {
    const lengths = [identity, client].map(({ length }) => Buffer.of(length, 0, 0, 0))
    const body = bytes(lengths[0], Buffer.from(identity), lengths[1], Buffer.from(client))
    expect(sent).toEqual(bytes('01 000002fe', Buffer.of(body.length | 0x80, body.length >> 7), body))
    expect(encode(read(sent), { gameVersion: V })).toEqual(sent)
  })

  test('a masked token is rebuilt from its claims, with a blank signature', () => {
    const masked = read(sent, false)
    const rebuilt = encode(masked, { gameVersion: V })
    expect(read(rebuilt, false).fields).toEqual(masked.fields)
    const [, claims, signature] = read(rebuilt).fields.tokens.client.split('.')
    expect(Buffer.from(claims, 'base64url').toString()).toContain('"ClientRandomId":1234567890123456789')
    expect(signature).toMatch(/^\*+$/)
  })

  test('an edited claim rebuilds only its own token', () => {
    const record = read(sent)
    record.fields.client.claims.DeviceModel = 'Toaster'
    const { fields } = read(encode(record, { gameVersion: V }))
    expect([fields.device, fields.tokens.identity]).toEqual(['Toaster', identity])
  })

  test('the handshake', () => {
    const handshake = bytes('03', string(jwt('{"salt":"AA=="}')))
    expect(again(handshake)).toEqual(handshake)
    expect(decode(V, again(handshake, false)).fields.claims).toEqual({ salt: 'AA==' })
  })
})

test('the test helper gives a whole packet of every type', () => {
  for (const { version, packets } of [bundledReleases()[0], bundledReleases().at(-1)!]) {
    for (const name of packets.flatMap((known) => known?.name ?? [])) {
      const record = decode(version, packet(name, {}, version))
      expect([record.name, codes(record).filter((code) => code.startsWith('game.'))]).toEqual([name, []])
    }
  }
})
