import { count } from '../../support/text.ts'
import { literal, type ByteWriter, type Literal } from '../byte-writer.ts'
import { codesOf, type Paint, type Palette } from '../palette.ts'

const ROW = 16
const INDENT = '    '
const OFFSET_DIGITS = 4
const [NEWLINE] = Buffer.from('\n')

/** What comes before and after a column's text: its colour, and the space around it. */
type Margins = readonly [before: Literal, after: Literal]

function margins(paint: Paint, before: string = '', after: string = ''): Margins {
  const [start, end] = codesOf(paint)
  return [literal(before + start), literal(end + after)]
}

/** Rows of 16 bytes, each with its offset, its hex and its printable characters. */
export class HexDump {
  private readonly offset: Margins
  private readonly plain = margins((text) => text)
  private readonly unread: Margins

  constructor(
    private readonly out: ByteWriter,
    private readonly palette: Palette,
  ) {
    this.offset = margins(palette.faint, INDENT, '  ')
    this.unread = margins(palette.unread)
  }

  /** The bytes that no field accounts for get rows of their own under a heading, so they stand out without colour too. */
  write(bytes: Buffer, bytesRead: number): void {
    this.writeRows(bytes, 0, bytesRead, this.plain)
    if (bytesRead === bytes.length) return
    const heading = `${count(bytes.length - bytesRead, 'unread byte')}, from byte ${bytesRead}:`
    this.out.text(`${INDENT}${this.palette.error(heading)}\n`)
    this.writeRows(bytes, bytesRead, bytes.length, this.unread)
  }

  private writeRows(bytes: Buffer, start: number, end: number, [startColour, endColour]: Margins): void {
    const { out } = this
    const [beforeOffset, afterOffset] = this.offset
    for (let row = start - (start % ROW); row < end; row += ROW) {
      const from = Math.max(row, start)
      const to = Math.min(row + ROW, end)
      out.literal(beforeOffset)
      out.hexNumber(row, OFFSET_DIGITS)
      out.literal(afterOffset)
      out.spaces(3 * (from - row))
      out.literal(startColour)
      out.spacedHex(bytes, from, to)
      out.literal(endColour)
      out.spaces(3 * (row + ROW - to) + 2 + (from - row))
      out.literal(startColour)
      out.printable(bytes, from, to)
      out.literal(endColour)
      out.byte(NEWLINE)
    }
  }
}
