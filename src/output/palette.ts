import { Chalk, type ChalkInstance } from 'chalk'
import type { Severity } from '../model/problem.ts'
import type { Direction } from '../model/json.ts'

export type Paint = (text: string) => string

/** What each colour means. Only the terminal's own basic colours are used, which suit its background. */
export interface Palette extends Readonly<Record<Severity | Direction, Paint>> {
  readonly faint: Paint
  readonly strong: Paint
  readonly good: Paint
  readonly unread: Paint
  readonly selected: Paint
  /** The width of the terminal that is painted on. A pipe or a file has `Infinity`. */
  readonly columns: number
}

/** What a paint puts before and after a text, for a caller that writes the text itself. */
export function codesOf(paint: Paint): [start: string, end: string] {
  const [start, end] = paint('|').split('|')
  return [start, end]
}

export function createPalette(hasColor: boolean, columns: number = Infinity): Palette {
  const chalk = new Chalk({ level: 1 })
  const paint = (style: ChalkInstance): Paint => (hasColor ? style : (text) => text)
  return {
    columns,
    // Reverse video is no colour, and without it nothing would show what is selected.
    selected: chalk.inverse,
    faint: paint(chalk.dim),
    strong: paint(chalk.bold),
    good: paint(chalk.green),
    unread: paint(chalk.red.inverse),
    c2s: paint(chalk.magenta),
    s2c: paint(chalk.blueBright),
    note: paint(chalk.dim.italic),
    warning: paint(chalk.black.bgYellow),
    error: paint(chalk.red.bold),
  }
}
