// Fills the look-up tables of a page. A comment such as `<!-- table: flags record -->` names the source of the table
// below it. The source decides the rows and writes its own columns. Any other column belongs to the page, and is kept.

/** Cells by the title of their column. The first cell identifies the row. */
export type Row = Record<string, string>

/** Gets the comment's further words, and the first cell of each row that the page has now. */
export type TableSource = (words: string[], listed: string[]) => Row[]

const TABLE = /^(<!-- table: (\w+) ?(.*) -->)\n(?:\n((?:\|.*\n)+))?/gm

export function fillTables(page: string, sources: Record<string, TableSource>): string {
  return page.replace(TABLE, (_, comment, source, words, table = '') => {
    const old = parseTable(table)
    const rows = sources[source](words.split(' '), old.rows.map(keyOf))
    if (rows.length === 0) throw new Error(`${comment} has no rows`)
    const usedTitles = rows.flatMap((row) => Object.keys(row).filter((title) => row[title] !== ''))
    const titles = [...new Set([...old.titles, ...Object.keys(rows[0]).filter((title) => usedTitles.includes(title))])]
    const merged = rows.map((row) => ({ ...old.rows.find((oldRow) => keyOf(oldRow) === keyOf(row)), ...row }))
    const lines = [titles, titles.map(() => '---'), ...merged.map((row) => titles.map((title) => row[title] ?? ''))]
    return `${comment}\n\n${lines.map(lineOf).join('')}`
  })
}

/** The tables of a page that come from this source: the comment's further words, and the first cell of each row. */
export function tablesFrom(page: string, source: string): { words: string[]; keys: string[] }[] {
  return [...page.matchAll(TABLE)]
    .filter((match) => match[2] === source)
    .map(([, , , words, table = '']) => ({ words: words.split(' '), keys: parseTable(table).rows.map(keyOf) }))
}

const keyOf = (row: Row) => Object.values(row)[0]

function parseTable(table: string): { titles: string[]; rows: Row[] } {
  const [titles = [], , ...rows] = table.split('\n').filter(Boolean).map(cellsOf)
  return { titles, rows: rows.map((cells) => Object.fromEntries(titles.map((title, at) => [title, cells[at]]))) }
}

const cellsOf = (line: string) =>
  line
    .split(/(?<!\\)\|/)
    .slice(1, -1)
    .map((cell) => cell.trim().replaceAll('\\|', '|'))

const lineOf = (cells: string[]) =>
  `|${cells.map((cell) => (cell ? ` ${cell.replaceAll('|', '\\|')} ` : ' ')).join('|')}|\n`
