import type { Stamp, TcpSegment } from '../../../model/origin.ts'
import { COMMON_PROBLEMS, problem } from '../../../model/problem.ts'
import type { MemoryBudget } from '../../../support/memory-budget.ts'
import { LIMITS } from '../../../support/limits.ts'
import { FlowTable } from '../../flows/flow-table.ts'
import type { HttpExchange } from './http-exchange.ts'
import { HttpFlow, INCOMPLETE, mayOpenSignalling, TCP } from './http-flow.ts'

const TABLE_FULL = problem(
  COMMON_PROBLEMS.stateLimit,
  `the message is dropped at the limit of ${LIMITS.candidateFlows} TCP connections`,
)

/** Finds HTTP signalling among all TCP connections, on any port. */
export class HttpDissector {
  /** An evicted flow begins again with its next request. */
  private readonly flows: FlowTable<string, HttpFlow> = new FlowTable((flow, byLimit) =>
    flow.close(this.flows.stamp, byLimit ? TABLE_FULL : INCOMPLETE),
  )

  constructor(
    private readonly budget: MemoryBudget,
    private readonly newExchange: () => HttpExchange,
  ) {}

  segment(segment: TcpSegment): void {
    const { stamp, flags, bytes, flow: key } = segment
    const isSyn = (flags & (TCP.syn | TCP.ack)) === TCP.syn
    this.flows.advance(stamp)
    if (isSyn && this.flows.get(key)?.beganWith(segment) === false) this.flows.end(key)
    let flow = this.flows.get(key)
    if (flow === undefined && !isSyn && (bytes.length === 0 || !mayOpenSignalling(bytes))) return
    flow ??= new HttpFlow(segment, this.budget, this.newExchange())
    flow.segment(segment)
    // A finished flow is remembered, so that a late retransmission is not mistaken for a new join.
    if (flow.isOver && !flow.isSignalling) this.flows.end(key)
    else this.flows.see(key, flow, flow.isSignalling ? 'established' : 'candidate')
  }

  end(stamp: Stamp): void {
    this.flows.endAll(stamp)
  }
}
