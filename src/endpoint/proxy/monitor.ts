import type { ProxyReport } from '../../model/proxy-report.ts'
import { nearestRelease } from '../../protocols/game/version/game-version.ts'
import { readHeader } from '../../protocols/login/header.ts'
import { LIMITS } from '../../support/limits.ts'
import { openBatch, type ClearBatch } from '../clear-batch.ts'
import type { GameConnection } from '../game-connection.ts'
import type { Link, Role } from '../link.ts'
import { waitUntil } from '../waiting.ts'

const CHECK_EVERY_MS = 100
/** An end is silent only after this many probes. They are counted, since this process may be paused during one. */
const LEAST_PROBES = 2
const RECENT_BATCHES = 4
const NAMED_PACKETS = 4
const GOODBYES: readonly string[] = ['disconnect', 'transfer']
/** How long a client has to answer when the proxy stops. Stopping takes this long if a bot exited without closing. */
const CLIENT_ANSWER_MS = 1000

export type RelayEnding = Required<Pick<ProxyReport, 'ended_by' | 'cause' | 'reason'>>

export interface RelayEnds {
  readonly client: GameConnection
  /** Null while it is being dialled. */
  server: GameConnection | null
}

export interface MonitorOptions {
  say(message: string): void
  /** Writes a report into the capture. */
  report(report: ProxyReport): void
}

/** Watches whether a relay's ends still answer, and reports how the relay really ended. */
export class RelayMonitor {
  /** The exit status of the user's command, if the proxy stops because that has exited. */
  commandStatus: number | undefined
  /** The latest batches of each end. */
  private readonly recent: Readonly<Record<Role, ClearBatch[]>> = { client: [], server: [] }
  /** The last batch before the server's latest answer, and the first after it. Either may be what stopped the server. */
  private suspects: ClearBatch[] = []
  private suspectsAt = 0
  /** When the server last answered, if its silence has been reported and still lasts. */
  private silentSince: number | null = null
  /**
   * The check runs after the sockets have been read. Otherwise a pause of this process would look like the server's
   * silence.
   */
  private readonly timer = setInterval(() => setImmediate(() => this.check()), CHECK_EVERY_MS)
  private checkedAt = performance.now()
  /** When this process last resumed from a pause. It sent no probes while paused, so earlier silence does not count. */
  private runningSince = 0
  private hasEnded = false

  constructor(
    private readonly ends: RelayEnds,
    private readonly options: MonitorOptions,
  ) {}

  connected(): void {
    this.report({ event: 'connected' })
  }

  see(from: Role, batch: ClearBatch): void {
    const recent = this.recent[from]
    if (from === 'client' && this.suspectsAt !== this.ends.server?.link.health.heardAt) {
      this.suspectsAt = this.ends.server?.link.health.heardAt ?? 0
      this.suspects = [...recent.slice(-1), batch]
    }
    if (recent.push(batch) > RECENT_BATCHES) recent.shift()
  }

  /** `first` is the event that ended the relay. If an end had already stopped answering, that is reported instead. */
  async end(first: RelayEnding): Promise<RelayEnding> {
    const ending = await this.realEnding(first)
    const { cause, reason } = ending
    this.hasEnded = true
    clearInterval(this.timer)
    this.report({ event: 'ended', ...ending })
    const hasGivenUp = first.cause !== 'closed' && first.cause !== 'stopped'
    const isWorthSaying = cause !== 'closed' && cause !== 'stopped' && cause !== 'dial_failed'
    if (isWorthSaying) this.options.say(`${hasGivenUp ? 'dropped ' : ''}${this.name}: ${reason}`)
    return ending
  }

  private get name(): string {
    return this.ends.client.link.peer.text
  }

  private async realEnding(first: RelayEnding): Promise<RelayEnding> {
    const { client, server } = this.ends
    const hasVanished = first.cause === 'silent' || first.cause === 'unreachable'
    const leaver = (['server', 'client'] as const).find((role) => this.hasSaidGoodbye(role))
    if (leaver !== undefined && (hasVanished || first.cause === 'stopped')) {
      return { ended_by: leaver, cause: 'closed', reason: `the ${leaver} ended the game session` }
    }
    if (first.ended_by === 'server' && hasVanished) return { ...first, reason: `${first.reason}${this.lastPackets()}` }
    if (first.ended_by === 'server' || leaver !== undefined || server === null) return first
    const wasClientHeardLately = performance.now() - client.link.health.heardAt < LIMITS.proxyStallSeconds * 1000
    const [serverState, clientState] = await Promise.all([
      this.stateOf(server, LIMITS.proxyStallSeconds * 1000),
      first.cause === 'stopped' && this.stateOf(client, CLIENT_ANSWER_MS + 2 * (client.link.health.roundTripMs ?? 0)),
    ])
    if (serverState !== 'answers' && !this.hasSaidGoodbye('server')) {
      return { ended_by: 'server', cause: serverState, reason: `the server stopped answering${this.lastPackets()}` }
    }
    if (clientState !== 'silent') return first
    if (this.commandStatus === undefined || !wasClientHeardLately) {
      return { ended_by: 'client', cause: 'silent', reason: 'the client stopped answering' }
    }
    // Healthy bots do this too: go-raknet's Close only schedules the disconnection, and the program often exits first.
    const reason = `the command exited with status ${this.commandStatus} without disconnecting`
    return { ended_by: 'client', cause: this.commandStatus === 0 ? 'closed' : 'unreachable', reason }
  }

  /** Probes an end until it answers, or has been silent for this long. */
  private async stateOf(
    connection: GameConnection,
    mostSilenceMs: number,
  ): Promise<'answers' | 'silent' | 'unreachable'> {
    const { link } = connection
    const askedAt = performance.now()
    const hasAnswered = (): boolean => link.health.heardAt > askedAt || connection.ending === 'closed'
    const deadline = this.silenceStart(link) + mostSilenceMs
    for (let probes = 0; !hasAnswered() && connection.ending === null; probes++) {
      if (probes >= LEAST_PROBES && performance.now() >= deadline) break
      link.probe()
      await waitUntil(hasAnswered, CHECK_EVERY_MS)
    }
    return hasAnswered() ? 'answers' : connection.ending === 'unreachable' ? 'unreachable' : 'silent'
  }

  private check(): void {
    const now = performance.now()
    if (now - this.checkedAt > 10 * CHECK_EVERY_MS) this.runningSince = now
    this.checkedAt = now
    const link = this.ends.server?.link
    if (link === undefined || this.hasEnded) return
    const { heardAt } = link.health
    const seconds = LIMITS.proxyStallSeconds
    if (this.silentSince !== null && heardAt > this.silentSince) {
      const reason = `the server answers again, after ${((heardAt - this.silentSince) / 1000).toFixed(1)} seconds`
      this.silentSince = null
      this.announce('server_answering', reason)
    } else if (this.silentSince === null && now - this.silenceStart(link) > seconds * 1000) {
      if (this.hasSaidGoodbye('server') || this.hasSaidGoodbye('client')) return
      this.silentSince = heardAt
      this.announce('server_silent', `the server has not answered for ${seconds} seconds${this.lastPackets()}`)
    }
  }

  private silenceStart({ health }: Link): number {
    return Math.max(health.heardAt, this.runningSince)
  }

  private announce(event: ProxyReport['event'], reason: string): void {
    this.report({ event, reason })
    this.options.say(`${this.name}: ${reason}`)
  }

  private report(facts: ProxyReport): void {
    const { client, server } = this.ends
    const silenceOf = ({ link }: GameConnection): number => Math.round(performance.now() - link.health.heardAt)
    const report = { ...facts, client_silence_ms: silenceOf(client) }
    if (server === null) return this.options.report(report)
    const { sent, resent, received, missed, roundTripMs } = server.link.health
    const rtt = roundTripMs === null ? {} : { rtt_ms: Number(roundTripMs.toFixed(2)) }
    this.options.report({ ...report, server_silence_ms: silenceOf(server), sent, resent, received, missed, ...rtt })
  }

  private hasSaidGoodbye(role: Role): boolean {
    return this.namesIn(this.recent[role]).some((name) => GOODBYES.includes(name))
  }

  /** Names the last packets sent to the server, as a clause to append to a message. */
  private lastPackets(): string {
    const isAllAnswered = this.suspectsAt !== this.ends.server?.link.health.heardAt
    const batches = isAllAnswered ? this.recent.client.slice(-1) : this.suspects
    const names = [...new Set(this.namesIn(batches).reverse())].slice(0, NAMED_PACKETS).reverse()
    if (names.length === 0) return ''
    return `; the last ${names.length === 1 ? 'packet sent to it was' : 'packets sent to it were'} ${names.join(', ')}`
  }

  private namesIn(batches: readonly ClearBatch[]): string[] {
    const { packets } = nearestRelease(this.ends.client.protocol ?? Number.MAX_SAFE_INTEGER)
    const ids = batches.flatMap((batch) => openBatch(batch)?.packets ?? []).map((packet) => readHeader(packet)?.id ?? 0)
    return ids.map((id) => packets[id]?.name ?? `id ${id}`)
  }
}
