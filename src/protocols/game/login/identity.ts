import type { Value } from '../../../model/json.ts'
import { openToken, parseObject, SILENCE, type OpenToken, type Protest } from '../../../model/tokens/jwt.ts'

/** Login's first string, with its tokens opened. */
export type Identity = { AuthenticationType?: Value; chain?: OpenToken[]; token?: OpenToken }

/**
 * The three envelopes are told apart by their shape: `{chain}`; `{AuthenticationType, Certificate, Token}`, whose
 * certificate is the first form as a string; and the same with only the token filled in.
 */
export function openIdentity(text: string, protest: Protest = SILENCE): Identity | null {
  const envelope = parseObject(text, protest)
  if (envelope === null) return null
  const inside =
    (part: string): Protest =>
    (reason) =>
      protest(`has a ${part} that ${reason}`)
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
