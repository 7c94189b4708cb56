// Recognizes credentials by their field names or by their shape.
import type { Span } from '../model/record.ts'

const CREDENTIAL_NAME = /^(content_key|cdn_url|cookie)$|token|receipt|secret|password/
/** A signed token is three runs of base64url joined by dots. The first is a JSON object, and so starts like this. */
const TOKEN_START = Buffer.from('eyJ')
const TOKEN_LIKE = /eyJ[\w.-]*/g
const SHORTEST_TOKEN = 32
/** Shorter than any token's header, but long enough to rule out a name such as `keyJump.label`. */
const SHORTEST_RUN = 16

/** Damage can separate a signature from its token. Every algorithm's signature has at least 43 characters. */
const ENCODED_JSON = /eyJ[\w-]{29}/
const SIGNATURE = /\.[\w-]{43,}/g

/** Whether a text or bytes field of this name is a credential. This also applies to a user's schema. */
export function isCredential(name: string): boolean {
  return CREDENTIAL_NAME.test(name)
}

export function isSecretClaim(name: string, text: string): boolean {
  return (text !== '' && isCredential(name.toLowerCase())) || tokenSpans(text).length > 0
}

/** A quick test that rules out most packets. */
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

// The game packets that may hold a credential, for the layers and versions that cannot read them. No id has ever changed.

/** The packets that have a field which is declared secret. */
export const WITH_SECRET_FIELDS: Readonly<Record<string, number>> = {
  resource_packs_info: 6,
  purchase_receipt: 92,
  send_party_destination_cookie: 349,
  party_destination_cookie_response: 350,
}

export const WITH_TOKENS: Readonly<Record<string, number>> = {
  login: 1,
  server_to_client_handshake: 3,
  sub_client_login: 94,
}

/** The packets that carry typed text, or a server's own text, links or script messages. */
export const WITH_TYPED_TEXT: Readonly<Record<string, number>> = {
  disconnect: 5,
  text: 9,
  command_request: 77,
  command_output: 79,
  transfer: 85,
  set_title: 88,
  automation_client_connect: 95,
  modal_form_request: 100,
  modal_form_response: 101,
  server_settings_response: 103,
  script_custom_event: 117,
  settings_command: 140,
  code_builder: 150,
  packet_violation_warning: 156,
  npc_dialogue: 169,
  script_message: 177,
  toast_request: 186,
}

export function idsOf(...tables: readonly Readonly<Record<string, number>>[]): ReadonlySet<number> {
  return new Set(tables.flatMap((table) => Object.values(table)))
}
