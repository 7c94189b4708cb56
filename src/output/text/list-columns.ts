import { LAYER_LABELS } from '../../model/json.ts'
import { originWithin, type Stamp } from '../../model/origin.ts'
import type { Problem } from '../../model/problem.ts'
import type { LayerRecord, RecordType } from '../../model/record.ts'
import type { Provenance } from '../../model/route.ts'
import { cut } from '../../support/text.ts'
import { ByteWriter } from '../byte-writer.ts'
import { escapeControls } from '../escape.ts'
import type { Palette } from '../palette.ts'
import { TIME_WIDTHS, writeTime, type TimeFormat } from './time-column.ts'
import { clip, widthOf } from './width.ts'

export const NUMBER_WIDTH = 5
export const PROTOCOL_WIDTH = 8
export const LENGTH_WIDTH = 8
const CONNECTION_WIDTH = 6
const LONGEST_PROBLEM = 240
/** The addresses, and then the protocol, give way if they would leave the Info column less than this. */
const INFO_WIDTH = 60

/** What one line of the list says. Unlike a record, it may be kept. */
export interface ListLine extends Provenance {
  /** The stamp of the record above this one in the list, for `-t dd`. */
  previous?: Stamp | undefined
  readonly type: RecordType
  readonly length: number
  /** What follows the name: the sub-clients, or how many packets were folded. */
  readonly suffix: string
  /** Already escaped. */
  readonly summary: string
  readonly problems: readonly Problem[]
}

export function lineOf(record: LayerRecord, summary: string): ListLine {
  const { origin, side, type, length } = record
  const problems = record.problems()
  return { origin: originWithin(origin, null), side, type, length, suffix: subClients(record), summary, problems }
}

export function subClients({ header }: LayerRecord): string {
  return header !== null && header.sender + header.target > 0
    ? `  (sub-client ${header.sender} to ${header.target})`
    : ''
}

export function problemTag(palette: Palette, { severity, message }: Problem): string {
  return palette[severity](`[${severity}: ${escapeControls(cut(message, LONGEST_PROBLEM))}]`)
}

/** Lays the list's columns out for a width. */
export class ListColumns {
  numberWidth: number = NUMBER_WIDTH
  /** Whether a record is indented under what carried it. */
  isNested = true
  private endpointWidth = 'Destination'.length
  /** A packet log may state none. */
  private lacksAddresses = false
  private time = ''
  private readonly clock = new ByteWriter((bytes) => (this.time = bytes.toString()))

  /** With no `timeFormat`, the bytes come from no capture, and have no frame, time or endpoints. */
  constructor(
    private readonly palette: Palette,
    private readonly timeFormat: TimeFormat | null,
    public columns: number,
  ) {}

  get hasAddresses(): boolean {
    return this.timeFormat === null || (!this.lacksAddresses && this.leavesRoom(2 * this.endpointWidth + 6))
  }

  /** Makes room for a line's addresses. */
  measure({ origin }: Provenance): void {
    this.lacksAddresses ||= origin.source.text === ''
    this.endpointWidth = Math.max(this.endpointWidth, origin.source.text.length, origin.destination.text.length)
  }

  heading(): string {
    const where = this.hasAddresses ? this.addresses('Source', 'Destination') : this.connection('Conn.')
    const lead = this.timeFormat === null ? '' : this.when('No.', 'Time'.padStart(TIME_WIDTHS[this.timeFormat])) + where
    return clip(`${lead}${this.size('Protocol', 'Length')}  Info`, this.columns)
  }

  /** The line without its problems, cut to the width. */
  text(line: ListLine): string {
    const { palette } = this
    const { type, suffix, summary } = line
    const [protocol, depth] = LAYER_LABELS[type.layer]
    const isGame = type.layer === 'game'
    const detail = (text: string): string => (isGame ? text : palette.faint(text))
    const start = `${this.lead(line)}${detail(this.size(protocol, String(line.length)))}  `
    const name = '  '.repeat(this.isNested ? depth : 0) + escapeControls(type.name) + suffix
    const room = this.columns === Infinity ? Infinity : this.columns - widthOf(start)
    const info = clip(summary === '' ? name : `${name}  ${summary}`, room)
    const shownName = info.slice(0, name.length)
    return start + (isGame ? palette.strong(shownName) : shownName) + detail(info.slice(name.length))
  }

  private lead(provenance: Provenance & Pick<ListLine, 'previous'>): string {
    if (this.timeFormat === null) return ''
    const { stamp, source, destination } = provenance.origin
    writeTime(this.clock, stamp, this.timeFormat, provenance.previous ?? null)
    this.clock.flush()
    const where = this.hasAddresses ? this.addresses(source.text, destination.text) : this.connection(arrow(provenance))
    const direction = provenance.side?.direction ?? null
    return this.when(String(stamp.number), this.time) + (direction === null ? where : this.palette[direction](where))
  }

  private when(number: string, time: string): string {
    return `${number.padStart(this.numberWidth)} ${time}`
  }

  private addresses(source: string, destination: string): string {
    return `  ${source.padEnd(this.endpointWidth)}  ${destination.padEnd(this.endpointWidth)}  `
  }

  private connection(text: string): string {
    return ` ${text.padStart(CONNECTION_WIDTH + 1)}`
  }

  private size(protocol: string, length: string): string {
    const both = protocol.padEnd(PROTOCOL_WIDTH) + length.padStart(LENGTH_WIDTH)
    if (this.hasAddresses) return both
    return this.leavesRoom(CONNECTION_WIDTH + 4) ? `  ${both}` : length.padStart(LENGTH_WIDTH)
  }

  private leavesRoom(where: number): boolean {
    const when = this.numberWidth + 1 + TIME_WIDTHS[this.timeFormat ?? 'r']
    return when + where + PROTOCOL_WIDTH + LENGTH_WIDTH + 2 + INFO_WIDTH <= this.columns
  }
}

/** `1 C→S` from the client, `1 C←S` to it, A and B while the roles are unknown, and outside a connection the port. */
function arrow({ origin, side }: Provenance): string {
  if (side === null) return `→${origin.destination.port}`
  const ends = side.direction === null ? ['A→B', 'A←B'][side.index] : { c2s: 'C→S', s2c: 'C←S' }[side.direction]
  return `${side.connection.number} ${ends}`
}
