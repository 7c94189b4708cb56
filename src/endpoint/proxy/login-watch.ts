import { maskedText, mergedSpans } from '../../credentials/masked-fields.ts'
import { quotedSecrets } from '../../credentials/passwords/quoted.ts'
import { tokenSpans } from '../../credentials/secrets.ts'
import { nearestRelease } from '../../protocols/game/version/game-version.ts'
import { PACKET_ID } from '../../protocols/login/header.ts'
import { count, quote } from '../../support/text.ts'
import { openBatch, type ClearBatch } from '../clear-batch.ts'
import { JOIN_BATCHES, type GameConnection } from '../game-connection.ts'
import { JoinFailure, STEP_OVERDUE_MS } from '../join-failure.ts'
import type { Role } from '../link.ts'
import { readHandshake, readLogin } from '../login/login-packets.ts'
import { ALLOW_OFFLINE } from '../login/offline-identity.ts'
import { readFields } from '../read-fields.ts'

/** These ids are the same in every version. */
const ID = { ...PACKET_ID, playStatus: 2, disconnect: 5, resourcePacksInfo: 6, startGame: 11 } as const
const SIGN_IN_WORDS = /authenticat|xbox|(sign(ed)?|log(ged)?).?in (to|with|first)|(must|please) .*(sign|log)/i
const ALLOW_LIST_WORDS = /(allow|white).?list|not.?allowed|not.?invited/i

/** Follows one player's Login through a relay, and reports it if it fails. */
export class LoginWatch {
  private stage: 'before login' | 'awaiting verdict' | 'accepted' | 'over' = 'before login'
  private batches = 0
  /** This timer runs while the client waits for the server's next step. */
  private overdue: NodeJS.Timeout | undefined
  private stuck: JoinFailure | null = null

  constructor(
    private readonly client: GameConnection,
    private readonly say: (message: string) => void,
    private readonly onFailure: (failure: JoinFailure) => void,
    private readonly isSignedIn: boolean,
  ) {}

  see(from: Role, batch: ClearBatch): void {
    if (this.batches++ >= JOIN_BATCHES) this.end(false)
    if (this.stage === 'over') return
    if (from === 'server' && this.stuck !== null) this.stuck.isOutdated = true
    if (from === 'server') this.stopWaiting()
    else if (this.stage !== 'accepted') this.overdue ??= setTimeout(() => this.unanswered(), STEP_OVERDUE_MS)
    for (const packet of openBatch(batch)?.packets ?? []) {
      if (from === 'server') this.seeAnswer(packet)
      else if (this.stage === 'before login' && packet[0] === ID.login) this.seeLogin(packet)
    }
  }

  end(hasServerClosed: boolean): void {
    if (hasServerClosed && this.stage === 'awaiting verdict') {
      const advice = this.isSignedIn ? 'see its log' : `if it requires sign-in, ${this.signInAdvice}`
      this.fail(`the server closed the connection without a word; ${advice}`)
    }
    this.stage = 'over'
    this.stopWaiting()
  }

  private get signInAdvice(): string {
    const otherwise = this.client.link.transport === 'raknet' ? 'record with --forward' : 'log the DTLS keys at one end'
    return `record with --sign-in, or ${ALLOW_OFFLINE}, or ${otherwise}`
  }

  private seeLogin(packet: Buffer): void {
    this.stage = 'awaiting verdict'
    if (readLogin(packet) === null) this.unreadable('the Login of')
  }

  private seeAnswer(packet: Buffer): void {
    if (this.stage === 'over') return
    if (packet[0] === ID.handshake && readHandshake(packet) === null) this.unreadable("the server's handshake to")
    if (packet[0] === ID.disconnect) this.kicked(this.textIn(packet, 'message'), this.textIn(packet, 'reason'))
    if (packet[0] === ID.playStatus) {
      const status = this.textIn(packet, 'status')
      if (status.startsWith('failed')) this.fail(`the server refused it with play_status ${status}`)
      else this.stage = 'accepted'
    }
    if (packet[0] === ID.resourcePacksInfo || packet[0] === ID.startGame) this.end(false)
  }

  private kicked(message: string, reason: string): void {
    const advice = this.adviceFor(`${message} ${reason}`)
    // Some servers turn a new player away with a code or a link for verifying the account.
    const shown = maskedText(message, mergedSpans([...tokenSpans(message), ...quotedSecrets(message)]))
    this.fail(
      `the server refused it with ${message ? quote(shown, Infinity) : `the reason ${reason || 'left out'}`}${advice}`,
    )
  }

  private adviceFor(refusal: string): string {
    const isAllowList = ALLOW_LIST_WORDS.test(refusal)
    if (this.isSignedIn) return isAllowList ? '; add the account to its allow list' : ''
    if (SIGN_IN_WORDS.test(refusal)) return `; it requires sign-in, so ${this.signInAdvice}`
    return isAllowList ? '; record with --sign-in as a player on its allow list, or turn the list off' : ''
  }

  private unanswered(): void {
    const step = this.stage === 'before login' ? 'the request for its network settings' : 'it'
    this.stuck = new JoinFailure(
      'Login',
      `the server has not answered ${step} in ${count(STEP_OVERDUE_MS / 1000, 'second')}; see its log`,
      'overdue',
    )
    this.onFailure(this.stuck)
  }

  private textIn(packet: Buffer, field: string): string {
    const layout = nearestRelease(this.client.protocol ?? Number.MAX_SAFE_INTEGER).packets[packet[0]]?.layout()
    return readFields(packet.subarray(1), (cursor) => layout?.read(cursor, null)).textOf(field)
  }

  private unreadable(what: string): void {
    this.end(false)
    const outcome = 'so it is passed on as it is; what the server encrypts will need a key log'
    this.say(`${what} ${this.client.link.peer.text} cannot be read, ${outcome}`)
  }

  private fail(message: string): void {
    this.end(false)
    this.onFailure(new JoinFailure('Login', message))
  }

  private stopWaiting(): void {
    clearTimeout(this.overdue)
    this.overdue = undefined
  }
}
