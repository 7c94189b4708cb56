import type { Connection, SideView } from '../model/connection.ts'
import type { Transport, Channel } from '../model/json.ts'
import { Cursor } from '../model/cursor.ts'
import { originWithin, type Origin } from '../model/origin.ts'
import {
  COMMON_PROBLEMS,
  Fault,
  problem,
  ProblemLog,
  type FaultKinds,
  type Problem,
  type ProblemKind,
} from '../model/problem.ts'
import type { GameHeader, HiddenText, LayerRecord, RecordContext, RecordListener, RecordType } from '../model/record.ts'
import { Tape } from '../model/tape.ts'
import { LIMITS } from '../support/limits.ts'
import { cut } from '../support/text.ts'
import type { Field, Fields } from '../model/field.ts'
import type { PacketNotes } from '../model/log-entry.ts'
import { maskedBytes } from '../credentials/masked-bytes.ts'
import { maskedView, withDigests, withoutTokens } from '../credentials/masked-fields.ts'
import type { Endpoint } from '../model/address.ts'
import type { MemoryBudget } from '../support/memory-budget.ts'
import type { BatchReceiver } from '../model/handover.ts'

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

const NO_PROBLEMS: readonly Problem[] = []
const NO_PASSWORDS: readonly HiddenText[] = []
const LONGEST_PATH = 200

/** A record as its layer fills it. Listeners see the same object as a LayerRecord. */
export class RecordBuilder implements LayerRecord {
  /** Assigned when the record is emitted, unless the layer below has reserved a number. */
  number = 0
  channel: Channel | null = null
  header: GameHeader | null = null
  notes: PacketNotes | undefined = undefined
  passwords = NO_PASSWORDS
  context: RecordContext | null = null
  length: number
  private spannedFrames: readonly number[] | null = null
  private found: Problem[] | null = null
  /** Holds the fields, once they are read. */
  private cursor: Cursor | null = null
  /** Holds the content, once someone has asked for it. */
  private contentCursor: Cursor | null = null
  private hasCounts = false
  private isExact = false
  /** Other records with the same bytes have the same Fields object. */
  isShared = false
  private masked: Fields | null = null
  private pendingAction: ((record: RecordBuilder) => void) | null = null
  private pendingDecode: ((record: RecordBuilder) => void) | null = null

  /** `missing` is how many more bytes there were on the wire. Running out of bytes is then no error. */
  constructor(
    private readonly recorder: Recorder,
    public type: RecordType,
    readonly origin: Origin,
    public side: SideView | null,
    readonly bytes: Buffer,
    private readonly missing: number,
  ) {
    this.length = bytes.length + missing
  }

  get parent(): number | null {
    return this.origin.parent
  }

  get frames(): readonly number[] {
    return this.spannedFrames ?? [this.origin.stamp.number]
  }

  set frames(frames: readonly number[]) {
    this.spannedFrames = frames
  }

  /** Fills the fields, from the first byte. A Fault becomes a problem, and the result is then false. */
  read(kinds: FaultKinds, reader: (cursor: Cursor, record: RecordBuilder) => void): boolean {
    const cursor = (this.cursor ??= this.recorder.borrowCursor())
    cursor.reset(this.bytes, this.missing, this)
    this.isExact = false
    try {
      reader(cursor, this)
      this.isExact = cursor.left === 0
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

  /** Detaches the fields, with a copy of the bytes, so that later records with equal bytes can reuse them. */
  shareFields(): Cursor {
    const cursor = this.cursor as Cursor
    cursor.bytes = cursor.tape.source = Buffer.from(this.bytes)
    this.isShared = true
    return cursor
  }

  /** Uses fields from `shareFields` instead of reading. */
  useFields(cursor: Cursor): void {
    this.cursor = cursor
    this.isShared = this.isExact = true
  }

  /** Defers `decode`, which calls `read` and `report`, until someone asks for the fields or the problems. */
  defer(decode: (record: RecordBuilder) => void): void {
    this.pendingDecode = decode
  }

  /** Calls `action` now if the fields are decoded, and otherwise when they are. A later action replaces a waiting one. */
  afterDecoding(action: (record: RecordBuilder) => void): void {
    if (this.pendingDecode === null) action(this)
    else this.pendingAction = action
  }

  /** Adds a value that comes from the connection's state, not from the bytes. Does nothing if the record has no fields. */
  annotate(field: Field, value: number | string): void {
    this.cursor?.tape.append(field, this.cursor.offset, value)
  }

  /** Discards the fields, and every problem but the first `keptProblems`. */
  discard(keptProblems: number = 0): void {
    this.returnCursor()
    this.found?.splice(keptProblems)
  }

  addProblem(found: Problem): void {
    this.recorder.problems.add(found, this.origin.stamp.number)
    const problems = (this.found ??= [])
    if (problems.length < LIMITS.problems) problems.push(found)
    else if (problems.length === LIMITS.problems) {
      problems.push(
        problem(COMMON_PROBLEMS.recordLimit, `there are more problems than the limit of ${LIMITS.problems}`),
      )
    }
  }

  report(kind: ProblemKind, message: string, offset?: number, field?: string): void {
    this.addProblem(problem(kind, message, offset, field))
  }

  /** Adds to the message of the latest problem, if that is an error. `hint` is called only in that case. */
  explainError(hint: (error: Problem) => string | null): void {
    const last = this.found?.at(-1)
    const text = last?.severity === 'error' ? hint(last) : null
    if (last !== undefined && text !== null) this.found?.splice(-1, 1, { ...last, message: `${last.message}; ${text}` })
  }

  /** Reports on the field of this name in the group being read. The message is its path and then `predicate`. */
  reportAt(kind: ProblemKind, name: string, offset: number, predicate: string): void {
    const whole = this.cursor?.tape.pathTo(name) ?? name
    const path = this.recorder.reveal ? whole : withoutTokens(whole)
    const shown = cut(path, LONGEST_PATH)
    this.report(kind, `${this.type.name}${shown && '.'}${shown} ${predicate} (byte ${offset})`, offset, path)
  }

  strayBytes(field: Field, offset: number): void {
    if (this.found?.some(({ code }) => code === COMMON_PROBLEMS.strayBytes.code)) return
    this.reportAt(COMMON_PROBLEMS.strayBytes, field.name, offset, 'is not UTF-8: stray bytes are shown as \\xNN')
  }

  /** Hands the record to the listener, which invalidates its fields. Returns the origin of its payload. */
  emit(): Origin {
    this.number ||= this.recorder.nextNumber()
    this.recorder.listener(this)
    this.returnCursor()
    return originWithin(this.origin, this.number)
  }

  fields(): Fields | null {
    this.decode()
    if (this.cursor === null) return null
    const { tape } = this.cursor
    // Credentials that were blanked in a packet log cannot be revealed.
    if (this.recorder.reveal && !this.notes?.isBlanked) return tape
    this.masked ??= withDigests(
      maskedView(tape, this.type.credentialRisk, this.isExact, this.passwords),
      this.notes?.digests,
    )
    return this.masked
  }

  shownBytes(): Buffer {
    return this.recorder.reveal ? this.bytes : maskedBytes(this)
  }

  unmasked(): Fields | null {
    this.decode()
    return this.cursor?.tape ?? null
  }

  content(withCounts: boolean = false): Fields | null {
    if (this.type.content === null) return null
    const fields = this.fields()
    // Content comes from the fields' bytes, so it would give away what is masked in them.
    if (fields === null || fields !== this.unmasked() || !this.context?.hasContent) return null
    if (this.contentCursor !== null && (this.hasCounts || !withCounts)) return this.contentCursor.tape
    const cursor = (this.contentCursor ??= this.recorder.borrowCursor())
    this.hasCounts = withCounts
    cursor.reset(this.bytes)
    try {
      this.context.writeContent(cursor, this, fields, withCounts)
    } catch (fault) {
      if (!(fault instanceof Fault)) throw fault
      this.report(COMMON_PROBLEMS.recordLimit, `its content ${fault.message}`)
    }
    cursor.tape.closeAll(0)
    return cursor.tape
  }

  problems(): readonly Problem[] {
    this.decode()
    return this.found ?? NO_PROBLEMS
  }

  /** The problems found so far, without running a deferred decode. */
  problemsSoFar(): readonly Problem[] {
    return this.found ?? NO_PROBLEMS
  }

  bytesRead(): number {
    this.decode()
    return this.cursor?.offset ?? 0
  }

  keep(): LayerRecord {
    // A game packet can be decoded later from a copy of its bytes. Any other record must be decoded now.
    if (this.header === null) this.decode()
    const bytes = Buffer.from(this.bytes)
    const origin = originWithin(this.origin, this.parent)
    const found = this.found && [...this.found]
    const cursor =
      this.cursor && Object.assign(new Cursor(this.cursor.tape.copy(bytes)), { offset: this.cursor.offset })
    const kept = new RecordBuilder(this.recorder, this.type, origin, this.side, bytes, this.missing)
    const own = {
      origin,
      bytes,
      found,
      cursor,
      contentCursor: null,
      masked: null,
      isShared: false,
      original: undefined,
    }
    return Object.assign(kept, this, own)
  }

  /** Runs a deferred decode now. */
  decode(): void {
    const decode = this.pendingDecode
    if (decode === null) return
    this.pendingDecode = null
    decode(this)
    this.pendingAction?.(this)
  }

  private returnCursor(): void {
    if (this.cursor !== null && !this.isShared) this.recorder.returnCursor(this.cursor)
    if (this.contentCursor !== null) this.recorder.returnCursor(this.contentCursor)
    this.cursor = this.contentCursor = this.masked = this.pendingDecode = null
  }
}

/** The services that the RakNet and NetherNet dissectors share. */
export interface TransportContext {
  readonly recorder: Recorder
  readonly held: MemoryBudget
  /** Gives the connection the next number. */
  connect(transport: Transport, first: Endpoint, second: Endpoint): Connection
  /** `fromStart` says that the capture holds the connection's opening, so its first batch is the game's first. */
  receiverFor(connection: Connection, fromStart: boolean): BatchReceiver
}
