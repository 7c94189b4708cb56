import { createHash, createPublicKey, diffieHellman, type KeyObject } from 'node:crypto'
import type { KeyStore } from './key-store.ts'

/** What Login and the server's handshake say in the clear. Public keys are base64 of SPKI DER. */
export interface HandshakeValues {
  clientKey: string | null
  serverKey: string | null
  salt: Buffer | null
}

export function batchKeyOf(privateKey: KeyObject, publicKey: KeyObject, salt: Buffer): Buffer {
  return createHash('sha256').update(salt).update(diffieHellman({ privateKey, publicKey })).digest()
}

/** The batch key, if the store holds the private key of either end. */
export function deriveKey(keys: KeyStore, { clientKey, serverKey, salt }: HandshakeValues): Buffer | null {
  if (clientKey === null || serverKey === null || salt === null) return null
  const ends = [parsePublicKey(clientKey), parsePublicKey(serverKey)]
  for (const [own, publicKey] of [ends, ends.toReversed()]) {
    const privateKey = own && keys.privateKeyOf(own)
    if (privateKey === null || publicKey === null) continue
    return batchKeyOf(privateKey, publicKey, salt)
  }
  return null
}

export function parsePublicKey(base64: string): KeyObject | null {
  try {
    const key = createPublicKey({ key: Buffer.from(base64, 'base64'), format: 'der', type: 'spki' })
    return key.asymmetricKeyDetails?.namedCurve === 'secp384r1' ? key : null
  } catch {
    return null
  }
}
