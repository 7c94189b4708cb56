import { createRequire } from 'node:module'
import type CliTable from 'cli-table3'
import type { Palette } from '../palette.ts'

type Cell = string | number

const GUTTER = '  '
const RULES = ['top', 'bottom', 'left', 'right'].flatMap((edge) => [edge, `${edge}-mid`])
const CORNERS = ['top-left', 'top-right', 'bottom-left', 'bottom-right', 'mid', 'mid-mid']
const NO_LINES = { ...Object.fromEntries([...RULES, ...CORNERS].map((name) => [name, ''])), middle: GUTTER }
/** A number, perhaps with a short unit: `1,400`, `12.5%`, `0.4 ms`. A dash or nothing stands in for one. */
const FIGURE = /^(\d[\d,]*(\.\d+)?(%| \w\w?)?|-|)$/

/**
 * Columns under a heading, with no final line break. Columns of numbers are right-aligned. The caller escapes captured
 * text and bounds the rows, since cli-table3 takes time in the square of their number.
 */
export function table(palette: Palette, head: readonly string[], rows: readonly (readonly Cell[])[]): string {
  // It is loaded late, since most runs print no table.
  const Table: typeof CliTable = createRequire(import.meta.url)('cli-table3')
  const layout = new Table({
    head: head.map((title) => palette.faint(title)),
    colAligns: head.map((_, column) => (rows.every((row) => isFigure(row[column])) ? 'right' : 'left')),
    chars: NO_LINES,
    style: { head: [], border: [], compact: true, 'padding-left': 0, 'padding-right': 0 },
  })
  for (const row of rows) layout.push([...row])
  return layout.toString().replace(/ +$/gm, '')
}

function isFigure(cell: Cell): boolean {
  return typeof cell === 'number' || FIGURE.test(cell)
}
