import type { Side } from './connection.ts'
import { Cursor } from './cursor.ts'
import type { Field } from './field.ts'
import type { Channel } from './json.ts'
import type { Origin } from './origin.ts'
import { ProblemLog } from './problem-log.ts'
import { COMMON_PROBLEMS, type FaultKinds, type ProblemKind } from './problem.ts'
import { RecordBuilder } from './record-builder.ts'
import type { RecordListener, RecordType } from './record.ts'
import { Tape } from './tape.ts'

/** Starts the records of one run, numbers them, and passes them to its listener. */
export class Recorder {
  readonly problems = new ProblemLog()
  private records = 0
  private readonly spareCursors: Cursor[] = []

  /** With `reveal`, records do not mask their credentials. */
  constructor(
    readonly listener: RecordListener,
    readonly reveal: boolean = false,
  ) {}

  /** `missing` is how many more bytes there were on the wire, which the capture cut off. */
  begin(type: RecordType, origin: Origin, side: Side | null, bytes: Buffer, missing: number = 0): RecordBuilder {
    const record = (this.current = new RecordBuilder(this, type, origin, side, bytes, missing))
    if (missing > 0) {
      record.report(COMMON_PROBLEMS.cut, `the capture holds ${bytes.length} of ${record.length} bytes`, bytes.length)
    }
    return record
  }

  nextNumber(): number {
    return ++this.records
  }

  /** A tape's arrays cost more to make than a packet does to decode, so records pass them on. */
  borrowCursor(): Cursor {
    return this.spareCursors.pop() ?? new Cursor(new Tape())
  }

  returnCursor(cursor: Cursor): void {
    this.spareCursors.push(cursor)
  }

  // What follows forwards to the latest record, for the transports that do not hold their own yet.
  private current!: RecordBuilder
  get cursor(): Cursor {
    return this.current['cursor'] as Cursor
  }
  get type(): RecordType {
    return this.current.type
  }
  get side(): Side | null {
    return this.current.side
  }
  set side(side: Side | null) {
    this.current.side = side
  }
  set length(length: number) {
    this.current.length = length
  }
  get channel(): Channel | null {
    return this.current.channel
  }
  set channel(channel: Channel | null) {
    this.current.channel = channel
  }
  read(kinds: FaultKinds, reader: (cursor: Cursor) => void): boolean {
    return this.current.read(kinds, reader)
  }
  annotate(field: Field, value: number | string): void {
    this.current.annotate(field, value)
  }
  defer(decode: () => void): void {
    this.current.defer(decode)
  }
  discard(kept?: number): void {
    this.current.discard(kept)
  }
  report(kind: ProblemKind, message: string, offset?: number, field?: string): void {
    this.current.report(kind, message, offset, field)
  }
  reportAt(kind: ProblemKind, name: string, offset: number, predicate: string): void {
    this.current.reportAt(kind, name, offset, predicate)
  }
  emit(): void {
    this.current.emit()
  }
}
