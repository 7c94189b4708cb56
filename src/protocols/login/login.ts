import { firstText, openToken, type OpenToken } from '../../model/jwt.ts'
import { afterVarint, varintAt } from '../../model/wire.ts'
import { BYTE_HEADER_SIZE } from './header.ts'
import { type Identity, extraDataOf } from './identity.ts'

/** A Login's protocol number, its identity as JSON, and the client's data as a JWT. */
export interface LoginParts {
  readonly protocol: number
  readonly identity: string
  readonly client: string
  /** True if every length prefix in the Login matches its bytes. */
  readonly isWhole: boolean
  /** Bytes after the two strings, within their common length and beyond it. A later version may use them. */
  readonly spareInTokens: Buffer
  readonly spare: Buffer
}

export interface HandshakeParts {
  readonly token: string
  readonly publicKey: string | null
  readonly salt: Buffer | null
  readonly spare: Buffer
}

/** The most useful values of a Login. Versions keep them in different places. */
interface LoginFacts {
  readonly player: string | null
  readonly gameVersion: string | null
  readonly device: string | null
}

/**
 * Splits a Login leniently, for the layers that need its key or its player even if it is cut or has a wrong length.
 * Returns null if even the protocol number is missing. The strict reader, which reports each fault at its byte, is in
 * game/layout/token-layouts.ts.
 */
export function splitLogin(bytes: Buffer, bodyStart: number): LoginParts | null {
  if (bytes.length < bodyStart + 4) return null
  // Before the protocol number is known, RakNet 8's two sub-client bytes show as a number of 0.
  const hasByteHeader = bytes.readInt32BE(bodyStart) === 0 && bytes.length >= BYTE_HEADER_SIZE + 4
  const start = hasByteHeader ? BYTE_HEADER_SIZE : bodyStart
  let at = afterVarint(bytes, start + 4)
  const end = at + varintAt(bytes, start + 4)
  const nextString = (): string => {
    const from = at + 4
    if (from > bytes.length) return ''
    at = from + bytes.readUInt32LE(at)
    return bytes.toString('utf8', from, Math.min(at, bytes.length))
  }
  const strings = { protocol: bytes.readInt32BE(start), identity: nextString(), client: nextString() }
  const isWhole = at <= end && end <= bytes.length
  return { ...strings, isWhole, spareInTokens: bytes.subarray(at, end), spare: bytes.subarray(end) }
}

/** The token is read to the end of the packet. Its stated length is used only to find where spare bytes start. */
export function splitHandshake(bytes: Buffer, bodyStart: number): HandshakeParts {
  const start = afterVarint(bytes, bodyStart)
  const token = bytes.toString('utf8', start)
  const opened = openToken(token)
  const salt = firstText(opened?.claims.salt)
  return {
    token,
    publicKey: firstText(opened?.header.x5u),
    salt: salt === null ? null : Buffer.from(salt, 'base64'),
    spare: bytes.subarray(start + varintAt(bytes, bodyStart)),
  }
}

export function loginFacts(identity: Identity | null, client: OpenToken | null): LoginFacts {
  const displayName = extraDataOf(identity)?.displayName
  return {
    player: firstText(identity?.token?.claims.xname, displayName, client?.claims.ThirdPartyName),
    gameVersion: firstText(client?.claims.GameVersion),
    device: firstText(client?.claims.DeviceModel),
  }
}

/** The client's token holds its skin, so it is opened only if the identity names no key. */
export function publicKeyOf(identity: Identity | null, openClient: () => OpenToken | null): string | null {
  const stated = firstText(identity?.token?.claims.cpk, identity?.chain?.at(-1)?.claims.identityPublicKey)
  return stated ?? firstText(openClient()?.header.x5u)
}
