// Hex dumps as Wireshark, tcpdump, xxd, Go, Netty and bedshark print them: an offset, the bytes, and perhaps their text.
import { Trouble } from '../../support/trouble.ts'

const ROW = /^\s*\|?(?:0x)?([0-9a-f]{4,16})([:|]\s*|\s{2,}|\s)(.*)$/i
const GROUP = /\s*((?:[0-9a-f]{2})+)(?=[\s|]|$)/iy
/** bedshark starts the bytes that no field accounts for on a row of their own, at the same offset. */
const UNREAD_HEADING = /unread bytes?, from byte/
/** hexdump and od write offsets of this length, and by default swap each pair of bytes. */
const SWAPPING_OFFSET_DIGITS = 7

interface Row {
  readonly offset: string
  readonly bytes: Buffer
  readonly groupDigits: number
  readonly hasText: boolean
  /** The offset is followed by more than a single space. */
  readonly isSetApart: boolean
  readonly continuesRow: boolean
}

/** Null if the text has no column of offsets. Lines that are not rows, such as titles and borders, are passed over. */
export function fromHexDump(text: string): Buffer | null {
  const lines = text.split(/\r\n?|\n/)
  const rows = lines.flatMap((line, index) => readRow(line, UNREAD_HEADING.test(lines[index - 1] ?? '')) ?? [])
  if (rows.length === 0) return null
  const [first] = rows
  const start = parseInt(first.offset, 16)
  let expected = start
  const misplaced = rows.find(({ offset, bytes, continuesRow }) => {
    const isInPlace = parseInt(offset, 16) === (continuesRow ? expected - (expected % 16) : expected)
    expected += bytes.length
    return !isInPlace
  })
  const startsLikeDump = start === 0 && first.offset.length > first.groupDigits
  const isDump =
    first.hasText || (start === 0 && first.isSetApart) || (rows.length > 1 && (!misplaced || startsLikeDump))
  if (!isDump && startsLikeDump) {
    throw new Trouble(`${first.offset} may be an offset or bytes: leave it out, or put the hex together with no spaces`)
  }
  if (!isDump) return null
  if (first.offset.length === SWAPPING_OFFSET_DIGITS && first.groupDigits === 4) {
    throw new Trouble('that is how hexdump and od print swapped pairs of bytes: use hexdump -C or xxd')
  }
  if (misplaced !== undefined || lines.some((line) => line.trim() === '*')) {
    throw new Trouble(
      `the dump's rows do not follow on${misplaced ? ` at offset ${misplaced.offset}` : ' at its *'}: paste one whole dump`,
    )
  }
  return Buffer.concat(rows.map(({ bytes }) => bytes))
}

/** The text column may itself look like hex, so the bytes end where the rest of the line is their text. */
function readRow(line: string, continuesRow: boolean): Row | null {
  const [, offset, separator, rest] = ROW.exec(line) ?? []
  if (offset === undefined) return null
  let hex = ''
  let groupDigits = 0
  GROUP.lastIndex = 0
  for (let group; (group = GROUP.exec(rest)) !== null;) {
    hex += group[1]
    groupDigits ||= group[1].length
    const after = rest.slice(GROUP.lastIndex)
    const isAtEnd = /^[\s|]*$/.test(after)
    const hasText = /^(\s\s|\s*\|)/.test(after) && after.length < 128 && isTextOf(Buffer.from(hex, 'hex'), after)
    if (!isAtEnd && !hasText) continue
    const isSetApart = separator !== ' '
    return { offset, bytes: Buffer.from(hex, 'hex'), groupDigits, hasText: !isAtEnd, isSetApart, continuesRow }
  }
  return null
}

function isTextOf(bytes: Buffer, column: string): boolean {
  const bare = (text: string): string => text.replace(/[\s|]/g, '').replace(/[^ -~]/g, '.')
  return bare(column) === bare(bytes.toString('latin1').replace(/[^ -~]/g, '.'))
}
