import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Input } from '../../input/files/input.ts'

/** Loading and filtering each yield after this long, so that keys are answered promptly. */
export const TURN_MS = 8
const SLICE_BYTES = 4096

/** The same input in small slices, with pauses for the event loop. A whole chunk would keep a key waiting. */
export function paced(input: Input): Input {
  let turnEnd = 0
  async function* slices(): AsyncGenerator<Buffer> {
    for await (const chunk of input.chunks) {
      for (let at = 0; at < chunk.length; at += SLICE_BYTES) {
        if (performance.now() >= turnEnd) turnEnd = await nextTurn().then(() => performance.now() + TURN_MS)
        yield chunk.subarray(at, at + SLICE_BYTES)
      }
    }
  }
  return { ...input, chunks: slices(), ...(input.parts && { parts: input.parts.map(paced) }) }
}
