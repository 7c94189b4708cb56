// Runs the built command without starting a process, which would cost many times what a small command does.
// It runs in a thread, so that a test can wait for it without `await`.
import { fileURLToPath } from 'node:url'
import { MessageChannel, receiveMessageOnPort, Worker } from 'node:worker_threads'
import { buildSync } from 'esbuild'

const TIMEOUT_MS = 180_000
/** This leaves the command the 984 KiB that a main thread has, as Node keeps 192 KiB of it back. */
const STACK_MB = (984 + 192) / 1024

export interface Result {
  status: number | null
  stdout: string
  stderr: string
}

function startThread() {
  const entryPoints = [fileURLToPath(new URL('./command-thread.ts', import.meta.url))]
  const [script] = buildSync({ entryPoints, bundle: true, platform: 'node', write: false }).outputFiles
  const { port1, port2 } = new MessageChannel()
  const answered = new Int32Array(new SharedArrayBuffer(4))
  const workerData = { port: port2, answered, bundle: new URL('../../dist/cli.cjs', import.meta.url).href }
  const options = { eval: true, execArgv: [], resourceLimits: { stackSizeMb: STACK_MB } }
  const worker = new Worker(script.text, { ...options, workerData, transferList: [port2] })
  worker.unref()
  return { worker, port: port1, answered }
}

let thread: ReturnType<typeof startThread> | undefined
let seeding = { name: '', runs: 0 }

/** From now on, each run's random bytes follow from this name and from the number of runs since. */
export function seedRuns(name: string) {
  seeding = { name, runs: 0 }
}

export function runInThread(args: string[], input?: string | Uint8Array): Result {
  const { worker, port, answered } = (thread ??= startThread())
  Atomics.store(answered, 0, 0)
  port.postMessage({ args, input, seed: `${seeding.name} ${seeding.runs++}` })
  Atomics.wait(answered, 0, 0, TIMEOUT_MS)
  const { result, error } = receiveMessageOnPort(port)?.message ?? {}
  if (result !== undefined) return result
  void worker.terminate()
  thread = undefined
  throw error ?? new Error(`bedshark ${args.join(' ')} did not end`)
}
