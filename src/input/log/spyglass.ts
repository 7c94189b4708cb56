// spyglass's traffic.bin, which is written inside the real client. All integers are little-endian.
import type { LoggedRoute } from '../../model/log-entry.ts'
import { LIMITS } from '../../support/limits.ts'
import { Trouble } from '../../support/trouble.ts'
import type { CaptureListener, Format } from '../capture/format.ts'
import { EntryFeed, headerBytes, timeOfMilliseconds } from './entry-feed.ts'

const MAGIC = 'SPYG'
/** The magic and a u32 version. */
const FILE_HEADER = 8
/** Sequence (8), milliseconds since its start (8), thread (4), id (2), 1 if sent (1), 1 if failed (1), length (4). */
const RECORD_HEADER = 28
const HIGHEST_ID = 0x3ff
/** Threads write their records a little out of order. A clock that goes back further is that of a new run. */
const DISORDER_MS = 1000

export function openSpyglass(start: Buffer, listener: CaptureListener): Format | null {
  return start.toString('latin1', 0, 4) === MAGIC ? new Spyglass(new EntryFeed(listener)) : null
}

class Spyglass implements Format {
  needed = FILE_HEADER
  private hasHeader = false
  private lastSequence = 0
  private lastMilliseconds = 0
  /** spyglass appends each run to the same file. A run's times continue from the end of the previous run. */
  private runStart = 0

  constructor(private readonly feed: EntryFeed) {}

  read(bytes: Buffer, offset: number): number {
    let at = 0
    while (bytes.length - at >= this.needed) {
      at += this.hasHeader ? this.readRecord(bytes.subarray(at), offset + at) : this.readHeader(bytes)
    }
    return at
  }

  end(left: number, offset: number): void {
    if (left > 0) throw this.feed.counter.inFrame(offset, `is cut short: the file ends after ${left} of its bytes`)
  }

  private readHeader(bytes: Buffer): number {
    const version = bytes.readUInt32LE(4)
    if (version !== 1) throw new Trouble(`this is a spyglass file of version ${version}, and only version 1 is read`)
    this.hasHeader = true
    this.needed = RECORD_HEADER
    return FILE_HEADER
  }

  /** Returns the bytes used, or 0 if the record is not complete yet. */
  private readRecord(bytes: Buffer, offset: number): number {
    const { feed } = this
    const [id, isSent, hasFailed, length] = [bytes.readUInt16LE(20), bytes[22], bytes[23], bytes.readUInt32LE(24)]
    if (id > HIGHEST_ID || isSent > 1 || hasFailed > 1 || length > LIMITS.batchBytes) {
      throw feed.counter.inFrame(offset, 'is damaged: it does not start as a record of spyglass does')
    }
    const end = (this.needed = RECORD_HEADER + length)
    if (bytes.length < end) return 0
    this.needed = RECORD_HEADER

    const [sequence, milliseconds] = [Number(bytes.readBigUInt64LE(0)), Number(bytes.readBigUInt64LE(8))]
    const isNewRun = milliseconds < this.lastMilliseconds - DISORDER_MS || (sequence <= 1 && this.lastSequence > 1)
    if (isNewRun) {
      this.runStart += this.lastMilliseconds
      feed.remark({ kind: 'restart' })
    }
    this.lastSequence = sequence
    this.lastMilliseconds = milliseconds

    const route: LoggedRoute = { connection: MAGIC, direction: isSent ? 'c2s' : 's2c', isSelective: true }
    const notes = { lacksBody: isSent === 1 && length === 0, wasRejected: hasFailed === 1 }
    const packet = Buffer.concat([headerBytes(id), bytes.subarray(RECORD_HEADER, end)])
    feed.add({ kind: 'packet', route, notes }, timeOfMilliseconds(this.runStart + milliseconds), packet)
    return end
  }
}
