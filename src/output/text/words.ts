// Sentences for reports: figures, the two ends of a connection, and labelled paragraphs.
import type { SideView } from '../../model/connection.ts'
import { escapeControls } from '../escape.ts'
import type { Palette } from '../palette.ts'

const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB']

/** `1,234,567`. */
export function grouped(amount: number): string {
  // The first call of toLocaleString takes 10 ms.
  return String(Math.round(amount)).replace(/\B(?=(\d{3})+$)/g, ',')
}

/** "1 datagram", "1,200 datagrams". */
export function several(amount: number, noun: string, plural: string = `${noun}s`): string {
  return `${grouped(amount)} ${amount === 1 ? noun : plural}`
}

export function byteSize(bytes: number): string {
  const unit = Math.min(Math.floor(Math.log10(Math.max(bytes, 1) * 1.0005) / 3), BYTE_UNITS.length - 1)
  return `${unit === 0 ? Math.round(bytes) : (bytes / 1000 ** unit).toPrecision(3)} ${BYTE_UNITS[unit]}`
}

export function duration(seconds: number): string {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`
  return `${seconds < 100 ? rounded(seconds, 1) : grouped(seconds)} s`
}

export function percent(part: number, whole: number): string {
  return `${Math.round((100 * part) / whole)}%`
}

export function rounded(value: number, decimals: number): number {
  return Number(value.toFixed(decimals))
}

/** "the client", "the server", or the endpoint while the roles are not known. */
export function who({ direction, endpoint }: SideView): string {
  return direction === null ? endpoint.text : direction === 'c2s' ? 'the client' : 'the server'
}

const WIDEST_LINE = 100
const LABEL_WIDTH = 11

/** Escapes the text, and breaks it between words to stand beside its label. Empty text gives no lines. */
export function labelled(palette: Palette, label: string, text: string): string[] {
  const room = Math.min(palette.columns, WIDEST_LINE) - LABEL_WIDTH - 2
  const lines = escapeControls(text).match(new RegExp(`\\S.{0,${room - 1}}(?= |$)|\\S{1,${room}}`, 'gu')) ?? []
  const margin = ' '.repeat(LABEL_WIDTH)
  const heading = palette.faint(label) + margin.slice(label.length)
  return lines.map((line, index) => `  ${index === 0 ? heading : margin}${line.trimEnd()}`)
}

export function indented(text: string): string[] {
  return text.split('\n').map((line) => `  ${line}`)
}
