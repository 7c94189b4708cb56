// One run of `replay`, for the command and the library. This module is the entry of a bundle of its own.
import { setMaxListeners } from 'node:events'
import type { Role } from '../../endpoint/link.ts'
import type { Source } from '../options.ts'
import { CaptureFile } from '../recording/capture-file.ts'
import { CaptureSink } from '../recording/capture-sink.ts'
import type { ReplayJob, ReplayResult } from '../replay.ts'
import { checkNewName, checkJob } from './job-checks.ts'
import { reachServer, listenForClients } from './open-live-side.ts'
import { playOnce, playTrials } from './rounds.ts'
import { readSessions } from './sessions.ts'

export { editsForProxy } from './edit-options.ts'

/** In seconds. A player may have to accept packs and wait for a slow device. */
const TIMEOUT = { program: 30, player: 120 } as const
/** In seconds. A played server stays for as long as a player does. */
const LINGER = { client: 0.25, serverForProgram: 5, trial: 2 } as const

export async function replayer(
  source: Source,
  job: ReplayJob,
  findSuspects: () => Promise<number[]>,
): Promise<ReplayResult> {
  const role = checkJob(job)
  checkNewName(job, source)
  const say = job.onNotice ?? ((): void => {})
  const signal = AbortSignal.any(job.signal ? [job.signal] : [])
  setMaxListeners(0, signal)
  const isPlayer = role === 'server' && job.client === undefined
  const options = { signal, say, timeoutMs: 1000 * (job.timeout ?? (isPlayer ? TIMEOUT.player : TIMEOUT.program)) }
  const sessions = await readSessions(source, role, job, say)
  const suspects = job.bisect ? await findSuspects() : []

  const { liveSide, invite } = await (job.to === undefined
    ? listenForClients(sessions[0], job, options)
    : reachServer(job.to, job, options))
  let capture: CaptureSink | undefined
  try {
    capture = new CaptureSink(
      job.file === undefined ? null : await CaptureFile.create(job.file, job.force ?? false),
      job.keepsCapture,
    )
    invite()
    const linger = job.linger ?? defaultLinger(job, role)
    const pacing = { speed: job.speed ?? 1, paceMs: job.pace, lingerMs: 1000 * linger }
    const plan = { liveSide, sessions, role, pacing, job, say, capture }
    const result = await (job.bisect ? playTrials(plan, suspects) : playOnce(plan))
    await liveSide.close()
    return { ...result, capture: await capture.finish() }
  } catch (error) {
    await liveSide.close()
    await capture?.finish().catch(() => {})
    throw error
  }
}

function defaultLinger({ bisect, client }: ReplayJob, role: Role): number {
  if (bisect) return LINGER.trial
  if (role === 'client') return LINGER.client
  return client === undefined ? Infinity : LINGER.serverForProgram
}
