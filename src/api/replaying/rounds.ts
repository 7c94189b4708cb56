// Plays the recording once, or as many times as --bisect needs, and builds the result.
import { type Role, directionFrom } from '../../endpoint/link.ts'
import type { JsonRecord } from '../../model/json.ts'
import { Bisector } from '../../replay/bisect.ts'
import type { Round, RoundOptions, LiveSide } from '../../replay/live-side.ts'
import type { PlayedJoin } from '../../replay/playback.ts'
import type { ReplayedJoin } from '../../replay/result.ts'
import type { RecordedPacket, Session } from '../../replay/script.ts'
import { shownRecords } from '../../replay/shown-packets.ts'
import { count } from '../../support/text.ts'
import { decode } from '../decode.ts'
import { CaptureSink } from '../recording/capture-sink.ts'
import { Recording } from '../recording/recording.ts'
import type { ReplayJob, ReplayResult } from '../replay.ts'

/** The keys of the record shown for a batch that cannot be split into packets. */
const BROKEN_BATCH: Partial<JsonRecord> = { layer: 'batch', name: 'batch', fields: null, problems: [] }

interface Plan {
  readonly liveSide: LiveSide
  readonly sessions: readonly Session[]
  readonly role: Role
  readonly pacing: Pick<RoundOptions, 'speed' | 'paceMs' | 'lingerMs'>
  readonly job: ReplayJob
  readonly capture: CaptureSink
  say(message: string): void
}

export async function playOnce(plan: Plan): Promise<Omit<ReplayResult, 'capture'>> {
  const { liveSide, sessions, role, pacing, job, capture, say } = plan
  const { joins, clientStatus } = await liveSide.play(sessions, {
    ...pacing,
    isTrial: false,
    capture: new Recording((blocks) => capture.push(blocks)),
    onJoin: (join) => job.onJoin?.(publicJoin(join)),
  })
  // A live client may leave early. A played server that runs no client command normally ends by being stopped.
  const harmless = role === 'client' ? ['finished'] : ['finished', 'closed', ...(job.client ? [] : ['stopped'])]
  const isHarmless = joins.every(({ outcome }) => harmless.includes(outcome))
  const hasAnyJoined = joins.some((join) => hasJoined(join, sessions[0]))
  if (isHarmless && !hasAnyJoined) say(joins.length === 0 ? 'no client joined' : 'no client got as far as start_game')
  const hasPassed = !clientStatus && isHarmless && hasAnyJoined
  return { status: hasPassed ? 'pass' : 'fail', joins: joins.map(publicJoin), clientStatus, bisect: null }
}

/** Whether the client stayed until `start_game`, or until the end of a recording that has none. */
function hasJoined({ outcome, played }: PlayedJoin, { packets }: Session): boolean {
  const start = packets.filter(({ from }) => from === 'server').findIndex(({ name }) => name === 'start_game')
  return outcome === 'finished' || (start !== -1 && played > start)
}

export async function playTrials(plan: Plan, suspects: readonly number[]): Promise<Omit<ReplayResult, 'capture'>> {
  const { liveSide, sessions, role, pacing, job, capture, say } = plan
  const rounds: Round[] = []
  const bisector = new Bisector<Buffer[]>({
    sessions,
    role,
    suspects,
    say,
    async trial(played, { number, leftOut, trialsLeft, extraLingerMs }) {
      if (role === 'server' && job.client === undefined && trialsLeft !== null) {
        say(`join again for trial ${number}; about ${count(trialsLeft + 1, 'join')} left`)
      }
      const kept: Buffer[] = []
      const round = await liveSide.play(played, {
        ...pacing,
        lingerMs: pacing.lingerMs + extraLingerMs / pacing.speed,
        isTrial: true,
        capture: new Recording((blocks) => void (capture.isWanted && kept.push(blocks))),
        mark: leftOut > 0 ? `--bisect left out ${count(leftOut, 'packet')} of the recording` : undefined,
      })
      rounds.push(round)
      return { round, kept }
    },
  })
  const { needed, kept, ...found } = await bisector.run()
  for (const blocks of kept ?? []) capture.push(blocks)
  const packets = recordsOf(needed, sessions)
  const [{ joins, clientStatus }] = rounds
  const status = found.status === 'not_repeated' ? 'pass' : 'fail'
  return { status, joins: joins.map(publicJoin), clientStatus, bisect: { ...found, packets } }
}

/** The records of these packets, in their order. */
function recordsOf(needed: readonly RecordedPacket[], sessions: readonly Session[]): JsonRecord[] {
  const wanted = new Set(needed)
  const records = sessions.flatMap((session) => {
    if (!session.packets.some((packet) => wanted.has(packet))) return []
    const packets = session.packets.filter(({ brokenBatch }) => !brokenBatch)
    const shown = shownRecords(session, packets, wanted)
    return session.packets.flatMap((packet): JsonRecord[] => {
      if (!wanted.has(packet)) return []
      const { number, frame, from, bytes } = packet
      const record = shown.get(packet) ?? { ...decode(Buffer.of(0)), ...BROKEN_BATCH, length: bytes.length }
      return [{ ...record, number, frame, connection: session.connection, direction: directionFrom(from) }]
    })
  })
  return records.sort((a, b) => a.number - b.number)
}

function publicJoin({ connection, player, outcome, reason, played, packets }: PlayedJoin): ReplayedJoin {
  return { connection, player, outcome, reason, played, packets }
}
