import type { ConnectionView } from '../../../model/connection.ts'
import type { Direction } from '../../../model/json.ts'
import type { Stamp } from '../../../model/origin.ts'
import type { ProblemKind } from '../../../model/problem.ts'
import type { Silence } from '../../../model/silence.ts'
import type { RecordBuilder } from '../../../records/recorder.ts'
import type { LayerRecord } from '../../../model/record.ts'
import type { MemoryBudget } from '../../../support/memory-budget.ts'
import type { WorkBudget } from '../../../support/work-budget.ts'
import { ServerTables } from '../content/server-tables.ts'

/** A game packet as a tracker sees it: before any listener, so that it can still be given problems. */
export type TrackedRecord = LayerRecord & Pick<RecordBuilder, 'report' | 'problemsSoFar' | 'afterDecoding' | 'isShared'>

/** The end of a connection, or of its capture, as a tracker sees it. */
export interface ConnectionEnd {
  readonly stamp: Stamp
  /** For a packet log: its latest line. The connection may have closed at any time between `stamp` and this. */
  readonly logEnd: Stamp | undefined
  /** Who closed the transport, and when. */
  readonly closed: { readonly by: Direction; readonly stamp: Stamp } | null
  /** By the direction in which the silent end would send. */
  readonly silences: Partial<Record<Direction, Silence | null>>
  /**
   * True if the cause of the ending is already known, from a report of `record` or from the capture that a log was
   * copied from.
   */
  readonly isExplained: boolean
  /** `blamed` is the end that should have acted. `stoppedAt` is when an end left or fell silent, in seconds of the capture. */
  readonly report: (kind: ProblemKind, blamed: Direction, message: string, stoppedAt?: number) => void
}

/** Follows one aspect of one connection's game. It reads `record.unmasked()`, so that `--reveal` changes no state. */
export interface Tracker {
  see(record: TrackedRecord): void
  end?(end: ConnectionEnd): void
}

export interface TrackerType<Made extends Tracker = Tracker> {
  /** The names of the packets that the tracker sees. No other packet is decoded for it. */
  readonly packets: readonly string[] | 'all'
  create(game: GameState): Made
}

/** Returns the trackers that see the packets of a name. */
export type Subscriptions = (name: string) => readonly TrackerType[]

export function subscriptionsOf(types: readonly TrackerType[]): Subscriptions {
  const byPacket = new Map<string, TrackerType[]>()
  return (name) => {
    let found = byPacket.get(name)
    if (found === undefined) {
      byPacket.set(name, (found = types.filter(({ packets }) => packets === 'all' || packets.includes(name))))
    }
    return found
  }
}

/** The trackers of one connection. Each is made when it is first needed. */
export class GameState {
  readonly server = new ServerTables()
  private readonly trackers = new Map<TrackerType, Tracker>()
  private readonly subscribers = new Map<string, readonly Tracker[]>()

  /** `hasSeenAll` holds until a packet is missed. Without it, no tracker can say that something was never sent. */
  constructor(
    readonly connection: ConnectionView,
    public hasSeenAll: boolean,
    private readonly subscriptions: Subscriptions,
    /** The budget of all connections for the bytes that trackers copy. */
    readonly held: MemoryBudget,
    /** The budget of all connections for building tables of blocks, in values. */
    readonly tableWork: WorkBudget,
  ) {}

  get<Made extends Tracker>(type: TrackerType<Made>): Made {
    let tracker = this.trackers.get(type)
    if (tracker === undefined) this.trackers.set(type, (tracker = type.create(this)))
    return tracker as Made
  }

  see(record: TrackedRecord): void {
    const { name } = record.type
    let subscribers = this.subscribers.get(name)
    if (subscribers === undefined)
      this.subscribers.set(name, (subscribers = this.subscriptions(name).map((type) => this.get(type))))
    for (const tracker of subscribers) tracker.see(record)
  }

  end(end: ConnectionEnd): void {
    for (const tracker of this.trackers.values()) tracker.end?.(end)
  }
}
