import { spawnSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import Ajv from 'ajv'
import { expect, test } from 'vitest'
import { LAYERS } from '../../src/model/json.ts'
import { PROBLEM_KINDS } from '../../src/protocols/registry.ts'
import { records, ROOT, sample, scratch } from '../helpers/cli.ts'
import { PAGES, readPage } from '../helpers/doc-commands.ts'
import { framesOf, pcapFile } from '../helpers/frames.ts'

test('the architecture page names each folder of src, and no other', () => {
  const named = [...readPage('docs/architecture.md').matchAll(/^\| `src\/([\w.-]+)\/?` /gm)].map(([, name]) => name)
  expect(named.sort()).toEqual(readdirSync(join(ROOT, 'src')).sort())
})

test.each(PAGES)('the links of %s lead somewhere', (page) => {
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-')
  const broken = [...readPage(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, path, anchor]) => {
    const target = path === '' ? page : join(dirname(page), path)
    if (!existsSync(join(ROOT, target))) return true
    return (
      anchor !== undefined &&
      ![...readPage(target).matchAll(/^#+ (.*)/gm)].some(([, text]) => anchorOf(text) === anchor)
    )
  })
  expect(broken.map(([link]) => link)).toEqual([])
})

test.each(['docs/limits.md', 'docs/work-limits.md'])('the problem codes that %s names exist', (page) => {
  const named = readPage(page).match(/(?<=`)(?!udp\.stream)[a-z]+\.[a-z_]+(?=`)/g)!
  expect(PROBLEM_KINDS.map(({ code }) => code)).toEqual(expect.arrayContaining(named))
})

test('real output fits the JSON Schema of records', () => {
  const schema = JSON.parse(readPage('docs/record.schema.json'))
  const validate = new Ajv({ allowUnionTypes: true }).compile(schema)
  const frames = framesOf(readFileSync(sample('join.pcap')))
  const damaged = scratch('damaged.pcap', pcapFile(frames.filter((_, index) => index % 50 !== 49)))
  const all = [
    ...['join.pcap', 'lossy.pcap', 'nethernet.pcap'].flatMap((name) =>
      records(sample(name), '-x', '--layer', LAYERS.join()),
    ),
    ...records(damaged),
    ...records(damaged, '--keys', sample('join.keys')),
    // resource_packs_info, with a pack whose key is "A".
    ...records(
      'decode',
      `06${'00'.repeat(20)}0100${'00'.repeat(25)}0141${'00'.repeat(6)}`,
      '--game-version',
      '1.21.50',
    ),
    ...records('decode', '05 00 00 7f', '--as', 'packet', '--game-version', '1.21.50'),
  ]
  expect(all.filter((record) => !validate(record))).toEqual([])
  expect(new Set(all.flatMap(Object.keys))).toEqual(new Set(Object.keys(schema.properties)))
  expect(schema.properties.layer.enum).toEqual(LAYERS)
  expect(validate({ ...all[0], direction: 'up' })).toBe(false)
})

test("the README's picture is today's output", () => {
  const { status, stderr } = spawnSync(process.execPath, ['--import', 'tsx', 'src/build/picture.ts', '--check'], {
    cwd: ROOT,
  })
  expect(status, String(stderr)).toBe(0)
})
