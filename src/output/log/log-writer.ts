// Decides what a written log holds. docs/packet-logs.md describes the keys.
import { Redactor } from '../../credentials/redactor.ts'
import type { ByteStore } from '../../records/archive/byte-store.ts'
import { RecordArchive } from '../../records/archive/record-archive.ts'
import { detailsOf, digestIfUnread } from '../../records/json-record.ts'
import { LOG_FORMAT } from '../../model/log-entry.ts'
import { epochText, NO_ORIGIN, type Origin } from '../../model/origin.ts'
import { versionHintOf, type LoggedProblem, type Problem, type ProblemKind } from '../../model/problem.ts'
import { PROXY_REPORT_NAME } from '../../model/proxy-report.ts'
import type { LayerRecord } from '../../model/record.ts'
import { ReusedBuffer } from '../../support/bytes.ts'
import { NumberList } from '../../support/number-list.ts'
import type { ByteWriter } from '../byte-writer.ts'
import { citingOriginal } from './frame-numbers.ts'
import { keysOf, LineKeys } from './line-keys.ts'

/** One line of the log. It borrows nothing from its record. */
export interface LogLine {
  readonly origin: Origin
  /** The keys other than `hex`, as JSON without the braces. */
  readonly keys: string
  /** The packet's header and body. Null on a line that has no packet. */
  readonly bytes: Buffer | null
}

/** A file format for the lines. `Extra` is what else the format copies from a record while the record is valid. */
export interface LogFormat<Extra = unknown> {
  extraOf(record: LayerRecord | null, title: string): Extra
  write(line: LogLine, extra: Extra): void
}

/** A reader numbers the lines anew, so a stored message must say that its frame numbers are not those. */
export function ndjsonFormat(out: ByteWriter): LogFormat<null> {
  return {
    extraOf: () => null,
    write({ keys, bytes }) {
      if (bytes === null) return out.text(`{${citingOriginal(keys)}}\n`)
      out.text(`{${keys},"hex":"`)
      out.hex(bytes, 0, bytes.length)
      out.text('"}\n')
    },
  }
}

export interface LogOptions {
  /** A filter chooses the records. */
  readonly isFiltered: boolean
  kindOf(problem: Problem): ProblemKind | undefined
  /** Set unless the records are revealed or anonymized. The log then has no player's ids, and no late passwords. */
  readonly redaction?: Redaction | undefined
}

export interface Redaction {
  /** Stores the packets that may have to be rewritten, if a word in them later turns out to be a password. */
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

/** What the writer knows of one connection. */
interface CopiedConnection {
  /**
   * True once the filter has selected one of its records. Until then nothing is written for the connection, and its
   * gaps and problems wait.
   */
  isSelected: boolean
  readonly waiting: (() => void)[]
  hasWrittenPacket: boolean
  /** The time of the latest packet that was written. */
  lastPacketAt?: number
  hasSkippedPacket: boolean
  hasSkippedRecord: boolean
  /** For each side, whether its last line was a gap. This lets a run of undecrypted batches share one line. */
  readonly isInGap: boolean[]
  readonly writtenCodes: Set<string>
}

const AFTER_GAP = 'game.after_gap'
const FILTERED = 'a filter chose the packets'

/**
 * Writes game packets with their credentials blanked, unless the records reveal them, and the gaps between them.
 * Records may be borrowed or kept. Each line is held back until the next, so that the last line can be marked.
 */
export class LogWriter {
  packets = 0
  gaps = 0
  problems = 0
  /** How many of the packets were written without a body. */
  missingBodies = 0
  /** The codes of all problems that the records showed, written or not. */
  readonly seenCodes = new Set<string>()
  /** The numbers of the connections that had an error. */
  readonly faultyConnections = new Set<number | null>()
  private lines = 0
  private held: { readonly line: LogLine; readonly extra: unknown } | null = null
  /** The connections by number. Records outside any connection share the key `undefined`. */
  private readonly connections = new Map<number | undefined, CopiedConnection>()
  private readonly heldBytes = new ReusedBuffer()
  private readonly keys = new LineKeys()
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

  /** Whether every connection is either selected whole or left out whole. */
  get hasWholeConnections(): boolean {
    return ![...this.connections.values()].some(({ isSelected, hasSkippedRecord }) => isSelected && hasSkippedRecord)
  }

  get hasAllConnections(): boolean {
    return [...this.connections.values()].every(({ hasSkippedRecord }) => !hasSkippedRecord)
  }

  /** Takes the records of all layers, in order. Records below the game layer count only for their problems. */
  add(record: LayerRecord, isSelected: boolean): void {
    const connection = this.connectionOf(record)
    if (isSelected && !connection.isSelected) {
      connection.isSelected = true
      for (const write of connection.waiting.splice(0)) write()
    }
    connection.hasSkippedRecord ||= !isSelected && record.side !== null
    if (record.type.name === PROXY_REPORT_NAME) {
      // A reader finds the report's problems again from its fields.
      for (const { code } of record.problems()) this.seenCodes.add(code)
      const keys = this.keys.route(record) + keysOf({ proxy: record.fields()?.object() })
      if (isSelected || record.side !== null)
        this.onceSelected(record, (origin) => this.hold(origin, PROXY_REPORT_NAME, keys))
      return
    }
    if (record.type.layer !== 'game') {
      for (const problem of record.problems()) this.lowerProblem(record, problem, isSelected)
      return
    }
    if (this.revisable !== null) this.redactor.latePasswords.learn(record)
    if (!isSelected) {
      // The earlier lines do not say that the connection is selective, so a gap keeps the session rules from false alarms.
      if (connection.hasWrittenPacket && !connection.hasSkippedPacket) this.gap(record, 'log.partial', FILTERED)
      connection.hasSkippedPacket = true
      return
    }
    for (const { code, message, severity } of record.problems()) {
      if (severity === 'error') this.faultyConnections.add(record.side?.connection.number ?? null)
      this.seenCodes.add(code)
      if (code === AFTER_GAP && !connection.isInGap[record.side?.index ?? 0]) this.gap(record, 'batch.gap', message)
    }
    connection.isInGap[record.side?.index ?? 0] = false
    connection.hasWrittenPacket = true
    connection.lastPacketAt = record.origin.stamp.elapsed
    this.packets++
    if (record.notes?.lacksBody) this.missingBodies++
    this.packet(record)
    if (this.revisable === null || !this.redactor.mayHoldLatePassword(record)) return
    this.revisable.add(record, undefined)
    this.revisableLines.push(this.lines)
  }

  /** Stores a problem of the whole input, which no record carries. */
  addProblem({ code, message, frame }: Pick<LoggedProblem, 'code' | 'message' | 'frame'>): void {
    if (this.seenCodes.has(code)) return
    this.seenCodes.add(code)
    this.problems++
    this.hold(NO_ORIGIN, code, keysOf({ frame, problem: message, code }))
  }

  /** `incomplete` says why game packets may be missing, apart from the gaps and the filter. */
  end(incomplete: string | null): void {
    const isEmpty = this.held === null
    const isPartial = [...this.connections.values()].some((each) => each.isSelected && each.hasSkippedPacket)
    const reason = this.options.isFiltered && (isEmpty || isPartial) ? FILTERED : incomplete
    if (isEmpty) this.hold(NO_ORIGIN, 'no packets', '')
    const isStated = reason === null || this.held?.line.keys.includes('"incomplete":')
    this.lastKeys = keysOf({ last: true, incomplete: isStated ? undefined : reason })
    this.release(this.lastKeys)
  }

  /**
   * Yields the lines to rewrite because they hold a password that was found later, in file order. Call it after `end`.
   */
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
    const shown = record.shownBytes()
    const isBlanked = notes?.isBlanked || (shown !== record.bytes && !shown.equals(record.bytes))
    // An anonymized packet was blanked before it was rewritten. Blanking it again could change its problems.
    const bytes = notes?.findings ? record.bytes : shown
    const { hasSkippedPacket } = this.connectionOf(record)
    let keys = this.keys.packet(record, hasSkippedPacket || side?.connection.isSelective === true)
    if (notes?.findings)
      keys += notes.findings.length === 0 ? ',"anonymized":[]' : keysOf({ anonymized: notes.findings })
    if (notes?.wasRejected) keys += keysOf({ rejected: true })
    if ((isBlanked || notes?.findings) && record.problems().some(isMisfit))
      keys += keysOf({ hint: versionHintOf(record.problems()) })
    if (isBlanked)
      keys += keysOf({ masked: true, digests: detailsOf(record)?.digests, sha256: digestIfUnread(record) ?? undefined })
    if (notes?.lacksBody) keys += keysOf({ ...header, body: null })
    if (hasSkippedPacket) keys += keysOf({ incomplete: FILTERED })
    this.hold(record.origin, record.type.name, keys, record, notes?.lacksBody ? null : bytes)
  }

  /** Writes a connection's gaps, its first warning or error of each code, and every problem of its end. */
  private lowerProblem(record: LayerRecord, problem: Problem, isSelected: boolean): void {
    const { code, message, severity } = problem
    const { isInGap, writtenCodes, lastPacketAt = NaN } = this.connectionOf(record)
    const isNew = !writtenCodes.has(code)
    if (severity === 'error') this.faultyConnections.add(record.side?.connection.number ?? null)
    this.seenCodes.add(code)
    if (this.options.kindOf(problem)?.hidesPackets) {
      if (isNew || !isInGap[record.side?.index ?? 0]) this.gap(record, code, message)
    } else if (record.type.name === 'connection_end' || (isNew && severity !== 'note')) {
      if (record.side === null && !isSelected) return
      // The problem that tells of a bad ending is the last of its record.
      const stoppedAt = problem === record.problems().at(-1) ? record.fields()?.numberOf('stopped_at') : NaN
      const stopped = Number(stoppedAt) - lastPacketAt
      const keys =
        this.keys.route(record) + keysOf({ problem: message, code, ...(Number.isFinite(stopped) && { stopped }) })
      this.onceSelected(record, (origin) => {
        this.problems++
        this.hold(origin, code, keys)
      })
    }
    writtenCodes.add(code)
  }

  private gap(record: LayerRecord, code: string, message: string): void {
    this.connectionOf(record).isInGap[record.side?.index ?? 0] = true
    // A gap of unknown connection may belong to a selected one, so it stays. Its addresses may be another's.
    const isForeign = record.side === null && this.options.isFiltered
    const route = isForeign ? keysOf({ frame: record.origin.stamp.number }) : this.keys.route(record)
    const keys = route + keysOf({ gap: message, code })
    this.onceSelected(record, (origin) => {
      this.gaps++
      this.hold(isForeign ? { ...NO_ORIGIN, stamp: origin.stamp } : origin, 'gap', keys)
    })
  }

  private onceSelected(record: LayerRecord, write: (origin: Origin) => void): void {
    const { origin, side } = record
    const { isSelected, waiting } = this.connectionOf(record)
    if (isSelected || side === null) write(origin)
    else waiting.push(() => write(origin))
  }

  private connectionOf({ side }: LayerRecord): CopiedConnection {
    let connection = this.connections.get(side?.connection.number)
    if (connection === undefined) {
      const flags = { isSelected: false, hasWrittenPacket: false, hasSkippedPacket: false, hasSkippedRecord: false }
      connection = { ...flags, waiting: [], isInGap: [false, false], writtenCodes: new Set() }
      this.connections.set(side?.connection.number, connection)
    }
    return connection
  }

  private hold(
    origin: Origin,
    title: string,
    keys: string,
    packet: LayerRecord | null = null,
    bytes: Buffer | null = null,
  ): void {
    this.release('')
    const start = `"log":${LOG_FORMAT},"sequence":${++this.lines},"time":${epochText(origin.stamp)}`
    const extra = this.format.extraOf(packet, title)
    this.held = { line: { origin, keys: start + keys, bytes: bytes && this.heldBytes.copyOf(bytes) }, extra }
  }

  private release(moreKeys: string): void {
    if (this.held === null) return
    const { line, extra } = this.held
    this.held = null
    const { redaction } = this.options
    const isRevisable = redaction !== undefined && this.revisableLines.length % 3 === 1
    if (isRevisable) this.revisableLines.push(redaction.position())
    this.format.write(moreKeys === '' ? line : { ...line, keys: line.keys + moreKeys }, extra)
    if (isRevisable) this.revisableLines.push(redaction.position())
  }
}

function isMisfit({ code, severity }: Problem): boolean {
  return severity === 'error' && code.startsWith('game.')
}
