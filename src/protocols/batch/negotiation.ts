// The four game packets that change how later batches are framed. They are read with no schema, and from as much of
// a broken packet as there is.
import { openToken } from '../../model/jwt.ts'
import { PACKET_ID, readHeader } from '../login/header.ts'
import { openIdentity } from '../login/identity.ts'
import { publicKeyOf, splitHandshake, splitLogin } from '../login/login.ts'

const FIRST_WITH_ALGORITHM = 554

/** Public keys are base64 of SPKI DER. */
export type Negotiation =
  | { readonly kind: 'settings_request'; readonly protocol: number }
  /** `algorithm` is null before protocol 554, where the packet switches nothing. */
  | { readonly kind: 'settings'; readonly algorithm: number | null }
  | { readonly kind: 'login'; readonly protocol: number; readonly publicKey: string | null }
  | { readonly kind: 'handshake'; readonly publicKey: string | null; readonly salt: Buffer | null }

/** Null for any other packet. `protocol` is the connection's, if it is known. */
export function readNegotiation(bytes: Buffer, protocol: number | null): Negotiation | null {
  const header = readHeader(bytes, protocol)
  if (header === null) return null
  const hasFourBytes = bytes.length - header.size >= 4
  switch (header.id) {
    case PACKET_ID.requestNetworkSettings:
      return hasFourBytes ? { kind: 'settings_request', protocol: bytes.readInt32BE(header.size) } : null
    case PACKET_ID.networkSettings: {
      const hasAlgorithm = hasFourBytes && (protocol === null || protocol >= FIRST_WITH_ALGORITHM)
      return { kind: 'settings', algorithm: hasAlgorithm ? bytes.readUInt16LE(header.size + 2) : null }
    }
    case PACKET_ID.login: {
      const login = splitLogin(bytes, header.size)
      const publicKey = login && publicKeyOf(openIdentity(login.identity), () => openToken(login.client))
      return login && { kind: 'login', protocol: login.protocol, publicKey }
    }
    case PACKET_ID.handshake: {
      const { publicKey, salt } = splitHandshake(bytes, header.size)
      return { kind: 'handshake', publicKey, salt }
    }
    default:
      return null
  }
}
