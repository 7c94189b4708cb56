import { spawnSync, type SpawnSyncOptions } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { afterAll } from 'vitest'
import { parseLines } from './lines.ts'

export { parseLines }

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))
export const BIN = join(ROOT, 'bin/bedshark.js')

export const sample = (name: string) => join(ROOT, 'samples', name)
export const shared = (path: string) => join(ROOT, '../shared', path)

/** Runs the built command from the root of the checkout. */
export function bedshark(args: string[], options: SpawnSyncOptions = {}) {
  const run = spawnSync(process.execPath, [BIN, ...args], { cwd: ROOT, maxBuffer: 2 ** 29, ...options })
  return { status: run.status, stdout: String(run.stdout), stderr: String(run.stderr) }
}

/** The records that the command prints as NDJSON. It must succeed. */
export function records(...args: string[]): any[] {
  const { status, stdout, stderr } = bedshark([...args, '--ndjson'])
  if (status !== 0) throw new Error(`exit ${status}: ${stderr}`)
  return parseLines(stdout)
}

let folder: string | undefined
afterAll(() => {
  if (folder !== undefined) rmSync(folder, { recursive: true })
})

/** A path in a folder that goes when the test file is done. With `content`, the file is written. */
export function scratch(name: string, content?: string | Uint8Array): string {
  const path = join((folder ??= mkdtempSync(join(tmpdir(), 'bedshark-'))), name)
  if (content !== undefined) writeFileSync(path, content)
  return path
}
