import { Trouble } from '../../support/trouble.ts'
import { fromHexDump } from './hex-dump.ts'

export interface PastedBytes {
  readonly bytes: Buffer
  /** How many more bytes Node left out when it printed them. */
  readonly missing: number
}

const PYTHON_BYTES = /(?:^|[\s(=:])b(['"])((?:\\.|(?!\1)[^\\])*)\1\)?[,;]?$/s
const PYTHON_ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', '\n': '' }
const NODE_BUFFER = /<Buffer((?:\s+[0-9a-f]{2}\b)*)\s*(?:(?:\.\.\.|\u2026)\s*(\d+) more bytes?)?\s*>/i
const NODE_MORE_ITEMS = /(?:\.\.\.|\u2026)\s*(\d+) more items?/
/** The innermost brackets at the end, whatever comes before them: `[]byte{…}`, `vec![…]`, `{"data":[…]}`. */
const LAST_BRACKETS = /[[({]([^[\](){}]*)[\])}][\s\])},;]*$/
const DECIMAL = /^(0|-?[1-9]\d{0,2})$/
const HEX_SEPARATORS = /[\s,;:[\]{}()-]+|\\x/
const HEX_WORD = /^(?:0x)?([0-9a-f]+)$/i
const BASE64 = /^[\w+/-]+={0,2}$/

/** Reads bytes as people paste them into bug reports. Text that is valid hex is never taken for base64. */
export function parsePasted(pasted: string): PastedBytes {
  const whole = fromHexDump(pasted) ?? fromPython(pasted.trim())
  if (whole !== null) return { bytes: whole, missing: 0 }
  const text = pasted
    .replace(/["'`]|\(byte\)/g, '')
    .replace(NODE_MORE_ITEMS, '')
    .trim()
  const buffer = NODE_BUFFER.exec(text)
  const list = LAST_BRACKETS.exec(text)?.[1]
  const bytes =
    buffer === null
      ? (fromDecimal(list ?? text, list !== undefined) ?? fromHex(text) ?? fromHex(list ?? '?') ?? fromBase64(text))
      : fromHex(buffer[1])
  if (bytes === null) throw new Trouble('that is neither hex nor base64, nor a list of bytes; --file reads raw bytes')
  return { bytes, missing: Number(buffer?.[2] ?? NODE_MORE_ITEMS.exec(pasted)?.[1] ?? 0) }
}

function fromPython(text: string): Buffer | null {
  const literal = PYTHON_BYTES.exec(text)?.[2]
  const unescape = (_: string, hex: string | undefined, other: string): string =>
    hex === undefined ? (PYTHON_ESCAPES[other] ?? other) : String.fromCharCode(parseInt(hex, 16))
  return literal === undefined ? null : Buffer.from(literal.replace(/\\(?:x([0-9a-f]{2})|(.))/gis, unescape), 'latin1')
}

/** Java's bytes are signed. Hex is padded to two digits, so a number of one digit or three shows a list to be decimal. */
function fromDecimal(text: string, hasBrackets: boolean): Buffer | null {
  const words = text.split(/[\s,;]+/).filter(Boolean)
  if (words.length < (hasBrackets ? 1 : 2) || !words.every((word) => DECIMAL.test(word))) return null
  if (words.every((word) => /^\d\d$/.test(word)) && !(hasBrackets && (text.includes(',') || words.length === 1))) {
    throw new Trouble('these numbers may be hex or decimal: write hex with no spaces, or decimals as [12, 34]')
  }
  const wild = words.find((word) => Number(word) < -128 || Number(word) > 255)
  if (wild !== undefined) throw new Trouble(`${wild} in the list of decimals is not a byte`)
  return Buffer.from(words.map(Number))
}

function fromHex(text: string): Buffer | null {
  const words = text.split(HEX_SEPARATORS).filter(Boolean)
  const isList = text.includes(',') || (words.length > 1 && words.every(({ length }) => length <= 2))
  let hex = ''
  for (const word of words) {
    const digits = HEX_WORD.exec(word)?.[1]
    if (digits === undefined) return null
    // One digit is a byte only in a list of bytes. Elsewhere a long run may have been broken across lines.
    hex += digits.length === 1 && (word !== digits || isList) ? `0${digits}` : digits
  }
  if (hex.length % 2 === 1) throw new Trouble(`the hex has an odd number of digits (${hex.length})`)
  return Buffer.from(hex, 'hex')
}

function fromBase64(text: string): Buffer | null {
  const joined = text.replace(/\s*\n\s*/g, '')
  return BASE64.test(joined) && joined.replace(/=/g, '').length % 4 !== 1 ? Buffer.from(joined, 'base64') : null
}

/** Whether a file's content is bytes written out as text, rather than the bytes themselves. */
export function isPastedText(text: string): boolean {
  if (!/^[\s -~\u00b7\u2026]{4,}$/.test(text)) return false
  try {
    return parsePasted(text).bytes.length > 0
  } catch (error) {
    if (!(error instanceof Trouble)) throw error
    return /^[\s,0-9a-f]+$/i.test(text)
  }
}
