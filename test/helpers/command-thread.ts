// The thread in which `bedshark()` runs the built command. It is loaded once and then answers one request at a time.
import crypto from 'node:crypto'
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

/** Gives the command the same random bytes whenever it gets this seed. The key of the pseudonyms is among them. */
function seedRandomBytes(seed: string) {
  crypto.randomBytes = (outputLength: number) => crypto.createHash('shake256', { outputLength }).update(seed).digest()
}

process.on('uncaughtException', (error) => answer({ error }))
port.on('message', async ({ args, input, seed }) => {
  seedRandomBytes(seed)
  loaded ??= loadBundle(new URL(bundle))
  answer({ result: await runInMemory(loaded.program.main, args, input) })
})
