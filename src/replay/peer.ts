import { openBatch } from '../endpoint/clear-batch.ts'
import type { GameConnection } from '../endpoint/game-connection.ts'
import { describeEnding, enderOf, type Role } from '../endpoint/link.ts'
import { PAUSE_MS, waitUntil } from '../endpoint/waiting.ts'
import type { ProxyReport } from '../model/proxy-report.ts'
import { count, quote } from '../support/text.ts'
import type { Packet, PacketCodec } from './packet-codec.ts'
import type { JoinOutcome } from './result.ts'
import type { Session } from './script.ts'
import { shownMessage } from './shown-packets.ts'

/** An end that leaves the transport's probes unanswered for this long is gone, unless the timeout is shorter. */
const SILENCE_MS = { most: 10_000, least: 2000 } as const

/** How a report in the capture states each outcome. The others have a packet that tells how the connection ended. */
const REPORTED: Partial<Record<JoinOutcome, Pick<ProxyReport, 'ended_by' | 'cause'>>> = {
  closed: { cause: 'closed' },
  gone: { cause: 'unreachable' },
  stalled: { ended_by: 'proxy', cause: 'silent' },
  stopped: { ended_by: 'proxy', cause: 'stopped' },
}

export interface PeerEnding {
  readonly outcome: Exclude<JoinOutcome, 'finished'>
  /** What happened, as the start of a sentence. */
  readonly cause: string
  /** The text of a Disconnect, for comparisons only. It is not masked, so it must never be shown. */
  readonly message?: string
}

/** The live end of one connection: its packets as they come, and how it ended. */
export class Peer {
  ending: PeerEnding | null = null
  /** After this much silence the peer is gone. */
  silenceMs: number
  private checkedAt = performance.now()
  /** When this process last woke from a pause. Its own pause is not the peer's silence. */
  private wokeAt = -Infinity
  private readonly unread: Packet[][] = []
  private reader: ((packets: readonly Packet[]) => void) | null = null

  constructor(
    readonly connection: GameConnection,
    readonly role: Role,
    private readonly session: Session,
    readonly timeoutMs: number,
  ) {
    this.silenceMs = Math.max(SILENCE_MS.least, Math.min(SILENCE_MS.most, timeoutMs))
    connection.onBatch = (batch) => this.receive(openBatch(batch)?.packets ?? [])
    void connection.link.ended.then((ending) =>
      this.end({ outcome: ending === 'closed' ? 'closed' : 'gone', cause: describeEnding(ending, role) }),
    )
  }

  /** The reader gets each batch's packets, starting with those that have come already. */
  readWith(reader: (packets: readonly Packet[]) => void): void {
    this.reader = reader
    for (const packets of this.unread.splice(0)) reader(packets)
  }

  /** Only the first ending counts. */
  end(ending: PeerEnding): void {
    this.ending ??= ending
  }

  /** The report of an ending that the traffic does not show, where replay's own close would be taken for the cause. */
  endingReport(): ProxyReport | null {
    const { ending, role, connection } = this
    const reported = ending && REPORTED[ending.outcome]
    if (!reported || ending.message !== undefined || connection.ending === 'closed') return null
    return {
      event: 'ended',
      ended_by: enderOf(connection.ending, role),
      ...reported,
      reason: ending.cause,
      [`${role}_silence_ms`]: Math.round(performance.now() - connection.link.health.heardAt),
    }
  }

  /** Waits until the condition holds, the time is up or the peer has ended. Returns whether it holds. */
  async waitFor(isMet: () => boolean, mostMs: number = Infinity): Promise<boolean> {
    await waitUntil(() => isMet() || this.hasEnded(), mostMs)
    return isMet()
  }

  /** `time` is by `performance.now()`. */
  async waitUntilTime(time: number): Promise<void> {
    await this.waitFor(() => performance.now() >= time)
  }

  /** Returns when the peer has answered something that was sent after this call, or has ended. */
  async confirmAlive(): Promise<void> {
    const { link } = this.connection
    const askedAt = performance.now()
    if (this.ending === null) link.probe()
    // A shorter wait would end before a dead peer counts as gone.
    const mostMs = Math.max(this.timeoutMs, this.silenceMs)
    await this.waitFor(() => link.health.heardAt > askedAt && link.isDrained, mostMs)
  }

  private hasEnded(): boolean {
    const { silenceMs } = this
    const now = performance.now()
    if (now - this.checkedAt > PAUSE_MS) this.wokeAt = now
    this.checkedAt = now
    if (now - Math.max(this.connection.link.health.heardAt, this.wokeAt) > silenceMs) {
      this.end({ outcome: 'gone', cause: `the ${this.role} fell silent for ${count(silenceMs / 1000, 'second')}` })
    }
    return this.ending !== null
  }

  private receive(batch: readonly Buffer[]): void {
    if (this.ending !== null) return
    const { session, role } = this
    const packets = batch.map((bytes) => session.codec.packetOf(bytes))
    if (this.reader === null) this.unread.push(packets)
    else this.reader(packets)
    for (const packet of packets) {
      const goodbye = goodbyeIn(packet, role, session.codec, () => shownMessage(session, packet, role))
      if (goodbye !== null) this.end(goodbye)
    }
  }
}

/** The ending that a packet announces, if any. Its cause quotes a Disconnect's text only as `shownText` gives it. */
export function goodbyeIn(packet: Packet, from: Role, codec: PacketCodec, shownText?: () => string): PeerEnding | null {
  if (packet.name === 'disconnect') {
    const fields = codec.fieldsOf(packet)
    const reason = fields.textOf('reason')
    const message = fields.textOf('message') || reason
    const shown = shownText?.() || reason
    const words = from === 'server' ? 'the server kicked the player' : 'the client disconnected'
    const outcome = from === 'server' ? 'kicked' : 'closed'
    return { outcome, cause: `${words}${shown && ` with ${quote(shown)}`}`, message }
  }
  if (from === 'client') return null
  if (packet.name === 'transfer') {
    return { outcome: 'kicked', cause: 'the server sent a transfer, which replay does not follow', message: 'transfer' }
  }
  const status = packet.name === 'play_status' ? codec.fieldsOf(packet).textOf('status') : ''
  if (!status.startsWith('failed')) return null
  return { outcome: 'kicked', cause: `the server refused the Login with ${status}`, message: status }
}
