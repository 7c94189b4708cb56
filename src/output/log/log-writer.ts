// Decides what a written log holds. docs/packet-logs.md describes the keys.
import { Redactor } from '../../credentials/redactor.ts'
import { RecordArchive, type ByteStore } from '../../model/archive/record-archive.ts'
import type { SideView } from '../../model/connection.ts'
import { detailsOf, digestIfUnread } from '../../model/json-record.ts'
import { LOG_FORMAT } from '../../model/log-entry.ts'
import { epochText, NO_ORIGIN, type Origin } from '../../model/origin.ts'
import type { Problem, ProblemKind } from '../../model/problem.ts'
import type { LayerRecord } from '../../model/record.ts'
import { NumberList } from '../../support/number-list.ts'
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
  /** Set unless the records are revealed or anonymized. The log then has no player's ids, and no late passwords. */
  readonly redaction?: Redaction | undefined
}

export interface Redaction {
  /** For the packets that may turn out to hold a password. */
  readonly store: ByteStore
  /** How many bytes the format has written. */
  position(): number
}

/** A line that must be written again, since a later packet showed that it holds a password. */
export interface Revision {
  /** The positions between which the format wrote the line. */
  readonly start: number
  readonly end: number
  write(): void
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
  private lastKeys = ''
  private readonly redactor = new Redactor()
  /** The packets that may need a revision, and for each its line's number, start and end. */
  private readonly revisable: RecordArchive | null
  private readonly revisableLines = new NumberList()

  constructor(
    private readonly format: LogFormat,
    private readonly options: LogOptions,
  ) {
    this.revisable = options.redaction ? new RecordArchive(options.redaction.store, false) : null
  }

  /** Give it the records of all layers, in order. Those below the game count only for their problems. */
  add(record: LayerRecord, isSelected: boolean = true): void {
    if (record.type.layer !== 'game') return record.problems().forEach((problem) => this.problem(record, problem))
    if (this.revisable !== null) this.redactor.latePasswords.learn(record)
    if (!isSelected) return
    const afterGap = record.problems().find(({ code }) => code === AFTER_GAP)
    if (afterGap !== undefined) this.gap(record, { ...afterGap, code: 'batch.gap' })
    this.inGap.delete(senderOf(record.side))
    this.packets++
    this.packet(record)
    if (this.revisable === null || !this.redactor.mayHoldLatePassword(record)) return
    this.revisable.add(record, undefined)
    this.revisableLines.push(this.lines)
  }

  hasWritten(code: string): boolean {
    return this.writtenCodes.has(code)
  }

  /** `incomplete` says why game packets may be missing, apart from the gaps and the selection. */
  end(incomplete: string | null): void {
    if (this.held === null) this.hold(null, 'no packets', {}, null)
    this.lastKeys = `,"last":true${incomplete === null || this.options.selection !== null ? '' : `,"incomplete":${safeJson(incomplete)}`}`
    this.release(this.lastKeys)
  }

  /** After `end`, in the order of the file. */
  *revisions(): Generator<Revision, undefined> {
    const { revisable, revisableLines, redactor, lines } = this
    for (let index = 0; revisable !== null && !redactor.latePasswords.isEmpty && index < revisable.size; index++) {
      const record = redactor.withoutLatePasswords(revisable.get(index))
      if (record === null) continue
      const [line, start, end] = [0, 1, 2].map((part) => revisableLines.at(3 * index + part))
      const write = (): void => {
        this.lines = line - 1
        this.packet(record)
        this.release(line === lines ? this.lastKeys : '')
      }
      yield { start, end, write }
    }
  }

  private packet(masked: LayerRecord): void {
    const record = this.revisable === null ? masked : this.redactor.withoutIds(masked)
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
    const { redaction } = this.options
    const isRevisable = redaction !== undefined && this.revisableLines.length % 3 === 1
    if (isRevisable) this.revisableLines.push(redaction.position())
    this.format.write({ ...line, keys: line.keys + moreKeys }, extra)
    if (isRevisable) this.revisableLines.push(redaction.position())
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
