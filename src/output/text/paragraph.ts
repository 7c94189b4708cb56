import { escapeControls } from '../escape.ts'
import type { Palette } from '../palette.ts'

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
