import type { TrackerType } from './tracker.ts'

/** Every tracker. Those that subscribe to the same packet see it in this order. */
export const TRACKERS: readonly TrackerType[] = []
