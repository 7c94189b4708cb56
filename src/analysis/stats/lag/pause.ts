import type { Moment } from '../moment.ts'

/** Five ticks. Players do not notice a shorter pause, and ordinary jitter reaches it. */
export const SHORTEST_PAUSE = 0.25
/** A pause is judged this long after its end, when the late acknowledgements and resends have come. */
export const SETTLING_SECONDS = 0.5
/** The packets sent within this time of a pause's end, which is about one tick, are reported as having followed it. */
export const AFTERMATH_SECONDS = 0.04

/** `unknown` means that the server may simply have had nothing to send. */
export type PauseCause = 'server' | 'network' | 'capture' | 'unknown'

export interface PacketCount {
  readonly name: string
  count: number
  bytes: number
}

/** A stretch of play in which one connection got nothing new from its server. */
export interface Pause {
  /** The last frame before the pause, and the first after it. */
  readonly start: Moment
  readonly end: Moment
  readonly cause: PauseCause
  /** The reason for `cause`, as a phrase. */
  readonly evidence: string
}

/** A pause that has ended, and whose cause depends on what comes next. */
export interface PendingPause {
  readonly start: Moment
  readonly end: Moment

  judge(): Pick<Pause, 'cause' | 'evidence'>
}
