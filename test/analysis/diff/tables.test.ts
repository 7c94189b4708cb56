import { describe, expect, it } from 'vitest'
import { diff } from '../../../src/index.ts'
import { packet as encoded } from '../../helpers/packet.ts'
import { baseline, packet, type Packet } from './harness.ts'

let files = 0
const compare = (a: Packet, b: Packet, options = {}) =>
  diff(baseline(`table-${files++}`, [a]), baseline(`table-${files++}`, [b]), options)

const items = (...entries: [string, number][]) =>
  packet('start_game', { itemstates: entries.map(([name, runtime_id]) => ({ name, runtime_id })) })

/** `/paint <colour>` and `/mode <name>`, with the enums, their values and the commands each in the given order. */
function commands(isReversed: boolean, paintsWith = 'Colour', parameter_name = 'colour') {
  const order = <Item>(list: Item[]) => (isReversed ? list.toReversed() : list)
  const values = order(['red', 'green', 'easy', 'hard'])
  const enums = order([
    { name: 'Colour', values: order(['red', 'green']).map((value) => values.indexOf(value)) },
    { name: 'Mode', values: order(['easy', 'hard']).map((value) => values.indexOf(value)) },
  ])
  const command = (name: string, parameter_name: string, type: string) => {
    const value_type = enums.findIndex((other) => other.name === type)
    return { name, alias: -1, overloads: [{ parameters: [{ parameter_name, enum_type: 'enum', value_type }] }] }
  }
  const command_data = order([command('paint', parameter_name, paintsWith), command('mode', 'name', 'Mode')])
  return packet('available_commands', { values_len: values.length, enum_values: values, enums, command_data })
}

describe('a table', () => {
  const stock = items(['apple', 1], ['stick', 2], ['bread', 3])

  it('is equal in any order, unless the comparison is strict', async () => {
    const shuffled = items(['bread', 3], ['apple', 1], ['stick', 2])
    expect((await compare(stock, shuffled)).status).toBe('pass')
    expect((await compare(stock, shuffled, { strict: true })).status).toBe('fail')
  })

  it.each([
    [items(['bread', 3], ['pear', 1], ['stick', 2]), ['1 item renamed: apple → pear']],
    [items(['bread', 3], ['apple', 2], ['stick', 1]), ['2 items changed, such as apple, runtime_id: 1 → 2']],
    [items(['bread', 3], ['apple', 1], ['cake', 9]), ['1 item removed: stick', '1 item added: cake']],
  ])('names its entries that differ, case %#', async (other, changes) => {
    expect((await compare(stock, other)).changes).toEqual(changes)
  })

  it('is not the creative menu, whose order the player sees', async () => {
    const menu = (...ids: number[]) =>
      packet('creative_content', { items: ids.map((network_id) => ({ item: { network_id } })) })
    expect((await compare(menu(1, 2), menu(2, 1))).status).toBe('fail')
  })

  it('has its indexes resolved', async () => {
    expect((await compare(commands(false), commands(true))).status).toBe('pass')
    // The index is the same as in A, and points at another enum.
    const { changes } = await compare(commands(false), commands(true, 'Mode'))
    expect(changes).toEqual([expect.stringMatching(/^1 command changed: paint, .*value_type: Colour → Mode/)])
    expect((await compare(commands(false), commands(true, 'Colour', 'color'))).changes).toEqual([
      '1 command changed: paint, overloads[0].parameters[0].parameter_name: "colour" → "color"',
    ])
  })

  it('of biomes is compared by the names and tags behind the indexes', async () => {
    const biomes = (string_list: string[], desertTag: string) => {
      const biome = (name: string, tag: string) => ({
        name_index: string_list.indexOf(name),
        tags: [string_list.indexOf(tag)],
      })
      return encoded(
        'biome_definition_list',
        { biome_definitions: [biome('desert', desertTag), biome('taiga', 'cold')], string_list },
        827,
      )
    }
    const log = (bytes: Buffer) => Buffer.from(`${JSON.stringify({ direction: 's2c', hex: bytes.toString('hex') })}\n`)
    const [first, second] = [
      ['desert', 'hot', 'taiga', 'cold'],
      ['cold', 'taiga', 'hot', 'desert'],
    ]
    const against = (other: Buffer) => diff(log(biomes(first, 'hot')), log(other), { gameVersion: 827 })
    expect((await against(biomes(second, 'hot'))).status).toBe('pass')
    expect((await against(biomes(second, 'cold'))).differences[0].fields).toMatchObject([
      { label: 'biome_definitions[desert].tags[0]', a_name: 'hot' },
      { label: 'biome_definitions[desert].tags[0]', b_name: 'cold' },
    ])
  })

  it('can have a rule for one entry', async () => {
    const attributes = (health: number, hunger: number) =>
      packet('update_attributes', {
        attributes: [
          { name: 'minecraft:health', current: health },
          { name: 'minecraft:player.hunger', current: hunger },
        ],
      })
    const { differences } = await compare(attributes(20, 20), attributes(20, 19))
    const ignore = [`update_attributes.${differences[0].fields[0].label}`]
    expect(ignore).toEqual(['update_attributes.attributes[minecraft:player.hunger].current'])
    expect((await compare(attributes(20, 20), attributes(20, 19), { ignore })).status).toBe('pass')
    expect((await compare(attributes(20, 20), attributes(19, 19), { ignore })).changes).toEqual([
      '1 attribute changed: minecraft:health, current: 20 → 19',
    ])
    const without = packet('update_attributes', { attributes: [{ name: 'minecraft:health', current: 20 }] })
    const entry = { ignore: ['update_attributes.attributes[minecraft:player.hunger]'] }
    expect((await compare(attributes(20, 20), without, entry)).status).toBe('pass')
  })
})

describe('a registry that several players get', () => {
  const run = (...names: string[]) =>
    baseline(
      `table-${files++}`,
      names.map((name, at) =>
        packet('available_commands', { command_data: [{ name: 'shop', description: name }] }, { connection: at + 1 }),
      ),
    )

  it('is reported for each player, with the values that this player got', async () => {
    const { differences } = await diff(run('a', 'a', 'a', 'a', 'c'), run('b', 'b', 'a', 'c', 'b'))
    expect(differences.map(({ connection, fields }) => [connection, fields.map(({ a, b }) => [a, b])])).toEqual([
      [1, [['a', 'b']]],
      [2, [['a', 'b']]],
      [4, [['a', 'c']]],
      [5, [['c', 'b']]],
    ])
  })
})
