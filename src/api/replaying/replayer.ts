// One run of `replay`, for the command and the library. This module is the entry of a bundle of its own.
import { setMaxListeners } from 'node:events'
import { isLoopback, reachableAddresses } from '../../endpoint/addresses.ts'
import type { Role } from '../../endpoint/link.ts'
import { Ports } from '../../endpoint/ports.ts'
import { endpoint } from '../../model/address.ts'
import type { JsonRecord } from '../../model/json.ts'
import { Bisector } from '../../replay/bisect.ts'
import { LiveClients } from '../../replay/live-clients.ts'
import { LiveServer } from '../../replay/live-server.ts'
import type { PlayedJoin } from '../../replay/playback.ts'
import type { ReplayedJoin } from '../../replay/result.ts'
import type { RecordedPacket, Session } from '../../replay/script.ts'
import { shownRecords } from '../../replay/shown-packets.ts'
import type { Round, RoundOptions, Stage, StageOptions } from '../../replay/stage.ts'
import { count } from '../../support/text.ts'
import { Trouble } from '../../support/trouble.ts'
import { decode } from '../decode.ts'
import type { Source } from '../options.ts'
import { listeningAt, serverAt } from '../recording/addresses.ts'
import { Recording } from '../recording/recording.ts'
import { fingerprintOf, loadServerKey } from '../recording/server-key.ts'
import type { ReplayJob, ReplayResult } from '../replay.ts'
import { checkNewName, NewCapture } from './new-capture.ts'
import { readSessions } from './sessions.ts'

export { editsForProxy } from './edit-options.ts'

/** In seconds. A player may have to accept packs and wait for a slow device. */
const TIMEOUT = { program: 30, player: 120 } as const
/** In seconds. A played server stays for as long as a player does. */
const LINGER = { client: 0.25, serverForProgram: 5, trial: 2 } as const
const RESTART_SECONDS = 120
/** What the record of a batch that cannot be split into packets has in place of a packet's keys. */
const BROKEN_BATCH: Partial<JsonRecord> = { layer: 'batch', name: 'batch', fields: null, problems: [] }

type Say = (message: string) => void

export async function replayer(
  source: Source,
  job: ReplayJob,
  findSuspects: () => Promise<number[]>,
): Promise<ReplayResult> {
  const role = checkJob(job)
  checkNewName(job.file, source)
  const say = job.onNotice ?? ((): void => {})
  const signal = AbortSignal.any(job.signal ? [job.signal] : [])
  setMaxListeners(0, signal)
  const isPlayer = role === 'server' && job.client === undefined
  const options = { signal, say, timeoutMs: 1000 * (job.timeout ?? (isPlayer ? TIMEOUT.player : TIMEOUT.program)) }
  const sessions = await readSessions(source, role, job, say)
  const suspects = job.bisect ? await findSuspects() : []

  const { stage, invite } = await (job.to === undefined
    ? listen(sessions[0], job, options)
    : reach(job.to, job, options))
  let capture: NewCapture | undefined
  try {
    capture = await NewCapture.open(job)
    invite()
    const linger = job.bisect
      ? LINGER.trial
      : role === 'client'
        ? LINGER.client
        : isPlayer
          ? Infinity
          : LINGER.serverForProgram
    const pacing = { speed: job.speed ?? 1, paceMs: job.pace, lingerMs: 1000 * (job.linger ?? linger) }
    const plan = { stage, sessions, role, pacing, job, say, capture }
    const result = await (job.bisect ? bisect(plan, suspects) : playOnce(plan))
    await stage.close()
    return { ...result, capture: await capture.finish() }
  } catch (error) {
    await stage.close()
    await capture?.finish().catch(() => {})
    throw error
  }
}

/** Returns the end that is played. */
function checkJob({ to, listen, client, transport, speed, wait, timeout, linger }: ReplayJob): Role {
  if ((to === undefined) === (listen === undefined && client === undefined)) {
    throw new Trouble(
      'give either --to HOST[:PORT] to play the client, or --listen PORT or a command to play the server',
    )
  }
  if (to === undefined && wait !== undefined) throw new Trouble('--wait waits for a server, so it needs --to')
  if (to === undefined && transport !== undefined) throw new Trouble('--transport needs --to: a client chooses its own')
  if (transport !== undefined && transport !== 'raknet' && transport !== 'nethernet') {
    throw new Trouble(`--transport takes raknet or nethernet; not "${transport}"`)
  }
  for (const [flag, value] of Object.entries({ speed, wait, timeout })) {
    if (value !== undefined && !(value > 0)) throw new Trouble(`--${flag} takes a number above 0`)
  }
  if (linger !== undefined && !(linger >= 0)) throw new Trouble('--linger takes a number of seconds')
  return to === undefined ? 'server' : 'client'
}

interface OpenStage {
  readonly stage: Stage
  /** Tells the user where to join, once nothing can fail any more. */
  invite(): void
}

async function reach(to: string, job: ReplayJob, options: StageOptions): Promise<OpenStage> {
  const server = await serverAt(to)
  const waitSeconds = job.wait ?? (job.bisect ? RESTART_SECONDS : 0)
  return { stage: await LiveServer.reach({ ...options, server, transport: job.transport, waitSeconds }), invite() {} }
}

async function listen(session: Session, job: ReplayJob, options: StageOptions): Promise<OpenStage> {
  const { client, onListening } = job
  const { say } = options
  const listening = await listeningAt(String(job.listen ?? 0))
  const serverKey = loadServerKey(say)
  const ports = await Ports.open({ ...listening, withTcp: true })
  const places = ports.addresses.flatMap(reachableAddresses).map((address) => endpoint(address, ports.port))
  const { address: host, port } = places.find(({ address }) => isLoopback(address)) ?? places[0]
  const runClient = client ? (signal: AbortSignal): Promise<number> => client({ host, port, signal }) : null
  const invite = (): void => {
    if (!ports.addresses.every(isLoopback)) {
      say('this is wider than loopback: whoever can reach that address gets all that the recorded server sent')
    }
    if (!client) {
      say(`join ${places.map(({ text }) => text).join(' or ')} with Minecraft ${session.version}; Ctrl-C stops`)
      say(`over NetherNet the game may ask you to trust the key with SHA-256 ${fingerprintOf(serverKey)}`)
    }
    onListening?.({ host, port })
  }
  return { stage: new LiveClients(ports, session, { ...options, serverKey, runClient }), invite }
}

interface Plan {
  readonly stage: Stage
  readonly sessions: readonly Session[]
  readonly role: Role
  readonly pacing: Pick<RoundOptions, 'speed' | 'paceMs' | 'lingerMs'>
  readonly job: ReplayJob
  readonly capture: NewCapture
  readonly say: Say
}

async function playOnce({
  stage,
  sessions,
  role,
  pacing,
  job,
  capture,
  say,
}: Plan): Promise<Omit<ReplayResult, 'capture'>> {
  const { joins, clientStatus } = await stage.play(sessions, {
    ...pacing,
    isTrial: false,
    capture: new Recording((blocks) => capture.push(blocks)),
    onJoin: (join) => job.onJoin?.(publicJoin(join)),
  })
  if (joins.length === 0) say('no client joined')
  // A client may leave when it likes, and a played server with no client of its own ends by being stopped.
  const harmless = role === 'client' ? ['finished'] : ['finished', 'closed', ...(job.client ? [] : ['stopped'])]
  const hasPassed = !clientStatus && joins.length > 0 && joins.every(({ outcome }) => harmless.includes(outcome))
  return { status: hasPassed ? 'pass' : 'fail', joins: joins.map(publicJoin), clientStatus, bisect: null }
}

async function bisect(plan: Plan, suspects: readonly number[]): Promise<Omit<ReplayResult, 'capture'>> {
  const { stage, sessions, role, pacing, job, capture, say } = plan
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
      const round = await stage.play(played, {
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
      const direction = from === 'client' ? 'c2s' : 's2c'
      return [{ ...record, number, frame, connection: session.connection, direction }]
    })
  })
  return records.sort((a, b) => a.number - b.number)
}

function publicJoin({ connection, player, outcome, reason, played, packets }: PlayedJoin): ReplayedJoin {
  return { connection, player, outcome, reason, played, packets }
}
