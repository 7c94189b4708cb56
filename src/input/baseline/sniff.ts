import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { fileTrouble } from '../files/file-trouble.ts'
import type { Input } from '../files/input.ts'

const MOST_BYTES = 4 * 1024 * 1024
/** JSON in a line or in many, as opposed to a console's "[12:00:00 INFO]". */
const JSON_START = /^(\{|\[\s*([{[\]]|$))/

interface Sniffed {
  /** It still has the bytes that were looked at. */
  readonly input: Input
  readonly isBaseline: boolean
  /** Needed where the input stays unread, as when a second thread opens the file anew. */
  close(): Promise<unknown>
}

/** Looks at how the input starts. */
export async function sniffBaseline(input: Input): Promise<Sniffed> {
  const rest = input.chunks[Symbol.asyncIterator]()
  let start = Buffer.alloc(0)
  let text = ''
  try {
    while ((text === '' || (/^[[{]/.test(text) && !/[}\]]\s*\n/.test(text))) && start.length < MOST_BYTES) {
      const chunk = await rest.next()
      if (chunk.done) break
      start = Buffer.concat([start, chunk.value])
      text = legacyHookDecode(start).trimStart()
    }
  } catch (error) {
    throw fileTrouble(input.name, error)
  }
  const close = async (): Promise<unknown> => rest.return?.()
  async function* chunks(): AsyncGenerator<Buffer> {
    try {
      yield start
      yield* { [Symbol.asyncIterator]: () => rest }
    } finally {
      await close()
    }
  }
  return { input: { ...input, chunks: chunks() }, isBaseline: JSON_START.test(text) && !startsLog(text), close }
}

/** A packet log may be JSON too. Records with `hex` are both, and count as a baseline. */
function startsLog(text: string): boolean {
  const [line] = text.split('\n', 1)
  const isRecord = /"(layer|problems|fields)"\s*:/.test(line)
  return /^\{\s*"/.test(line) && !isRecord && /"(hex|body|sequence)"\s*:/.test(text)
}
