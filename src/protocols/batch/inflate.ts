import { constants, inflateRawSync, inflateSync, type Zlib } from 'node:zlib'
import { count } from '../../support/count.ts'

export type Expanded = Buffer | 'too large' | { readonly fault: string }

/** A stream that was flushed, not finished, ends with this empty block. */
const SYNC_FLUSH_MARK = 0x0000ffff

/** The data must be used to its last byte. */
export function inflate(data: Buffer, compression: 'deflate' | 'zlib', most: number): Expanded {
  if (compression === 'zlib' && !hasZlibHeader(data)) return { fault: 'incorrect header check' }
  const isFlushed = data.length >= 4 && data.readUInt32BE(data.length - 4) === SYNC_FLUSH_MARK
  const options = {
    info: true,
    maxOutputLength: most,
    finishFlush: isFlushed ? constants.Z_SYNC_FLUSH : constants.Z_FINISH,
    // The default of 16 KB is allocated anew for each call. Small sizes come from Node's pool.
    chunkSize: Math.min(256 + data.length * 7, 1 << 20),
  }
  // Node formats the stack of zlib's error at once, which costs several times as much as the attempt.
  const { stackTraceLimit } = Error
  Error.stackTraceLimit = 0
  try {
    const inflater = compression === 'zlib' ? inflateSync : inflateRawSync
    const { buffer, engine } = inflater(data, options) as unknown as { buffer: Buffer; engine: Zlib }
    const spare = data.length - engine.bytesWritten
    return spare === 0 ? buffer : { fault: `it has ${count(spare, 'byte')} after its end` }
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException
    if (code === 'ERR_BUFFER_TOO_LARGE') return 'too large'
    if (!code?.startsWith('Z_')) throw error
    return { fault: message }
  } finally {
    Error.stackTraceLimit = stackTraceLimit
  }
}

/** RFC 1950, 2.2: the method is 8, and the two bytes are a multiple of 31. */
function hasZlibHeader(data: Buffer): boolean {
  return (data[0] & 0x0f) === 8 && ((data[0] << 8) | data[1]) % 31 === 0
}
