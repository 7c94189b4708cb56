import { closeSync, openSync, readSync } from 'node:fs'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { LIMITS } from '../../support/limits.ts'
import { Trouble } from '../../support/trouble.ts'
import { fileTrouble } from './file-trouble.ts'

const STEP = 64 * 1024

/** Reads a small file in one go, such as keys, rules or a schema. It may be a pipe, whose size is not known before. */
export function readWholeFile(path: string): Buffer {
  let descriptor: number | undefined
  try {
    descriptor = path === '-' ? 0 : openSync(path, 'r')
    const chunks: Buffer[] = []
    for (let total = 0; total <= LIMITS.wholeFileBytes;) {
      const chunk = Buffer.allocUnsafe(STEP)
      const length = readSync(descriptor, chunk)
      if (length === 0) return Buffer.concat(chunks)
      chunks.push(chunk.subarray(0, length))
      total += length
    }
    throw new Trouble(`it is larger than the limit of ${LIMITS.wholeFileBytes} bytes`)
  } catch (error) {
    throw fileTrouble(path, error)
  } finally {
    if (descriptor) closeSync(descriptor)
  }
}

/** UTF-8, unless a byte order mark says UTF-16. */
export function decodeText(bytes: Buffer): string {
  return legacyHookDecode(bytes)
}

export function readTextFile(path: string): string {
  return decodeText(readWholeFile(path))
}

export function readJsonFile(path: string): unknown {
  const text = readTextFile(path)
  try {
    return JSON.parse(text)
  } catch (error) {
    // The parser's own message quotes the text, and a key file may have been named by mistake.
    const position = /JSON at position (\d+)/.exec((error as SyntaxError).message)?.[1]
    const line = position === undefined ? '' : ` (line ${text.slice(0, Number(position)).split('\n').length})`
    throw new Trouble(`${path}: it is not valid JSON${line}`)
  }
}
