import { isObject } from '../../../model/is-object.ts'
import type { Value } from '../../../model/json.ts'

/** Numbers that one end hands out as it likes. Each kind counts for itself, and holds for one connection. */
export type IdKind = 'runtime' | 'unique' | 'stack' | 'request' | 'form' | 'score' | 'sound' | 'window'

/** -1, also as the unsigned fields show it. */
const NOBODY: ReadonlySet<string> = new Set(['0', '-1', '4294967295', '18446744073709551615'])
const LAST_OPENED_WINDOW = 99

/** What a value stands for, or null if it has a fixed meaning such as "no entity" or "the inventory". */
export function idOf(kind: IdKind, value: string | number): string | null {
  const text = String(value)
  switch (kind) {
    case 'runtime':
    case 'unique':
      return NOBODY.has(text) ? null : kind + text
    case 'stack':
      // A stack that the server has not yet confirmed goes by the negative id of the request that made it.
      return text === '0' ? null : (text.startsWith('-') ? 'request' : kind) + text
    case 'request':
      return text === '0' ? null : kind + text
    case 'score':
      return text === '-1' ? null : kind + text
    case 'window': {
      const number = value === 'first' ? 1 : Number(value)
      return number >= 1 && number <= LAST_OPENED_WINDOW ? kind + String(number) : null
    }
    case 'form':
    case 'sound':
      return kind + text
  }
}

/** The key of an entry of entity metadata, which says whether its value is an id. */
export function entryKey(entry: Value): Value | undefined {
  return isObject(entry) ? entry.key : undefined
}
