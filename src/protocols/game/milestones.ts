// What a connection's first packets say. Later batches depend on it, so it is read with no schema, and from as much of
// a broken packet as there is.
import type { Milestone } from '../../model/handover.ts'
import { openToken } from '../../model/tokens/jwt.ts'
import { BYTE_HEADER_SIZE, PACKET_ID, type Header } from './header.ts'
import { firstText, loginFacts, type LoginFacts } from './login/facts.ts'
import { openIdentity } from './login/identity.ts'

const FIRST_WITH_ALGORITHM = 554

export interface Statement {
  readonly milestone: Milestone
  readonly login?: LoginFacts
}

/** `protocol` is the connection's, if it is known. */
export function readStatement(bytes: Buffer, header: Header, protocol: number | null): Statement | null {
  const body = bytes.length - header.size
  switch (header.id) {
    case PACKET_ID.requestNetworkSettings:
      return body < 4 ? null : { milestone: { kind: 'settings_request', protocol: bytes.readInt32BE(header.size) } }
    case PACKET_ID.networkSettings: {
      const hasAlgorithm = body >= 4 && (protocol === null || protocol >= FIRST_WITH_ALGORITHM)
      return { milestone: { kind: 'settings', algorithm: hasAlgorithm ? bytes.readUInt16LE(header.size + 2) : null } }
    }
    case PACKET_ID.login:
      return body < 4 ? null : readLogin(bytes, header.size)
    case PACKET_ID.handshake: {
      const token = openToken(bytes.toString('utf8', afterVarint(bytes, header.size)))
      const salt = firstText(token?.claims.salt)
      return {
        milestone: {
          kind: 'handshake',
          publicKey: firstText(token?.header.x5u),
          salt: salt === null ? null : Buffer.from(salt, 'base64'),
        },
      }
    }
    default:
      return null
  }
}

function readLogin(bytes: Buffer, bodyStart: number): Statement {
  // Before the protocol number is known, RakNet 8's two sub-client bytes show as a number of 0.
  const start =
    bytes.readInt32BE(bodyStart) === 0 && bytes.length >= BYTE_HEADER_SIZE + 4 ? BYTE_HEADER_SIZE : bodyStart
  let at = afterVarint(bytes, start + 4)
  const nextString = (): string => {
    const from = at + 4
    if (from > bytes.length) return ''
    at = from + bytes.readUInt32LE(at)
    return bytes.toString('utf8', from, Math.min(at, bytes.length))
  }
  const login = loginFacts(openIdentity(nextString()), openToken(nextString()))
  return { milestone: { kind: 'login', protocol: bytes.readInt32BE(start), publicKey: login.publicKey }, login }
}

function afterVarint(bytes: Buffer, at: number): number {
  while (bytes[at] >= 0x80) at++
  return at + 1
}
