import type { KeyObject } from 'node:crypto'
import type { Endpoint } from '../../model/address.ts'
import type { Cursor } from '../../model/cursor.ts'
import { firstText, openToken } from '../../model/tokens/jwt.ts'
import { quote } from '../../support/text.ts'
import { openIdentity } from '../../protocols/envelope/identity.ts'
import { publicKeyOf } from '../../protocols/envelope/login.ts'
import { parsePublicKey } from '../../protocols/keys/derivation.ts'
import type { End } from '../context.ts'
import { tryReading } from '../reading.ts'
import { lengthPrefixed, openBatch } from './clear-batch.ts'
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
      if (packet[0] === ID.disconnect) this.refused(readableText(packet))
      // The player is in, or is refused for a cause that play_status names.
      if (packet[0] === ID.playStatus && packet.at(-1) !== 0) this.stage = 'over'
      if (packet[0] === ID.resourcePacksInfo || packet[0] === ID.startGame) this.stage = 'over'
      return packet
    })
  }

  private login(packet: Buffer): Buffer {
    const { asClient, client, say } = this.options
    const login = tryReading(packet, readLogin)
    const identity = login && openIdentity(login.identity)
    const clientData = login && openToken(login.clientData)
    this.clientKey = parsePublicKey(publicKeyOf(identity, () => clientData) ?? '')
    if (!login || !(identity?.chain ?? identity?.token) || !clientData || !this.clientKey) {
      this.stage = 'over'
      say(
        `the Login of ${client.text} cannot be read, so it is passed on as it is; what the server encrypts will need a key log`,
      )
      return packet
    }
    this.stage = 'awaiting verdict'
    this.searched = 0
    const strings = [offlineIdentity(identity, login.protocol, asClient), asClient.signAgain(login.clientData)]
    const tokens = Buffer.concat([...strings.map(littleString), login.spareInside])
    return Buffer.concat([packet.subarray(0, 5), lengthPrefixed(tokens), login.spare])
  }

  private handshake(packet: Buffer): Buffer {
    const { asClient, asServer, client, say, onKeys } = this.options
    this.hasShakenHands = true
    const handshake = tryReading(packet, readHandshake)
    const token = handshake && openToken(handshake.token)
    const serverKey = parsePublicKey(firstText(token?.header.x5u) ?? '')
    if (!handshake || !serverKey || !this.clientKey || typeof token?.claims.salt !== 'string') {
      this.stage = 'over'
      say(`the server's handshake to ${client.text} cannot be read, so it is passed on as it is`)
      return packet
    }
    const salt = Buffer.from(token.claims.salt, 'base64')
    onKeys?.({ client: asServer.batchKey(this.clientKey, salt), server: asClient.batchKey(serverKey, salt) })
    const signed = Buffer.from(asServer.signAgain(handshake.token))
    return Buffer.concat([packet.subarray(0, 1), lengthPrefixed(signed), handshake.spare])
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

interface Login {
  readonly protocol: number
  readonly identity: string
  readonly clientData: string
  /** Bytes after the two strings, within their common length and beyond it. A later version may use them. */
  readonly spareInside: Buffer
  readonly spare: Buffer
}

function readLogin(cursor: Cursor): Login {
  cursor.u8()
  const protocol = cursor.i32()
  const start = cursor.take(cursor.rawVarint())
  const spare = cursor.bytes.subarray(cursor.offset)
  cursor.end = cursor.offset
  cursor.offset = start
  const identity = cursor.slice(cursor.u32le()).toString()
  const clientData = cursor.slice(cursor.u32le()).toString()
  return { protocol, identity, clientData, spareInside: cursor.slice(cursor.left), spare }
}

function readHandshake(cursor: Cursor): { readonly token: string; readonly spare: Buffer } {
  cursor.u8()
  return { token: cursor.slice(cursor.rawVarint()).toString(), spare: cursor.slice(cursor.left) }
}

function littleString(text: string): Buffer {
  const bytes = Buffer.from(`\0\0\0\0${text}`)
  bytes.writeUInt32LE(bytes.length - 4)
  return bytes
}

/** The message of a Disconnect, whose layout differs by version: the first string that is not empty and fits. */
function readableText(packet: Buffer): string {
  for (let at = 2; at <= 4; at++) {
    const text = tryReading(packet.subarray(at), (cursor) => cursor.slice(cursor.rawVarint()).toString())
    if (text !== null && text.length > 1 && !/^\p{Cc}/u.test(text)) return text
  }
  return ''
}
