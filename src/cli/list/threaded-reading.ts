import { once } from 'node:events'
import { availableParallelism } from 'node:os'
import { setImmediate } from 'node:timers/promises'
import { MessageChannel, receiveMessageOnPort, Worker, type MessagePort } from 'node:worker_threads'
import { Recorder } from '../../model/recorder.ts'
import { Trouble } from '../../support/trouble.ts'
import { adviceFor } from '../../protocols/registry.ts'
import { keyFilesOf, type ReadingOptions } from '../../input/files/capture-reading.ts'
import type { Input } from '../../input/files/input.ts'
import { bundledReleases } from '../../protocols/game/releases.ts'
import { KeyStore } from '../../protocols/keys/key-store.ts'
import { Backlog } from '../parallel/backlog.ts'
import { Replayer } from '../parallel/replayer.ts'
import { UpperLayers } from '../../protocols/upper-layers.ts'
import type { Reading } from '../capture-run.ts'
import type { Terminal } from '../terminal.ts'
import type { ListFlags, Listing } from './listing.ts'
import type { Job, Outcome, Report } from './worker.ts'

/** Below this, starting a second thread costs more than it saves. */
const SMALLEST_FILE = 8 * 1024 * 1024

export function isWorthTwoThreads({ size }: Input): boolean {
  return size >= SMALLEST_FILE && availableParallelism() > 1
}

/** Lists a file as CaptureReading would. A worker reads the transports, and this thread the batches and the game. */
export class ThreadedReading implements Reading {
  frames = 0
  progress: number | null = null
  advice: readonly string[] = []
  private readonly backlog = new Backlog()
  private readonly recorder: Recorder
  private readonly replayer: Replayer
  private readonly port: MessagePort
  private readonly job: Job

  constructor(
    readonly input: Input,
    options: ReadingOptions,
    flags: ListFlags,
    private readonly listing: Listing,
    terminal: Terminal,
  ) {
    const keys = new KeyStore()
    this.recorder = new Recorder((record) => listing.record(record), options.reveal ?? false)
    this.replayer = new Replayer(new UpperLayers(this.recorder, keys, options), {
      lead: (provenance) => listing.printer.lead(provenance),
      body: (bytes, start, end) => terminal.out.copy(bytes, start, end),
      secrets: (text) => keys.addText(text),
    })
    const keyFiles = keyFilesOf(input, options)
    for (const file of keyFiles) file.demandKeys(keys)
    const { port1, port2 } = new MessageChannel()
    this.port = port1
    this.job = {
      port: port2,
      path: input.name,
      flags,
      hasColor: terminal.hasColor(flags.color),
      options: { ...options, keyFiles: undefined },
      keyFiles: keyFiles.map(({ path, text }) => ({ path, text })),
      backlog: this.backlog.memory,
      interruption: new Int32Array(new SharedArrayBuffer(4)),
    }
  }

  async *steps(): AsyncGenerator<void> {
    const { job, input, port } = this
    const worker = new Worker(new URL('./launch.cjs', import.meta.url), { workerData: job, transferList: [job.port] })
    const crash = new AbortController()
    worker.on('error', (error) => crash.abort(error))
    // The worker stops after a whole chunk and sends what still waits, so that no record is left half printed.
    input.signal?.addEventListener('abort', () => Atomics.store(job.interruption, 0, 1))
    try {
      // The schemas are loaded while the worker starts.
      bundledReleases()
      for (;;) {
        // Slabs are taken one at a time. Any that waited in this thread's heap would need a full collection to go.
        const message = receiveMessageOnPort(port)?.message ?? (await once(port, 'message', crash))[0]
        if (!('slab' in message)) return this.finish(message)
        this.print(message)
        yield await setImmediate()
      }
    } catch (error) {
      throw crash.signal.reason ?? error
    } finally {
      port.close()
      await worker.terminate()
    }
  }

  private print({ slab, frames, progress }: Report): void {
    for (const report of this.replayer.replay(slab)) this.port.postMessage(report)
    this.frames = frames
    this.progress = progress
    this.backlog.remove(slab.bytes.length)
  }

  private finish({ advice, hasTraffic, trouble, wasInterrupted }: Outcome): void {
    this.advice = [...new Set([...advice, ...adviceFor(this.recorder.problems.all())])].sort()
    this.listing.hasTraffic ||= hasTraffic
    if (wasInterrupted) this.input.signal?.throwIfAborted()
    if (trouble !== null) throw new Trouble(trouble)
  }
}
