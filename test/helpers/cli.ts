import { spawnSync, type SpawnSyncOptions } from 'node:child_process'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { runInThread, type Result } from './in-thread.ts'
import { parseLines } from './lines.ts'

export { parseLines }
export { scratch } from './scratch.ts'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))
export const BIN = join(ROOT, 'bin/bedshark.js')

export const sample = (name: string) => join(ROOT, 'samples', name)
export const shared = (path: string) => join(ROOT, '../shared', path)

/** Starts the built command as a process, from the root of the checkout. */
export function bedsharkProcess(args: string[], options: SpawnSyncOptions = {}): Result {
  const run = spawnSync(process.execPath, [BIN, ...args], { cwd: ROOT, maxBuffer: 2 ** 29, ...options })
  return { status: run.status, stdout: String(run.stdout), stderr: String(run.stderr) }
}

/** Runs the built command from the root of the checkout. A process is started only if the run needs its own. */
export function bedshark(args: string[], options: SpawnSyncOptions = {}): Result {
  const { input, ...others } = options
  if (Object.keys(others).length > 0 || readsDescriptor(args)) return bedsharkProcess(args, options)
  return runInThread(args, input as string | Uint8Array | undefined)
}

/** Pasted bytes and a flag's file are read from the real standard input, whereas a capture comes through the host. */
const readsDescriptor = (args: string[]) =>
  args.some((arg, at) => arg === '-' && (args[0] === 'decode' || /^--(keys|rules|schema|file)$/.test(args[at - 1])))

/** The records that the command prints as NDJSON. It must succeed. */
export function records(...args: string[]): any[] {
  const { status, stdout, stderr } = bedshark([...args, '--ndjson'])
  if (status !== 0) throw new Error(`exit ${status}: ${stderr}`)
  return parseLines(stdout)
}
