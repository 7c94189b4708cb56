// Runs the command line from its source, in this thread.
import assert from 'node:assert/strict'
import { main } from '../../src/cli/main.ts'
import { runInMemory } from '../helpers/memory-host.ts'

export async function runCommand(args: string[]) {
  const result = await runInMemory(main, args)
  assert.doesNotMatch(result.stderr, /^bedshark has a bug/m, result.stderr)
  return result
}

/** Throws unless the output is what its format promises. A command that could read nothing may print nothing. */
export function assertParses(args: string[], { status, stdout }: { status: unknown; stdout: string }): void {
  if (args.includes('--json') && (stdout !== '' || status !== 2)) JSON.parse(stdout)
  if (args.includes('--ndjson')) for (const line of stdout.split('\n').slice(0, -1)) JSON.parse(line)
}
