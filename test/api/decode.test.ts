import { expect, test } from 'vitest'
import { decode, encode, Trouble } from '../../src/index.ts'
import { records } from '../helpers/cli.ts'
import { packet } from '../helpers/packet.ts'
import { scratch } from '../helpers/scratch.ts'
import { schemaOf } from '../protocols/game/harness.ts'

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

test('a call neither depends on the calls before it nor changes their records', () => {
  const read = (bytes: Uint8Array) => decode(bytes, { gameVersion: 766 })
  const motion = packet('set_entity_motion', { runtime_entity_id: '7' }, 766)
  const first = read(motion)
  const before = structuredClone(first)
  // In one session, this would give the entity a name.
  read(packet('add_entity', { runtime_id: '7', entity_type: 'minecraft:cow' }, 766))
  expect([first, read(motion)]).toEqual([before, before])
})

test.each([[['--game-version', '766']], [[]]])('it gives the record that the command prints, with %j', (flags) => {
  for (const bytes of [SET_TIME, SET_TIME.subarray(0, 2), packet('start_game', {}, 766)]) {
    const [printed] = records('decode', Buffer.from(bytes).toString('hex'), '--as', 'packet', ...flags)
    expect(decode(bytes, { gameVersion: flags[1] })).toEqual(printed)
  }
})

test('a schema file is read again once it has changed', () => {
  for (const name of ['level', 'depth']) {
    const schema = scratch('schema.json', JSON.stringify(schemaOf([{ name, type: 'u8' }])))
    expect(decode(Uint8Array.of(100, 7), { schema }).fields).toEqual({ [name]: 7 })
    expect([...encode({ name: 'probe', fields: { [name]: 9 } }, { schema })]).toEqual([100, 9])
  }
})

test.each([
  [() => decode('0ae05d'), "decode takes a packet's bytes"],
  [() => decode(SET_TIME, { version: 766 }), 'decode has no option "version"; did you mean gameVersion?'],
  [() => decode(SET_TIME, { gameVersion: 'newest' }), 'takes a release such as 1.21.50'],
])('a wrong call is refused: %#', (call, message) => {
  expect(call).toThrow(Trouble)
  expect(call).toThrow(message)
})
