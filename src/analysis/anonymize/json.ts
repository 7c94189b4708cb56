// Anonymizes JSON and tokens as Latin-1 text, without parsing them, so that invalid JSON stays invalid in the same way.
import {
  ENCODED_JSON_CLAIMS,
  HOST_FIELDS,
  IMAGE_CLAIMS,
  JSON_KEYS,
  JSON_TIMES,
  JSON_VALUES,
  NAME_FIELDS,
} from './allowed.ts'
import { stringsIn } from '../../credentials/passwords/forms.ts'
import type { Pseudonyms } from './pseudonyms.ts'

const BARE_WORD = /[^\s{}[\],:"]+/g
const LITERAL = /^(?:true|false|null)$/
const NUMBER = /^-?\d+(?:\.\d+)?(?:e[+-]?\d+)?$/i
const SHORT_NUMBER = /^-?\d{1,6}(?!\d)/
const COLON = /\s*:/y
/** Matches a JSON escape, or a run of characters that may be a token. */
const ENVELOPE_PIECE = /\\.|[^\s{}[\],:"\\]+/gs
const DEEPEST_ENCODING = 2
const LONGEST_ALLOWED_VALUE = 256

/** `isGeometry` says that the numbers describe a skin's shape, and must be replaced too. */
export function anonymizeJson(
  json: string,
  pseudonyms: Pseudonyms,
  isGeometry: boolean = false,
  depth: number = 0,
): string {
  let [result, at, key] = ['', 0, '']
  const between = (text: string): string =>
    text.replace(BARE_WORD, (word) => {
      if (LITERAL.test(word)) return word
      if (!NUMBER.test(word)) return pseudonyms.text(word)
      if (isGeometry) return word.replace(/[1-9]/g, '1')
      return SHORT_NUMBER.test(word) || JSON_TIMES.has(key)
        ? word
        : word.replace(/\d+/, (digits) => pseudonyms.text(digits))
    })
  for (const { start, end } of stringsIn(json)) {
    result += between(json.slice(at, start))
    const text = json.slice(start, (at = end))
    COLON.lastIndex = end + 1
    if (COLON.test(json)) result += JSON_KEYS.has((key = text)) ? text : stringOf(text, pseudonyms)
    else result += valueOf(key, text, pseudonyms, depth)
  }
  return result + between(json.slice(at))
}

function valueOf(key: string, text: string, pseudonyms: Pseudonyms, depth: number): string {
  if (text.length <= LONGEST_ALLOWED_VALUE && JSON_VALUES.get(key)?.test(text))
    return key === 'translate' ? pseudonyms.identifier(text) : text
  if (HOST_FIELDS.has(key)) pseudonyms.learnHost(text)
  if (NAME_FIELDS.has(key)) pseudonyms.learnName(text)
  // White pixels, with as many base64 digits as before. Some encoders escape a slash, and the backslash does not count.
  if (IMAGE_CLAIMS.has(key)) return text.replace(/\\[^/]|[^\\=]+/gs, (digits) => '/'.repeat(digits.length))
  const isEncoded = ENCODED_JSON_CLAIMS.has(key) && depth < DEEPEST_ENCODING
  return (
    (isEncoded ? recoded(text, 'base64', (json) => anonymizeJson(json, pseudonyms, true, depth + 1)) : null) ??
    stringOf(text, pseudonyms)
  )
}

/** Escapes are replaced first, since a pseudonym would make them invalid. */
function stringOf(text: string, pseudonyms: Pseudonyms): string {
  return pseudonyms.text(text.replace(/\\(?:u00a7|.)/gis, (escape) => '_'.repeat(escape.length)))
}

/** Anonymizes a string of Login or the handshake, which is a token with a blanked signature, or JSON that holds such tokens. */
export function anonymizeTokens(text: string, pseudonyms: Pseudonyms): string {
  return text.replace(ENVELOPE_PIECE, (piece) => {
    if (piece[0] === '\\' || JSON_KEYS.has(piece) || LITERAL.test(piece) || /^\d$/.test(piece)) return piece
    const parts = piece.split('.')
    const opened = parts.map((part, at) =>
      at < 2 && parts.length > 2
        ? recoded(part, 'base64url', (json) => anonymizeJson(json, pseudonyms, false, 1))
        : null,
    )
    return opened.map((part, at) => part ?? pseudonyms.text(parts[at])).join('.')
  })
}

/** Returns null if the text is not JSON in that encoding, or if the result would have another length. */
function recoded(text: string, encoding: 'base64' | 'base64url', change: (decoded: string) => string): string | null {
  const digits = text.replace(/={1,2}$/, '')
  const decoded = Buffer.from(text, encoding).toString('latin1')
  if (!/^\s*(?:\{\s*["}]|\[|null)/.test(decoded)) return null
  const changed = Buffer.from(change(decoded), 'latin1')
  const encoded = changed.toString(encoding).replace(/={1,2}$/, '')
  return encoded.length === digits.length ? encoded + text.slice(digits.length) : null
}
