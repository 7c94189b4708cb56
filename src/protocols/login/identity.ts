import type { Value } from '../../model/json.ts'
import { openToken, parseObject, IGNORE_ERRORS, type OpenToken, type OnError } from '../../model/jwt.ts'

/** Login's first string, with its tokens opened. */
export type Identity = { AuthenticationType?: Value; chain?: OpenToken[]; token?: OpenToken }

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
