import { Trouble } from '../../support/trouble.ts'

export interface PastedBytes {
  readonly bytes: Buffer
  /** How many more bytes Node left out when it printed the Buffer. */
  readonly missing: number
}

const NODE_BUFFER = /<Buffer((?:\s+[0-9a-f]{2}\b)*)\s*(?:(?:\.\.\.|\u2026)\s*(\d+) more bytes?)?\s*>/i
/** As JavaScript, Java and JSON print bytes. Java's are signed. */
const DECIMAL_ARRAY = /\[\s*(-?\d{1,3}(?:\s*,\s*-?\d{1,3})*)\s*,?\s*\]\s*}?$/
const HEX_SEPARATORS = /[\s,;:[\]{}()-]+|\\x/
const HEX_WORD = /^(?:0x)?([0-9a-f]+)$/i
const BASE64 = /^[\w+/-]+={0,2}$/

/** Reads bytes as people paste them into bug reports. Text that is valid hex is never taken for base64. */
export function parsePasted(pasted: string): PastedBytes {
  const text = pasted.replace(/["'`]/g, '').trim()
  const buffer = NODE_BUFFER.exec(text)
  const bytes = buffer === null ? (fromDecimal(text) ?? fromHex(text) ?? fromBase64(text)) : fromHex(buffer[1])
  if (bytes === null) throw new Trouble('that is neither hex nor base64; --file reads raw bytes')
  return { bytes, missing: Number(buffer?.[2] ?? 0) }
}

function fromDecimal(text: string): Buffer | null {
  const numbers = DECIMAL_ARRAY.exec(text)?.[1].split(',') ?? []
  const isDecimal = numbers.every((number) => /^(0|-?[1-9]\d*)$/.test(number.trim()) && Math.abs(Number(number)) <= 255)
  return numbers.length > 0 && isDecimal ? Buffer.from(numbers.map(Number)) : null
}

function fromHex(text: string): Buffer | null {
  const words = text.split(HEX_SEPARATORS).filter(Boolean)
  let hex = ''
  for (const word of words) {
    const digits = HEX_WORD.exec(word)?.[1]
    if (digits === undefined) return null
    // One digit is a byte only in a list of bytes. Elsewhere a long run may have been broken across lines.
    hex += digits.length === 1 && (word !== digits || text.includes(',')) ? `0${digits}` : digits
  }
  if (hex.length % 2 === 1) throw new Trouble(`the hex has an odd number of digits (${hex.length})`)
  return Buffer.from(hex, 'hex')
}

function fromBase64(text: string): Buffer | null {
  const joined = text.replace(/\s*\n\s*/g, '')
  return BASE64.test(joined) && joined.replace(/=/g, '').length % 4 !== 1 ? Buffer.from(joined, 'base64') : null
}
