import { join } from 'node:path'
import { expect, test } from 'vitest'
import { PROBLEM_KINDS } from '../../src/protocols/registry.ts'
import { ROOT } from '../helpers/cli.ts'
import { readPage } from '../helpers/doc-commands.ts'

const PAGE = 'docs/problems.md'
/** A comment that names the prefixes of some codes, and their table. */
const TABLE = /^(<!-- codes: (.*) -->)\n(?:\n(?:\|.*\n)+)?/gm

const kindsOf = (prefixes: string) =>
  PROBLEM_KINDS.filter(({ code }) => prefixes.split(' ').includes(code.split('.')[0]))
const row = (cells: string[]) => `|${cells.map((cell) => (cell ? ` ${cell} ` : ' ')).join('|')}|\n`

function tableOf(prefixes: string): string {
  const kinds = kindsOf(prefixes)
  const columns = Object.entries({
    Code: ({ code }) => `\`${code}\``,
    Severity: ({ severity }) => severity,
    Hides: ({ hidesPackets }) => (hidesPackets ? 'yes' : ''),
    Meaning: ({ meaning }) => meaning,
    'Usual cause': ({ cause }) => cause,
    Evidence: ({ evidence }) => evidence ?? '',
  }).filter(([, cellOf]) => kinds.some(cellOf))
  const cells = kinds.map((kind) => columns.map(([, cellOf]) => cellOf(kind)))
  return [columns.map(([title]) => title), columns.map(() => '---'), ...cells].map(row).join('')
}

test('the tables of problem codes are the declarations; `npm run docs` writes them', async () => {
  const page = readPage(PAGE).replace(TABLE, (_, comment, prefixes) => `${comment}\n\n${tableOf(prefixes)}`)
  await expect(page).toMatchFileSnapshot(join(ROOT, PAGE))
})

test('every code is in one table, and is declared once', () => {
  const listed = [...readPage(PAGE).matchAll(TABLE)].flatMap(([, , prefixes]) => kindsOf(prefixes))
  expect(listed.map(({ code }) => code).sort()).toEqual([...new Set(PROBLEM_KINDS.map(({ code }) => code))].sort())
})
