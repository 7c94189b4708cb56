import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto'
import jws from 'jws'
import type { Claims } from '../../model/jwt.ts'

export const ALGORITHM = 'ES384'
/** Tokens are valid this long before and after now, so that a server with a wrong clock or time zone accepts them. */
const CLOCK_SLACK_SECONDS = 24 * 60 * 60

/**
 * The key is generated as text and read again. A generated KeyObject shares a lock with the job that made it, and Node 20
 * deadlocks if that job is garbage-collected while the key is being exported as a JWK.
 */
function newPrivateKey(): KeyObject {
  const { privateKey } = generateKeyPairSync('ec', {
    namedCurve: 'secp384r1',
    privateKeyEncoding: { format: 'pem', type: 'pkcs8' },
    publicKeyEncoding: { format: 'pem', type: 'spki' },
  })
  return createPrivateKey(privateKey)
}

/** A P-384 key of an endpoint, which signs its tokens. */
export class Signer {
  readonly publicKey: KeyObject
  /** The public key as Bedrock writes it: base64 of SPKI DER. */
  readonly spki: string

  constructor(readonly privateKey: KeyObject = newPrivateKey()) {
    this.publicKey = createPublicKey(privateKey)
    this.spki = this.publicKey.export({ format: 'der', type: 'spki' }).toString('base64')
  }

  /** A self-signed token that is valid now. */
  issue(claims: Claims): string {
    const now = Math.floor(Date.now() / 1000)
    const validity = { iat: now - CLOCK_SLACK_SECONDS, nbf: now - CLOCK_SLACK_SECONDS, exp: now + CLOCK_SLACK_SECONDS }
    return this.sign(Buffer.from(JSON.stringify({ ...claims, ...validity })))
  }

  /**
   * Signs the payload of another token with this key. The payload is not parsed, so it stays the same byte for byte.
   */
  signAgain(token: string): string {
    return this.sign(Buffer.from(token.split('.')[1], 'base64url'))
  }

  sign(payload: Buffer, header: object = { x5u: this.spki }): string {
    // jws takes a KeyObject, although its types do not say so, and then need not parse the key for each token.
    const privateKey = this.privateKey as unknown as Buffer
    return jws.sign({
      header: { alg: ALGORITHM, ...header },
      payload: payload.toString('latin1'),
      encoding: 'latin1',
      privateKey,
    })
  }
}
