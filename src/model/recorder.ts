import type { SideView } from './connection.ts'
import { Cursor } from './cursor.ts'
import type { Origin } from './origin.ts'
import { ProblemLog } from './problem-log.ts'
import { COMMON_PROBLEMS } from './problem.ts'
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
  begin(type: RecordType, origin: Origin, side: SideView | null, bytes: Buffer, missing: number = 0): RecordBuilder {
    const record = new RecordBuilder(this, type, origin, side, bytes, missing)
    if (missing > 0) {
      record.report(COMMON_PROBLEMS.cut, `the capture holds ${bytes.length} of ${record.length} bytes`, bytes.length)
    }
    return record
  }

  nextNumber(): number {
    return ++this.records
  }

  /** A tape's arrays cost more to make than a packet does to decode, so cursors are pooled. */
  borrowCursor(): Cursor {
    return this.spareCursors.pop() ?? new Cursor(new Tape())
  }

  returnCursor(cursor: Cursor): void {
    this.spareCursors.push(cursor)
  }
}
