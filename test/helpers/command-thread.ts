// The thread in which `bedshark()` runs the built command. It is loaded once and then answers one request at a time.
import { workerData } from 'node:worker_threads'
import { loadBundle } from '../../src/cli/load-bundle.ts'
import { runInMemory } from './memory-host.ts'

const { port, answered, bundle } = workerData
let loaded: ReturnType<typeof loadBundle> | undefined

function answer(message: object) {
  port.postMessage(message)
  Atomics.store(answered, 0, 1)
  Atomics.notify(answered, 0)
}

process.on('uncaughtException', (error) => answer({ error }))
port.on('message', async ({ args, input }) => {
  loaded ??= loadBundle(new URL(bundle))
  answer({ result: await runInMemory(loaded.program.main, args, input) })
})
