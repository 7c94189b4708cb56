// An endpoint signs every Login or handshake that it sends with its own key. That is how it can derive the batch key.
import type { KeyObject } from 'node:crypto'
import { batchKeyOf } from '../../protocols/keys/derivation.ts'
import { type ReadableLogin, readLogin, readHandshake, encodeLogin, encodeHandshake } from './login-packets.ts'
import type { Signer } from './signer.ts'

/** The identity under which a dialling endpoint joins the server. */
export interface ClientIdentity {
  readonly signer: Signer
  /** The issuer of the token. A self-signed identity has none. */
  readonly issuer?: string
  /** For a NetherNet offer: a token whose `cpk` is the signer's key. */
  offerToken(): string
  /** Returns the two strings that replace those of this Login. The client's data must be signed by `signer`. */
  signLogin(login: ReadableLogin): { readonly identity: string; readonly client: string }
}

/** The client's or the server's half of the key exchange. It is given the first packets in each direction. */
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
    return encodeLogin(login, this.identity.signLogin(login))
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
    return encodeHandshake(token, handshake.spare)
  }

  received(packet: Buffer): void {
    this.clientKey ??= readLogin(packet)?.key ?? null
  }
}
