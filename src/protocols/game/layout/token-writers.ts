// Login and the handshake. A token is written as it came, unless it is masked or its opened claims were edited.
import { isDeepStrictEqual } from 'node:util'
import { MASKED } from '../../../model/field.ts'
import { isObject } from '../../../model/json.ts'
import { openToken } from '../../../model/jwt.ts'
import { openIdentity, identityJson } from '../../login/identity.ts'
import { BLANKED, refuse, type PacketOutput } from '../codec/packet-output.ts'

type TokenFields = Readonly<Record<string, unknown>>
type OpenText = (text: string) => unknown
type BuildText = (opened: unknown) => string

export function writeLogin(out: PacketOutput, fields: TokenFields): void {
  out.enter('protocol_version')
  out.number('i32', fields.protocol_version)
  out.leave()
  writeTokens(out, fields)
}

export function writeTokens(out: PacketOutput, fields: TokenFields): void {
  const tokens = isObject(fields.tokens) ? fields.tokens : {}
  const writeToken = (name: string, open: OpenText, build: BuildText): void => {
    out.enter(name)
    out.prefixed('li32', () => out.append(chooseText(out, tokens[name], fields[name], open, build)))
    out.leave()
  }
  out.prefixed('varint', () => {
    writeToken('identity', openIdentity, identityText)
    writeToken('client', openToken, tokenText)
    if (Buffer.isBuffer(tokens.spare)) out.append(tokens.spare)
  })
}

export function writeHandshake(out: PacketOutput, { token, header, claims }: TokenFields): void {
  out.enter('token')
  const opened = (header ?? claims) && { header, claims }
  out.prefixed('varint', () => out.append(chooseText(out, token, opened, openToken, tokenText)))
}

function chooseText(out: PacketOutput, text: unknown, opened: unknown, open: OpenText, build: BuildText): Buffer {
  if (opened === undefined) return out.textBytes(text === MASKED ? BLANKED : (text ?? refuse('is missing')))
  const isUnchanged = typeof text === 'string' && isDeepStrictEqual(open(text), opened)
  return isUnchanged ? out.textBytes(text) : Buffer.from(build(opened))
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
  const links = chain.map(tokenText)
  if (AuthenticationType === undefined && token === undefined) return identityJson(links)
  return identityJson(links, { AuthenticationType, Token: token === undefined ? '' : tokenText(token) })
}
