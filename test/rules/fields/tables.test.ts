// One test for each row of the rules' tables, generated from the row: a packet that breaks it, and one that does not.
import { describe, expect, test } from 'vitest'
import type { Problem } from '../../../src/model/problem.ts'
import { parseInterval } from '../../../src/protocols/game/schema/bounds.ts'
import { KNOWN_CAUSES } from '../../../src/rules/fields/known-causes.ts'
import { INDEXES, JSON_TEXTS, KEYS, SIZES } from '../../../src/rules/fields/relations.ts'
import { METADATA_TYPES, NBT_SCHEMAS } from '../../../src/rules/fields/types.ts'
import { SESSION_PROBLEMS } from '../../../src/rules/rules.ts'
import { firstSender, placesOf } from './examples.ts'

const has = (problems: Problem[], code: string) => problems.some((problem) => problem.code === code)

describe('known causes', () => {
  test.each(KNOWN_CAUSES.map((row) => [row.code, row] as const))('%s', (code, row) => {
    const [packets, path = ''] = row.in.split(' ')
    const [broken, mended] = row.example
    const protocols = row.protocols === undefined ? undefined : parseInterval(row.protocols)
    const { send } = firstSender(placesOf(packets, path, protocols), () => [broken], row.sender)
    expect(send([broken]).find((problem) => problem.code === code)?.field).toContain(row.field)
    expect(has(send([{ ...broken, ...mended }]), code)).toBe(false)
    expect(SESSION_PROBLEMS[code].evidence).toContain(row.source)
  })
})

describe('relations', () => {
  test.each(KEYS)('%s %s is unique', (packets, path) => {
    const keys = ({ forms }) => {
      const { type, kind } = forms.at(-1).at(-1)
      return [1, 2].map((n) => (type === 'uuid' ? `${n}`.repeat(32) : kind === 'text' ? `key${n}` : n))
    }
    const { send, place } = firstSender(placesOf(packets, path), keys)
    const [first, second] = keys(place)
    const isDuplicate = (items: unknown[]) =>
      send(items).some(
        ({ code, field }) => code === 'session.duplicate_key' && field?.replace(/\[\d+]/g, '') === place.path,
      )
    expect(
      [
        [first, first],
        [first, second],
      ].map((items) => isDuplicate(items)),
    ).toEqual([true, false])
  })

  test.each(INDEXES)('%s %s points into %s', (packets, path, list) => {
    const entry = /values$|string_list/.test(list) ? 'a' : {}
    const top = { [list]: [entry], ...(list === 'enum_values' && { values_len: 1 }) }
    const { send } = firstSender(placesOf(packets, path), () => [0], 's2c', top)
    const isDangling = (index: number) =>
      send([index]).some(({ code, message }) => code === 'session.bad_index' && message.includes(` ${list}[`))
    expect([1, 0].map(isDangling)).toEqual([true, false])
  })

  test.each(SIZES)('%s %s fills its area with %s', (packets, path, data, perCell) => {
    const area = (cells: number) => [
      {
        width: 2,
        height: 1,
        [data]:
          perCell > 1
            ? '00'.repeat(perCell * cells)
            : Array(cells).fill(data === 'input' ? { type: 'valid', descriptor_type: 'name' } : 0),
      },
    ]
    const { send } = firstSender(placesOf(packets, path), () => area(3))
    expect([3, 2].map((cells) => has(send(area(cells)), 'session.size_mismatch'))).toEqual([true, false])
  })

  test.each(JSON_TEXTS)('%s %s %s is a JSON %s', (packets, path, name, top) => {
    const type = { text: { type: 'json' }, set_title: { type: 'set_title_json' } }[packets]
    const { send } = firstSender(placesOf(packets, path), () => [{ ...type, [name]: '{}' }])
    const good = top === 'array' ? '[]' : '{"type": "form", /* a comment */ "rawtext": ["two\nlines"],}'
    const isBad = (text: string) => has(send([{ ...type, [name]: text }]), 'session.bad_json')
    expect(['[object Object]', '7', good].map(isBad)).toEqual([true, true, false])
  })
})

describe('types', () => {
  const VALUES = { compound: {}, list: [], string: 'a', int: 1, long: 1n }
  const tags = NBT_SCHEMAS.flatMap((schema) =>
    Object.keys(schema.tags).map((tag) => [schema.packets, tag, schema] as const),
  )

  test.each(tags)('%s: the NBT tag %s', (packets, tag, { path, kind, tags, protocols }) => {
    const type = tags[tag].replace('!', '')
    const steps = tag.replaceAll('*', 'any').split('/')
    const name = steps.at(-1)!
    const nbt = (leaf: object) => [steps.slice(0, -1).reduceRight((inner, step) => ({ [step]: inner }), leaf)]
    const { send } = firstSender(placesOf(packets === '*' ? 'mob_equipment' : packets, path, protocols), () => nbt({}))
    const says = (leaf: object, words: string) =>
      send(nbt(leaf)).some(({ code, message }) => code === kind.code && message.includes(words))
    expect(says({ [name]: 1.5 }, `${name} is an NBT float, and must be an NBT ${type}`)).toBe(true)
    if (type in VALUES) expect(says({ [name]: VALUES[type] }, `.${name} is an NBT`)).toBe(false)
    expect(says({ other: 1 }, `.${name} is missing`)).toBe(tags[tag].endsWith('!'))
  })

  const keys = Object.entries(METADATA_TYPES).flatMap(([type, names]) => names.split(' ').map((key) => [key, type]))
  test.each(keys)('the metadata key %s is of type %s', (key, type) => {
    const { send } = firstSender(placesOf('set_entity_data', 'metadata', [766, 766]), () => [{ key, type }])
    expect(['compound', type].map((sent) => has(send([{ key, type: sent }]), 'session.metadata_type'))).toEqual([
      true,
      false,
    ])
  })
})
