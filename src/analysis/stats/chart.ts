// Draws bars and columns with block characters.
import type { Paint, Palette } from '../../output/palette.ts'
import { byteSize, grouped, rounded, several } from '../../output/text/words.ts'
import type { TimelineReport } from './timeline.ts'

const EIGHTHS_WIDE = ' ▏▎▍▌▋▊▉'
const EIGHTHS_HIGH = ' ▁▂▃▄▅▆▇█'
const LABEL_WIDTH = 9
const CHART_WIDTH = 88
const CHART_HEIGHT = 4
/** Traffic of unknown direction gets its own chart if it is at least this share of the rest. */
const NOTABLE_SHARE = 0.05
/**
 * A column is cut off if it is this many times the upper quartile. Otherwise the join would dwarf all later traffic.
 */
const OUTLIER_FACTOR = 3
const CUT_OFF = '▲'

/** Any value above 0 gets a visible bar. */
export function bar(value: number, most: number, width: number): string {
  const eighths = Math.ceil((value / (most || 1)) * width * 8)
  return ('█'.repeat(eighths >> 3) + EIGHTHS_WIDE[eighths & 7]).trimEnd()
}

/** `stalls` are the times, in seconds, to mark on the axis. */
export function timelineChart(palette: Palette, timeline: TimelineReport, stalls: readonly number[]): string[] {
  const { start, step, strays, c2s, s2c, other } = timeline
  const room = Math.min(CHART_WIDTH, palette.columns - LABEL_WIDTH - 2)
  if (c2s.length > room) {
    const coarser = { step: 2 * step, c2s: pairedUp(c2s), s2c: pairedUp(s2c), other: pairedUp(other) }
    return timelineChart(palette, { ...timeline, ...coarser }, stalls)
  }
  const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0)
  const stretch = Math.min(Math.floor(room / c2s.length), 4)
  const chart = (title: string, bytes: readonly number[], paint: Paint): string[] => {
    const rates = bytes.flatMap((amount) => Array<number>(stretch).fill(amount / step))
    if (sum(bytes) === 0) return []
    const [top, peak] = [topOfScale(rates), Math.max(...rates)]
    const legend = peak > top ? palette.faint(`  ${CUT_OFF} off the scale, up to ${byteSize(peak)}/s`) : ''
    return [`${' '.repeat(LABEL_WIDTH + 2)}${paint(title)}${legend}`, ...columns(palette, rates, top, paint)]
  }
  const showsOther = sum(other) >= (sum(c2s) + sum(s2c)) * NOTABLE_SHARE
  const width = c2s.length * stretch
  const [from, to] = [start, start + step * c2s.length].map((seconds) => `${rounded(seconds, 3)} s`)
  const marked = new Set(stalls.map((seconds) => Math.floor(((seconds - start) / step) * stretch)))
  const axis = Array.from({ length: width }, (_, column) => (marked.has(column) ? '!' : '─')).join('')
  const unit = step < 1 ? `${step * 1000} ms` : `${grouped(step)} s`
  return [
    `${palette.strong('Traffic over time')}  ${palette.faint(`in steps of ${unit}${axis.includes('!') ? '; ! marks a stall' : ''}`)}`,
    ...chart('server → client', s2c, palette.s2c),
    ...chart('client → server', c2s, palette.c2s),
    ...(showsOther ? chart('pings, and traffic of no known direction', other, (text) => text) : []),
    palette.faint(`${' '.repeat(LABEL_WIDTH + 1)}└${axis}`),
    palette.faint(`${' '.repeat(LABEL_WIDTH + 2)}${from} ${to.padStart(width - from.length - 1)}`),
    ...(strays > 0 ? [`  Left off, with a time far from all others: ${several(strays, 'datagram')}.`] : []),
  ]
}

function pairedUp(bytes: readonly number[]): number[] {
  return bytes.flatMap((amount, at) => (at % 2 === 0 ? amount + (bytes[at + 1] ?? 0) : []))
}

function topOfScale(rates: readonly number[]): number {
  const busy = rates.filter((rate) => rate > 0).sort((a, b) => a - b)
  const upperQuartile = busy[Math.floor(busy.length * 0.75)]
  return Math.max(...busy.filter((rate) => rate <= OUTLIER_FACTOR * upperQuartile))
}

function columns(palette: Palette, rates: readonly number[], top: number, paint: Paint): string[] {
  const heights = rates.map((rate) => Math.ceil((rate / top) * CHART_HEIGHT * 8))
  return Array.from({ length: CHART_HEIGHT }, (_, row) => {
    const floor = (CHART_HEIGHT - 1 - row) * 8
    const blocks = heights.map((height, column) =>
      row === 0 && rates[column] > top ? CUT_OFF : EIGHTHS_HIGH[Math.min(Math.max(height - floor, 0), 8)],
    )
    const axis = row === 0 ? `${`${byteSize(top)}/s`.padStart(LABEL_WIDTH)} ┤` : `${' '.repeat(LABEL_WIDTH)} │`
    return palette.faint(axis) + paint(blocks.join('').trimEnd())
  })
}
