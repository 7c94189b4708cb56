// What the receiver acts on, and JSON values do not show.
import { describe, expect, it } from 'vitest'
import { bedshark, parseLines, scratch } from '../../helpers/cli.ts'
import { baseline, diff, ndjson, packet } from './harness.ts'

/** The baseline of one packet, which is given as hex. */
const decoded = (hex: string, ...flags: string[]) =>
  parseLines(bedshark(['decode', hex, '--game-version', '1.21.50', '--ndjson', ...flags]).stdout)
const stored = (records: unknown[]) => scratch(`baseline-${files++}`, ndjson(records))
let files = 0
const changes = (a: unknown[], b: unknown[], ...flags: string[]) =>
  diff(stored(a), stored(b), ...flags).found.flatMap(({ fields }) => fields)

describe('NBT', () => {
  // block_entity_data at 0, 0, 0: a compound with this name, and the tags "b" and "1".
  const entity = (root: string, b: string) => decoded(`38 000000 0a ${root} ${b} 02 0131 0700 00`)
  const [byte, int] = ['01 0162 01', '03 0162 02'].map((tag) => entity('00', tag))

  it('has its types beside the fields, by sorted name', () => {
    expect(byte[0]).toMatchObject({ fields: { nbt: { b: 1, 1: 7 } }, nbt: { nbt: { types: 'a21' } } })
  })

  it('differs by a tag type, unless that tag is ignored', () => {
    expect(changes(byte, int)).toEqual([{ path: 'nbt.b (NBT type)', a: 'byte', b: 'int' }])
    expect(changes(byte, int, '--ignore', 'block_entity_data.nbt.b')).toEqual([])
  })

  it('differs by the name of its root', () => {
    expect(changes(byte, entity('0178', '01 0162 01'))).toEqual([{ path: 'nbt (NBT root name)', a: '', b: 'x' }])
  })

  it('is compared by value against format 1, and the report says so', () => {
    const old = stored([{ ...byte[0], format: undefined, nbt: undefined }])
    const { status, stdout } = bedshark(['diff', old, stored(int)])
    expect([status, stdout]).toEqual([0, expect.stringContaining('format 1, so NBT types')])
  })
})

it('names the flags that differ, and not those that are equal', () => {
  const block = (flags: string[], layer = 0) => baseline(`flags-${files++}`, [packet('update_block', { flags, layer })])
  const changed = (b: string) => diff(block(['neighbors', 'network']), b).found.flatMap(({ fields }) => fields)
  expect(changed(block(['neighbors', 'network'], 1))).toEqual([{ path: 'layer', a: 0, b: 1 }])
  expect(changed(block(['network']))).toEqual([{ path: 'flags[0]', a: 'neighbors' }])
})

describe("a pack's key", () => {
  const packs = (content_key: string, uuid = '1'.repeat(32)) => [
    packet('resource_packs_info', { texture_packs: [{ uuid, content_key }] }),
  ]
  const against = (a: string, b: string, ...flags: string[]) =>
    bedshark(['diff', baseline('a', packs(a)), baseline('b', packs(b)), ...flags])

  it('is compared, and never shown', () => {
    expect(against('SECRET', 'SECRET').status).toBe(0)
    const { status, stdout } = against('SECRET', 'SECRET2')
    expect([status, stdout]).toEqual([1, expect.stringContaining('content_key: "[masked]" → "[masked]" (the masked')])
    expect(stdout).not.toContain('SECRET')
  })

  it('is shown as empty if it is', () => {
    expect(against('SECRET', '').stdout).toContain('content_key: "[masked]" → ""')
  })

  // resource_packs_info of 1.21.50, with one pack whose id ends in this byte.
  const info = (id: string, key: string, ...flags: string[]) =>
    decoded(
      `06 000000 ${'00'.repeat(16)} 00 0100 ${'00'.repeat(15)}${id} 00 ${'00'.repeat(8)} 01${key} 0000 000000 00`,
      ...flags,
    )

  it('has a digest that depends on the pack', () => {
    const [first, again, other] = ['01', '01', '02'].map((id) => info(id, '41')[0].digests)
    expect(Object.keys(first)).toEqual(['texture_packs[0].content_key'])
    expect(again).toEqual(first)
    expect(other).not.toEqual(first)
  })

  it('is compared with its digest under --reveal too', () => {
    expect(changes(info('01', '41'), info('01', '41', '--reveal'), '--reveal')).toEqual([])
    expect(changes(info('01', '41'), info('01', '42', '--reveal'), '--reveal')).toMatchObject([
      { a: '[masked]', b: 'B' },
    ])
  })
})

it('finds a changed answer to a form, though the form itself is equal and is not read again', () => {
  const form = JSON.stringify({ type: 'custom_form', content: [{ type: 'input', text: 'Name' }] })
  const run = (name: string) =>
    baseline(name, [
      packet('modal_form_request', { form_id: 1, data: form }),
      packet('modal_form_response', { form_id: 1, has_response_data: true, data: `["${name}"]` }, { direction: 'c2s' }),
    ])
  expect(diff(run('Ann'), run('Bob')).found).toMatchObject([{ fields: [{ a: '["Ann"]', b: '["Bob"]' }] }])
})
