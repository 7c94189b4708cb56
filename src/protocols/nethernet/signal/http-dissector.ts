import type { Stamp, TcpSegment } from '../../../model/origin.ts'
import { COMMON_PROBLEMS, problem, type Problem } from '../../../model/problem.ts'
import type { Recorder } from '../../../model/recorder.ts'
import { LIMITS } from '../../../support/limits.ts'
import { RecentTable } from '../../../support/recent-table.ts'
import type { Backlog } from '../backlog.ts'
import type { SessionTable } from '../session-table.ts'
import { HttpExchange } from './http-exchange.ts'
import { HttpFlow, INCOMPLETE, mayOpenSignalling, TCP } from './http-flow.ts'
import type { SignalDissector } from './signal-dissector.ts'

const TABLE_FULL = problem(
  COMMON_PROBLEMS.stateLimit,
  `the message is given up at the limit of ${LIMITS.candidateFlows} TCP connections`,
)

/** Finds HTTP signalling among all TCP connections, on any port. */
export class HttpDissector {
  /** A flood of SYNs pushes out only its like. A flow that is pushed out begins again with its first bytes. */
  private readonly candidates = new RecentTable<string, HttpFlow>()
  private readonly signalling = new RecentTable<string, HttpFlow>()

  constructor(
    private readonly recorder: Recorder,
    private readonly backlog: Backlog,
    private readonly sessions: SessionTable,
    private readonly signals: SignalDissector,
  ) {}

  segment(segment: TcpSegment): void {
    const { stamp, flags, bytes } = segment
    const isSyn = (flags & (TCP.syn | TCP.ack)) === TCP.syn
    let flow = this.signalling.get(segment.flow) ?? this.candidates.get(segment.flow)
    if (flow !== undefined && isSyn && !flow.beganWith(segment)) {
      this.forget(flow, stamp, INCOMPLETE)
      flow = undefined
    }
    if (flow === undefined) {
      if (!isSyn && (bytes.length === 0 || !mayOpenSignalling(bytes))) return
      flow = new HttpFlow(
        segment.flow,
        segment,
        this.backlog,
        new HttpExchange(this.recorder, this.sessions, this.signals),
      )
    }
    flow.segment(segment)

    // Signalling that is over stays known, or a late retransmission would pass for a new join.
    if (flow.isSignalling || flow.isOver) this.candidates.delete(flow.key)
    if (flow.isOver && !flow.isSignalling) return
    const table = flow.isSignalling ? this.signalling : this.candidates
    table.set(flow.key, flow)
    table.trim(LIMITS.candidateFlows, (oldest) => oldest.close(stamp, TABLE_FULL))
    this.forgetSilent(table, stamp, stamp.elapsed - LIMITS.idleSeconds)
  }

  end(stamp: Stamp): void {
    this.forgetSilent(this.signalling, stamp, Infinity)
    this.forgetSilent(this.candidates, stamp, Infinity)
  }

  private forgetSilent(table: RecentTable<string, HttpFlow>, stamp: Stamp, since: number): void {
    while (table.oldest !== undefined && table.oldest.lastHeard < since) this.forget(table.oldest, stamp, INCOMPLETE)
  }

  private forget(flow: HttpFlow, stamp: Stamp, cause: Problem): void {
    flow.close(stamp, cause)
    this.signalling.delete(flow.key)
    this.candidates.delete(flow.key)
  }
}
