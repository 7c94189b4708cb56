// bedrocktool's .pcap2. All integers are little-endian.
import { createInflateRaw } from 'node:zlib'
import type { LoggedRoute } from '../../model/log-entry.ts'
import { LOG_PROBLEMS } from '../../protocols/log/problems.ts'
import { LIMITS } from '../../support/limits.ts'
import { Trouble } from '../../support/trouble.ts'
import type { CaptureListener, Format } from '../capture/format.ts'
import { Inflater } from '../capture/gunzip.ts'
import { EntryFeed, timeOfMilliseconds } from './entry-feed.ts'
import { decompressS2 } from './s2.ts'

const MAGIC = 'BTCP'
/** The magic, a u32 version, and the u64 length of a zip of resource packs that follows. */
const FILE_HEADER = 16
const [DEFLATED, S2_BLOCKS] = [4, 5]
/** A mark (4), the payload's length (4), 1 if it goes to the server (1), Unix milliseconds (8). */
const RECORD_HEADER = 17
const [START_MARK, END_MARK] = [0xaaaaaaaa, 0xbbbbbbbb]

export function openBedrocktool(start: Buffer, listener: CaptureListener): Format | null {
  return start.toString('latin1', 0, 4) === MAGIC ? new Pcap2(new EntryFeed(listener)) : null
}

class Pcap2 implements Format {
  needed = FILE_HEADER
  private version: number | null = null
  private zipLeft = 0

  constructor(private readonly feed: EntryFeed) {}

  read(bytes: Buffer, offset: number): number {
    let at = 0
    while (bytes.length - at >= this.needed) {
      if (this.version === null) at += this.readHeader(bytes)
      else if (this.zipLeft > 0) at += this.skipZip(bytes.length - at)
      else at += this.readRecord(bytes.subarray(at), offset + at)
    }
    return at
  }

  end(left: number, offset: number): void {
    if (this.version === null || this.zipLeft > 0)
      throw new Trouble('this bedrocktool file ends before its first packet')
    if (left > 0) throw this.feed.counter.inFrame(offset, `is cut short: the file ends after ${left} of its bytes`)
  }

  private readHeader(bytes: Buffer): number {
    this.version = bytes.readUInt32LE(4)
    if (this.version !== DEFLATED && this.version !== S2_BLOCKS) {
      throw new Trouble(`this is a bedrocktool .pcap2 file of version ${this.version}, and only 4 and 5 are read`)
    }
    this.zipLeft = Number(bytes.readBigUInt64LE(8))
    return FILE_HEADER + this.skipZip(0)
  }

  private skipZip(available: number): number {
    const skipped = Math.min(this.zipLeft, available)
    this.zipLeft -= skipped
    this.needed = this.zipLeft > 0 ? 1 : RECORD_HEADER
    return skipped
  }

  /** Returns the bytes used, or 0 if the record is not complete yet. */
  private readRecord(bytes: Buffer, offset: number): number {
    const { feed } = this
    const length = bytes.readUInt32LE(4)
    if (bytes.readUInt32LE(0) !== START_MARK) throw feed.counter.inFrame(offset, 'is damaged: it has no start mark')
    if (length > LIMITS.batchBytes) {
      throw feed.counter.inFrame(offset, `is damaged: it claims ${length} bytes, and the limit is ${LIMITS.batchBytes}`)
    }
    const end = RECORD_HEADER + length
    this.needed = end + 4
    if (bytes.length < this.needed) return 0
    if (bytes.readUInt32LE(end) !== END_MARK) throw feed.counter.inFrame(offset, 'is damaged: it has no end mark')
    this.needed = RECORD_HEADER

    // bedrocktool leaves out the transfer of packs, and adds blobs from its own cache.
    const route: LoggedRoute = { connection: MAGIC, direction: bytes[8] === 0 ? 's2c' : 'c2s', isSelective: true }
    const time = timeOfMilliseconds(Number(bytes.readBigInt64LE(9)))
    const payload = bytes.subarray(RECORD_HEADER, end)
    const most = Math.min(LIMITS.batchBytes, LIMITS.s2Expansion * length)
    const packet = this.version === S2_BLOCKS ? decompressS2(payload, most) : payload
    const message = `the S2 block at byte ${offset} is damaged, or expands past the limit`
    if (packet === null) feed.add({ kind: 'gap', route, code: LOG_PROBLEMS.damaged.code, message }, time)
    else feed.add({ kind: 'packet', route }, time, packet)
    return end + 4
  }
}

/** Unpacks the records of version 4, which are one DEFLATE stream that may be unfinished. Any other input passes. */
export async function* withPcap2Inflated(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let header = Buffer.alloc(0)
  let position = 0
  let inflater: Inflater | null = null
  try {
    for await (const chunk of chunks) {
      if (header.length < FILE_HEADER) header = Buffer.concat([header, chunk.subarray(0, FILE_HEADER - header.length)])
      const plain = Math.max(0, Math.min(chunk.length, deflatedFrom(header) - position))
      position += chunk.length
      if (plain > 0) yield chunk.subarray(0, plain)
      if (plain === chunk.length) continue
      inflater ??= new Inflater('DEFLATE', createInflateRaw())
      yield* inflater.inflate(chunk.subarray(plain))
    }
  } finally {
    inflater?.close()
  }
}

function deflatedFrom(header: Buffer): number {
  const isDeflated =
    header.length === FILE_HEADER && header.toString('latin1', 0, 4) === MAGIC && header.readUInt32LE(4) === DEFLATED
  return isDeflated ? FILE_HEADER + Number(header.readBigUInt64LE(8)) : Infinity
}
