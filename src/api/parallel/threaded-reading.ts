import { once } from 'node:events'
import { availableParallelism } from 'node:os'
import { setImmediate } from 'node:timers/promises'
import { MessageChannel, receiveMessageOnPort, Worker } from 'node:worker_threads'
import { keyFilesOf, type Findings, type Reading, type ReadingOptions } from '../../input/files/capture-reading.ts'
import type { Input } from '../../input/files/input.ts'
import { mergedProblems } from '../../model/problem.ts'
import type { RecordListener } from '../../model/record.ts'
import { Recorder } from '../../records/recorder.ts'
import { GameDissector } from '../../protocols/game/game-dissector.ts'
import { RULES } from '../../rules/rules.ts'
import { bundledReleases } from '../../protocols/game/layout/releases.ts'
import { Trouble } from '../../support/trouble.ts'
import { Backlog } from './backlog.ts'
import { BlockReader, type TextOutlet } from './block-reader.ts'
import type { Job, LowerRecords, Shipment, Result } from './worker.ts'

/** Below this, starting a second thread costs more than it saves. */
const SMALLEST_FILE = 8 * 1024 * 1024

/** How a command shares its work with a second thread. A list also says where the worker's lines go. */
export interface Sharing {
  readonly lower: LowerRecords
  readonly text?: TextOutlet
}

export function usesTwoThreads({ size }: Input, { anonymize }: ReadingOptions): boolean {
  return !anonymize && size >= SMALLEST_FILE && availableParallelism() > 1
}

/** Reads a file as CaptureReading would. A worker reads it up to the clear game packets, and this thread the game. */
export class ThreadedReading implements Reading {
  frames = 0
  progress: number | null = null
  /** Null until the worker is done, and after it has refused a key file. */
  findings: Findings | null = null
  private readonly backlog = new Backlog()
  private readonly recorder: Recorder
  private readonly reader: BlockReader

  constructor(
    private readonly input: Input,
    private readonly options: ReadingOptions,
    listener: RecordListener,
    private readonly sharing: Sharing,
    private readonly mayTuneV8: boolean,
  ) {
    this.recorder = new Recorder(listener, options.reveal)
    this.reader = new BlockReader(new GameDissector(this.recorder, options, RULES), listener, sharing.text ?? null)
  }

  async *steps(): AsyncGenerator<void> {
    const { input, options } = this
    const { port1: port, port2 } = new MessageChannel()
    const job: Job = {
      port: port2,
      paths: (input.parts ?? [input]).map(({ name }) => name),
      lower: this.sharing.lower,
      options: { ...options, keyFiles: undefined },
      keyFiles: keyFilesOf(input, options).map((file) => ({ path: file.path, text: file.text })),
      mayTuneV8: this.mayTuneV8,
      backlog: this.backlog.memory,
      interruption: new Int32Array(new SharedArrayBuffer(4)),
    }
    const worker = new Worker(new URL('./launch.cjs', import.meta.url), { workerData: job, transferList: [port2] })
    const crash = new AbortController()
    worker.on('error', (error) => crash.abort(error))
    // The worker stops after a whole chunk and sends what still waits, so that no record is left half printed.
    input.signal?.addEventListener('abort', () => Atomics.store(job.interruption, 0, 1))
    try {
      // The schemas are loaded while the worker starts.
      bundledReleases()
      for (;;) {
        // Blocks are taken one at a time. Any that waited in this thread's heap would need a full collection to go.
        const message = receiveMessageOnPort(port)?.message ?? (await once(port, 'message', crash))[0]
        if (!('block' in message)) return this.finish(message)
        this.read(message)
        yield await setImmediate()
      }
    } catch (error) {
      throw crash.signal.reason ?? error
    } finally {
      port.close()
      await worker.terminate()
    }
  }

  private read({ block, frames, progress }: Shipment): void {
    this.reader.read(block)
    this.frames = frames
    this.progress = progress
    this.backlog.remove(block.bytes.length)
  }

  private finish({ findings, trouble, wasInterrupted }: Result): void {
    this.findings = findings && {
      ...findings,
      problems: mergedProblems(findings.problems, this.recorder.problems.all()),
    }
    if (wasInterrupted) this.input.signal?.throwIfAborted()
    if (trouble !== null) throw new Trouble(trouble)
  }
}
