// The one loop by which every command reads an input.
import type { FailedJoin } from '../analysis/check/join-attempts.ts'
import { CaptureReading, type Findings, type Reading, type ReadingOptions } from '../input/files/capture-reading.ts'
import { isAbort, type Input } from '../input/files/input.ts'
import type { ProblemKind } from '../model/problem.ts'
import type { RecordListener } from '../model/record.ts'
import { kindOf } from '../protocols/registry.ts'
import { count } from '../support/text.ts'
import { Trouble } from '../support/trouble.ts'
import { AnonymizedReading } from './anonymized-reading.ts'
import { ThreadedReading, usesTwoThreads, type Sharing } from './parallel/threaded-reading.ts'
import type { Progress } from './options.ts'
import { tuneV8 } from './tune-v8.ts'

/** Up to this file size the heap stays small by itself, and tuning V8 would only add garbage collections. */
const SMALL_FILE = 256 * 1024
const PROGRESS_EVERY_MS = 200

/** For a command that needs only game packets. */
export const GAME_ONLY: Sharing = { lower: { need: 'nothing' } }

/** How the caller follows a run. The options of a library call fit this type. */
export interface RunHooks {
  readonly onProgress?: ((progress: Progress) => void) | undefined
  /** The listener has been given the records of one chunk of input, so this is the time to flush output. */
  readonly onChunk?: () => void
  readonly onEnd?: () => void
  /** Lets the run change V8's flags, which only the owner of the process may allow. */
  readonly mayTuneV8?: boolean
}

export interface Outcome extends Findings {
  /** The input's name. */
  readonly name: string
  readonly frames: number
  /** Why no client managed to join. Set only when a second thread looked for problems below the game layer. */
  readonly failedJoins?: readonly FailedJoin[] | undefined
  /** What ended the reading early. The command throws it once its own output is complete. */
  readonly trouble: Trouble | null
}

/**
 * Gives the listener every record of the input. With `sharing`, a large file is read by two threads, and
 * `sharing.lower` then says how much the listener gets of the records below the game layer. Throws Trouble for bad
 * options and key files.
 */
export async function run(
  input: Input,
  options: ReadingOptions,
  hooks: RunHooks,
  listener: RecordListener,
  sharing: Sharing | null = null,
): Promise<Outcome> {
  const isThreaded = sharing !== null && usesTwoThreads(input, options)
  const reading = isThreaded
    ? new ThreadedReading(input, options, listener, sharing, hooks.mayTuneV8 ?? false)
    : new (options.anonymize ? AnonymizedReading : CaptureReading)(input, options, listener)
  if (hooks.mayTuneV8 && !isThreaded && (input.size === 0 || input.size > SMALL_FILE)) tuneV8()
  const trouble = await readToEnd(reading, input, hooks)
  if (reading.findings === null) throw trouble
  return { ...reading.findings, name: input.name, frames: reading.frames, trouble }
}

/** The first reason why game packets may have stayed hidden, or null if all were seen. */
export function incompleteReason(
  { name, problems }: Outcome,
  isExcused?: (kind: ProblemKind) => boolean,
): string | null {
  const first = problems.find((problem) => {
    const kind = kindOf(problem)
    return kind?.hidesPackets && !isExcused?.(kind)
  })
  return first === undefined ? null : `${name}: frame ${first.frame}: ${first.message} (${first.code})`
}

/** Why this run's output is not a whole capture, or null. The text is stored in files, so it names no file. */
export function whyIncomplete(outcome: Outcome, { frameLimit = Infinity, anonymize }: ReadingOptions): string | null {
  // With several inputs, the trouble's message names one of them, and an anonymized output must not.
  if (anonymize && outcome.trouble !== null) return 'the input is cut or damaged'
  const reason = outcome.trouble?.message ?? incompleteReason(outcome)
  if (reason !== null) return reason.replace(`${outcome.name}: `, '')
  return outcome.frames < frameLimit ? null : `-c stopped the reading after ${count(frameLimit, 'frame')}`
}

/** Returns what ended the reading early, if anything did. Ctrl-C is the normal end of live input. */
async function readToEnd(reading: Reading, input: Input, hooks: RunHooks): Promise<Trouble | null> {
  const steps = reading.steps()
  const reportProgress = progressReporter(input, reading, hooks)
  try {
    while (!(await steps.next()).done) {
      hooks.onChunk?.()
      reportProgress()
    }
    return null
  } catch (error) {
    if (error instanceof Trouble) return error
    if (!isAbort(error)) throw error
    return input.isLive ? null : new Trouble(`${input.name}: interrupted after ${count(reading.frames, 'frame')}`)
  } finally {
    hooks.onEnd?.()
  }
}

/** Gives a function to call after each chunk. It calls `onProgress` if the last call was long enough ago. */
export function progressReporter({ name }: Input, reading: Reading, { onProgress }: RunHooks): () => void {
  let nextAt = performance.now() + PROGRESS_EVERY_MS
  return () => {
    if (performance.now() < nextAt) return
    nextAt = performance.now() + PROGRESS_EVERY_MS
    onProgress?.({ name, frames: reading.frames, fraction: reading.progress })
  }
}
