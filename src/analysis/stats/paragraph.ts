import { escapeControls } from '../../output/escape.ts'
import type { Paint } from '../../output/palette.ts'

/** With the label and its margin, a line has 100 columns. */
const LABEL_WIDTH = 11
const LINE = /\S.{0,86}(?= |$)|\S{1,87}/gu

/** Escapes the text, and breaks it between words to stand beside its label. Empty text gives no lines. */
export function labelled(paint: Paint, label: string, text: string): string[] {
  const lines = escapeControls(text).match(LINE) ?? []
  const margin = ' '.repeat(LABEL_WIDTH)
  const heading = paint(label) + margin.slice(label.length)
  return lines.map((line, index) => `  ${index === 0 ? heading : margin}${line.trimEnd()}`)
}

export function indented(text: string): string[] {
  return text.split('\n').map((line) => `  ${line}`)
}
