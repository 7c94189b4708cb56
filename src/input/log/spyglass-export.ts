// The JSON export of spyglass 0.2 and later: a line for the session, and then a line for each packet.
import { readHeader } from '../../protocols/login/header.ts'
import type { LineSequence } from './line-sequence.ts'
import { textOf, type Line } from './log-line.ts'

const DIRECTIONS: ReadonlyMap<unknown, string> = new Map([
  ['client', 'c2s'],
  ['server', 's2c'],
])
const BASE64 = /^atob\(([A-Za-z\d+/]*={0,2})\)$/

export function isSpyglassLine(line: Line): boolean {
  return ('spyglass' in line && 'captured' in line) || ('number' in line && 'decoded' in line && 'source' in line)
}

/** Translates an export into lines of a packet log, and notices an export of only some packets. */
export class SpyglassExport {
  private missing = 0

  constructor(private readonly lines: LineSequence) {}

  /** Returns null for the session's line. */
  translate(line: Line): Line | null {
    const { time, source, id, decoded, length, bytes } = line
    this.missing += 'spyglass' in line ? Number(textOf(line.captured)) : -1
    if ('spyglass' in line) return null
    const base64 = BASE64.exec(textOf(bytes))?.[1]
    const given = base64 === undefined ? bytes : Buffer.from(base64, 'base64').toString('hex')
    const body = given ?? (length === 0 ? '' : null)
    // spyglass keeps a sent packet with its header, and a received one without.
    const header = source === 'client' && typeof body === 'string' ? readHeader(Buffer.from(body, 'hex')) : null
    const packet = header !== null && header.id === id ? { hex: body } : { id, body }
    const direction = DIRECTIONS.get(source)
    return { time, connection: 'spyglass', direction, ...packet, rejected: decoded === false, selective: true }
  }

  end(): void {
    if (this.missing > 0) this.lines.partial(`the export lacks ${this.missing} of the packets that spyglass captured`)
  }
}
