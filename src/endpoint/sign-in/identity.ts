// The identity under which the proxy joins a server as the user's account.
import { applyEdits, modify } from 'jsonc-parser'
import { firstText, openToken, type Claims } from '../../model/jwt.ts'
import { extraDataOf, identityJson } from '../../protocols/login/identity.ts'
import type { ClientIdentity } from '../login/key-exchange.ts'
import type { ReadableLogin } from '../login/login-packets.ts'
import type { Credentials } from './account.ts'

const FULL_AUTHENTICATION = 0
/** The `DeviceOS` that goes with the client id of the sign-in. Mojang's server is reported to compare the two. */
const NINTENDO_SWITCH = 12
const ANOTHER_PLAYER =
  'a client is not signed in to the same account; a server that checks the name and XUID in chat will disconnect it when it chats'

/** `server` is HOST:PORT, with the name by which a player would join it directly. */
export function accountIdentity(
  credentials: Credentials,
  server: string,
  say: (message: string) => void,
): ClientIdentity {
  const { signer, token } = credentials
  const claims = openToken(token)?.claims ?? {}
  return {
    signer,
    issuer: firstText(claims.iss) ?? '',
    offerToken: () => token,
    signLogin(login) {
      if (xuidOf(login) !== claims.xid) say(ANOTHER_PLAYER)
      return {
        identity: identityText(login, credentials),
        client: signer.sign(clientData(login.client, credentials, server)),
      }
    },
  }
}

function xuidOf({ opened }: ReadableLogin): string | null {
  return firstText(opened.token?.claims.xid, extraDataOf(opened)?.XUID)
}

/** The first string of a Login, in the same envelope as the client's. */
function identityText({ opened }: ReadableLogin, { signer, token, chain: issued }: Credentials): string {
  const identityPublicKey = firstText(openToken(issued[0])?.header.x5u)
  const ownLink = signer.issue({ certificateAuthority: true, identityPublicKey })
  const chain = [ownLink, ...issued]
  if (opened.AuthenticationType === undefined) return identityJson(chain)
  return identityJson(issued.length > 0 ? chain : null, { AuthenticationType: FULL_AUTHENTICATION, Token: token })
}

/** Replaces the claims that must agree with the account and the server. Every other byte stays. */
function clientData(clientToken: string, { gamertag }: Credentials, server: string): Buffer {
  const original = openToken(clientToken)?.claims ?? {}
  // Over NetherNet the address is a URL that has the port twice.
  const scheme = /^\w+:\/\//.exec(firstText(original.ServerAddress) ?? '')?.[0]
  const replaced: Claims = {
    DeviceOS: NINTENDO_SWITCH,
    ServerAddress: scheme === undefined ? server : scheme + server + server.slice(server.lastIndexOf(':')),
    ...(gamertag !== null && { ThirdPartyName: gamertag }),
  }
  let json = Buffer.from(clientToken.split('.')[1], 'base64url').toString()
  for (const [name, value] of Object.entries(replaced)) json = applyEdits(json, modify(json, [name], value, {}))
  return Buffer.from(json)
}
