import { MASKED } from '../model/field.ts'
import { isMissingValue } from './passwords/words.ts'

const BLANKS = /(?:\*+|\[masked\])+/

/**
 * Whether a value in a written file could be `other` with parts blanked. A run of asterisks matches any text, so
 * diff accepts a capture's ids and passwords in those places and still compares the text around them.
 */
export function fitsBlanked(blanked: unknown, other: unknown): boolean {
  if (typeof blanked !== 'string' || !(blanked.includes('*') || blanked.includes(MASKED))) return false
  const text = String(other)
  const [first, ...parts] = blanked.split(BLANKS)
  const last = parts.pop() ?? ''
  if (!text.startsWith(first) || !text.endsWith(last)) return false
  const middle = text.slice(first.length, Math.max(first.length, text.length - last.length))
  let at = 0
  for (const part of parts) {
    const found = middle.indexOf(part, at + 1)
    if (found === -1) return false
    at = found + part.length
  }
  return !isMissingValue(middle.slice(at))
}
