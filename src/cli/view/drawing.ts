import { stripVTControlCharacters } from 'node:util'
import { escapeControls } from '../../output/escape.ts'
import type { Palette } from '../../output/palette.ts'
import { ListColumns, NUMBER_WIDTH } from '../../output/text/list-columns.ts'
import type { TimeFormat } from '../../output/text/time-column.ts'
import { clip, widthOf } from '../../output/text/width.ts'
import { count } from '../../support/text.ts'
import type { Browser, Pane } from './browser.ts'
import { BYTES_COLUMNS, bytesLines, bytesTitle } from './bytes-pane.ts'
import type { Details } from './details.ts'
import { indentOf } from './field-tree.ts'
import { footerLines, padded, type ReadingStatus } from './footer.ts'
import { HELP } from './keys.ts'
import { ListLines } from './list-lines.ts'
import { clamp } from './scroller.ts'

const [FEWEST_COLUMNS, FEWEST_ROWS] = [BYTES_COLUMNS, 12]
/** From this width on, the bytes stand beside the tree. */
const SIDE_BY_SIDE = 2 * BYTES_COLUMNS
/** The heading, the status and the line of help. */
const FIXED_ROWS = 3
const HELP_KEY_COLUMNS = 17

/** Turns a Browser into the lines of a screen, and tells it the sizes of its panes. */
export class Drawing {
  private readonly list: ListColumns
  private readonly lines: ListLines
  /** Where the last drawing put the titles of the lower panes. */
  private edges = { tree: 0, bytes: 0, bytesColumn: 0 }

  constructor(
    private readonly browser: Browser,
    private readonly palette: Palette,
    timeFormat: TimeFormat,
  ) {
    this.list = new ListColumns(palette, timeFormat, 0)
    this.lines = new ListLines(browser.records)
  }

  /** Returns exactly `rows` lines, none wider than `columns`. `reading` is for the status line. */
  draw(columns: number, rows: number, reading: ReadingStatus): string[] {
    if (columns < FEWEST_COLUMNS || rows < FEWEST_ROWS) {
      return filled(
        [`view needs ${FEWEST_COLUMNS}×${FEWEST_ROWS}`, 'q quits'].map((line) => clip(line, columns)),
        rows,
      )
    }
    const footer = footerLines(this.palette, this.browser, reading, columns).slice(-rows)
    const body = this.browser.helpTop === null ? this.panes(columns, rows) : this.help(columns, rows - footer.length)
    return [...filled(body, rows - footer.length), ...footer]
  }

  /** The pane at a place on the screen, counted from 0, and the line of its content there. */
  paneAt(column: number, row: number): { pane: Pane; line: number } {
    const { tree, bytes, bytesColumn } = this.edges
    if (row < tree) return { pane: 'list', line: this.browser.listPane.top + row - 1 }
    if (row >= bytes && column >= bytesColumn) return { pane: 'bytes', line: 0 }
    return { pane: 'tree', line: (this.browser.details?.treePane.top ?? 0) + row - tree - 1 }
  }

  private panes(columns: number, rows: number): string[] {
    const { browser } = this
    const isWide = columns >= SIDE_BY_SIDE
    const room = rows - FIXED_ROWS - (isWide ? 1 : 2)
    // Stacked panes have little room, so the one with the focus takes more.
    const shares = isWide ? [0.5, 0] : { list: [0.55, 0.15], tree: [0.2, 0.22], bytes: [0.2, 0.55] }[browser.focus]
    const [listRows, bytesRows] = shares.map((share) => Math.round(share * room))
    const treeRows = room - listRows - bytesRows
    const treeColumns = (browser.treeColumns = isWide ? columns - BYTES_COLUMNS - 1 : columns)
    const treeTop = 1 + listRows
    this.edges = {
      tree: treeTop,
      bytes: isWide ? treeTop : treeTop + 1 + treeRows,
      bytesColumn: isWide ? treeColumns : 0,
    }
    const list = filled(this.listLines(columns, listRows), 1 + listRows)
    const { details } = browser
    if (details === null) return list
    details.treePane.height = treeRows
    details.bytesPane.height = isWide ? treeRows : bytesRows
    const tree = filled(this.treeLines(details, treeColumns), 1 + treeRows)
    const title = this.title('bytes', bytesTitle(details), isWide ? BYTES_COLUMNS : columns)
    const bytes = [title, ...bytesLines(this.palette, details)]
    if (!isWide) return [...list, ...tree, ...bytes]
    const beside = (line: string, at: number): string =>
      line + ' '.repeat(treeColumns - widthOf(line)) + this.palette.faint(at === 0 ? '┬' : '│') + (bytes[at] ?? '')
    return [...list, ...tree.map(beside)]
  }

  private listLines(columns: number, height: number): string[] {
    const { browser, list, palette } = this
    const { selection, listPane, cursor } = browser
    listPane.height = height
    listPane.reveal(cursor, selection.rows.length)
    const lines = selection.rows
      .slice(listPane.top, listPane.top + height)
      .map((index) => this.lines.at(selection, index))
    list.columns = columns - 1
    list.isNested = selection.showsLower
    list.numberWidth = Math.max(NUMBER_WIDTH, String(browser.records.lastFrame).length)
    for (const line of lines) list.measure(line)
    const drawn = lines.map((line, at) => {
      const worst = (['error', 'warning'] as const).find((one) =>
        line.problems.some(({ severity }) => severity === one),
      )
      const [mark, text] = [worst === undefined ? ' ' : '!', list.text(line)]
      if (listPane.top + at !== cursor) return (worst === undefined ? mark : palette[worst](mark)) + text
      if (browser.focus !== 'list') return palette.strong('>') + text
      return palette.selected(padded(mark + stripVTControlCharacters(text), columns))
    })
    return [
      palette.strong(` ${list.heading()}`),
      ...(drawn.length > 0 ? drawn : ['', clip(`  ${this.whyEmpty()}`, columns)]),
    ]
  }

  private whyEmpty(): string {
    const { selection, isLoading, records } = this.browser
    if (isLoading || !selection.isComplete)
      return `Nothing so far.${selection.showsLower ? '' : ' L shows the layers below the game.'}`
    if (selection.filter === null) return 'No RakNet or NetherNet traffic was found.'
    const unseen = records.unreadable > 0 ? `, but ${count(records.unreadable, 'record')} could not be read` : ''
    return `Nothing matches${unseen}. Esc clears the filter.`
  }

  private treeLines(details: Details, columns: number): string[] {
    const { palette } = this
    const { tree, treePane, record } = details
    tree.resize(columns)
    if (details.cursor !== null && details.line === undefined) details.select(Infinity)
    treePane.reveal(details.cursor ?? 0, tree.lines.length)
    const lines = tree.lines.slice(treePane.top, treePane.top + treePane.height).map((line) => {
      const sign = line.isOpen === undefined ? ' ' : line.isOpen ? '-' : '+'
      const text = clip(`${indentOf(line.depth)}${sign} ${line.text()}`, columns)
      if (line === details.line) return palette.selected(this.browser.focus === 'tree' ? padded(text, columns) : text)
      return line.severity === undefined ? text : palette[line.severity](text)
    })
    const { source, destination } = record.origin
    const below = tree.lines.length - treePane.top - lines.length
    const facts = [
      record.type.name,
      below > 0 && `${below} more below`,
      source.text && `${source.text} → ${destination.text}`,
    ]
    return [this.title('tree', escapeControls(facts.filter(Boolean).join(', ')), columns), ...lines]
  }

  private title(pane: Pane, text: string, columns: number): string {
    const hasFocus = this.browser.focus === pane
    const [rule, paint] = hasFocus ? ['━', this.palette.strong] : ['─', this.palette.faint]
    const start = clip(`${rule} ${text} `, columns)
    return paint(start + rule.repeat(columns - widthOf(start)))
  }

  private help(columns: number, rows: number): string[] {
    const top = (this.browser.helpTop = clamp(this.browser.helpTop ?? 0, 0, HELP.length - rows))
    return HELP.slice(top).map(
      ([keys, job]) => this.palette.strong(` ${keys}`.padEnd(HELP_KEY_COLUMNS)) + clip(job, columns - HELP_KEY_COLUMNS),
    )
  }
}

function filled(lines: readonly string[], rows: number): string[] {
  return Array.from({ length: rows }, (_, row) => lines[row] ?? '')
}
