// Text measured in a terminal's columns, of which a Chinese character takes two and a colour code none.
import { stripVTControlCharacters } from 'node:util'
import stringWidth from 'string-width'
import wrapAnsi from 'wrap-ansi'

/** Each of these takes one column, and measuring them is a hundred times slower than counting them. */
const NARROW = /^[ -~×…←→─-▟]*$/
/** The last gap between two columns, or else the margin. */
const UP_TO_LAST_COLUMN = /^.* {2}(?=\S)/

let graphemes: Intl.Segmenter | undefined

export function widthOf(text: string): number {
  if (NARROW.test(text)) return text.length
  const plain = stripVTControlCharacters(text)
  return NARROW.test(plain) ? plain.length : stringWidth(plain)
}

/** Cuts text that has no colour codes to `columns`, with a mark if anything is left off. */
export function clip(text: string, columns: number): string {
  if (columns === Infinity || widthOf(text) <= columns) return text
  if (columns > 0 && NARROW.test(text)) return `${text.slice(0, columns - 1)}…`
  let [shown, used] = ['', 1]
  for (const { segment } of (graphemes ??= new Intl.Segmenter()).segment(text)) {
    if ((used += widthOf(segment)) > columns) break
    shown += segment
  }
  return columns > 0 ? `${shown}…` : ''
}

/** Breaks one line between words. Its further lines start at `indent`: by default, under its last column. */
export function wrap(line: string, columns: number, indent?: number): string[] {
  if (columns === Infinity || widthOf(line) <= columns) return [line]
  indent ??= hangingIndent(line, columns)
  const [first, ...others] = wrapAnsi(line, columns, { hard: true, trim: false }).split('\n')
  const rest = wrapAnsi(others.join(''), columns - indent, { hard: true }).split('\n')
  return [first.trimEnd(), ...rest.filter((part) => widthOf(part) > 0).map((part) => ' '.repeat(indent) + part)]
}

/** Wraps each line of a report. Output that goes to no terminal has `Infinity` columns. */
export function fitted(text: string, columns: number): string {
  return columns === Infinity ? text : text.replace(/[^\n]+/g, (line) => wrap(line, columns).join('\n'))
}

function hangingIndent(line: string, columns: number): number {
  const start = clip(stripVTControlCharacters(line).slice(0, columns), Math.floor(columns / 2))
  return widthOf(UP_TO_LAST_COLUMN.exec(start)?.[0] ?? '')
}
