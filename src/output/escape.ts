import { unicodeEscape } from '../support/text.ts'

/** Controls, line breaks, and the marks that reorder text. A terminal acts on them instead of showing them. */
const UNSAFE = /[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu
/** Nearly all text is this, and testing for it is several times quicker than a replacement that finds nothing. */
const PRINTABLE_ASCII = /^[ -~]*$/
const NAMED: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' }

/** Text from a capture, safe for one line of a terminal. The escapes are also JSON's. */
export function escapeControls(text: string): string {
  if (PRINTABLE_ASCII.test(text)) return text
  return text.replace(UNSAFE, (unsafe) => NAMED[unsafe] ?? unicodeEscape(unsafe))
}

/** JSON that can be printed to a terminal: `JSON.stringify` leaves DEL, C1 controls and direction marks as they are. */
export function safeJson(value: unknown): string {
  return escapeControls(JSON.stringify(value))
}
