import { bytes, varint } from './harness.ts'

export const SIGNATURE = 'c2lnbmF0dXJlLW9mLXRoZS10b2tlbg'

/** Claims may be given as JSON text, for numbers that JavaScript cannot write. */
export function jwt(claims: object | string, x5u = 'HEADER-KEY') {
  const parts = [{ alg: 'ES384', x5u }, claims].map((part) => (typeof part === 'string' ? part : JSON.stringify(part)))
  return [...parts.map((part) => Buffer.from(part).toString('base64url')), SIGNATURE].join('.')
}

export function tokens(identity: object | string, client: string) {
  const strings = [typeof identity === 'string' ? identity : JSON.stringify(identity), client].map((text) => {
    const length = Buffer.alloc(4)
    length.writeInt32LE(Buffer.byteLength(text))
    return bytes(length, Buffer.from(text))
  })
  return bytes(varint(bytes(...strings).length), ...strings)
}

export function login(protocol: number, identity: object | string, client: string) {
  return bytes('01', protocol.toString(16).padStart(8, '0'), tokens(identity, client))
}
