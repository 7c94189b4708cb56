import { constants, inflateRawSync, inflateSync, type Zlib } from 'node:zlib'
import { count } from '../../support/count.ts'
import { withoutStacks } from '../../support/without-stacks.ts'

export type Expanded = Buffer | 'too large' | { readonly fault: string }

/** A stream that was flushed, not finished, ends with this empty block. */
const SYNC_FLUSH_MARK = 0x0000ffff

/** The data must be used to its last byte. */
export function inflate(data: Buffer, compression: 'deflate' | 'zlib', most: number): Expanded {
  if (compression === 'zlib' && !hasZlibHeader(data)) return { fault: 'incorrect header check' }
  const fault = compression === 'deflate' ? storedBlockFault(data) : null
  if (fault !== null) return { fault }
  const isFlushed = data.length >= 4 && data.readUInt32BE(data.length - 4) === SYNC_FLUSH_MARK
  const options = {
    info: true,
    maxOutputLength: most,
    finishFlush: isFlushed ? constants.Z_SYNC_FLUSH : constants.Z_FINISH,
    // The default of 16 KB is allocated anew for each call. Small sizes come from Node's pool.
    chunkSize: Math.min(256 + data.length * 7, 1 << 20),
  }
  try {
    const inflater = compression === 'zlib' ? inflateSync : inflateRawSync
    const { buffer, engine } = withoutStacks(() => inflater(data, options)) as unknown as {
      buffer: Buffer
      engine: Zlib
    }
    const spare = data.length - engine.bytesWritten
    return spare === 0 ? buffer : { fault: `it has ${count(spare, 'byte')} after its end` }
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException
    if (code === 'ERR_BUFFER_TOO_LARGE') return 'too large'
    if (!code?.startsWith('Z_')) throw error
    return { fault: message }
  }
}

/**
 * What zlib would say of a first block that is stored, and has no sound header (RFC 1951, 3.2.4). Each broken batch
 * with the marker 0 is also tried as such a block, and zlib takes 25 µs to refuse anything.
 */
function storedBlockFault(data: Buffer): string | null {
  if ((data[0] & 6) !== 0) return null
  if (data.length < 5) return 'unexpected end of file'
  return data.readUInt16LE(1) + data.readUInt16LE(3) === 0xffff ? null : 'invalid stored block lengths'
}

/** RFC 1950, 2.2: the method is 8, and the two bytes are a multiple of 31. */
function hasZlibHeader(data: Buffer): boolean {
  return (data[0] & 0x0f) === 8 && ((data[0] << 8) | data[1]) % 31 === 0
}
