// A session rule is a tracker that finds packets which are well formed, and wrong for their place in the session.
import type { Fields } from '../../../model/fields.ts'
import type { ProblemKind } from '../../../model/problem.ts'
import { GAME_PROBLEMS } from '../problems.ts'
import type { GameState, TrackedRecord, Tracker, TrackerType } from '../state/tracker.ts'

export interface Rule<Made extends Tracker = Tracker> extends TrackerType<Made> {
  readonly problems: readonly ProblemKind[]
}

const MISREAD: readonly string[] = [GAME_PROBLEMS.short.code, GAME_PROBLEMS.invalid.code]

/** A packet's fields if all were read with no fault. No rule trusts the values of any other. */
export function wholeFields(record: TrackedRecord): Fields | null {
  const isWhole = record.bytesRead() === record.length && !record.problems().some(({ code }) => MISREAD.includes(code))
  return isWhole ? record.unmasked() : null
}

export function isFromServer({ side }: TrackedRecord): boolean {
  return side?.direction === 's2c'
}

export function senderOf({ side }: TrackedRecord): string {
  return side?.direction ? (side.direction === 's2c' ? 'the server' : 'the client') : 'a peer'
}

export function frameOf({ origin }: TrackedRecord): number {
  return origin.stamp.number
}

/** 0 for the connection's own player, and 1 to 3 for the others on a split screen. */
export function subClientOf({ header }: TrackedRecord): number {
  return header === null ? 0 : header.target || header.sender
}

/** Gives each player of a split screen a tracker of its own. Packets of an unknown direction are passed over. */
export function perSubClient(create: (game: GameState, subClient: number) => Tracker): (game: GameState) => Tracker {
  return (game) => {
    const trackers: Tracker[] = []
    return {
      see(record) {
        const subClient = subClientOf(record)
        if (record.side?.direction) (trackers[subClient] ??= create(game, subClient)).see(record)
      },
    }
  }
}
