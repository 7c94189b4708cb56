// The second thread of a long list. It reads the capture up to the batches, and prints the bodies of its own records.
import { receiveMessageOnPort, workerData, type MessagePort } from 'node:worker_threads'
import { Trouble } from '../../support/trouble.ts'
import { CaptureReading, type ReadingOptions } from '../../input/files/capture-reading.ts'
import { isAbort, openInput } from '../../input/files/input.ts'
import { KeyFile } from '../../input/files/key-files.ts'
import { createPalette } from '../../output/palette.ts'
import { Backlog } from '../parallel/backlog.ts'
import { Sender } from '../parallel/sender.ts'
import type { Slab } from '../parallel/slab.ts'
import { SlabWriter } from '../parallel/slab-writer.ts'
import { tuneV8 } from '../tune-v8.ts'
import { Listing, type ListFlags } from './listing.ts'

export interface Job {
  /** Carries Reports and then an Outcome, and PositionReports back. */
  readonly port: MessagePort
  readonly path: string
  readonly flags: ListFlags
  readonly hasColor: boolean
  readonly options: ReadingOptions
  readonly keyFiles: readonly { readonly path: string; readonly text: string | null }[]
  readonly backlog: SharedArrayBuffer
  /** Shared, and 1 after Ctrl-C. */
  readonly interruption: Int32Array
}

export interface Outcome {
  readonly advice: readonly string[]
  readonly hasTraffic: boolean
  readonly trouble: string | null
  readonly wasInterrupted: boolean
}

export interface Report {
  readonly slab: Slab
  readonly frames: number
  readonly progress: number | null
}

/** A filter may leave nothing to send, and progress is still to be shown. */
const CHUNKS_PER_REPORT = 16

export async function work(): Promise<void> {
  const { port, path, flags, hasColor, options, keyFiles, backlog: memory, interruption } = workerData as Job
  tuneV8()
  const backlog = new Backlog(memory)
  const stopper = new AbortController()
  const input = openInput(path, stopper.signal)
  const slabs = new SlabWriter((slab) => {
    backlog.add(slab.bytes.length)
    sender.hasSpareTime = backlog.isLong
    for (let reply; (reply = receiveMessageOnPort(port));) sender.follow(reply.message)
    port.postMessage({ slab, frames: reading.frames, progress: input.progress() } satisfies Report)
  })
  const sender: Sender = new Sender(slabs)
  const listing = new Listing(flags, options, { out: slabs.out, palette: () => createPalette(hasColor), say: () => {} })
  const reading = new CaptureReading(
    input,
    { ...options, keyFiles: keyFiles.map((file) => new KeyFile(file.path, file.text)), remote: sender },
    (record) => {
      if (!listing.selects(record)) return
      slabs.beginRecord(record)
      listing.printer.body(record)
      slabs.endRecord()
    },
  )
  let trouble: string | null = null
  try {
    const steps = reading.steps()
    for (let chunks = 1; !(await steps.next()).done; chunks++) {
      if (Atomics.load(interruption, 0) === 1) stopper.abort()
      if (chunks % CHUNKS_PER_REPORT === 0) slabs.flush()
    }
  } catch (error) {
    if (error instanceof Trouble) trouble = error.message
    else if (!isAbort(error)) throw error
  }
  slabs.flush()
  const wasInterrupted = stopper.signal.aborted
  port.postMessage({
    advice: reading.advice,
    hasTraffic: listing.hasTraffic,
    trouble,
    wasInterrupted,
  } satisfies Outcome)
}
