import { stripVTControlCharacters } from 'node:util'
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
const DATE_OR_CLOCK = /\b\d{4}-\d\d-\d\d|(?<![\da-f]:)\d\d:\d\d:\d\d(?!:[\da-f])/gi
const SPACED_HEX = /(?<![\w.:-])(?:0x)?[\da-f]{2}(?:(?:, ?|[ :-])(?:0x)?[\da-f]{2}(?![\w=+/]|\.\w))+/gi
/** Hex that cannot be a word or a decimal, and base64 that cannot be a name. They avoid `{n,}`, which overflows V8's stack. */
const SURELY_HEX =
  /^(?:(?:0x[\da-f]|0)[\da-f]{3}[\da-f]*|(?=.*\d)(?=.*[a-f])(?:(?:[\da-f]{2}){3,7}|[\da-f]{16}[\da-f]*))$/i
const SURELY_BASE64 = /^(?:[A-Za-z\d+/]+==?|(?=.*(?:AA|\d.*\d))(?=.*[A-Z])[A-Za-z\d+/]{24}[A-Za-z\d+/]*)$/
const WORDS_OF_A_NAME = /^(?:[A-Z]?[a-z]{2,})+\d*$/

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
      ? (fromDecimal(list ?? text, list !== undefined) ??
        fromHex(text) ??
        fromHex(list ?? '?') ??
        fromBase64(text) ??
        fromLogLine(text))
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

/** Java's bytes are signed. Hex always has two digits, so a number with one or three digits means a decimal list. */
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

/** Finds the bytes among other words: the longest word that must be hex or base64, or the last word after a colon. */
function fromLogLine(text: string): Buffer | null {
  if (/\bdirection: ?(?:c2s|s2c)\b.*\bbody:/.test(text)) {
    throw new Trouble('that is a line of a packet log, whose body has no header: pipe it into "bedshark -"')
  }
  const line = stripVTControlCharacters(text)
    .replace(DATE_OR_CLOCK, '_')
    .replace(SPACED_HEX, (run) => (/^\d\d\D+\d\d$/.test(run) ? run : `0x${run.replace(/0x|[^\da-f]/gi, '')}`))
  const words = line.split(/[\s,;:()[\]{}<>]+|=(?=[\w+/])|\.(?!\w)/)
  const isBase64 = (word: string): boolean => word.length % 4 === 0 && SURELY_BASE64.test(word)
  const sure = words.filter((word) => SURELY_HEX.test(word) || isBase64(word))
  const last = /[:=]\s*((?:[\da-f]{2})+|(?:[A-Za-z\d+/]{4})+)$/i.exec(line.slice(-1024))?.[1]
  const word = sure.sort((a, b) => a.length - b.length).at(-1) ?? (WORDS_OF_A_NAME.test(last ?? '') ? null : last)
  return word ? (fromHex(word) ?? fromBase64(word)) : null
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
