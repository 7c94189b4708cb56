// `inflateRawSync` sets up a stream, a zlib context and a buffer for every call, which takes longer than inflating most
// batches does, and its buffers keep the garbage collector busy. Node documents no way to use them again, so this calls
// the handle beneath the stream, as pngjs and minizlib do.
import { constants, createInflate, createInflateRaw } from 'node:zlib'
import { count } from '../../support/text.ts'
import { memoised } from '../../support/memoised.ts'
import { NO_BYTES } from '../../support/bytes.ts'

export type Expanded = Buffer | 'too large' | { readonly fault: string }

type DeflateFormat = 'deflate' | 'zlib'

interface ZlibStream {
  /** After a write: the room left in the output, and the bytes left of the input. */
  readonly _writeState: Uint32Array
  readonly _handle: {
    onerror(message: string): void
    reset(): void
    writeSync(flush: number, input: Buffer, at: number, bytes: number, output: Buffer, to: number, room: number): void
  }
}

/** A stream that was flushed, not finished, ends with this empty block. */
const SYNC_FLUSH_MARK = 0x0000ffff
const FIRST_BYTES = 1024
/** A buffer that has grown beyond this is not used again. */
const KEPT_BYTES = 4 * 1024 * 1024

const streamFor = memoised(2, (format: DeflateFormat) => {
  const stream = (format === 'zlib' ? createInflate() : createInflateRaw()) as unknown as ZlibStream
  const context = { handle: stream._handle, left: stream._writeState, fault: null as string | null }
  context.handle.onerror = (message) => (context.fault = message)
  return context
})

export class BatchInflater {
  private output: Buffer = NO_BYTES

  /** The data must be used to its last byte. The result is borrowed until the next call. */
  inflate(data: Buffer, format: DeflateFormat, most: number): Expanded {
    const stream = streamFor(format)
    const { handle, left } = stream
    const isFlushed = data.length > 4 && data.readUInt32BE(data.length - 4) === SYNC_FLUSH_MARK
    const flush = isFlushed ? constants.Z_SYNC_FLUSH : constants.Z_FINISH
    handle.reset()
    stream.fault = null
    if (this.output.length > KEPT_BYTES) this.detachBuffer()
    for (let unread = data.length, length = 0; ;) {
      if (length === this.output.length) this.grow(most + 1)
      const room = Math.min(this.output.length, most + 1) - length
      handle.writeSync(flush, data, data.length - unread, unread, this.output, length, room)
      if (stream.fault !== null) return { fault: stream.fault }
      length += room - left[0]
      unread = left[1]
      if (length > most) return 'too large'
      if (left[0] === 0) continue
      return unread === 0 ? this.output.subarray(0, length) : { fault: `it has ${count(unread, 'byte')} after its end` }
    }
  }

  /** Keeps the last result valid, by using a new buffer for the next call. */
  detachBuffer(): void {
    this.output = NO_BYTES
  }

  private grow(most: number): void {
    const larger = Buffer.allocUnsafe(Math.min(4 * this.output.length || FIRST_BYTES, most))
    larger.set(this.output)
    this.output = larger
  }
}
