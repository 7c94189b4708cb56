// The file that -w writes. It has mode 600, and gets its name only when it is complete.
import { randomBytes } from 'node:crypto'
import { closeSync, fstatSync, openSync, readSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { gunzipSync, gzipSync } from 'node:zlib'
import { JoinAttempts, unexplainedJoins } from '../analysis/check/join-attempts.ts'
import { whyIncomplete, type Outcome } from '../api/run.ts'
import type { ReadingOptions } from '../input/files/capture-reading.ts'
import type { LayerRecord } from '../model/record.ts'
import { count } from '../support/text.ts'
import { ByteSpool } from '../input/files/byte-spool.ts'
import { fileTrouble } from '../input/files/file-trouble.ts'
import { ByteWriter } from '../output/byte-writer.ts'
import { LogWriter, ndjsonFormat } from '../output/log/log-writer.ts'
import { PcapngFormat } from '../output/log/pcapng-format.ts'
import { kindOf, PROBLEM_KINDS } from '../protocols/registry.ts'
import { Trouble } from '../support/trouble.ts'

const OWNER_ONLY = 0o600
/** The default level takes three times as long, for a file that is a fifth smaller. */
const GZIP_LEVEL = 3
const ENDING = /\.(ndjson|jsonl|pcapng)(\.gz)?$/i
/** Reading the log finds these problems again. */
const SHOWN_BY_PACKETS = /^(game|payload)\./

export interface LogFileOptions {
  /** The paths that the run reads. They are never replaced. */
  readonly sources: readonly string[]
  readonly reading: ReadingOptions
  readonly isFiltered: boolean
  readonly mayReplace: boolean
  /** The records below the game layer have only their problems. */
  readonly isThreaded?: boolean
}

export class LogFile {
  readonly writer: LogWriter
  private readonly attempts = new JoinAttempts(PROBLEM_KINDS)
  private readonly draft: string
  private descriptor: number
  private readonly isGzip: boolean
  /** The length of each write to the draft. */
  private readonly writes: number[] = []
  private readonly out: ByteWriter
  /** A write error waits for `finish`, since the run would report it as a fault of the input. */
  private failure: unknown = null

  constructor(
    readonly path: string,
    private readonly options: LogFileOptions,
  ) {
    const { reading, isFiltered } = options
    const [, format, gzip] = ENDING.exec(path) ?? []
    if (format === undefined)
      throw new Trouble(`-w takes a name that ends in .ndjson or .pcapng, with or without .gz; not "${path}"`)
    this.draft = `${path}.${randomBytes(4).toString('hex')}.part`
    this.descriptor = this.guarded(() => {
      refuseTarget(path, options)
      return openSync(this.draft, 'wx+', OWNER_ONLY)
    })
    // A gzip file may be any number of members, so nothing needs to wait for zlib.
    this.isGzip = gzip !== undefined
    this.out = new ByteWriter((bytes) => this.store(gzip ? gzipSync(bytes, { level: GZIP_LEVEL }) : bytes))
    const lines = format.toLowerCase() === 'pcapng' ? new PcapngFormat(this.out) : ndjsonFormat(this.out)
    const isRedacted = !reading.reveal && !reading.anonymize
    const redaction = isRedacted ? { store: new ByteSpool(), position: () => this.out.position } : undefined
    this.writer = new LogWriter(lines, { isFiltered, kindOf, redaction })
  }

  add(record: LayerRecord, isSelected: boolean): void {
    this.writer.add(record, isSelected)
    if (isSelected && !this.options.isThreaded) this.attempts.record(record)
  }

  /** Gives the file its name, and returns a sentence on what it holds. `outcome` is null if the input has not ended. */
  finish(outcome: Outcome | null): string {
    const { writer } = this
    writer.end(outcome === null ? 'it was written before the input had ended' : this.storeFindings(outcome))
    this.out.flush()
    this.guarded(() => {
      if (this.failure === null) this.revise()
      if (this.failure !== null) throw this.failure
      // Another program may have made the file during the run. Live input cannot be read again, so both are kept.
      if (this.options.mayReplace || !holdsData(this.path)) return renameSync(this.draft, this.path)
      const otherPath = this.draft.replace(/\.part$/, ENDING.exec(this.path)?.[0] ?? '')
      renameSync(this.draft, otherPath)
      throw new Trouble(`another program made it during the run, so the packets are in ${otherPath}`)
    })
    const { packets, gaps, problems, missingBodies } = writer
    const parts = [count(packets, 'game packet'), gaps && count(gaps, 'gap'), problems && count(problems, 'problem')]
    const leftOut = missingBodies === 0 ? '' : `; left out ${count(missingBodies, 'packet body', 'packet bodies')}`
    return `wrote ${parts.filter(Boolean).join(' and ')} to ${this.path}${leftOut}`
  }

  /** Must always be called. Removes the draft, unless `finish` has renamed it. */
  close(): void {
    closeSync(this.descriptor)
    rmSync(this.draft, { force: true })
  }

  /** Stores the findings that no record carried, and returns why game packets may be missing from the log, or null. */
  private storeFindings(outcome: Outcome): string | null {
    const { writer, options } = this
    const unseen = outcome.problems.filter(({ code }) => !SHOWN_BY_PACKETS.test(code) && !writer.seenCodes.has(code))
    const incomplete = whyIncomplete({ ...outcome, problems: unseen }, options.reading)
    if (incomplete === null && writer.gaps === 0 && writer.hasWholeConnections) {
      const failedJoins = options.isThreaded ? outcome.failedJoins : this.attempts.failures()
      const [failedJoin] = unexplainedJoins(failedJoins, writer.faultyConnections)
      if (failedJoin) writer.addProblem(failedJoin.group)
    }
    // These may be of any connection.
    for (const problem of writer.hasAllConnections ? unseen : [])
      if (problem.severity !== 'note' && !kindOf(problem)?.hidesPackets) writer.addProblem(problem)
    return incomplete
  }

  /** If lines must be replaced, copies the draft to a new one that has their revisions. */
  private revise(): void {
    const revisions = this.writer.revisions()
    let revision = revisions.next().value
    if (revision === undefined) return
    const old = this.descriptor
    rmSync(this.draft)
    this.descriptor = openSync(this.draft, 'wx+', OWNER_ONLY)
    let [inFile, start, copied] = [0, 0, 0]
    for (const length of this.writes.splice(0)) {
      const stored = Buffer.allocUnsafe(length)
      inFile += readSync(old, stored, 0, length, inFile)
      const bytes = this.isGzip ? gunzipSync(stored) : stored
      for (; revision !== undefined && revision.start < start + bytes.length; revision = revisions.next().value) {
        this.out.bytes(bytes.subarray(copied - start, revision.start - start))
        revision.write()
        copied = revision.end
      }
      this.out.bytes(bytes.subarray(copied - start))
      start += bytes.length
      copied = Math.max(copied, start)
    }
    this.out.flush()
    closeSync(old)
  }

  private store(bytes: Buffer): void {
    this.writes.push(bytes.length)
    try {
      if (this.failure === null) writeFileSync(this.descriptor, bytes)
    } catch (error) {
      this.failure = error
    }
  }

  private guarded<Result>(action: () => Result): Result {
    try {
      return action()
    } catch (error) {
      throw fileTrouble(this.path, error)
    }
  }
}

function holdsData(path: string): boolean {
  return Boolean(statSync(path, { throwIfNoEntry: false })?.size)
}

/** Windows has file numbers that a double cannot tell apart. */
const EXACT = { bigint: true, throwIfNoEntry: false } as const

function refuseTarget(targetPath: string, { sources, mayReplace }: LogFileOptions): void {
  const target = statSync(targetPath, EXACT)
  if (target === undefined) return
  if (!target.isFile()) throw new Trouble('it is not a regular file, and -w would replace it')
  for (const path of sources) {
    const source = path === '-' ? fstatSync(0, EXACT) : statSync(path, EXACT)
    if (source?.ino === target.ino && source.dev === target.dev)
      throw new Trouble('it is an input of this run: give -w another name')
  }
  if (!mayReplace && target.size > 0) throw new Trouble('it exists: give -w another name, or replace it with --force')
}
