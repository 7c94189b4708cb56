import { expect, test } from 'vitest'
import { decode, Trouble } from '../../src/index.ts'

// set_time is packet 10, with one zigzag varint: 0x2ee0 is 6000.
const SET_TIME = Uint8Array.of(0x0a, 0xe0, 0x5d)

test('it gives the record of one packet', () => {
  expect(decode(SET_TIME, { gameVersion: '1.21.50', hex: true })).toMatchObject({
    layer: 'game',
    name: 'set_time',
    id: 10,
    fields: { time: 6000 },
    problems: [],
    hex: '0ae05d',
  })
})

test('it reads only its part of a larger buffer', () => {
  expect(decode(Uint8Array.of(9, ...SET_TIME, 9).subarray(1, 4), { gameVersion: 766 }).problems).toEqual([])
})

test('broken bytes give a record with the problem', () => {
  expect(decode(SET_TIME.subarray(0, 2), { gameVersion: 766 }).problems).toMatchObject([
    { code: 'game.short', field: 'time' },
  ])
  expect(decode(new Uint8Array(0)).problems).toMatchObject([{ code: 'game.header' }])
})

test.each([
  [() => decode('0ae05d'), "decode takes a packet's bytes"],
  [() => decode(SET_TIME, { version: 766 }), 'decode has no option "version"; did you mean gameVersion?'],
  [() => decode(SET_TIME, { gameVersion: 'newest' }), 'takes a release such as 1.21.50'],
])('a wrong call is refused: %#', (call, message) => {
  expect(call).toThrow(Trouble)
  expect(call).toThrow(message)
})
