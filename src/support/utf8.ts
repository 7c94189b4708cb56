import { isUtf8 } from 'node:buffer'

/** Below this, a loop over the bytes is quicker than a call into Node. */
const SHORT_TEXT = 64

export function isValidText(bytes: Buffer, start: number, end: number): boolean {
  if (end - start < SHORT_TEXT) {
    while (start < end && bytes[start] < 0x80) start++
    if (start === end) return true
  }
  return isUtf8(bytes.subarray(start, end))
}

/** Text that is not UTF-8, with nothing lost: a stray byte becomes `\xNN`, and a backslash becomes two. */
export function escapeStrayBytes(bytes: Buffer): string {
  const sequences = /\\|[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g
  return bytes.toString('latin1').replace(sequences, (sequence) => {
    if (sequence === '\\') return '\\\\'
    const encoded = Buffer.from(sequence, 'latin1')
    return isUtf8(encoded) ? encoded.toString() : encoded.toString('hex').replace(/../g, '\\x$&')
  })
}

/** Undoes `escapeStrayBytes`. */
export function unescapeStrayBytes(text: string): Buffer {
  const unescaped = Buffer.from(text)
    .toString('latin1')
    .replace(/\\(?:x([89a-f][\da-f])|\\)/g, (_, hex?: string) => (hex ? String.fromCharCode(parseInt(hex, 16)) : '\\'))
  return Buffer.from(unescaped, 'latin1')
}

/** The bytes of a text that may be the result of `escapeStrayBytes`. */
export function restoreStrayBytes(text: string): Buffer {
  const bytes = text.includes('\\x') ? unescapeStrayBytes(text) : null
  return bytes !== null && !isUtf8(bytes) && escapeStrayBytes(bytes) === text ? bytes : Buffer.from(text)
}
