// Tells a connection that ended badly from one that said goodbye, and from a capture that merely stops.
import { opposite } from '../model/connection.ts'
import type { Direction } from '../model/json.ts'
import type { Stamp } from '../model/origin.ts'
import type { ProblemKind } from '../model/problem.ts'
import type { ConnectionEnd, GameState, TrackedRecord, Tracker } from '../protocols/game/state/tracker.ts'
import { NOISE } from '../protocols/game/summary/noise.ts'
import { CHUNK_PUBLISHER_RULE } from './chunk-publisher.ts'
import { ENTITY_LIFETIMES_RULE } from './entity-lifetimes.ts'
import { SENDERS, subClientOf, wholeFields, type SessionRule } from './rule.ts'
import { VIOLATION, VIOLATION_RULE, type Violation } from './violation.ts'

const TIMING =
  "The game seldom says why it leaves. MiNET's notes have it leave about 100 ms after a batch that it refuses"

export const ENDING_PROBLEMS = {
  serverSilent: {
    code: 'session.server_silent',
    severity: 'error',
    meaning: 'The server stopped answering with no goodbye, while the client kept sending',
    cause: 'The server crashed or hangs, often on one of the last packets that it got',
    evidence: 'Both transports acknowledge within a fraction of a second',
  },
  clientVanished: {
    code: 'session.client_vanished',
    severity: 'warning',
    meaning: 'The client stopped answering with no goodbye, while the server kept sending',
    cause:
      'The game crashed, often on one of the last packets that it got. A lost network or a killed bot looks the same',
    evidence: 'The game says nothing when it crashes',
  },
  dropped: {
    code: 'session.dropped',
    severity: 'error',
    meaning: "The reason of a `disconnect` blames the other end's packets or packs",
    cause: 'One of the last packets was malformed, unexpected or out of bounds',
    evidence: 'The packet says so itself',
  },
  afterProblem: {
    code: 'session.ended_after_problem',
    severity: 'note',
    meaning: 'One end leaves or stops playing just after it got a packet with a problem',
    cause: 'Often that problem, although only the timing says so',
    evidence: TIMING,
  },
  abrupt: {
    code: 'session.abrupt_end',
    severity: 'note',
    meaning:
      'The client leaves or stops playing with no `disconnect`, just after a packet of a sort that was new to it',
    cause: 'The client refused that packet. A bot that quits as soon as it has its answer looks the same',
    evidence: TIMING,
  },
} as const satisfies Record<string, ProblemKind>

/** The client only ignores these packets, so they explain no ending. */
export const HARMLESS: ReadonlySet<string> = new Set(
  [ENTITY_LIFETIMES_RULE, CHUNK_PUBLISHER_RULE].flatMap(({ problems }) => problems.map(({ code }) => code)),
)

/** The reasons of `disconnect` that blame what the other end sent. The others are choices, or the sender's own state. */
const BLAMING_REASONS: ReadonlySet<string> = new Set(
  `bad_packet unknown_packet unexpected_packet invalid_command_request_packet unrecoverable_error world_corruption
  block_mismatch invalid_heights invalid_widths invalid_level resource_pack_problem resource_pack_loading_failed
  incompatible_pack loading_state_timeout game_setup_failed missing_structure_data`.split(/\s+/),
)
/** An end has fallen silent once it has left this many datagrams unanswered, over this long. */
const SILENCE = { datagrams: 3, seconds: 4 } as const
/** An end that refuses a packet leaves within this time. */
const PROMPT_SECONDS = 0.5
/** An error may take longer to have its effect, as when a world is still loading. */
const ERROR_SECONDS = 5
/** A client that is in the game sends its input twenty times a second. */
const STOPPED_PLAYING_SECONDS = 10
/** A packet is unusual while it is among the first of its name, or if it is this many times larger than all before. */
const [FIRST_FEW, LARGER] = [2, 4]

interface Sighting {
  /** A packet's name, or a problem's code. */
  readonly name: string
  readonly stamp: Stamp
}

/** What one end has sent. */
class Sent {
  last: Stamp | null = null
  /** The latest packet that is not sent all the time. It shows that its sender was still at work. */
  lastAction: Sighting | null = null
  readonly unusual = new Marks()
  readonly errors = new Marks()
  readonly warnings = new Marks()
  // Made when first needed, since a flood has thousands of connections that need neither.
  private byName: Map<string, { count: number; largest: number; isNoise: boolean }> | undefined
  private codes: Set<string> | undefined

  add(record: TrackedRecord, receiverLast: Stamp | null, isInPlay: boolean): void {
    const { name } = record.type
    const { stamp } = record.origin
    this.last = stamp
    // Only what the trackers have found, since the rest depends on which packets a listener decodes.
    for (const { code, severity } of record.problemsSoFar()) {
      if (severity === 'error') this.errors.add({ name: code, stamp }, receiverLast)
      if (severity !== 'warning' || HARMLESS.has(code) || this.codes?.has(code)) continue
      this.codes = (this.codes ?? new Set()).add(code)
      this.warnings.add({ name: code, stamp }, receiverLast)
    }
    this.byName ??= new Map()
    let seen = this.byName.get(name)
    if (seen?.isNoise) return
    if (seen === undefined) this.byName.set(name, (seen = { count: 0, largest: 0, isNoise: NOISE.has(name) }))
    if (!seen.isNoise) this.lastAction = { name, stamp }
    // In play, rare packets come all the time, so only the very first of a name counts.
    const isRare = seen.count++ < (isInPlay ? 1 : FIRST_FEW)
    if (isRare || record.length > LARGER * seen.largest) this.unusual.add({ name, stamp }, receiverLast)
    seen.largest = Math.max(seen.largest, record.length)
  }
}

/** Enough sightings to find one near the moment at which the receiver stopped, although the sender may go on for long. */
class Marks {
  private answered: Sighting | undefined
  private firstUnanswered: Sighting | undefined
  private latest: Sighting | undefined

  add(sighting: Sighting, receiverLast: Stamp | null): void {
    if (this.latest === undefined || this.latest.stamp.number <= (receiverLast?.number ?? 0)) {
      this.answered = this.latest
      this.firstUnanswered = sighting
    }
    this.latest = sighting
  }

  near(moment: Stamp, seconds: number): Sighting | undefined {
    const isNear = (mark?: Sighting): boolean => Math.abs(Number(mark?.stamp.elapsed) - moment.elapsed) <= seconds
    return [this.latest, this.firstUnanswered, this.answered].find(isNear)
  }
}

/** This must be the last rule, since it looks at the problems that the others have found. */
export const ENDING_RULE: SessionRule = {
  problems: Object.values(ENDING_PROBLEMS),
  packets: 'all',
  create: (game) => new EndingWatch(game),
}

class EndingWatch implements Tracker {
  private readonly sent = { c2s: new Sent(), s2c: new Sent() }
  /** The first `disconnect` or `transfer`. */
  private goodbye: ConnectionEnd['closed'] = null
  private isPlaying = false

  constructor(private readonly game: GameState) {}

  see(record: TrackedRecord): void {
    const by = record.side?.direction
    if (!by || this.goodbye !== null) return
    const { name } = record.type
    if ((name === 'disconnect' || name === 'transfer') && subClientOf(record) === 0) return this.leave(record, by)
    this.isPlaying ||= name === 'player_auth_input'
    this.sent[by].add(record, this.sent[opposite(by)].last, this.isPlaying)
  }

  end(end: ConnectionEnd): void {
    if (end.isExplained || this.reportSilence(end, 's2c') || this.reportSilence(end, 'c2s') || this.goodbye) return
    const { c2s: client, s2c: server } = this.sent
    const idle = Number((end.closed?.stamp ?? server.last)?.elapsed) - Number(client.last?.elapsed)
    if (this.isPlaying && client.last !== null && idle >= STOPPED_PLAYING_SECONDS && this.game.hasSeenAll) {
      return this.reportTiming(end, 'c2s', client.last, `sent its last game packet in frame ${client.last.number}`)
    }
    if (end.closed === null) return
    const { by, stamp } = end.closed
    const action = `closed the connection in frame ${stamp.number}`
    const warning = this.recentViolation(by, stamp)
    if (warning === null) this.reportTiming(end, by, stamp, action)
    else if (!warning.isFinal) end.report(VIOLATION, opposite(by), `${warning.message}, and ${action}`, stamp.elapsed)
  }

  private leave(record: TrackedRecord, by: Direction): void {
    const { stamp } = record.origin
    this.goodbye = { by, stamp }
    if (record.type.name === 'transfer') return
    const reason = wholeFields(record)?.textOf('reason') ?? ''
    const warning = this.recentViolation(by, stamp)
    const problem = this.problemBefore(by, stamp)
    if (warning !== null) {
      if (!warning.isFinal) record.report(VIOLATION, `${warning.message}, and leaves`)
    } else if (BLAMING_REASONS.has(reason)) {
      record.report(ENDING_PROBLEMS.dropped, `${SENDERS[by]} ends the connection with the reason ${reason}`)
    } else if (problem !== undefined) {
      record.report(ENDING_PROBLEMS.afterProblem, `this follows ${problem.name} in frame ${problem.stamp.number}`)
    }
  }

  private recentViolation(by: Direction, now: Stamp): Violation | null {
    const warning = this.game.get(VIOLATION_RULE).latest[by]
    return warning !== undefined && now.elapsed - warning.stamp.elapsed <= ERROR_SECONDS ? warning : null
  }

  /** The other end may give up in the end, with a goodbye of its own. */
  private reportSilence(end: ConnectionEnd, silent: Direction): boolean {
    const silence = end.silences[silent]
    if (!silence || silence.unanswered < SILENCE.datagrams || silence.seconds < SILENCE.seconds) return false
    const { lastHeard, unanswered, seconds } = silence
    const isPlanned = (goodbye: ConnectionEnd['closed']): boolean =>
      goodbye !== null && (goodbye.by === silent || goodbye.stamp.elapsed - lastHeard.elapsed < SILENCE.seconds)
    if (isPlanned(this.goodbye) || isPlanned(end.closed)) return false
    const other = opposite(silent)
    const calls = `${SENDERS[other]} sent ${unanswered} more datagrams in ${seconds.toFixed(1)} s`
    const message = `${SENDERS[silent]} fell silent after frame ${lastHeard.number}, and ${calls}`
    const kind = silent === 's2c' ? ENDING_PROBLEMS.serverSilent : ENDING_PROBLEMS.clientVanished
    end.report(kind, 's2c', message, lastHeard.elapsed)
    return true
  }

  /** Bots close the transport with no `disconnect` when they are done, so only what came just before makes that suspect. */
  private reportTiming(end: ConnectionEnd, by: Direction, stamp: Stamp, action: string): void {
    const problem = this.problemBefore(by, stamp)
    const cause = problem ?? (by === 'c2s' ? this.justBefore(by, stamp, this.sent.s2c.unusual) : undefined)
    if (cause === undefined) return
    const gap = Math.abs(stamp.elapsed - cause.stamp.elapsed)
    const message = `${SENDERS[by]} ${action}, within ${Math.max(gap, 0.1).toFixed(1)} s of ${cause.name} in frame ${cause.stamp.number}`
    end.report(problem ? ENDING_PROBLEMS.afterProblem : ENDING_PROBLEMS.abrupt, opposite(by), message, stamp.elapsed)
  }

  private problemBefore(leaver: Direction, stamp: Stamp): Sighting | undefined {
    const { errors, warnings } = this.sent[opposite(leaver)]
    return errors.near(stamp, ERROR_SECONDS) ?? this.justBefore(leaver, stamp, warnings)
  }

  /** An end that acted after a packet has survived it, and the echo of its own packet is no surprise. */
  private justBefore(leaver: Direction, stamp: Stamp, marks: Marks): Sighting | undefined {
    const mark = marks.near(stamp, PROMPT_SECONDS)
    const action = this.sent[leaver].lastAction
    return action && (Number(mark?.stamp.number) <= action.stamp.number || mark?.name === action.name)
      ? undefined
      : mark
  }
}
