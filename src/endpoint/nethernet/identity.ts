// `a=identity`, by which each end of a NetherNet join ties its DTLS certificate to a key of its own.
import { createPublicKey, type JsonWebKey, type KeyObject } from 'node:crypto'
import jws from 'jws'
import { isObject, type Value } from '../../model/json.ts'
import { openToken, parseObject, type Claims } from '../../model/jwt.ts'
import { parsePublicKey } from '../../protocols/keys/derivation.ts'
import { ALGORITHM, type Signer } from '../login/signer.ts'

const IDENTITY_LINE = /^a=identity:(\S*).*\r?\n?/gm

/** `token` names the signer's key in its `cpk`. */
export function withIdentity(sdp: string, token: string, signer: Signer, domain: string = 'self'): string {
  const [header, , signature] = signer.sign(fingerprintsOf(sdp), {}).split('.')
  const assertion = JSON.stringify({ fingerprints: `${header}..${signature}`, token })
  const value = Buffer.from(JSON.stringify({ idp: { domain, protocol: 'default' }, assertion }))
  return sdp.replace(/^m=/m, `a=identity:${value.toString('base64')}\r\nm=`)
}

export function withoutIdentity(sdp: string): string {
  return sdp.replace(IDENTITY_LINE, '')
}

export function serverToken(signer: Signer): string {
  return signer.issue({ cpk: signer.publicKey.export({ format: 'jwk' }) as Claims })
}

/**
 * The claims of a description's identity, if its key has signed the description's fingerprints. Who issued the token is
 * not checked: that would take a request to Microsoft.
 */
export function verifyIdentity(sdp: string): Claims | 'absent' | 'invalid' {
  const [line] = sdp.matchAll(IDENTITY_LINE)
  if (line === undefined) return 'absent'
  const { assertion } = parseObject(Buffer.from(line[1], 'base64').toString()) ?? {}
  const { token, fingerprints } = (typeof assertion === 'string' && parseObject(assertion)) || {}
  const claims = openToken(token)?.claims
  if (claims === undefined || typeof fingerprints !== 'string') return 'invalid'
  const signed = fingerprints.replace('..', `.${fingerprintsOf(sdp).toString('base64url')}.`)
  try {
    const key = publicKeyOf(claims.cpk)?.export({ format: 'pem', type: 'spki' })
    return key !== undefined && jws.verify(signed, ALGORITHM, key) ? claims : 'invalid'
  } catch {
    // The key or the signature is malformed.
    return 'invalid'
  }
}

/** Mojang's guide gives a server's key as a JWK, and everyone else as base64. */
function publicKeyOf(cpk: Value): KeyObject | null {
  if (isObject(cpk)) return createPublicKey({ key: cpk as JsonWebKey, format: 'jwk' })
  return typeof cpk === 'string' ? parsePublicKey(cpk) : null
}

function fingerprintsOf(sdp: string): Buffer {
  const lines = [...sdp.matchAll(/^a=fingerprint:(\S+) (\S+)/gm)]
  return Buffer.from(JSON.stringify({ fingerprint: lines.map(([, algorithm, digest]) => ({ algorithm, digest })) }))
}
