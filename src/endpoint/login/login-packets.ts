// Reads and writes the two packets of the key exchange, as far as an endpoint needs them.
import type { KeyObject } from 'node:crypto'
import { openToken } from '../../model/jwt.ts'
import { PacketOutput } from '../../protocols/game/codec/packet-output.ts'
import { writeLogin, writeHandshake } from '../../protocols/game/layout/token-writers.ts'
import { parsePublicKey } from '../../protocols/keys/derivation.ts'
import { PACKET_ID } from '../../protocols/login/header.ts'
import { openIdentity, type Identity } from '../../protocols/login/identity.ts'
import { publicKeyOf, splitHandshake, splitLogin, type LoginParts } from '../../protocols/login/login.ts'

export interface ReadableLogin extends LoginParts {
  readonly opened: Identity
  readonly key: KeyObject
}

/** Null for any other packet, a split-screen player's Login, and a Login that is too broken to sign. */
export function readLogin(packet: Buffer): ReadableLogin | null {
  const parts = packet[0] === PACKET_ID.login ? splitLogin(packet, 1) : null
  if (!parts?.isWhole) return null
  const [opened, client] = [openIdentity(parts.identity), openToken(parts.client)]
  const key = parsePublicKey(publicKeyOf(opened, () => client) ?? '')
  return opened && (opened.chain ?? opened.token) && client && key ? { ...parts, opened, key } : null
}

export function readHandshake(packet: Buffer): { token: string; key: KeyObject; salt: Buffer; spare: Buffer } | null {
  if (packet[0] !== PACKET_ID.handshake) return null
  const { token, publicKey, salt, spare } = splitHandshake(packet, 1)
  const key = parsePublicKey(publicKey ?? '')
  return key && salt && { token, key, salt, spare }
}

/**
 * Writes a Login with the protocol number and the spare bytes of `original`. The identity is given either as its JSON
 * text, or opened. An opened identity gets blank signatures.
 */
export function encodeLogin(
  original: LoginParts,
  { identity, client }: { identity: string | Identity; client: string },
): Buffer {
  const { protocol: protocol_version, spareInTokens: spare } = original
  const fields =
    typeof identity === 'string' ? { tokens: { identity, client, spare } } : { identity, tokens: { client, spare } }
  return encodeTokens(PACKET_ID.login, writeLogin, { protocol_version, ...fields }, original.spare)
}

export function encodeHandshake(token: string, spare: Buffer): Buffer {
  return encodeTokens(PACKET_ID.handshake, writeHandshake, { token }, spare)
}

function encodeTokens(id: number, write: typeof writeLogin, fields: Record<string, unknown>, spare: Buffer): Buffer {
  const out = new PacketOutput({})
  out.number('varint', id)
  write(out, fields)
  out.append(spare)
  return out.bytes
}
