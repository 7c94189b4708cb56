import { isObject, type Value } from '../../model/json.ts'
import { count, cut, quote } from '../../support/text.ts'
import { parseJson } from '../../support/parse-json.ts'

/** The claims of a Login that hold JSON in base64. */
const ENCODED: ReadonlySet<string> = new Set(['SkinGeometryData', 'SkinResourcePatch'])
const JSON_START = /^\s*[[{]/

/** The object or array that a text holds, as forms, raw text and geometry do. Null for any other text. */
export function jsonIn(name: string, text: string): Value {
  const json = ENCODED.has(name) ? Buffer.from(text, 'base64').toString() : text
  return JSON_START.test(json) ? parseJson(json) : null
}

/** The lines of a JSON value's tree, each with its depth. It keeps its own stack, since JSON nests without limit. */
export function* jsonLines(root: Value, longest: number): Generator<readonly [depth: number, text: string]> {
  const open = [membersOf(root)]
  while (open.length > 0) {
    const depth = open.length - 1
    const next = open[depth].next()
    if (next.done) {
      open.pop()
      continue
    }
    const [key, value] = next.value
    const name = typeof key === 'number' ? `[${key}]` : cut(key, longest)
    const isNumbers = Array.isArray(value) && value.length > 0 && value.every((item) => typeof item === 'number')
    if (isNumbers) yield [depth, `${name}: ${cut(`[${value.join(', ')}]`, longest)}`]
    else if (Array.isArray(value)) yield [depth, `${name}: ${count(value.length, 'item')}`]
    else if (isObject(value)) yield [depth, name]
    else yield [depth, `${name}: ${typeof value === 'string' ? quote(value, longest) : value}`]
    if (!isNumbers) open.push(membersOf(value))
  }
}

function membersOf(value: Value): Iterator<readonly [string | number, Value]> {
  return Array.isArray(value) ? value.entries() : (isObject(value) ? Object.entries(value) : []).values()
}
