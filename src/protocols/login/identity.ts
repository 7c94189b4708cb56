import { type Value, isObject } from '../../model/json.ts'
import { openToken, parseObject, IGNORE_ERRORS, type OpenToken, type OnError, type Claims } from '../../model/jwt.ts'

/** Login's first string, with its tokens opened. */
export type Identity = { AuthenticationType?: Value; chain?: OpenToken[]; token?: OpenToken }

interface IdentityEnvelope {
  readonly AuthenticationType: unknown
  /** Empty if only the chain names the player. */
  readonly Token: string
}

/**
 * The three envelopes are told apart by their shape: `{chain}`; `{AuthenticationType, Certificate, Token}`, whose
 * certificate is the first form as a string; and the same with only the token filled in.
 */
export function openIdentity(text: string, onError: OnError = IGNORE_ERRORS): Identity | null {
  const envelope = parseObject(text, onError)
  if (envelope === null) return null
  const inside =
    (part: string): OnError =>
    (reason) =>
      onError(`has a ${part} that ${reason}`)
  const { AuthenticationType, Certificate, Token } = envelope
  const hasCertificate = typeof Certificate === 'string' && Certificate !== ''
  const certificate = hasCertificate ? parseObject(Certificate, inside('Certificate')) : envelope
  const links = Array.isArray(certificate?.chain) ? certificate.chain.filter((link) => link !== '') : []
  const chain: OpenToken[] = []
  for (const link of links) {
    const opened = openToken(link, inside('link in its chain'))
    if (opened === null) break
    chain.push(opened)
  }
  const token = Token ? openToken(Token, inside('Token')) : null
  return {
    ...(AuthenticationType !== undefined && { AuthenticationType }),
    ...(chain.length > 0 && { chain }),
    ...(token !== null && { token }),
  }
}

/** The counterpart of `openIdentity`. Without `envelope` it writes the oldest form, which is the bare chain. */
export function identityJson(chain: readonly string[] | null, envelope?: IdentityEnvelope): string {
  const certificate = JSON.stringify({ chain: chain ?? [] })
  if (envelope === undefined) return certificate
  const { AuthenticationType, Token } = envelope
  return JSON.stringify({ AuthenticationType, Certificate: chain === null ? undefined : certificate, Token })
}

/** The claims that name the player in a chain, such as `displayName` and `XUID`. Null if there are none. */
export function extraDataOf(identity: Identity | null): Claims | null {
  const extraData = identity?.chain?.at(-1)?.claims.extraData
  return isObject(extraData) ? extraData : null
}
