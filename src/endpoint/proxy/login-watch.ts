import { PACKET_ID } from '../../protocols/login/header.ts'
import { nearestRelease } from '../../protocols/game/version/game-version.ts'
import { quote } from '../../support/text.ts'
import { openBatch, type ClearBatch } from '../clear-batch.ts'
import { JOIN_BATCHES, type GameConnection } from '../game-connection.ts'
import type { Role } from '../link.ts'
import { readHandshake, readLogin } from '../login/key-exchange.ts'
import { ALLOW_OFFLINE } from '../login/offline-identity.ts'
import { readFields } from '../reading.ts'

/** These ids are the same in every version. */
const ID = { ...PACKET_ID, playStatus: 2, disconnect: 5, resourcePacksInfo: 6, startGame: 11 } as const
const SIGN_IN_WORDS = /authenticat|xbox|sign(ed)?.?in|log(ged)?.?in/i

/** Follows one player's Login through a relay, and tells the user if it fails. */
export class LoginWatch {
  private stage: 'before login' | 'awaiting verdict' | 'over' = 'before login'
  private batches = 0

  constructor(
    private readonly client: GameConnection,
    private readonly say: (message: string) => void,
  ) {}

  see(from: Role, batch: ClearBatch): void {
    if (this.batches++ >= JOIN_BATCHES) this.stage = 'over'
    if (this.stage === 'over') return
    for (const packet of openBatch(batch)?.packets ?? []) {
      if (from === 'client' && this.stage === 'before login' && packet[0] === ID.login) this.seeLogin(packet)
      if (from === 'server' && this.stage === 'awaiting verdict') this.seeVerdict(packet)
    }
  }

  serverClosed(): void {
    if (this.stage === 'awaiting verdict') this.refused('')
  }

  private seeLogin(packet: Buffer): void {
    this.stage = 'awaiting verdict'
    if (readLogin(packet) === null) this.unreadable('the Login of')
  }

  private seeVerdict(packet: Buffer): void {
    if (packet[0] === ID.handshake && readHandshake(packet) === null) this.unreadable("the server's handshake to")
    if (packet[0] === ID.disconnect) this.refused(this.messageOf(packet))
    // The player is in, or is refused for a cause that play_status names.
    if (packet[0] === ID.playStatus && packet.at(-1) !== 0) this.stage = 'over'
    if (packet[0] === ID.resourcePacksInfo || packet[0] === ID.startGame) this.stage = 'over'
  }

  private messageOf(disconnect: Buffer): string {
    const layout = nearestRelease(this.client.protocol ?? Infinity).packets[ID.disconnect]?.layout()
    return readFields(disconnect.subarray(1), (cursor) => layout?.read(cursor, null)).textOf('message')
  }

  private unreadable(what: string): void {
    this.stage = 'over'
    const outcome = 'so it is passed on as it is; what the server encrypts will need a key log'
    this.say(`${what} ${this.client.link.peer.text} cannot be read, ${outcome}`)
  }

  private refused(reason: string): void {
    this.stage = 'over'
    const { peer, transport } = this.client.link
    const refusal = `the server refused the Login of ${peer.text}${reason && ` with ${quote(reason)}`}`
    const cause = SIGN_IN_WORDS.test(reason) ? ': it requires sign-in, so' : '; if it requires sign-in,'
    const otherwise = transport === 'raknet' ? 'record with --forward' : 'log the DTLS keys at one end'
    this.say(`${refusal}${cause} let it allow offline players (${ALLOW_OFFLINE}), or ${otherwise}`)
  }
}
