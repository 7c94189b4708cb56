// Decides what a written log holds. docs/packet-logs.md describes the keys.
import type { SideView } from '../../model/connection.ts'
import { detailsOf, digestIfUnread } from '../../model/json-record.ts'
import { LOG_FORMAT } from '../../model/log-entry.ts'
import { epochText, NO_ORIGIN, type Origin } from '../../model/origin.ts'
import type { Problem, ProblemKind } from '../../model/problem.ts'
import type { LayerRecord } from '../../model/record.ts'
import { safeJson } from '../escape.ts'

/** One line, less its bytes. It owns all that it holds. */
export interface LogLine {
  readonly origin: Origin
  /** Its keys as JSON, without the braces. */
  readonly keys: string
  /** The header and body in hex. Null on a line that has no packet. */
  readonly hex: string | null
}

/** A file format for the lines. `Extra` is what else it takes from a record, while that is still valid. */
export interface LogFormat<Extra = unknown> {
  extraOf(record: LayerRecord | null, title: string): Extra
  write(line: LogLine, extra: Extra): void
}

export interface LogOptions {
  /** Why not every game packet will be offered as selected, such as "a filter chose the packets". Otherwise null. */
  readonly selection: string | null
  kindOf(problem: Problem): ProblemKind | undefined
}

const AFTER_GAP = 'game.after_gap'

/**
 * Writes game packets with their credentials blanked, unless the records reveal them, and the gaps between them.
 * Records may be borrowed or kept. Each line is held until the next, so that the last can say that it is.
 */
export class LogWriter {
  packets = 0
  gaps = 0
  private lines = 0
  private held: { readonly line: LogLine; readonly extra: unknown } | null = null
  /** The senders whose last line is a gap, so that a run of undecrypted batches is one line. */
  private readonly inGap = new Set<string>()
  private readonly writtenCodes = new Set<string>()

  constructor(
    private readonly format: LogFormat,
    private readonly options: LogOptions,
  ) {}

  /** Give it the records of all layers, in order. Those below the game count only for their problems. */
  add(record: LayerRecord, isSelected: boolean = true): void {
    if (record.type.layer !== 'game') return record.problems().forEach((problem) => this.problem(record, problem))
    if (!isSelected) return
    const afterGap = record.problems().find(({ code }) => code === AFTER_GAP)
    if (afterGap !== undefined) this.gap(record, { ...afterGap, code: 'batch.gap' })
    this.inGap.delete(senderOf(record.side))
    this.packets++
    this.packet(record)
  }

  hasWritten(code: string): boolean {
    return this.writtenCodes.has(code)
  }

  /** `incomplete` says why game packets may be missing, apart from the gaps and the selection. */
  end(incomplete: string | null): void {
    if (this.held === null) this.hold(null, 'no packets', {}, null)
    this.release(
      `,"last":true${incomplete === null || this.options.selection !== null ? '' : `,"incomplete":${safeJson(incomplete)}`}`,
    )
  }

  private packet(record: LayerRecord): void {
    const { notes, header, side } = record
    const connection = side?.connection
    const bytes = record.shownBytes()
    const isBlanked = notes?.isBlanked || !bytes.equals(record.bytes)
    const keys = {
      ...routeKeys(record),
      protocol: connection?.protocol ?? undefined,
      protocols: connection?.protocol === null ? (connection.protocols ?? undefined) : undefined,
      version: connection?.gameVersion ?? undefined,
      selective: connection?.isSelective || this.options.selection !== null || undefined,
      name: record.type.name,
      anonymized: notes?.findings,
      rejected: notes?.wasRejected || undefined,
      ...(isBlanked && {
        masked: true,
        digests: detailsOf(record)?.digests,
        sha256: digestIfUnread(record) ?? undefined,
      }),
      ...(notes?.lacksBody && { ...header, body: null }),
    }
    this.hold(record, record.type.name, keys, notes?.lacksBody ? null : bytes.toString('hex'))
  }

  private problem(record: LayerRecord, problem: Problem): void {
    if (this.options.kindOf(problem)?.blinds) return this.gap(record, problem)
    if (problem.severity === 'note' || this.writtenCodes.has(problem.code)) return
    this.writtenCodes.add(problem.code)
    this.hold(record, problem.code, { problem: problem.message, code: problem.code }, null)
  }

  private gap(record: LayerRecord, { code, message }: Problem): void {
    const sender = senderOf(record.side)
    const isNew = !this.inGap.has(sender) || (record.type.layer !== 'game' && !this.writtenCodes.has(code))
    if (!isNew) return
    this.inGap.add(sender)
    this.writtenCodes.add(code)
    this.gaps++
    this.hold(record, 'gap', { ...routeKeys(record), gap: message, code }, null)
  }

  private hold(record: LayerRecord | null, title: string, keys: object, hex: string | null): void {
    this.release('')
    const origin = record?.origin ?? NO_ORIGIN
    const { selection } = this.options
    const all = safeJson({ frame: record?.origin.stamp.number, ...keys, incomplete: selection ?? undefined }).slice(
      1,
      -1,
    )
    const start = `"log":${LOG_FORMAT},"sequence":${++this.lines},"time":${epochText(origin.stamp)}`
    const extra = this.format.extraOf('name' in keys ? record : null, title)
    this.held = { line: { origin, keys: all === '' ? start : `${start},${all}`, hex }, extra }
  }

  private release(moreKeys: string): void {
    if (this.held === null) return
    const { line, extra } = this.held
    this.held = null
    this.format.write({ ...line, keys: line.keys + moreKeys }, extra)
  }
}

function routeKeys({ side, origin, channel }: LayerRecord): object {
  const transport = side?.connection.transport
  return {
    connection: side?.connection.number,
    direction: side?.direction,
    source: origin.source.text || undefined,
    destination: origin.destination.text || undefined,
    transport: transport === 'raknet' || transport === 'nethernet' ? transport : undefined,
    channel: channel ?? undefined,
  }
}

function senderOf(side: SideView | null): string {
  return `${side?.connection.number} ${side?.index}`
}
