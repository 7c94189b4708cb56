// The second thread. It reads the input up to the clear game packets, and sends those to the main thread.
import { workerData, type MessagePort } from 'node:worker_threads'
import { JoinAttempts } from '../../analysis/check/join-attempts.ts'
import { CaptureReading, type Findings, type ReadingOptions } from '../../input/files/capture-reading.ts'
import { isAbort, openInputs } from '../../input/files/input.ts'
import { KeyFile } from '../../input/files/key-files.ts'
import { PROXY_REPORT_NAME } from '../../model/proxy-report.ts'
import type { RecordListener } from '../../model/record.ts'
import { PROBLEM_KINDS } from '../../protocols/registry.ts'
import { Trouble } from '../../support/trouble.ts'
import { tuneV8 } from '../tune-v8.ts'
import { Backlog } from './backlog.ts'
import { BlockWriter } from './block-writer.ts'
import type { Block } from './block.ts'

/** What a command needs of the records below the game: nothing, their problems, or their lines in a list. */
export type LowerRecords =
  { readonly need: 'nothing' | 'problems' } | { readonly need: 'lines'; readonly setup: unknown }

/** Makes the worker's listener for a list, from the `setup` that the command sent. */
export type ListerFactory = (setup: unknown, options: ReadingOptions, blocks: BlockWriter) => RecordListener

export interface Job {
  /** Carries shipments, and then one Result. */
  readonly port: MessagePort
  readonly paths: readonly string[]
  readonly lower: LowerRecords
  readonly options: ReadingOptions
  readonly keyFiles: readonly { readonly path: string; readonly text: string | null }[]
  readonly mayTuneV8: boolean
  readonly backlog: SharedArrayBuffer
  /** Shared, and 1 after Ctrl-C. */
  readonly interruption: Int32Array
}

export interface Shipment {
  readonly block: Block
  readonly frames: number
  readonly progress: number | null
}

export interface Result {
  /** Null if the reading could not start. */
  readonly findings: Findings | null
  readonly trouble: string | null
  readonly wasInterrupted: boolean
}

/** A filter may leave nothing to send, and progress is still to be shown. */
const CHUNKS_PER_REPORT = 16

export async function work(createLister: ListerFactory): Promise<void> {
  const job = workerData as Job
  const { port, options } = job
  if (job.mayTuneV8) tuneV8()
  const backlog = new Backlog(job.backlog)
  const stopper = new AbortController()
  let reading: CaptureReading | undefined
  const blocks = new BlockWriter((block) => {
    backlog.add(block.bytes.length)
    port.postMessage({ block, frames: reading?.frames ?? 0, progress: reading?.progress ?? null } satisfies Shipment)
  })
  const attempts = job.lower.need === 'problems' ? new JoinAttempts(PROBLEM_KINDS) : null
  let trouble: string | null = null
  try {
    const keyFiles = job.keyFiles.map(({ path, text }) => new KeyFile(path, text))
    reading = new CaptureReading(
      openInputs(job.paths, stopper.signal),
      { ...options, keyFiles },
      listenerFor(job, blocks, createLister, attempts),
      attempts?.beside(blocks, options) ?? blocks,
    )
    const steps = reading.steps()
    for (let chunks = 1; !(await steps.next()).done; chunks++) {
      if (Atomics.load(job.interruption, 0) === 1) stopper.abort()
      if (chunks % CHUNKS_PER_REPORT === 0) blocks.flush()
    }
  } catch (error) {
    if (error instanceof Trouble) trouble = error.message
    else if (!isAbort(error)) throw error
  }
  blocks.flush()
  const findings = reading ? { ...reading.findings, failedJoins: attempts?.failures() } : null
  port.postMessage({ findings, trouble, wasInterrupted: stopper.signal.aborted } satisfies Result)
}

function listenerFor(
  { lower, options }: Job,
  blocks: BlockWriter,
  createLister: ListerFactory,
  attempts: JoinAttempts | null,
): RecordListener {
  if (lower.need === 'lines') return createLister(lower.setup, options, blocks)
  if (lower.need === 'nothing') return () => {}
  return (record) => {
    attempts?.record(record)
    const problems = record.problems()
    const { layer, name } = record.type
    if (problems.length === 0) return
    // `check` needs a report's fields too, to know when the server fell silent.
    if (name === PROXY_REPORT_NAME) blocks.call(record, { kind: 'proxy_report', report: record.fields()?.object() })
    else blocks.call(record, { kind: 'problems', layer, name, problems })
  }
}
