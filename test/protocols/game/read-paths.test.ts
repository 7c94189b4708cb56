import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Registry } from '../../../src/model/registry.ts'
import { bundledReleases, type Release } from '../../../src/protocols/game/layout/releases.ts'
import { SUMMARIES } from '../../../src/protocols/game/summary/summaries.ts'
import { describeReleases } from '../../../src/protocols/game/version/version-ranges.ts'
import { createRegistry } from '../../../src/protocols/registry.ts'
import { ROOT } from '../../helpers/cli.ts'
import { READ_PATHS } from './read-paths.ts'

/** The folders whose code reads records that other code has declared. */
const READERS = ['src/rules', 'src/analysis', 'src/protocols/game']
const LOOK_UP = /\.(?:child|numberOf|textOf)\('(\w+)'|\b(?:bytesOf|text)\(\w+, '(\w+)'/g

const DECLARED = [
  ...Object.values(READ_PATHS)
    .flatMap((lines) => lines.trim().split(/\s*\n\s*/))
    .map((line) => line.split(': ').map((words) => words.split(' ')))
    .flatMap(([records, paths]) =>
      records.flatMap((record) => paths.map((path) => ({ record, names: path.split('|') }))),
    ),
  ...[...SUMMARIES].flatMap(([record, facts]) => facts.map(({ names }) => ({ record, names }))),
]

function has(registry: Registry, record: string, names: readonly string[]): boolean {
  return names.some((name) => {
    const [part, path] = name.startsWith('content.')
      ? (['content', name.slice(8)] as const)
      : (['fields', name] as const)
    return registry.paths(record, part).has(path) || registry.isOpen(record, path, part)
  })
}

function registryOf({ packets }: Release): Registry {
  const typesNamed = (name: string) => packets.flatMap((packet) => (packet?.name === name ? packet.layout().type : []))
  return new Registry([], { names: () => [], typesNamed })
}

test('every declared path exists in some release', () => {
  const registry = createRegistry({})
  expect(DECLARED.filter(({ record, names }) => !has(registry, record, names))).toEqual([])
})

// A new release that renames a field adds a line here, and so shows what it has silenced.
test('the releases that have a packet and lack a declared path are those of missing-paths.txt', async () => {
  const releases = bundledReleases()
  const registries = releases.map(registryOf)
  const lines = DECLARED.flatMap(({ record, names }) => {
    const lacking = releases.filter(
      (_, at) => registries[at].typesNamed(record).length > 0 && !has(registries[at], record, names),
    )
    return lacking.length === 0 ? [] : `${record} ${names.join('|')}: ${describeReleases(lacking, releases)}\n`
  })
  await expect([...new Set(lines)].sort().join('')).toMatchFileSnapshot('missing-paths.txt')
})

test('every name that the source looks up is declared in read-paths.ts', () => {
  const steps = new Set(DECLARED.flatMap(({ names }) => names.flatMap((name) => name.split('.'))))
  const files = READERS.flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)),
  ).filter((path) => path.endsWith('.ts'))
  const lookUps = files.flatMap((path) =>
    [...readFileSync(join(ROOT, path), 'utf8').matchAll(LOOK_UP)].map((match) => ({
      path,
      name: match[1] ?? match[2],
    })),
  )
  expect(lookUps.length).toBeGreaterThan(100)
  expect(lookUps.filter(({ name }) => !steps.has(name))).toEqual([])
})
