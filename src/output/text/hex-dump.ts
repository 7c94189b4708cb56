import { count } from '../../support/text.ts'
import type { ByteWriter } from '../byte-writer.ts'
import type { Paint, Palette } from '../palette.ts'

const ROW = 16
const INDENT = '    '

/** The bytes that no field accounts for get rows of their own under a heading, so they stand out without colour too. */
export function writeHexDump(out: ByteWriter, palette: Palette, bytes: Buffer, bytesRead: number): void {
  writeRows(out, palette, bytes, 0, bytesRead, (text) => text)
  if (bytesRead === bytes.length) return
  out.text(`${INDENT}${palette.error(`${count(bytes.length - bytesRead, 'unread byte')}, from byte ${bytesRead}:`)}\n`)
  writeRows(out, palette, bytes, bytesRead, bytes.length, palette.unread)
}

function writeRows(out: ByteWriter, palette: Palette, bytes: Buffer, start: number, end: number, paint: Paint): void {
  for (let row = start - (start % ROW); row < end; row += ROW) {
    const from = Math.max(row, start)
    const to = Math.min(row + ROW, end)
    const [before, after] = [from - row, row + ROW - to]
    const hex = bytes.toString('hex', from, to).replace(/..(?!$)/g, '$& ')
    const characters = bytes.toString('latin1', from, to).replace(/[^ -~]/g, '.')
    const offset = palette.faint(row.toString(16).padStart(4, '0'))
    const columns = `${'   '.repeat(before)}${paint(hex)}${'   '.repeat(after)}  ${' '.repeat(before)}${paint(characters)}`
    out.text(`${INDENT}${offset}  ${columns}\n`)
  }
}
