import { createRequire } from 'node:module'
import type CliTable from 'cli-table3'
import type { Palette } from '../palette.ts'
import { widthOf } from './width.ts'

type Cell = string | number

const GUTTER = '  '
/** Reports indent their tables by this much. */
const MARGIN = 2
const RULES = ['top', 'bottom', 'left', 'right'].flatMap((edge) => [edge, `${edge}-mid`])
const CORNERS = ['top-left', 'top-right', 'bottom-left', 'bottom-right', 'mid', 'mid-mid']
const NO_LINES = { ...Object.fromEntries([...RULES, ...CORNERS].map((name) => [name, ''])), middle: GUTTER }
/** A number, perhaps with a short unit: `1,400`, `12.5%`, `0.4 ms`. A dash or nothing stands in for one. */
const FIGURE = /^(\d[\d,]*(\.\d+)?(%| \w\w?)?|-|)$/

/**
 * Columns under a heading, with no final line break. Columns of numbers are right-aligned. The caller escapes captured
 * text and bounds the rows, since cli-table3 takes time in the square of their number. On a terminal that is too
 * narrow, the columns with no title are dropped, and then the last columns go to a table of their own.
 */
export function table(palette: Palette, head: readonly string[], rows: readonly (readonly Cell[])[]): string {
  const only = (columns: readonly number[]): [string[], Cell[][]] => [
    columns.map((column) => head[column]),
    rows.map((row) => columns.map((column) => row[column])),
  ]
  const fits = (text: string): boolean => text.split('\n').every((line) => MARGIN + widthOf(line) <= palette.columns)
  const whole = laidOut(palette, head, rows)
  if (palette.columns === Infinity || head.length <= 2 || fits(whole)) return whole
  const all = [...head.keys()]
  const untitled = head.indexOf('', 1)
  if (untitled !== -1) return table(palette, ...only(all.toSpliced(untitled, 1)))
  const kept = Math.max(2, all.findLast((end) => fits(laidOut(palette, ...only(all.slice(0, end))))) ?? 0)
  return `${laidOut(palette, ...only(all.slice(0, kept)))}\n${table(palette, ...only([0, ...all.slice(kept)]))}`
}

function laidOut(palette: Palette, head: readonly string[], rows: readonly (readonly Cell[])[]): string {
  // The library is loaded only here, since most runs print no table.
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
