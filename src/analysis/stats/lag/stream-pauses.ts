// Finds the breaks in a steady stream of batches from the server.
import type { LayerRecord } from '../../../model/record.ts'
import { several } from '../../../output/text/words.ts'
import { leadingRuntimeId } from '../../../rules/rule.ts'
import { LIMITS } from '../../../support/limits.ts'
import type { Flow } from '../flow.ts'
import type { Moment } from '../moment.ts'
import { SHORTEST_PAUSE, type PendingPause } from './pause.ts'

const MOVEMENTS: ReadonlySet<string> = new Set(['move_entity', 'move_entity_delta', 'move_player', 'set_entity_motion'])
/** Batches that are closer together than this belong to one tick. */
const SAME_TICK_SECONDS = 0.02
/** The stream's rhythm is the median of this many intervals between ticks. */
const RHYTHM_TICKS = 9
/** An interval is a pause if it is this many times the usual one. */
const OVERDUE_FACTOR = 2
/** One or two entities may stop and start by themselves. This many do so together only when the server stalls. */
const FEWEST_MOVERS = 3
/** The network is blamed only if the server sent this many datagrams during the pause. */
const FEWEST_SENT = 3

/** When an entity last moved, and the interval between its last two moves. */
interface Mover {
  seconds: number
  interval: number
}

/** The server's counters at one moment. */
interface SenderState {
  /** Sequence numbers that it has used and the capture has not seen. */
  readonly unseen: number
  readonly resent: number
  readonly missing: number
}

export class StreamPauses {
  private last: { readonly moment: Moment; readonly state: SenderState } | null = null
  private tickStart = NaN
  private readonly intervals: number[] = []
  /** The server's datagrams since its last whole batch, by frame number. */
  private readonly datagrams = new Map<number, { readonly moment: Moment; readonly resent: number }>()
  private readonly movers = new Map<number, Mover>()
  /** The latest pause, with the entities that were moving up to its start and have moved again since. */
  private latest: { readonly start: number; readonly end: number; interrupted: number } | null = null
  private hasGap = false

  constructor(private readonly server: Flow) {}

  /** Forgets the rhythm, because what follows is a loading screen. */
  restart(): void {
    this.last = this.latest = null
    this.tickStart = NaN
    this.intervals.length = 0
    this.movers.clear()
  }

  /** Batches of the server are missing here. */
  gap(): void {
    this.hasGap = true
  }

  /** A numbered datagram of the server, which may hold a part of a batch. */
  datagram(moment: Moment): void {
    if (this.datagrams.size >= LIMITS.unacknowledged) return
    this.datagrams.set(moment.frame, { moment, resent: this.server.deliveries?.resent ?? 0 })
  }

  /** A whole batch, or a packet of a log. Returns the pause that it ends. */
  batch(record: LayerRecord, now: Moment): PendingPause | null {
    const { last, intervals } = this
    const state = this.senderState()
    const pause = last && this.pauseBefore(record, now, last.moment, last.state, state)
    if (!(now.seconds - this.tickStart < SAME_TICK_SECONDS)) {
      if (last !== null && intervals.push(now.seconds - this.tickStart) > RHYTHM_TICKS) intervals.shift()
      this.tickStart = now.seconds
    }
    this.last = { moment: now, state }
    this.hasGap = false
    this.datagrams.clear()
    return pause
  }

  packet(record: LayerRecord, { seconds }: Moment): void {
    if (!MOVEMENTS.has(record.type.name)) return
    const { movers, latest } = this
    const id = leadingRuntimeId(record)
    const mover = movers.get(id)
    if (mover === undefined) {
      if (movers.size >= LIMITS.entities) movers.clear()
      return void movers.set(id, { seconds, interval: NaN })
    }
    const interval = seconds - mover.seconds
    if (interval < SAME_TICK_SECONDS) return
    if (latest !== null && mover.seconds <= latest.start) {
      const leeway = OVERDUE_FACTOR * mover.interval
      const wasMoving = latest.start - mover.seconds < leeway
      if (wasMoving && interval >= leeway && latest.end - latest.start > mover.interval) latest.interrupted++
    }
    mover.seconds = seconds
    mover.interval = interval
  }

  private pauseBefore(
    record: LayerRecord,
    now: Moment,
    start: Moment,
    before: SenderState,
    after: SenderState,
  ): PendingPause | null {
    const { intervals, hasGap, server } = this
    if (now.seconds - start.seconds < SHORTEST_PAUSE || intervals.length < RHYTHM_TICKS) return null
    const usual = intervals.toSorted((a, b) => a - b)[RHYTHM_TICKS >> 1]
    if (usual > SHORTEST_PAUSE || now.seconds - start.seconds < OVERDUE_FACTOR * usual) return null

    // A server that wakes up resends what has timed out meanwhile, so only earlier datagrams are a sign of loss.
    const earlier = [...this.datagrams.values()].filter(({ moment }) => now.seconds - moment.seconds > usual)
    const resends = (earlier.at(-1)?.resent ?? before.resent) - before.resent
    const unseen = after.unseen - before.unseen
    const hasLoss = unseen > 0 && unseen + earlier.length >= FEWEST_SENT
    // The time that a large batch takes to arrive is no pause of the server.
    const end = hasLoss ? now : (this.datagrams.get(record.frames[0])?.moment ?? now)
    if (end.seconds - start.seconds < SHORTEST_PAUSE) return null

    const movers = (this.latest = { start: start.seconds, end: end.seconds, interrupted: 0 })
    const judge: PendingPause['judge'] = () => {
      if (hasGap || (hasLoss && server.missing > before.missing)) {
        return { cause: 'capture', evidence: 'the capture lacks what the server sent' }
      }
      if (hasLoss) {
        return {
          cause: 'network',
          evidence: `the server kept sending, and the network lost ${several(unseen, 'datagram')}`,
        }
      }
      if (movers.interrupted < FEWEST_MOVERS) return { cause: 'unknown', evidence: 'the server may have been idle' }
      if (resends >= FEWEST_SENT) {
        return { cause: 'network', evidence: `the server was busy resending ${several(resends, 'datagram')}` }
      }
      return { cause: 'server', evidence: `${several(movers.interrupted, 'moving entity', 'moving entities')} froze` }
    }
    return { start, end, judge }
  }

  private senderState(): SenderState {
    const { deliveries, missing } = this.server
    const unseen = deliveries?.sent ? deliveries.span - deliveries.sent : 0
    return { unseen, resent: deliveries?.resent ?? 0, missing }
  }
}
