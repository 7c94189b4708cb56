// A connection signs the Login or the handshake that it sends, but only if it can read the key in it. In a masked or
// anonymized copy the keys are not valid, so they are replaced here first.
import { createHash, randomBytes } from 'node:crypto'
import { readHandshake, readLogin, encodeLogin } from '../endpoint/login/login-packets.ts'
import { Signer } from '../endpoint/login/signer.ts'
import type { Endpoint } from '../model/address.ts'
import { openToken, type Claims } from '../model/jwt.ts'
import { openIdentity, extraDataOf } from '../protocols/login/identity.ts'
import { splitLogin } from '../protocols/login/login.ts'
import type { Packet, PacketCodec } from './packet-codec.ts'

/** Matches a claim whose whole value `-w` has blanked. A blanked number has become a string. */
const BLANKED_CLAIM = /"([\w-]+)"(\s*:\s*)"(\*{4,})"/g
/** JSON in base64, such as a skin's geometry. A blank in it covers whole groups of four characters. */
const BASE64_JSON = /"e[wy][\w+/*=\\]{16,}"/g
const ZEROS_IN_BASE64 = Buffer.from('000').toString('base64')
const UUID_LENGTH = 36

/** Returns the Login, addressed to this server. A malformed Login is returned unchanged. */
export function loginFor(server: Endpoint, login: Packet): Buffer {
  const parts = splitLogin(login.bytes, 1)
  const identity = parts?.isWhole ? structuredClone(openIdentity(parts.identity)) : null
  const client = parts && openToken(parts.client)
  if (parts === null || identity === null || client === null) return login.bytes

  const isAnonymized = readLogin(login.bytes) === null
  const { spki } = new Signer()
  for (const { claims } of [identity.token ?? [], identity.chain ?? []].flat()) {
    Object.assign(claims, JSON.parse(withMadeUpIds(JSON.stringify(claims), login)))
    Object.assign(claims, claims === identity.token?.claims ? { cpk: spki } : { identityPublicKey: spki })
  }
  // Servers validate the format of these claims, and a pseudonym does not keep that format.
  const wellFormed = { LanguageCode: 'en_US', PlayFabId: randomBytes(8).toString('hex') }
  const token = withClaims(parts.client, login, { ServerAddress: server.text, ...(isAnonymized && wellFormed) })
  return encodeLogin(parts, { identity, client: token })
}

/** The text of the token's payload is edited, so that every other claim stays byte for byte. */
function withClaims(token: string, login: Packet, claims: Readonly<Record<string, string>>): string {
  const [header, payload, signature] = token.split('.')
  let text = withMadeUpIds(Buffer.from(payload, 'base64url').toString('latin1'), login)
  for (const [name, value] of Object.entries(claims)) {
    text = text.replace(new RegExp(`("${name}"\\s*:\\s*)"[^"]+"`), (_, key) => `${key}${JSON.stringify(value)}`)
  }
  return [header, Buffer.from(text, 'latin1').toString('base64url'), signature].join('.')
}

/**
 * Servers refuse a Login whose ids are asterisks, so each blanked id is replaced by a UUID or by digits. The
 * replacements are the same in every replay of this Login. The digits start with 10, so that they fit in 64 bits.
 */
function withMadeUpIds(json: string, login: Packet): string {
  const decodable = json.replace(BASE64_JSON, (text) => text.replaceAll('****', ZEROS_IN_BASE64))
  return decodable.replace(BLANKED_CLAIM, (_, name: string, colon: string, { length }: string) => {
    const hex = createHash('sha256').update(login.bytes).update(name).digest('hex')
    const uuid = hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5')
    const id = length === UUID_LENGTH ? uuid : `10${BigInt(`0x${hex}`)}`.slice(0, length)
    return `"${name}"${colon}${name === 'ClientRandomId' ? id : `"${id}"`}`
  })
}

/** The player's claims, for the identity in a NetherNet offer. */
export function claimsOf(login: Packet): Claims | undefined {
  const identity = openIdentity(splitLogin(login.bytes, 1)?.identity ?? '')
  const player = extraDataOf(identity)
  const claims =
    identity?.token !== undefined || player === null
      ? identity?.token?.claims
      : { xid: player.XUID ?? '', xname: player.displayName ?? '', identity: player.identity ?? '' }
  return claims && JSON.parse(withMadeUpIds(JSON.stringify(claims), login))
}

export function usableHandshake(handshake: Packet, codec: PacketCodec): Buffer {
  if (readHandshake(handshake.bytes) !== null) return handshake.bytes
  const token = new Signer().sign(Buffer.from(JSON.stringify({ salt: randomBytes(16).toString('base64') })))
  return codec.compose(handshake.name, { token }).bytes
}
