import type { KeyObject } from 'node:crypto'
import type { Endpoint } from '../../model/address.ts'
import { openToken } from '../../model/tokens/jwt.ts'
import { quote } from '../../support/text.ts'
import { openIdentity } from '../../protocols/envelope/identity.ts'
import { publicKeyOf, splitHandshake, splitLogin } from '../../protocols/envelope/login.ts'
import { PacketOutput } from '../../protocols/game/codec/packet-output.ts'
import { writeHandshake, writeLogin } from '../../protocols/game/token-writers.ts'
import { nearestRelease } from '../../protocols/game/version/game-version.ts'
import { batchKeyOf, parsePublicKey } from '../../protocols/keys/derivation.ts'
import type { End } from '../context.ts'
import { readFields } from '../reading.ts'
import { openBatch } from './clear-batch.ts'
import { offlineIdentity } from './offline-identity.ts'
import type { Signer } from './signer.ts'

/** The first byte of each packet that matters here. These ids are the same in every version. */
const ID = { login: 1, playStatus: 2, handshake: 3, disconnect: 5, resourcePacksInfo: 6, startGame: 11 } as const
/** A Login is the client's first or second batch. Looking no further bounds what is decompressed. */
const BATCHES_SEARCHED = 16
const SIGN_IN_WORDS = /authenticat|xbox|sign(ed)?.?in|log(ged)?.?in/i

export const ALLOW_OFFLINE = 'online-mode=false in server.properties, xbox-auth=off for PocketMine-MP'

export interface JoinOptions {
  readonly client: Endpoint
  /** The key that the server takes for the player's. */
  readonly asClient: Signer
  /** The key that the client takes for the server's. */
  readonly asServer: Signer
  /** What to offer a user whose server must keep sign-in. */
  readonly otherwise: string
  say(message: string): void
  /** The server's handshake is passing, and these are the two legs' keys. */
  onKeys?(keys: { readonly client: Buffer; readonly server: Buffer }): void
}

/**
 * Follows one player's join through the clear payloads of its batches, and signs the Login and the server's handshake
 * again. Every other payload is returned as the same Buffer, and so is one that cannot be read.
 */
export class Join {
  private stage: 'before login' | 'awaiting verdict' | 'over' = 'before login'
  private searched = 0
  private protocol = 0
  private clientKey: KeyObject | null = null
  private hasShakenHands = false

  constructor(private readonly options: JoinOptions) {}

  from(end: End, payload: Buffer): Buffer {
    return end === 'client' ? this.fromClient(payload) : this.fromServer(payload)
  }

  serverClosed(): void {
    this.refused('')
  }

  private fromClient(payload: Buffer): Buffer {
    if (this.stage !== 'before login' || this.searched++ >= BATCHES_SEARCHED) return payload
    return rewritten(payload, (packet) => (packet[0] === ID.login ? this.login(packet) : packet))
  }

  private fromServer(payload: Buffer): Buffer {
    if (this.stage !== 'awaiting verdict') return payload
    if (this.searched++ >= BATCHES_SEARCHED) this.stage = 'over'
    return rewritten(payload, (packet) => {
      if (packet[0] === ID.handshake && !this.hasShakenHands) return this.handshake(packet)
      if (packet[0] === ID.disconnect) this.refused(messageOf(packet, this.protocol))
      // The player is in, or is refused for a cause that play_status names.
      if (packet[0] === ID.playStatus && packet.at(-1) !== 0) this.stage = 'over'
      if (packet[0] === ID.resourcePacksInfo || packet[0] === ID.startGame) this.stage = 'over'
      return packet
    })
  }

  private login(packet: Buffer): Buffer {
    const { asClient, client, say } = this.options
    const login = splitLogin(packet, 1)
    const identity = login && openIdentity(login.identity)
    const clientData = login && openToken(login.client)
    this.clientKey = parsePublicKey(publicKeyOf(identity, () => clientData) ?? '')
    if (!login?.isWhole || !(identity?.chain ?? identity?.token) || !clientData || !this.clientKey) {
      this.stage = 'over'
      say(
        `the Login of ${client.text} cannot be read, so it is passed on as it is; what the server encrypts will need a key log`,
      )
      return packet
    }
    this.stage = 'awaiting verdict'
    this.searched = 0
    this.protocol = login.protocol
    const strings = {
      identity: offlineIdentity(identity, login.protocol, asClient),
      client: asClient.signAgain(login.client),
    }
    const tokens = { ...strings, spare: login.spareInTokens }
    return encoded(ID.login, writeLogin, { protocol_version: login.protocol, tokens }, login.spare)
  }

  private handshake(packet: Buffer): Buffer {
    const { asClient, asServer, client, say, onKeys } = this.options
    this.hasShakenHands = true
    const { token, publicKey, salt, spare } = splitHandshake(packet, 1)
    const serverKey = parsePublicKey(publicKey ?? '')
    if (!serverKey || !this.clientKey || !salt) {
      this.stage = 'over'
      say(`the server's handshake to ${client.text} cannot be read, so it is passed on as it is`)
      return packet
    }
    const clientKey = batchKeyOf(asServer.privateKey, this.clientKey, salt)
    onKeys?.({ client: clientKey, server: batchKeyOf(asClient.privateKey, serverKey, salt) })
    return encoded(ID.handshake, writeHandshake, { token: asServer.signAgain(token) }, spare)
  }

  private refused(reason: string): void {
    if (this.stage !== 'awaiting verdict') return
    this.stage = 'over'
    const { client, otherwise, say } = this.options
    const refusal = `the server refused the Login of ${client.text}${reason && ` with ${quote(reason)}`}`
    const cause = SIGN_IN_WORDS.test(reason) ? ': it requires sign-in, so' : '; if it requires sign-in,'
    say(`${refusal}${cause} let it allow offline players (${ALLOW_OFFLINE}), or ${otherwise}`)
  }
}

function rewritten(payload: Buffer, rewrite: (packet: Buffer) => Buffer): Buffer {
  const batch = openBatch(payload)
  if (batch === null) return payload
  const packets = batch.packets.map(rewrite)
  return packets.every((packet, index) => packet === batch.packets[index]) ? payload : batch.repack(packets)
}

function encoded(id: number, write: typeof writeLogin, fields: Record<string, unknown>, spare: Buffer): Buffer {
  const out = new PacketOutput({})
  out.number('varint', id)
  write(out, fields)
  out.append(spare)
  return out.bytes
}

function messageOf(disconnect: Buffer, protocol: number): string {
  const layout = nearestRelease(protocol).packets[ID.disconnect]?.layout()
  return readFields(disconnect.subarray(1), (cursor) => layout?.read(cursor, null)).textOf('message')
}
