// An endpoint signs the Login or the handshake that it is given to send, whoever made it, and so knows the batch key.
import type { KeyObject } from 'node:crypto'
import { openToken } from '../../model/jwt.ts'
import { PACKET_ID } from '../../protocols/login/header.ts'
import { openIdentity, type Identity } from '../../protocols/login/identity.ts'
import { publicKeyOf, splitHandshake, splitLogin, type LoginParts } from '../../protocols/login/login.ts'
import { PacketOutput } from '../../protocols/game/codec/packet-output.ts'
import { writeHandshake, writeLogin } from '../../protocols/game/layout/token-writers.ts'
import { batchKeyOf, parsePublicKey } from '../../protocols/keys/derivation.ts'
import type { Signer } from './signer.ts'

/** Who a dialling endpoint is to the server. */
export interface ClientIdentity {
  readonly signer: Signer
  /** Who has issued its token. A self-signed identity has none. */
  readonly issuer?: string
  /** For a NetherNet offer: a token whose `cpk` is the signer's key. */
  offerToken(): string
  /** The two strings of a Login, in place of the original ones. The signer must have signed the client's data. */
  signLogin(login: ReadableLogin): { readonly identity: string; readonly client: string }
}

export interface ReadableLogin extends LoginParts {
  readonly opened: Identity
  readonly key: KeyObject
}

/** One role's part in the exchange. It sees the first packets in each direction. */
export interface KeyExchange {
  /** Null until both the Login and the handshake have passed. */
  readonly batchKey: Buffer | null
  /** The packet to send in place of this one. */
  sending(packet: Buffer): Buffer
  received(packet: Buffer): void
}

export class ClientKeyExchange implements KeyExchange {
  batchKey: Buffer | null = null
  private hasSigned = false

  constructor(private readonly identity: ClientIdentity) {}

  sending(packet: Buffer): Buffer {
    const login = this.hasSigned ? null : readLogin(packet)
    if (login === null) return packet
    this.hasSigned = true
    const tokens = { ...this.identity.signLogin(login), spare: login.spareInTokens }
    return encodeTokens(PACKET_ID.login, writeLogin, { protocol_version: login.protocol, tokens }, login.spare)
  }

  received(packet: Buffer): void {
    const handshake = this.hasSigned ? readHandshake(packet) : null
    if (handshake !== null) this.batchKey ??= batchKeyOf(this.identity.signer.privateKey, handshake.key, handshake.salt)
  }
}

export class ServerKeyExchange implements KeyExchange {
  batchKey: Buffer | null = null
  private clientKey: KeyObject | null = null

  constructor(private readonly signer: Signer) {}

  sending(packet: Buffer): Buffer {
    const handshake = this.batchKey === null ? readHandshake(packet) : null
    if (handshake === null || this.clientKey === null) return packet
    this.batchKey = batchKeyOf(this.signer.privateKey, this.clientKey, handshake.salt)
    const token = this.signer.signAgain(handshake.token)
    return encodeTokens(PACKET_ID.handshake, writeHandshake, { token }, handshake.spare)
  }

  received(packet: Buffer): void {
    this.clientKey ??= readLogin(packet)?.key ?? null
  }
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

function encodeTokens(id: number, write: typeof writeLogin, fields: Record<string, unknown>, spare: Buffer): Buffer {
  const out = new PacketOutput({})
  out.number('varint', id)
  write(out, fields)
  out.append(spare)
  return out.bytes
}
