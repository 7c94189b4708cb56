// Login and the handshake. A token is written as it came, unless it is masked or its opened claims were edited.
import { isDeepStrictEqual } from 'node:util'
import { MASKED } from '../../../../model/fields.ts'
import { isObject } from '../../../../model/is-object.ts'
import { openToken } from '../../../../model/tokens/jwt.ts'
import { openIdentity } from '../../../envelope/identity.ts'
import { refuse, type PacketOutput } from './output.ts'
import { BLANKED, textBytes, type WriteValue } from './scalars.ts'

type Values = Readonly<Record<string, unknown>>

export const TOKEN_WRITERS: ReadonlyMap<string, WriteValue> = new Map<string, WriteValue>([
  ['login', (out, fields) => writeLogin(out, fields as Values)],
  ['sub_client_login', (out, fields) => writeTokens(out, fields as Values)],
  ['server_to_client_handshake', (out, fields) => writeHandshake(out, fields as Values)],
])

function writeLogin(out: PacketOutput, fields: Values): void {
  out.enter('protocol_version')
  out.number('i32', fields.protocol_version)
  out.leave()
  writeTokens(out, fields)
}

function writeTokens(out: PacketOutput, fields: Values): void {
  const tokens = isObject(fields.tokens) ? fields.tokens : {}
  const start = out.length
  for (const [name, open, build] of [
    ['identity', openIdentity, identityText],
    ['client', openToken, tokenText],
  ] as const) {
    out.enter(name)
    const text = chooseText(out, tokens[name], fields[name], open, build)
    out.number('li32', text.length)
    out.append(text)
    out.leave()
  }
  out.prefixLength('varint', start)
}

function writeHandshake(out: PacketOutput, { token, header, claims }: Values): void {
  out.enter('token')
  const start = out.length
  out.append(chooseText(out, token, (header ?? claims) && { header, claims }, openToken, tokenText))
  out.prefixLength('varint', start)
}

function chooseText(
  out: PacketOutput,
  text: unknown,
  opened: unknown,
  open: (text: string) => unknown,
  build: (opened: unknown) => string,
): Buffer {
  if (opened === undefined) return textBytes(out, text === MASKED ? BLANKED : (text ?? refuse('is missing')))
  const isUnchanged = typeof text === 'string' && isDeepStrictEqual(open(text), opened)
  return isUnchanged ? textBytes(out, text) : Buffer.from(build(opened))
}

/** The signature is blank, since only the token's author could make one. */
function tokenText(token: unknown): string {
  if (!isObject(token) || !isObject(token.header) || !isObject(token.claims)) refuse('needs "header" and "claims"')
  // The decoder quotes a 64-bit number, and the game sends only this claim as one.
  const json = (part: unknown): string => JSON.stringify(part).replace(/("ClientRandomId":)"(-?\d{16,20})"/, '$1$2')
  return [...[token.header, token.claims].map((part) => Buffer.from(json(part)).toString('base64url')), BLANKED].join(
    '.',
  )
}

function identityText(identity: unknown): string {
  if (!isObject(identity)) refuse('must be an object')
  const { AuthenticationType, chain = [], token } = identity
  if (!Array.isArray(chain)) refuse('needs an array as its "chain"')
  const Certificate = JSON.stringify({ chain: chain.map(tokenText) })
  if (AuthenticationType === undefined && token === undefined) return Certificate
  return JSON.stringify({ AuthenticationType, Certificate, Token: token === undefined ? '' : tokenText(token) })
}
