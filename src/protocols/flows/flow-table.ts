import { NO_ORIGIN, type Stamp } from '../../model/origin.ts'
import { COMMON_PROBLEMS, problem, type Problem } from '../../model/problem.ts'
import { LIMITS } from '../../support/limits.ts'
import { RecentTable } from '../../support/recent-table.ts'

/** A flow is a candidate until it carries on as a connection. Each stage has its own capacity. */
export type FlowStage = 'candidate' | 'established' | 'disconnected'

/** How long a flow is kept after its disconnect, for the last retransmissions and acknowledgements. */
const LINGER_SECONDS = 30
/** The longest step of the clock, so that one wrong timestamp does not time out every connection. */
const LONGEST_STEP_SECONDS = 5

interface FlowEntry<Key, Flow> {
  readonly key: Key
  readonly flow: Flow
  stage: FlowStage
  lastSeen: number
}

/**
 * The flows that a layer remembers. It ends those that fall silent, and evicts the least recently seen of a full stage,
 * so a flood of candidates evicts only other candidates. An established flow is evicted only once it is silent.
 */
export class FlowTable<Key, Flow> {
  /** The latest frame, and the capture time up to it. */
  stamp: Stamp = NO_ORIGIN.stamp
  seconds = 0
  private readonly entries = new Map<Key, FlowEntry<Key, Flow>>()
  private readonly stages: Readonly<Record<FlowStage, RecentTable<Key, FlowEntry<Key, Flow>>>> = {
    candidate: new RecentTable(),
    established: new RecentTable(),
    disconnected: new RecentTable(),
  }

  /** `onEnd` is called for each flow that leaves the table. `byLimit` says that it was a candidate in a full table. */
  constructor(private readonly onEnd: (flow: Flow, byLimit: boolean) => void = () => {}) {}

  get size(): number {
    return this.entries.size
  }

  get(key: Key): Flow | undefined {
    return this.entries.get(key)?.flow
  }

  *flows(): Generator<Flow> {
    for (const { flow } of this.entries.values()) yield flow
  }

  /** Moves the clock on to this frame, and ends the flows that have been silent for too long. */
  advance(stamp: Stamp): void {
    if (stamp === this.stamp) return
    this.seconds += Math.min(Math.max(stamp.elapsed - this.stamp.elapsed, 0), LONGEST_STEP_SECONDS)
    this.stamp = stamp
    while (this.endOldest(this.stages.disconnected, LINGER_SECONDS));
    while (this.endOldest(this.stages.established, LIMITS.idleSeconds));
    while (this.endOldest(this.stages.candidate, LIMITS.idleSeconds));
  }

  /** Adds a flow, or marks it as seen now. Returns a problem if it stays a candidate because the table is full. */
  see(key: Key, flow: Flow, stage: FlowStage): Problem | null {
    let entry = this.entries.get(key)
    if (entry?.flow !== flow) {
      this.end(key)
      this.entries.set(key, (entry = { key, flow, stage: 'candidate', lastSeen: 0 }))
    }
    if (stage === 'established' && entry.stage === stage) {
      entry.lastSeen = this.seconds
      this.stages.established.set(key, entry)
      return null
    }
    const isFull = stage === 'established' && this.stages[stage].size >= LIMITS.connections
    const isRefused = isFull && !this.endOldest(this.stages.established, LINGER_SECONDS)
    const granted = isRefused ? 'candidate' : stage
    if (granted !== entry.stage) this.stages[entry.stage].delete(key)
    entry.stage = granted
    entry.lastSeen = this.seconds
    this.stages[granted].set(key, entry)
    this.stages.candidate.trim(LIMITS.candidateFlows, (oldest) => this.end(oldest.key, true))
    this.stages.disconnected.trim(LIMITS.closedConnections, (oldest) => this.end(oldest.key))
    if (!isRefused) return null
    const message = `more connections are open than the limit of ${LIMITS.connections}, so this one may be forgotten`
    return problem(COMMON_PROBLEMS.stateLimit, message)
  }

  end(key: Key, byLimit: boolean = false): void {
    const entry = this.entries.get(key)
    if (entry === undefined) return
    this.entries.delete(key)
    this.stages[entry.stage].delete(key)
    this.onEnd(entry.flow, byLimit)
  }

  /** The capture is over. */
  endAll(stamp: Stamp): void {
    this.stamp = stamp
    for (const key of this.entries.keys()) this.end(key)
  }

  private endOldest({ oldest }: RecentTable<Key, FlowEntry<Key, Flow>>, silentSeconds: number): boolean {
    if (oldest === undefined || this.seconds - oldest.lastSeen <= silentSeconds) return false
    this.end(oldest.key)
    return true
  }
}
