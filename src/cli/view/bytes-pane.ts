import type { Paint, Palette } from '../../output/palette.ts'
import { count } from '../../support/text.ts'
import { BYTES_PER_ROW, type Details } from './details.ts'

/** An offset of six digits, the hex and the characters. */
export const BYTES_COLUMNS = 7 + 4 * BYTES_PER_ROW + 2

export function bytesTitle({ bytes, line, unreadFrom }: Details): string {
  const chosen =
    line !== undefined && line.end > line.start ? `, ${line.end - line.start} selected at ${line.start}` : ''
  const unread = unreadFrom < bytes.length ? `, ${bytes.length - unreadFrom} unread (!) from ${unreadFrom}` : ''
  return count(bytes.length, 'byte') + chosen + unread
}

/** The selected field's bytes are in reverse video. Unread ones have a `!` before them, which needs no colour. */
export function bytesLines(palette: Palette, details: Details): string[] {
  const { bytes, line, unreadFrom, bytesPane } = details
  const isChosen = (at: number): boolean => line !== undefined && at >= line.start && at < line.end
  const paintAt = (at: number): Paint => (isChosen(at) ? palette.selected : at >= unreadFrom ? palette.error : String)
  details.scrollBytes(0)
  const lines: string[] = []
  for (let start = bytesPane.top * BYTES_PER_ROW; start < bytes.length; start += BYTES_PER_ROW) {
    let [hex, characters] = ['', '']
    const end = Math.min(start + BYTES_PER_ROW, bytes.length)
    for (let at = start; at < end; at++) {
      const gap = at >= unreadFrom ? '!' : ' '
      hex +=
        (at > start && isChosen(at - 1) === isChosen(at) ? paintAt(at)(gap) : gap) +
        paintAt(at)(bytes.toString('hex', at, at + 1))
      characters += paintAt(at)(bytes.toString('latin1', at, at + 1).replace(/[^ -~]/, '.'))
    }
    const offset = palette.faint(start.toString(16).padStart(4, '0').padStart(6))
    if (lines.push(`${offset} ${hex}${'   '.repeat(start + BYTES_PER_ROW - end)}  ${characters}`) === bytesPane.height)
      break
  }
  return lines
}
