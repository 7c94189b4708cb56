// What counts as a credential, by its name or by its look.
import type { Span } from '../record.ts'

const CREDENTIAL_NAME = /^(content_key|cdn_url|cookie)$|token|receipt|secret|password/
/** A signed token is three runs of base64url joined by dots. The first is a JSON object, and so starts like this. */
const TOKEN_START = Buffer.from('eyJ')
const TOKEN_LIKE = /eyJ[\w.-]*/g
const SHORTEST_TOKEN = 32
/** Shorter than any header, and longer than what a name such as `keyJump.label` has there. */
const SHORTEST_RUN = 16

/** Damage can part a signature from the JSON that it signs. No algorithm's is shorter than 43 characters. */
const ENCODED_JSON = /eyJ[\w-]{29}/
const SIGNATURE = /\.[\w-]{43,}/g

/** Whether the text and bytes in a field of this name are credentials. It holds for a user's schema too. */
export function isCredential(name: string): boolean {
  return CREDENTIAL_NAME.test(name)
}

export function isSecretClaim(name: string, text: string): boolean {
  return (text !== '' && isCredential(name.toLowerCase())) || tokenSpans(text).length > 0
}

/** A quick test that rules most bytes out. */
export function mayHoldToken(bytes: Buffer): boolean {
  return bytes.length >= SHORTEST_TOKEN && bytes.includes(TOKEN_START)
}

export function tokenSpans(text: string): Span[] {
  const spans: Span[] = []
  if (!text.includes('eyJ')) return spans
  for (const { 0: token, index } of text.matchAll(TOKEN_LIKE)) {
    const isToken = token.length >= SHORTEST_TOKEN && token.indexOf('.') >= SHORTEST_RUN
    if (isToken) spans.push({ start: index, end: index + token.length })
  }
  return spans.concat(strandedSignatures(text, spans)).sort((a, b) => a.start - b.start)
}

function strandedSignatures(text: string, tokens: readonly Span[]): Span[] {
  const json = text.search(ENCODED_JSON)
  if (json === -1) return []
  let next = 0
  return [...text.slice(json).matchAll(SIGNATURE)].flatMap(({ 0: signature, index }) => {
    const start = json + index
    while (next < tokens.length && tokens[next].end <= start) next++
    return tokens[next]?.start <= start ? [] : { start: start + 1, end: start + signature.length }
  })
}
