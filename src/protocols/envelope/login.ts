import { isObject } from '../../model/is-object.ts'
import { firstText, type OpenToken } from '../../model/tokens/jwt.ts'
import { afterVarint } from '../../model/wire.ts'
import { BYTE_HEADER_SIZE } from './header.ts'
import type { Identity } from './identity.ts'

/** A Login's protocol number, its identity as JSON, and the client's data as a JWT. */
interface LoginParts {
  readonly protocol: number
  readonly identity: string
  readonly client: string
}

/** What people want from a Login, wherever its version keeps it. */
interface LoginFacts {
  readonly player: string | null
  readonly gameVersion: string | null
  readonly device: string | null
}

/** Takes as much as there is of a Login that is cut or broken. Null if even the protocol number is missing. */
export function splitLogin(bytes: Buffer, bodyStart: number): LoginParts | null {
  if (bytes.length < bodyStart + 4) return null
  // Before the protocol number is known, RakNet 8's two sub-client bytes show as a number of 0.
  const hasByteHeader = bytes.readInt32BE(bodyStart) === 0 && bytes.length >= BYTE_HEADER_SIZE + 4
  const start = hasByteHeader ? BYTE_HEADER_SIZE : bodyStart
  let at = afterVarint(bytes, start + 4)
  const nextString = (): string => {
    const from = at + 4
    if (from > bytes.length) return ''
    at = from + bytes.readUInt32LE(at)
    return bytes.toString('utf8', from, Math.min(at, bytes.length))
  }
  return { protocol: bytes.readInt32BE(start), identity: nextString(), client: nextString() }
}

export function loginFacts(identity: Identity | null, client: OpenToken | null): LoginFacts {
  const extraData = identity?.chain?.at(-1)?.claims.extraData
  const displayName = isObject(extraData) ? extraData.displayName : undefined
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
