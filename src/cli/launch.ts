// The entry of the command, and of its worker thread.
import { isMainThread } from 'node:worker_threads'
import { loadBundle } from './load-bundle.ts'
import { processHost } from './process-host.ts'

const { program } = loadBundle(new URL('./cli.cjs', import.meta.url))
if (isMainThread) void program.main(process.argv.slice(2), processHost()).then((code) => (process.exitCode = code))
else void program.work()
