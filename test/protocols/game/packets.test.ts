import { describe, expect, test } from 'vitest'
import { directionOfId } from '../../../src/protocols/login/directions.ts'
import { readHeader } from '../../../src/protocols/login/header.ts'
import { bundledReleases } from '../../../src/protocols/game/layout/releases.ts'
import { bytes, codes, connect, decode, string, varint } from './harness.ts'

const DISCONNECT = bytes('05 00 00', string('Server closed'), '00')

describe('the header', () => {
  test('holds the id and both sub-clients', () => {
    // 10 | 1 << 10 | 3 << 12
    expect(decode('1.21.50', bytes('8a68 02'))).toMatchObject({
      name: 'set_time',
      id: 10,
      sender: 1,
      target: 3,
      length: 3,
    })
  })

  test.each(['', '8a', '8a8001'])('"%s" is none', (hex) => {
    expect(decode('1.21.50', bytes(hex))).toMatchObject({
      name: 'unknown',
      fields: null,
      problems: [{ code: 'game.header', severity: 'error', offset: 0 }],
    })
  })

  test('an id without a name is no error', () => {
    expect(decode('1.21.50', bytes('ff07 0102'))).toMatchObject({
      name: 'unknown',
      id: 1023,
      fields: null,
      problems: [{ code: 'game.unknown_id', severity: 'warning' }],
      sha256: expect.any(String),
    })
  })
})

describe('a packet that does not fit', () => {
  test('keeps the fields before the one that broke, and leaves the next packet alone', () => {
    const { send } = connect({ gameVersion: '1.21.50' })
    const broken = send(Buffer.from(DISCONNECT).fill(0x7f, 3, 4))
    expect(broken.fields).toEqual({ reason: 'unknown', hide_disconnect_reason: false })
    expect(broken.bytesRead).toBe(3)
    expect(broken.problems).toEqual([
      {
        code: 'game.short',
        severity: 'error',
        message: 'disconnect.message needs 127 bytes, 14 left (byte 3)',
        field: 'message',
        offset: 3,
      },
    ])
    expect(send(DISCONNECT)).toMatchObject({ fields: { message: 'Server closed' }, problems: [] })
  })

  test('shows its fields and reports a spare byte', () => {
    expect(decode('1.21.50', bytes('0a 02 ee'))).toMatchObject({
      fields: { time: 1 },
      problems: [{ code: 'game.spare', severity: 'error', message: 'set_time has 1 spare byte at its end (byte 2)' }],
      bytesRead: 2,
    })
  })
})

test('a packet after a gap says so', () => {
  const record = connect({ gameVersion: '1.21.50' }).send(DISCONNECT, 's2c', true)
  expect([record.fields.message, codes(record)]).toEqual(['Server closed', ['game.after_gap']])
})

test('a shield is read without an item table', () => {
  // mob_equipment: entity 1, item 387 × 1, then the extra data, then the slots
  const equipment = (extra: string) => decode('1.21.50', bytes('1f01 8606 0100 00 00 00', extra, '000000'))
  const plain = { has_nbt: 'false', can_place_on: [], can_destroy: [] }
  const shield = equipment('12 0000 00000000 00000000 2a00000000000000')
  expect([shield.fields.item.extra, shield.problems]).toEqual([{ ...plain, blocking_tick: '42' }, []])
  expect(equipment('0a 0000 00000000 00000000').fields.item.extra).toEqual(plain)
})

test('a SubChunkRequest may have 1,048 offsets', () => {
  const record = decode('1.21.50', bytes('af01 00 020406 18040000', '01ff02'.repeat(1048)))
  expect(record.fields.requests).toEqual(Array(1048).fill({ dx: 1, dy: -1, dz: 2 }))
  expect([record.summary, record.problems]).toEqual(['around (1, 2, 3), 1048 sub-chunks', []])
})

test.each([
  ['byte', '07'],
  ['short', '0700'],
])('just 256 command values may be indexed by a %s', (width, index) => {
  const record = decode(
    '1.21.50',
    bytes('4c', varint(256), '00'.repeat(256), '00 00 01', string('e'), '01', index, '00000000'),
  )
  expect(record).toMatchObject({ fields: { _enum_type: width, enums: [{ name: 'e', values: [7] }] }, problems: [] })
})

describe('summaries', () => {
  test.each([
    [DISCONNECT, '"Server closed"'],
    [bytes('05 00 01'), ''],
    [bytes('09 01 00', string('Steve'), string('say "hi"'), '000000'), 'chat, from Steve, "say \\"hi\\""'],
    [bytes('4d', string('/time set day')), '"/time set day"'],
    [bytes('13 07 0000803f 713d8342 000040c0'), 'at (1, 65.62, -3), entity 7'],
    [bytes('3a 03 08 00 00 00 00'), 'chunk (-2, 4), dimension 0, no sub-chunks'],
    [bytes('02 00000003'), 'player_spawn'],
    [bytes('8f01 0001 0100 00 00 00000000'), 'snappy, threshold 256'],
    [bytes('55', string('example.org'), 'bc4a 00'), 'to example.org, port 19132'],
    [bytes('9c01 00 04 12', string('bad')), 'terminating, packet 9 (text), "bad"'],
    [bytes('0a 02'), null],
  ])('%#: %s', (packet, summary) => {
    expect(decode('1.21.50', packet).summary).toBe(summary)
  })

  test('cope with a packet that has no body', () => {
    for (const { version, packets } of [bundledReleases()[0], bundledReleases().at(-1)!]) {
      const { send } = connect({ gameVersion: version })
      for (const id of packets.keys()) expect(send(varint(id)).summary ?? '').toBe('')
    }
  })
})

test('only packets that one end alone sends give a direction', () => {
  const directions = ['9001', '3a', 'ba08', '13', '09', ''].map((hex) => directionOfId(readHeader(bytes(hex))?.id ?? 0))
  expect(directions).toEqual(['c2s', 's2c', 's2c', null, null, null])
})
