// The file of -w. It is private, and has its name only once it is complete.
import { randomBytes } from 'node:crypto'
import {
  closeSync,
  fstatSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
  type Stats,
} from 'node:fs'
import { constants, gunzipSync, gzipSync } from 'node:zlib'
import { ByteSpool } from '../input/files/byte-spool.ts'
import { fileTrouble } from '../input/files/file-trouble.ts'
import { ByteWriter } from '../output/byte-writer.ts'
import { LogWriter } from '../output/log/log-writer.ts'
import { ndjsonFormat } from '../output/log/ndjson-format.ts'
import { pcapngFormat } from '../output/log/pcapng-format.ts'
import { kindOf } from '../protocols/registry.ts'
import { Trouble } from '../support/trouble.ts'

const OWNER_ONLY = 0o600
const ENDING = /\.(ndjson|jsonl|pcapng)(\.gz)?$/i
/** The first line of a written log begins so, within its first bytes in either format. */
const FIRST_LINE = /\{"log":\d+,"sequence":1,/
const HEAD_BYTES = 8192

export class LogFile {
  readonly writer: LogWriter
  private readonly draft: string
  private descriptor: number
  private readonly isGzip: boolean
  /** The length of each write to the draft. */
  private readonly writes: number[] = []
  private readonly out: ByteWriter
  /** A full disk is kept for `finish` to report, since the reading would take it for the input's fault. */
  private failure: unknown = null

  /**
   * `sources` are the paths that the run reads. `selection` says why not every packet will be written, if so.
   * `isRedacted` is false for records that are revealed or anonymized.
   */
  constructor(
    readonly path: string,
    sources: readonly string[],
    selection: string | null,
    isRedacted: boolean,
  ) {
    const [, format, gzip] = ENDING.exec(path) ?? []
    if (format === undefined)
      throw new Trouble(`-w takes a name that ends in .ndjson, .ndjson.gz or .pcapng; not "${path}"`)
    this.draft = `${path}.${randomBytes(4).toString('hex')}.part`
    this.descriptor = this.guarded(() => {
      refuseTarget(statSync(path, { throwIfNoEntry: false }), sources)
      return openSync(this.draft, 'wx+', OWNER_ONLY)
    })
    // A gzip file may be any number of members, so nothing needs to wait for zlib.
    this.isGzip = gzip !== undefined
    this.out = new ByteWriter((bytes) => this.store(gzip ? gzipSync(bytes) : bytes))
    const lines = format.toLowerCase() === 'pcapng' ? pcapngFormat(this.out) : ndjsonFormat(this.out)
    const redaction = isRedacted ? { store: new ByteSpool(), position: () => this.out.position } : undefined
    this.writer = new LogWriter(lines, { selection, kindOf, redaction })
  }

  /** `incomplete` is as for `LogWriter.end`. */
  finish(incomplete: string | null): void {
    this.writer.end(incomplete)
    this.out.flush()
    this.guarded(() => {
      if (this.failure === null) this.revise()
      if (this.failure !== null) throw this.failure
      renameSync(this.draft, this.path)
    })
  }

  /** A file that -w wrote can be made again. Any other may be the only recording of a session. */
  refuseToReplaceOriginal(): void {
    this.guarded(() => {
      if (statSync(this.path, { throwIfNoEntry: false })?.size && !FIRST_LINE.test(headOf(this.path)))
        throw new Trouble('it exists, and is no copy that -w made: remove it, or give -w another name')
    })
  }

  /** Always call it. It removes the draft, unless `finish` has renamed that. */
  close(): void {
    closeSync(this.descriptor)
    rmSync(this.draft, { force: true })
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

function headOf(path: string): string {
  const descriptor = openSync(path, 'r')
  try {
    const buffer = Buffer.alloc(HEAD_BYTES)
    const head = buffer.subarray(0, readSync(descriptor, buffer))
    return (/\.gz$/i.test(path) ? gunzipSync(head, { finishFlush: constants.Z_SYNC_FLUSH }) : head).toString('latin1')
  } catch {
    return ''
  } finally {
    closeSync(descriptor)
  }
}

function refuseTarget(target: Stats | undefined, sources: readonly string[]): void {
  if (target === undefined) return
  if (!target.isFile()) throw new Trouble('it is not a regular file, and -w would replace it')
  for (const path of sources) {
    const source = path === '-' ? fstatSync(0) : statSync(path, { throwIfNoEntry: false })
    if (source?.ino === target.ino && source.dev === target.dev)
      throw new Trouble('it is an input of this run: give -w another name')
  }
}
