import { Readable } from 'node:stream'
import type { Host } from '../../src/cli/host.ts'
import type { main } from '../../src/cli/main.ts'

/** Runs a command in this thread, with streams that are held in memory. `input` arrives as if through a pipe. */
export async function runInMemory(run: typeof main, args: string[], input: string | Uint8Array = '') {
  const chunks: Buffer[] = []
  let stderr = ''
  const host: Host = {
    env: {},
    ownsProcess: false,
    stdin: { isTerminal: false, isFile: () => false, open: () => Readable.from(pipeChunks(Buffer.from(input))) },
    stdout: { isTerminal: false, isPipe: () => true, write: (bytes) => chunks.push(Buffer.from(bytes)) },
    stderr: { isTerminal: false, columns: () => undefined, write: (text) => (stderr += text) },
    onInterrupt: () => {},
    exit: (code) => {
      throw new Error(`the command left with ${code}, although its output was open`)
    },
  }
  const status = await run(args, host)
  return { status, stdout: Buffer.concat(chunks).toString(), stderr }
}

function* pipeChunks(bytes: Buffer) {
  for (let at = 0; at < bytes.length; at += 65536) yield bytes.subarray(at, at + 65536)
}
