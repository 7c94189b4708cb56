import { describe, expect, it } from 'vitest'
import { diff, ndjson } from '../analysis/diff/harness.ts'
import { bedshark, records, scratch, shared } from '../helpers/cli.ts'

const verdict = (name: string) => shared(`cases/verdicts/${name}.pcap`)
const baselineOf = (path: string) => scratch('baseline', bedshark([path, '--ndjson', '--layer', 'game']).stdout)

describe.each([
  ['a capture', (path: string) => path],
  ['a baseline', baselineOf],
])('diff from %s', (_, open) => {
  it('finds an NBT byte that became an int', () => {
    const byte = open(verdict('nbt-byte'))
    expect(diff(byte, verdict('nbt-byte')).status).toBe(0)
    const fields = [{ path: 'nbt.isMovable (NBT type)', a: 'byte', b: 'int' }]
    expect(diff(byte, verdict('nbt-int'))).toMatchObject({ status: 1, found: [{ fields }] })
  })

  it('finds a pack key that was lost, and does not print it', () => {
    const keyed = open(verdict('pack-key'))
    expect(diff(keyed, verdict('pack-key')).status).toBe(0)
    const fields = [{ path: 'texture_packs[0].content_key', a: '[masked]', b: '' }]
    expect(diff(keyed, verdict('pack-key-empty'))).toMatchObject({ status: 1, found: [{ fields }] })
  })
})

it('learns rules under which two runs of JSPrismarine are equal, and that still find a change', () => {
  const [first, again] = ['jsprismarine', 'jsprismarine-again'].map((name) => shared(`cases/sessions/${name}.pcap`))
  const rules = scratch('rules.json', bedshark(['diff', '--learn', first, again]).stdout)
  expect(diff(first, again).status).toBe(1)
  expect(diff(first, again, '--rules', rules)).toMatchObject({ status: 0, found: [] })
  const planted = records(again, '--layer', 'game')
  planted.find(({ name }) => name === 'start_game').fields.difficulty += 1
  expect(diff(first, scratch('planted', ndjson(planted)), '--rules', rules)).toMatchObject({
    status: 1,
    found: [{ name: 'start_game', fields: [{ path: 'difficulty' }] }],
  })
})

it('names the rule, the item, the entity and the chunk that changed', () => {
  const against = (name: string) =>
    bedshark(['diff', ...['good', name].map((session) => shared(`cases/sessions/${session}.pcap`))]).stdout
  const report = against('bug-field')
  expect(report).toContain('gamerules[keepinventory].value: false → true')
  expect(report).toContain('diamond_sword → iron_sword')
  expect(report).toMatch(/entity 7 \(minecraft:zombie\)\n +metadata\[nametag\]/)
  expect(against('bug-chunk')).toContain('level_chunk (1, 0)')
})
