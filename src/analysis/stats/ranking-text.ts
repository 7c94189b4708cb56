import { escapeControls } from '../../output/escape.ts'
import type { Palette } from '../../output/palette.ts'
import { table } from '../../output/text/table.ts'
import { grouped, indented, several } from '../../output/text/words.ts'
import { LIMITS } from '../../support/limits.ts'
import { cut } from '../../support/text.ts'
import { bar } from './chart.ts'
import { DIRECTIONS, type RankedValue, type RankingReport } from './ranking.ts'

const SHOWN_BY_COUNT = 20
/** This many values with the most bytes are shown too, however few packets they have. */
const SHOWN_BY_BYTES = 5
const BAR_WIDTH = 12
const LONGEST_SHOWN = 48

export function rankingText(palette: Palette, { name, unit, values, unlisted }: RankingReport): string {
  const shown = (text: string): string => cut(escapeControls(text), LONGEST_SHOWN)
  const noun = unit === 'packets' ? 'Packets' : 'Records'
  const sections = DIRECTIONS.flatMap(([direction, title]) => {
    const all = values.filter((value) => value.direction === direction)
    if (all.length === 0) return []
    const paint = direction === null ? palette.faint : palette[direction]
    const sum = (part: readonly RankedValue[], key: 'count' | 'bytes'): number =>
      part.reduce((total, value) => total + value[key], 0)
    const largest = all.toSorted((a, b) => b.bytes - a.bytes).slice(0, SHOWN_BY_BYTES)
    const isShown = (value: RankedValue, rank: number): boolean => rank < SHOWN_BY_COUNT || largest.includes(value)
    const rows = all
      .filter(isShown)
      .map(({ value, name, count, bytes }) => [
        shown(name ? `${value ?? '?'} (${name})` : String(value)),
        grouped(count),
        paint(bar(count, all[0].count, BAR_WIDTH)),
        grouped(bytes),
        paint(bar(bytes, largest[0].bytes, BAR_WIDTH)),
      ])
    const rest = all.filter((value, rank) => !isShown(value, rank))
    if (rest.length > 0) {
      const label = palette.faint(`${grouped(rest.length)} more, listed by --json`)
      rows.push([label, grouped(sum(rest, 'count')), '', grouped(sum(rest, 'bytes')), ''])
    }
    const head = [shown(name), noun, '', 'Bytes', '']
    return [
      [`${palette.strong(`${noun} by ${shown(name)}`)}  ${paint(title)}`, ...indented(table(palette, head, rows))],
    ]
  })
  if (unlisted > 0) {
    const limit = grouped(LIMITS.rankedValues)
    sections.push([`Only the first ${limit} values are ranked, which leaves out ${several(unlisted, 'occurrence')}.`])
  }
  return sections.map((lines) => `${lines.join('\n')}\n`).join('\n')
}
