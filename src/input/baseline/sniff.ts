import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { fileTrouble } from '../files/file-trouble.ts'
import type { Input } from '../files/input.ts'

const TELLING_CHARACTERS = 16
const MOST_LEADING_SPACE = 64 * 1024

/** Looks at how the input starts. The input that it returns still has those bytes. */
export async function sniffBaseline(input: Input): Promise<{ input: Input; isBaseline: boolean }> {
  const rest = input.chunks[Symbol.asyncIterator]()
  let start = Buffer.alloc(0)
  let text = ''
  try {
    while (text.length < TELLING_CHARACTERS && start.length < MOST_LEADING_SPACE) {
      const chunk = await rest.next()
      if (chunk.done) break
      start = Buffer.concat([start, chunk.value])
      text = legacyHookDecode(start).trimStart()
    }
  } catch (error) {
    throw fileTrouble(input.name, error)
  }
  async function* chunks(): AsyncGenerator<Buffer> {
    try {
      yield start
      yield* { [Symbol.asyncIterator]: () => rest }
    } finally {
      await rest.return?.()
    }
  }
  return { input: { ...input, chunks: chunks() }, isBaseline: /^[[{]/.test(text) }
}
