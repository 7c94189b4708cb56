// The self-signed identity under which an endpoint joins a server: the player's own name and ids, with a new key.
import { createHash } from 'node:crypto'
import type { Value } from '../../model/json.ts'
import { firstText, type Claims } from '../../model/jwt.ts'
import { type Identity, extraDataOf, identityJson } from '../../protocols/login/identity.ts'
import type { ClientIdentity } from './key-exchange.ts'
import { Signer } from './signer.ts'

/** From this protocol on, an offline player is named by a token and no longer by a chain. */
const OFFLINE_TOKEN_FROM = 944
const SELF_SIGNED = 2
const AUDIENCE = 'api://auth-minecraft-services/multiplayer'
/** The claims for a client whose offer has no identity. Its real name is not known before its Login. */
const NAMELESS: Claims = { xid: '0', xname: 'Player' }

export const ALLOW_OFFLINE =
  "let it allow offline players (online-mode=false for Mojang's server; docs/recording.md has each server's setting)"

export function offlineIdentity(offerClaims: Claims = NAMELESS): ClientIdentity {
  const signer = new Signer()
  return {
    signer,
    offerToken: () => offlineToken(offerClaims, signer),
    signLogin: ({ opened, protocol, client }) => ({
      identity: identityText(opened, protocol, signer),
      client: signer.signAgain(client),
    }),
  }
}

/** The first string of a Login, in the same envelope as the client's. */
function identityText(original: Identity, protocol: number, signer: Signer): string {
  const extraData = extraDataOf(original)
  const { token } = original
  if (token !== undefined && (protocol >= OFFLINE_TOKEN_FROM || extraData === null)) {
    const { claims } = token
    const named = { displayName: firstText(claims.xname), identity: uuidIn(claims), XUID: firstText(claims.xid) ?? '' }
    // In the first such protocol, some servers still read the chain.
    const link = protocol === OFFLINE_TOKEN_FROM ? chainLink(extraData ?? named, signer) : ''
    return identityJson([link], { AuthenticationType: SELF_SIGNED, Token: offlineToken(claims, signer) })
  }
  const envelope =
    original.AuthenticationType === undefined ? undefined : { AuthenticationType: SELF_SIGNED, Token: '' }
  // Malformed extraData is passed on as it is, so that the server reacts as it would without the proxy.
  return identityJson([chainLink(original.chain?.at(-1)?.claims.extraData ?? {}, signer)], envelope)
}

function chainLink(extraData: Value, signer: Signer): string {
  return signer.issue({ certificateAuthority: true, identityPublicKey: signer.spki, extraData })
}

/** Servers disagree on the name of the UUID's claim, so it is given under both. */
function offlineToken(claims: Claims, signer: Signer): string {
  const uuid = uuidIn(claims)
  const ids = uuid === null ? {} : { identity: uuid, leguuid: uuid }
  return signer.issue({ ...claims, ...ids, cpk: signer.spki, iss: 'self', aud: AUDIENCE })
}

function uuidIn(claims: Claims): string | null {
  const xuid = firstText(claims.xid)
  return firstText(claims.leguuid, claims.identity) ?? (xuid && uuidOfXuid(xuid))
}

/** The version 3 UUID that servers derive for a signed-in player. */
function uuidOfXuid(xuid: string): string {
  const bytes = createHash('md5').update(`pocket-auth-1-xuid:${xuid}`).digest()
  bytes[6] = (bytes[6] & 0x0f) | 0x30
  bytes[8] = (bytes[8] & 0x3f) | 0x80
  return bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')
}
