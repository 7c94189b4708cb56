// The live side of a replay is either a server (live-server.ts) or the clients that join (live-clients.ts).
import type { Tap } from '../endpoint/tap.ts'
import type { AddressedReport, ProxyReport } from '../model/proxy-report.ts'
import type { PlaybackOptions, PlayedJoin } from './playback.ts'
import type { Session } from './script.ts'

/** Receives the traffic of a replay, and the reports on what was changed and how it ended. */
export interface Capture extends Tap {
  report(report: AddressedReport): void
}

export interface LiveSideOptions {
  /** How long the peer may take over a step. */
  readonly timeoutMs: number
  /** Ends every connection, with the outcome `stopped`. */
  readonly signal: AbortSignal
  say(message: string): void
}

export interface RoundOptions extends Omit<PlaybackOptions, 'mark' | 'report' | 'onPlayed'> {
  readonly capture: Capture
  /** A note for the capture that applies to the whole round. */
  readonly mark?: string | undefined
  onJoin?(join: PlayedJoin): void
}

/** The result of playing the sessions once. */
export interface Round {
  readonly joins: readonly PlayedJoin[]
  /** The exit status of the user's client. Null if there is none, or if the replay had ended before the client did. */
  readonly clientStatus: number | null
}

export interface LiveSide {
  play(sessions: readonly Session[], options: RoundOptions): Promise<Round>
  close(): Promise<void>
}

export const STOPPED = { outcome: 'stopped', cause: 'the replay was interrupted' } as const

/** The options for one connection, whose client has this address in the capture. */
export function playbackOptions(options: RoundOptions, client: () => string): PlaybackOptions {
  const report = (facts: ProxyReport): void => options.capture.report({ client: client(), ...facts })
  const mark = (reason: string): void => report({ event: 'edited', reason })
  if (options.mark !== undefined) mark(options.mark)
  return { ...options, mark, report }
}
