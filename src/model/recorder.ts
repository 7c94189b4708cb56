import type { Side } from './connection.ts'
import { Cursor } from './cursor.ts'
import { Fault } from './fault.ts'
import type { Field } from './field.ts'
import { LIMITS } from '../support/limits.ts'
import { NO_BYTES } from '../support/no-bytes.ts'
import { NO_ORIGIN, type Origin } from './origin.ts'
import { COMMON_PROBLEMS, type FaultKinds, type Problem, type ProblemKind } from './problem.ts'
import { cut } from '../support/quote.ts'
import type { Channel } from './record-shape.ts'
import { recordType, type GameHeader, type LiveRecord, type RecordListener, type RecordType } from './record.ts'
import { ROOT, Tape } from './tape.ts'

/** The first time that a kind of problem was met. */
export interface Sighting {
  readonly frame: number
  readonly message: string
}

const NO_PROBLEMS: readonly Problem[] = []
const LONGEST_PATH = 200

/**
 * Builds one record at a time: `begin`, then `read` or `defer` and any `report`, then `emit`.
 * A layer emits its own record before it hands the contents to the next layer, which begins another.
 */
export class Recorder implements LiveRecord {
  type: RecordType = recordType('udp', '', [])
  origin: Origin = NO_ORIGIN
  side: Side | null = null
  channel: Channel | null = null
  header: GameHeader | null = null
  length = 0
  bytes: Buffer = NO_BYTES
  readonly cursor: Cursor
  readonly sightings = new Map<ProblemKind, Sighting>()
  private found: Problem[] | null = null
  private missing = 0
  private hasFields = false
  private deferred: (() => void) | null = null

  constructor(
    private readonly listener: RecordListener,
    reveal: boolean,
  ) {
    this.cursor = new Cursor(new Tape(reveal), (field, offset) => {
      if (this.found?.some(({ code }) => code === COMMON_PROBLEMS.strayBytes.code)) return
      this.reportAt(COMMON_PROBLEMS.strayBytes, field.name, offset, 'is not UTF-8: stray bytes are shown as \\xNN')
    })
  }

  /** `missing` is how many more bytes there were on the wire. Running out of bytes is then no error. */
  begin(type: RecordType, origin: Origin, side: Side | null, bytes: Buffer, missing: number = 0): void {
    this.type = type
    this.origin = origin
    this.side = side
    this.channel = this.header = this.found = this.deferred = null
    this.bytes = bytes
    this.length = bytes.length + missing
    this.missing = missing
    this.hasFields = false
    if (missing > 0) {
      const message = `the capture holds ${bytes.length} of ${this.length} bytes`
      this.report(COMMON_PROBLEMS.cut, message, bytes.length)
    }
  }

  /** Fills the fields, from the first byte. A Fault becomes a problem, keeps what was read, and gives false. */
  read(kinds: FaultKinds, reader: (cursor: Cursor) => void): boolean {
    const { cursor } = this
    cursor.reset(this.bytes, this.missing)
    this.hasFields = true
    try {
      reader(cursor)
      return true
    } catch (fault) {
      if (!(fault instanceof Fault)) throw fault
      const kind = fault.reason === 'limit' ? COMMON_PROBLEMS.recordLimit : kinds[fault.reason]
      const isCut = fault.reason === 'short' && this.missing > 0
      if (!isCut) this.reportAt(kind, fault.name, fault.offset, fault.message)
      cursor.offset = fault.offset
      return false
    } finally {
      cursor.tape.closeAll(cursor.offset)
    }
  }

  /** After `read`: adds a value that comes from the connection's state, not from the record's bytes. */
  annotate(field: Field, value: number | string): void {
    const { tape, offset } = this.cursor
    if (!this.hasFields) return
    if (typeof value === 'string') tape.addText(field, offset, offset, value)
    else tape.add(field, offset, offset, value)
    tape.nexts[ROOT] = tape.rows
  }

  /** Puts off `decode`, which calls `read` and `report`, until a listener asks for fields or problems. */
  defer(decode: () => void): void {
    this.deferred = decode
  }

  /** Takes back the last `read`, with every problem but the first `keptProblems`. The fields are null again. */
  discard(keptProblems: number = 0): void {
    this.hasFields = false
    this.found?.splice(keptProblems)
  }

  report(kind: ProblemKind, message: string, offset?: number, field?: string): void {
    const found = (this.found ??= [])
    this.sight(kind, this.origin.stamp.number, message)
    if (found.length < LIMITS.problems) {
      const { code, severity } = kind
      found.push({ code, severity, message, ...(field && { field }), ...(offset !== undefined && { offset }) })
    } else if (found.length === LIMITS.problems) {
      const { code, severity } = COMMON_PROBLEMS.recordLimit
      found.push({ code, severity, message: `there are more problems than the limit of ${LIMITS.problems}` })
    }
  }

  /** Notes a kind of problem for the run as a whole. Alone, it serves for one that has no record to stand on. */
  sight(kind: ProblemKind, frame: number, message: string): void {
    if (!this.sightings.has(kind)) this.sightings.set(kind, { frame, message })
  }

  /** During `read`: reports on the field of this name in the open group. `predicate` goes on from the field's path. */
  reportAt(kind: ProblemKind, name: string, offset: number, predicate: string): void {
    const path = this.cursor.tape.pathTo(name)
    const shown = cut(path, LONGEST_PATH)
    this.report(kind, `${this.type.name}${shown && '.'}${shown} ${predicate} (byte ${offset})`, offset, path)
  }

  emit(): void {
    this.listener(this)
  }

  fields(): Tape | null {
    this.decodeDeferred()
    return this.hasFields ? this.cursor.tape : null
  }

  problems(): readonly Problem[] {
    this.decodeDeferred()
    return this.found ?? NO_PROBLEMS
  }

  bytesRead(): number {
    this.decodeDeferred()
    return this.hasFields ? this.cursor.offset : 0
  }

  private decodeDeferred(): void {
    const decode = this.deferred
    if (decode === null) return
    this.deferred = null
    decode()
  }
}
