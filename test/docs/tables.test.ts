import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { PROBLEM_KINDS } from '../../src/protocols/registry.ts'
import { LIMITS } from '../../src/support/limits.ts'
import { ROOT } from '../helpers/cli.ts'
import { PAGES, readPage } from '../helpers/doc-commands.ts'
import { fillTables, tablesFrom } from './fill-tables.ts'
import { code, commandEntries, ownFlagsOf, SOURCES } from './table-sources.ts'

test.each(PAGES.filter((page) => readPage(page).includes('<!-- table:')))(
  'the tables of %s are up to date; `npm run docs` writes them',
  (page) => expect(fillTables(readPage(page), SOURCES)).toMatchFileSnapshot(join(ROOT, page)),
)

describe('the manual has a row for', () => {
  const tables = (source: string) => PAGES.flatMap((page) => tablesFrom(readPage(page), source))
  const listed = (source: string) => tables(source).flatMap(({ keys }) => keys)

  test('each problem code, once', () => {
    expect(listed('problems').sort()).toEqual([...new Set(PROBLEM_KINDS.map((kind) => code(kind.code)))].sort())
  })

  test('each limit, once', () => {
    expect(listed('limits').sort()).toEqual(Object.keys(LIMITS).map(code).sort())
  })

  test('each flag of each command', () => {
    const commands = commandEntries().flatMap(({ name }) => /^bedshark ([\w-]+)/.exec(name)?.[1] ?? [])
    const hasOwnFlag = (command: string) => ownFlagsOf(command).some(({ name }) => !name.endsWith('--format'))
    const documented = tables('flags').map(({ words }) => words[0])
    expect(commands.filter((command) => hasOwnFlag(command) && !documented.includes(command))).toEqual([])
  })
})

test("a source decides the rows and its own columns, and the page's columns stay", () => {
  const page = (...lines: string[]) => ['Text', '', '<!-- table: sizes a c -->', '', ...lines, '', 'More'].join('\n')
  const sizes = (names: string[]) => names.map((Name) => ({ Name, Size: '1 | 2', Unused: '' }))
  const stale = page('| Name | Note | Size |', '|-|-|-|', '| b | Gone | 1 |', '| a | x \\| y | 9 |')
  expect(fillTables(stale, { sizes })).toBe(
    page('| Name | Note | Size |', '| --- | --- | --- |', '| a | x \\| y | 1 \\| 2 |', '| c | | 1 \\| 2 |'),
  )
})
