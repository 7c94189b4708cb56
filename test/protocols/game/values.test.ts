import { describe, expect, test } from 'vitest'
import { bytes, codes, connect, probe, schemaOf, string, varint } from './harness.ts'

const mapper = (type: string, mappings: object) => ['mapper', { type, mappings }]
const array = (countType: string, type: unknown) => ['array', { countType, type }]
const container = (members: object) => ['container', Object.entries(members).map(([name, type]) => ({ name, type }))]

describe('primitives', () => {
  const cases: [type: unknown, hex: string, value: unknown][] = [
    ['u8', 'fe', 254],
    ['i8', 'fe', -2],
    ['bool', '00', false],
    ['bool', '02', true],
    ['lu16', '34f2', 0xf234],
    ['li16', 'feff', -2],
    ['u16', 'f234', 0xf234],
    ['i16', 'fffe', -2],
    ['lu32', '785634f2', 0xf2345678],
    ['li32', 'feffffff', -2],
    ['u32', 'f2345678', 0xf2345678],
    ['i32', 'fffffffe', -2],
    ['lu64', '0500000001000000', '4294967301'],
    ['lu64', '0100000000002000', '9007199254740993'],
    ['lu64', 'ffffffffffffffff', '18446744073709551615'],
    ['li64', 'feffffffffffffff', '-2'],
    ['li64', '0000000000000080', '-9223372036854775808'],
    ['varint', 'ac02', 300],
    ['varint', 'ffffffff0f', 4294967295],
    ['zigzag32', '03', -2],
    ['zigzag32', 'feffffff0f', 2147483647],
    ['zigzag32', 'ffffffff0f', -2147483648],
    ['varint64', '07', '7'],
    ['varint64', 'ffffffffffff7f', '562949953421311'],
    ['varint64', '8180808080808010', '9007199254740993'],
    ['varint64', 'ffffffffffffffffff01', '18446744073709551615'],
    ['zigzag64', '8180808020', '-4294967297'],
    ['zigzag64', 'ffffffffffffffffff01', '-9223372036854775808'],
    ['varint128', `${'ff'.repeat(18)}03`, '340282366920938463463374607431768211455'],
    ['lf32', '713d8342', 65.62],
    ['f32', '42833d71', 65.62],
    ['lf32', '0000c07f', 'NaN'],
    ['lf32', '000080ff', '-Infinity'],
    ['lf64', '9a9999999999b93f', 0.1],
    ['byterot', 'ff', 358.59375],
    ['uuid', '7766554433221100 ffeeddccbbaa9988', '00112233-4455-6677-8899-aabbccddeeff'],
    ['string', '03 c2a736', '§6'],
    [['pstring', { countType: 'li16', encoding: 'latin1' }], '0100 a7', '§'],
    [['buffer', { countType: 'varint' }], '02 abcd', 'abcd'],
    [['buffer', { count: 2 }], 'abcd', 'abcd'],
    ['restBuffer', 'abcdef', 'abcdef'],
    [['option', 'u8'], '00', undefined],
    [['option', 'u8'], '01 07', 7],
    [array('u8', ['option', 'u8']), '02 00 0107', [null, 7]],
    [mapper('u8', { 1: 'one' }), '01', 'one'],
    [mapper('u8', { 1: 'one' }), '02', 2],
    [mapper('varint', { '-1': 'none' }), 'ffffffff0f', 'none'],
    [mapper('varint64', { 1: 'one' }), '8180808080808010', '9007199254740993'],
    [['bitflags', { type: 'varint64', flags: ['a', 'b'] }], '828080808004', ['b', 'bit_37']],
    [['bitflags', { type: 'u8', flags: { pair: 3, high: 128 } }], '81', ['high', 'bit_0']],
    [['bitflags', { type: 'zigzag64', flags: ['a'] }], 'fdffffffffffffffff01', ['a', 'bit_63']],
    [
      [
        'bitfield',
        [
          { name: 'a', size: 1 },
          { name: 'b', size: 3, signed: true },
        ],
      ],
      'e0',
      { a: 1, b: -2 },
    ],
    [['encapsulated', { lengthType: 'varint', type: 'u8' }], '00', undefined],
    [['optionalOnRemaining', { type: 'u8' }], '', undefined],
  ]

  test.each(cases)('%j from %s', (type, hex, value) => {
    const { fields, problems } = probe(type, hex)
    expect([fields.value, problems]).toEqual([value, []])
  })

  test.each([
    ['varint', 'ffffffff1f', 32],
    ['varint64', 'ffffffffffffffffff02', 64],
    ['zigzag64', 'ffffffffffffffffff8000', 64],
    ['varint128', `${'ff'.repeat(18)}04`, 128],
  ])('a %s that is too wide is invalid', (type, hex, bits) => {
    expect(probe(type, hex).problems).toMatchObject([
      { code: 'game.invalid', message: `probe.value is a varint of more than ${bits} bits (byte 1)` },
    ])
  })

  test.each(['lf32', 'li64', 'varint', 'varint64', 'uuid', 'string'])('a %s that is cut short is named', (type) => {
    expect(probe(type, '8080').problems).toMatchObject([{ code: 'game.short', field: 'value', offset: 1 }])
  })

  test('text that is not UTF-8 keeps its bytes', () => {
    const record = probe('string', '02 41ff')
    expect([record.fields.value, codes(record)]).toEqual(['A\\xff', ['text.not_utf8']])
  })
})

describe('NBT', () => {
  const value = { b: -1, s: -2, i: -3, l: '4', f: 1.5, d: 1.5, B: [1, -1], t: 'hi', L: [{}], I: [1, -300], J: ['-1'] }

  test('in network form, where int and long arrays hold zigzag varints', () => {
    const record = probe(
      'nbt',
      '0a00 010162ff 020173feff 03016905 04016c08 0501660000c03f 060164000000000000f83f 0701420401ff',
      '080174026869 09014c0a0200 0b01490402d704 0c014a0201 00',
    )
    expect([record.fields.value, record.problems]).toEqual([value, []])
  })

  test('in little-endian form', () => {
    const record = probe(
      'lnbt',
      '0a0000 01010062ff 02010073feff 03010069fdffffff 0401006c0400000000000000 050100660000c03f',
      '06010064000000000000f83f 070100420200000001ff 0801007402006869 0901004c0a0100000000',
      '0b0100490200000001000000d4feffff 0c01004a01000000ffffffffffffffff 00',
    )
    expect([record.fields.value, record.problems]).toEqual([value, []])
  })

  test('a lone end tag is no data, and takes one byte', () => {
    expect(probe(container({ a: 'nbt', b: 'lnbt', c: 'u8' }), '00 00 07').fields.value).toEqual({
      a: null,
      b: null,
      c: 7,
    })
  })

  test('tags without a header make an object', () => {
    expect(probe('nbtLoop', '03016102 00')).toMatchObject({ fields: { value: { a: 1 } }, problems: [] })
  })

  test('a repeated name loses no value', () => {
    const { fields } = probe('nbt', '0a00 01016101 010361233202 01016103 01016104 00')
    expect(fields.value).toEqual({ a: 1, 'a#2': 2, 'a#3': 3, 'a#4': 4 })
  })

  test('a broken tag is named by its path', () => {
    expect(probe('nbt', '0a00 09014c0a04 00 08017405 68').problems).toMatchObject([
      { code: 'game.short', field: 'value.L[1].t', offset: 12 },
    ])
    expect(probe('nbt', '0a00 0d').problems).toMatchObject([{ code: 'game.invalid', field: 'value', offset: 3 }])
  })
})

describe('structure', () => {
  test('an anonymous switch merges into its parent, and no name comes twice', () => {
    const choice = ['switch', { compareTo: 'kind', fields: { 1: container({ kind: 'u8', size: 'u8' }) } }]
    const schema = schemaOf([
      { name: 'kind', type: 'u8' },
      { anon: true, type: choice },
      { name: 'size', type: 'u8' },
    ])
    expect(connect({ schema }).send(bytes('64 01020304')).fields).toEqual({ kind: 1, kind_2: 2, size: 3, size_2: 4 })
  })

  test('a case of -2 matches a varint', () => {
    const type = container({ count: 'varint', more: ['switch', { compareTo: 'count', fields: { '-2': 'u8' } }] })
    expect(probe(type, 'feffffff0f 07').fields.value).toEqual({ count: 4294967294, more: 7 })
  })

  test('a value cannot read past its declared length, or stop short of it', () => {
    const sized = ['encapsulated', { lengthType: 'varint', type: 'lu16' }]
    expect(probe(sized, '01 0102').problems).toMatchObject([{ code: 'game.short', offset: 2 }])
    expect(probe(sized, '03 010203').problems).toMatchObject([{ code: 'game.invalid', field: 'value', offset: 4 }])
  })

  test('a list that may end early warns where it does', () => {
    const record = probe(['maybeIncompleteArray', { countType: 'varint', type: 'lu16' }], '09 0100 02')
    expect(record).toMatchObject({
      fields: { value: [1] },
      problems: [{ code: 'game.ends_early', severity: 'warning', field: 'value[1]', offset: 4 }],
      bytesRead: 4,
    })
  })

  test('a type that only a newer schema knows is named when a packet gets to it', () => {
    expect(probe(['option', 'quaternion'], '00').problems).toEqual([])
    expect(probe(['option', 'quaternion'], '01').problems[0].message).toContain("the schema's type quaternion")
  })
})

describe('limits', () => {
  test('a count is checked before any item is read', () => {
    const record = probe(array('varint', 'u8'), 'ffffffff07 0102')
    expect(record.fields).toEqual({})
    expect(record.problems[0].message).toBe(
      'probe.value needs at least 2147483647 bytes for its 2147483647 items, 2 left (byte 1)',
    )
    expect(codes(probe(array('zigzag32', 'u8'), '01'))).toEqual(['game.invalid'])
  })

  test.each([
    ['empty containers', array('varint', container({})), 'ffffffff07'],
    ['unmatched cases', array('varint', 'void'), 'ffffffff07'],
    ['NBT end tags', 'nbt', '0900 00 feffffff0f'],
  ])('2^31 %s stop within a few values for each byte', (_, type, hex) => {
    const record = probe(type, hex)
    expect(codes(record)).toEqual(['limit.record'])
    expect(record.fields.value.length).toBeLessThan(100)
  })

  test('many lists of empty items share the limit', () => {
    const record = probe(array('varint', array('u8', 'void')), varint(1000), 'ff'.repeat(1000))
    expect(codes(record)).toEqual(['limit.record'])
    expect(record.fields.value.flat().length).toBeLessThan(10_000)
  })

  test('nesting without end stops, in NBT and in a type that holds itself', () => {
    expect(codes(probe('nbt', '0a00'.repeat(100_000)))).toEqual(['limit.record'])
    const schema = schemaOf([{ name: 'value', type: 'Loop' }], { Loop: container({ next: 'Loop' }) })
    expect(codes(connect({ schema }).send(bytes('64')))).toEqual(['limit.record'])
  })

  test('the values of one packet are limited', () => {
    expect(codes(probe(array('varint', 'u8'), varint(2_000_001), Buffer.alloc(2_000_001)))).toEqual(['limit.record'])
  })

  test('a long string is whole', () => {
    expect(probe('string', string('x'.repeat(100_000))).fields.value).toHaveLength(100_000)
  })
})
