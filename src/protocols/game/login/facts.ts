import { isObject } from '../../../model/is-object.ts'
import type { Value } from '../../../model/json.ts'
import type { OpenToken } from '../../../model/tokens/jwt.ts'
import type { Identity } from './identity.ts'

/** What people and the other layers want from a Login, wherever its envelope keeps it. */
export interface LoginFacts {
  readonly player: string | null
  readonly gameVersion: string | null
  readonly device: string | null
  readonly publicKey: string | null
}

export function loginFacts(identity: Identity | null, client: OpenToken | null): LoginFacts {
  const token = identity?.token?.claims
  const lastLink = identity?.chain?.at(-1)?.claims
  const extraData = isObject(lastLink?.extraData) ? lastLink.extraData : undefined
  return {
    player: firstText(token?.xname, extraData?.displayName, client?.claims.ThirdPartyName),
    gameVersion: firstText(client?.claims.GameVersion),
    device: firstText(client?.claims.DeviceModel),
    publicKey: firstText(token?.cpk, lastLink?.identityPublicKey, client?.header.x5u),
  }
}

export function firstText(...values: (Value | undefined)[]): string | null {
  return values.find((value): value is string => typeof value === 'string' && value !== '') ?? null
}
