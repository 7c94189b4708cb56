import { ROOT, type Fields } from '../../model/field.ts'
import { memoised } from '../../support/memoised.ts'
import { safeJson } from '../escape.ts'
import { cut } from '../../support/text.ts'

/** Wireshark gives up on a deep tree, and shows little of a long text. */
const DEEPEST = 40
const LONGEST_TEXT = 4096
const LONGEST_BYTES = 256
const LONGEST_NAME = 256
const LEFT_OUT = '"…"'
const CACHED_KEYS = 4096

const keyOf = memoised(CACHED_KEYS, (name: string) => `${safeJson(cut(name, LONGEST_NAME))}:`)

/** The fields as JSON of at most about `budget` bytes. "…" marks what is left out. */
export function shortJson(fields: Fields, budget: number): string {
  let left = budget
  const spend = (json: string): string => {
    left -= Buffer.byteLength(json) + 1
    return json
  }

  function valueOf(row: number, depth: number): string {
    const { kind } = fields.field(row)
    if (kind !== 'group' && kind !== 'list') {
      const leaf = leafOf(fields, row)
      return spend(typeof leaf === 'number' ? `${leaf}` : safeJson(leaf))
    }
    if (depth > DEEPEST) return spend(LEFT_OUT)
    spend('{}')
    const parts: string[] = []
    for (let child = row + 1; child < fields.next(row); child = fields.next(child)) {
      // The packet's own fields are few, and a long list before one must not hide it.
      if (left <= 0 && (row !== ROOT || left < -budget / 2)) {
        parts.push(kind === 'list' ? LEFT_OUT : `${LEFT_OUT}:${LEFT_OUT}`)
        break
      }
      const name = kind === 'list' ? '' : spend(keyOf(fields.name(child)))
      parts.push(name + valueOf(child, depth + 1))
    }
    return kind === 'list' ? `[${parts.join()}]` : `{${parts.join()}}`
  }

  return valueOf(ROOT, 0)
}

function leafOf(fields: Fields, row: number): unknown {
  const bytes = fields.field(row).kind === 'bytes' ? fields.bytes(row) : null
  if (bytes !== null) return cut(bytes.toString('hex', 0, LONGEST_BYTES + 1), 2 * LONGEST_BYTES)
  const value = fields.value(row)
  return typeof value === 'string' ? cut(value, LONGEST_TEXT) : value
}
