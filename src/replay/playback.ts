// Plays one end of one session to a live peer. Everything that differs between a client and a server is in the
// PlayedRole.
import type { ProxyReport } from '../model/proxy-report.ts'
import { NOISE } from '../protocols/game/summary/noise.ts'
import { PACKET_ID } from '../protocols/login/header.ts'
import { LIMITS } from '../support/limits.ts'
import { count } from '../support/text.ts'
import type { Packet } from './packet-codec.ts'
import { goodbyeIn, type Peer, type PeerEnding } from './peer.ts'
import type { Gate, PlayedRole } from './played-role.ts'
import type { ReplayedJoin } from './result.ts'
import type { RecordedPacket, Session } from './script.ts'

export interface PlaybackOptions {
  readonly speed: number
  /** If set, each packet is a batch of its own, at least this long after the one before. */
  readonly paceMs: number | undefined
  /** How long the peer is watched after the last packet. */
  readonly lingerMs: number
  /** In a trial of --bisect, every ending by the peer is a failure, and the recorded goodbye is not sent. */
  readonly isTrial: boolean
  /** Writes a note into the capture that the traffic was changed. */
  mark(what: string): void
  report(report: ProxyReport): void
  /** All of the recording has been sent. */
  onPlayed?(): void
}

export interface PlayedJoin extends ReplayedJoin {
  readonly ending: PeerEnding | null
  /** The number of the last record that the script reached. */
  readonly reached: number
}

/**
 * How long to wait for an optional gate, by how many gates of its kind have timed out before. After these, there is no
 * wait.
 */
const GRACE_MS: readonly number[] = [3000, ...Array<number>(20).fill(100)]
/**
 * The least pause before answering a step of the join. gophertunnel sends a step just before it starts to expect the
 * answer, and loses an answer that comes at once.
 */
const LEAST_PAUSE_MS = 25
/** At the end, how long to wait for each further packet that the peer sent in the recording and has not sent yet. */
const CATCH_UP_MS = 1500
const DRAIN_MS = 2000
const OVER: PeerEnding = { outcome: 'stopped', cause: 'the replay is over' }
/** These change how the next packet is framed, so a batch of a packet log ends with them. */
const NEGOTIATION: readonly number[] = Object.values(PACKET_ID)

export class Playback {
  /**
   * The value of `performance.now()` that stands for time 0 of the recording. It is moved forward when the peer is
   * late.
   */
  private origin: number
  private notBefore = 0
  private batch: Buffer[] = []
  private latest: RecordedPacket | null = null
  private latestSent: RecordedPacket | null = null
  private awaited: string | null = null
  private played = 0
  private readonly timedOutGates = new Map<string, number>()
  /** By packet name: how many the peer had sent by this point of the recording, minus how many it has sent live. */
  private readonly owed = new Map<string, number>()
  private caughtUpAt = 0
  private readonly faults: unknown[] = []
  /** Live answers that wait for their turn under --pace. */
  private answering: Promise<void> = Promise.resolve()

  constructor(
    private readonly session: Session,
    private readonly peer: Peer,
    private readonly playedRole: PlayedRole,
    private readonly options: PlaybackOptions,
  ) {
    this.origin = performance.now() - session.packets[0].at / options.speed
  }

  async run(): Promise<PlayedJoin> {
    const { session, peer, options } = this
    const { connection, player, packets, codec } = session
    if (options.paceMs !== undefined) options.mark(`sent one packet at a time, ${options.paceMs} ms apart`)
    peer.readWith((received) => this.receiveSafely(received))
    // The script stops before the first Disconnect, transfer or refusal. `finish` deals with that packet.
    const goodbye = packets.find((packet) => packet.edit !== 'dropped' && goodbyeIn(packet, packet.from, codec))
    const script = goodbye === undefined ? packets : packets.slice(0, packets.indexOf(goodbye))
    for (const packet of script) if (peer.ending === null) await this.play(packet)
    await this.flush()
    if (!options.isTrial) for (const gate of this.playedRole.finalGates()) await this.awaitGate(gate)

    const left = script.slice(this.latest === null ? 0 : script.indexOf(this.latest) + 1)
    const unsent = left.filter(({ from }) => from !== peer.role)
    const isAllSent = peer.ending === null || (unsent.length === 0 && this.awaited === null)
    if (peer.ending === null) await this.finish(goodbye)
    const ending = this.isAsRecorded(goodbye, isAllSent, unsent) ? null : peer.ending
    const report = peer.endingReport()
    if (report !== null) options.report(report)
    peer.end(OVER)
    await peer.connection.close(ending === null || ending.outcome === 'refused' ? DRAIN_MS : 0)
    if (this.faults.length > 0) throw this.faults[0]
    return {
      connection,
      player,
      outcome: ending?.outcome ?? 'finished',
      reason: ending === null ? 'reached the end of the recording' : `${ending.cause}${this.position(ending)}`,
      played: this.played,
      packets: script.filter(({ from }) => from !== peer.role).length,
      ending,
      reached: this.latest?.number ?? 0,
    }
  }

  private async play(packet: RecordedPacket): Promise<void> {
    const { peer, playedRole, options } = this
    const isOwn = packet.from !== peer.role
    if (packet.batch !== this.latest?.batch) await this.flush()
    if (isOwn && this.batch.length === 0) await peer.waitUntilTime(this.dueTime(packet))
    if (!isOwn && !NOISE.has(packet.name)) this.addOwed(packet.name, 1)
    for (const gate of playedRole.gatesAt(packet)) await this.awaitGate(gate, packet)
    if (peer.ending !== null) return
    this.latest = packet
    if (!isOwn) return

    this.played++
    if (packet.edit) options.mark(`${packet.edit} ${packet.name} of frame ${packet.frame} of the recording`)
    const bytes = packet.edit === 'dropped' ? null : playedRole.bytesFor(packet)
    if (bytes === null) return
    if (packet.brokenBatch === 'compressed') peer.connection.send({ payload: bytes, channel: 'reliable' })
    else if (packet.brokenBatch) peer.connection.sendContent(bytes)
    else this.batch.push(bytes)
    this.latestSent = packet
    if (options.paceMs !== undefined || NEGOTIATION.includes(bytes[0])) await this.flush()
  }

  private async flush(): Promise<void> {
    const packets = this.batch.splice(0)
    if (packets.length === 0) return
    const { link } = this.peer.connection
    await this.peer.waitFor(() => link.queuedBytes < LIMITS.proxyQueueBytes)
    await this.send(packets, this.latestSent?.isUnreliable && link.transport === 'nethernet')
  }

  private async send(packets: readonly Buffer[], isUnreliable: boolean = false): Promise<void> {
    const { peer, options } = this
    while (performance.now() < this.notBefore && peer.ending === null) await peer.waitUntilTime(this.notBefore)
    if (peer.ending !== null) return
    peer.connection.sendPackets(packets, isUnreliable ? 'unreliable' : 'reliable')
    this.notBefore = performance.now() + (options.paceMs ?? 0)
  }

  /** An exception in a socket's callback would end the process, so it is kept for `run` to throw. */
  private receiveSafely(packets: readonly Packet[]): void {
    try {
      this.receive(packets)
    } catch (fault) {
      this.faults.push(fault)
      this.peer.end(OVER)
    }
  }

  private receive(packets: readonly Packet[]): void {
    for (const { name } of packets)
      if (!NOISE.has(name) && this.addOwed(name, -1) >= 0) this.caughtUpAt = performance.now()
    for (const answer of this.playedRole.answer(packets)) {
      const batch = answer.map(({ bytes }) => bytes)
      // The handshake's answer must not be overtaken by the script's next packet.
      if (this.options.paceMs === undefined || answer[0].name.endsWith('handshake')) {
        this.peer.connection.sendPackets(batch)
      } else for (const bytes of batch) this.answering = this.answering.then(() => this.send([bytes]))
    }
  }

  private async awaitGate(gate: Gate, packet?: RecordedPacket): Promise<void> {
    const { peer, options } = this
    const { step, kind = step, isRequired, isOpen } = gate
    if (peer.ending !== null) return
    if (!isOpen()) {
      await this.flush()
      const earlyMs = packet === undefined ? 0 : Math.max(0, this.dueTime(packet) - performance.now())
      const timeouts = this.timedOutGates.get(kind) ?? 0
      this.awaited = isRequired ? step : null
      const hasOpened = await peer.waitFor(isOpen, earlyMs + (isRequired ? peer.timeoutMs : (GRACE_MS[timeouts] ?? 0)))
      if (!hasOpened && isRequired) {
        const cause = `stalled: the ${peer.role} sent no ${step} in ${count(peer.timeoutMs / 1000, 'second')}`
        return peer.end({ outcome: 'stalled', cause })
      }
      this.awaited = null
      if (!hasOpened) this.timedOutGates.set(kind, timeouts + 1)
      if (packet !== undefined) this.origin = Math.max(this.origin, performance.now() - packet.at / options.speed)
    }
    if (isRequired) this.notBefore = Math.max(this.notBefore, performance.now() + LEAST_PAUSE_MS)
  }

  /** Lets the peer catch up, watches whether it survives the last packets, and then ends as the recording does. */
  private async finish(goodbye: RecordedPacket | undefined): Promise<void> {
    const { peer, session, options } = this
    await this.answering
    await peer.waitFor(() => peer.connection.link.isDrained, peer.timeoutMs)
    const saysGoodbye = goodbye !== undefined && goodbye.from !== peer.role && !options.isTrial
    const lingerMs = saysGoodbye ? 0 : options.lingerMs
    const lingeredAt = performance.now() + lingerMs
    if (!options.isTrial) {
      await peer.waitUntilTime(this.dueTime(goodbye ?? session.packets[session.packets.length - 1]))
      if (goodbye?.from === peer.role) this.addOwed(goodbye.name, 1)
      this.caughtUpAt = performance.now()
      const hasCaughtUp = (): boolean => [...this.owed.values()].every((packets) => packets <= 0)
      await peer.waitFor(() => hasCaughtUp() || performance.now() > this.caughtUpAt + CATCH_UP_MS)
      if (!saysGoodbye && peer.ending === null) options.onPlayed?.()
    }
    await peer.waitUntilTime(lingeredAt)
    await peer.confirmAlive()
    if (options.isTrial && peer.role === 'client') {
      await this.send([session.codec.compose('disconnect', { message: 'This trial did not fail. Join again.' }).bytes])
    }
    // A transfer would send the client to a host that the user has not named.
    if (!saysGoodbye || goodbye.name === 'transfer' || peer.ending !== null) return
    if (goodbye.edit) options.mark(`${goodbye.edit} ${goodbye.name} of frame ${goodbye.frame} of the recording`)
    await this.send([goodbye.bytes])
  }

  /** Whether the peer ended the connection as it did in the recording, which is not a failure. */
  private isAsRecorded(goodbye: RecordedPacket | undefined, isAllSent: boolean, unsent: readonly Packet[]): boolean {
    const { session, peer, options } = this
    const { ending } = peer
    if (ending === null) return true
    if (options.isTrial || (ending.outcome !== 'kicked' && ending.outcome !== 'closed')) return false
    if (peer.role === 'client') return isAllSent
    const recorded = goodbye?.from === 'server' ? goodbyeIn(goodbye, 'server', session.codec) : null
    if (recorded === null) return isAllSent && ending.outcome === 'closed' && session.closedBy === 'server' && !goodbye
    // A close has no text, and the text of an anonymized copy is made up.
    if (isAllSent && (ending.outcome === 'closed' || session.isAnonymized)) return true
    // A kick's text may hold a count, a time or an address, and a copy has asterisks for an id.
    const [expected, actual] = [recorded, ending].map(({ message }) => message?.replace(/[\d*]+/g, '0'))
    // A kick on a timer may overtake the last movements.
    const isAtEnd = isAllSent || (this.awaited === null && unsent.every(({ name }) => NOISE.has(name)))
    return isAtEnd && expected === actual
  }

  private position({ outcome }: PeerEnding): string {
    const { latestSent, awaited } = this
    const after =
      latestSent && `, after ${latestSent.name}${latestSent.frame > 0 ? ` (frame ${latestSent.frame})` : ''}`
    if (outcome === 'refused') return ''
    return `${after ?? ''}${awaited === null || outcome === 'stalled' ? '' : `, while replay waited for ${awaited}`}`
  }

  private dueTime({ at }: RecordedPacket): number {
    return this.origin + at / this.options.speed
  }

  private addOwed(name: string, packets: number): number {
    const owed = (this.owed.get(name) ?? 0) + packets
    this.owed.set(name, owed)
    return owed
  }
}
