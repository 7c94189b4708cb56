import { memoised } from '../../../support/memoised.ts'
import { BOUNDS_TABLE } from './bounds-table.ts'

/** From the first to the last, both included. An open end is infinite. */
export type Interval = readonly [first: number, last: number]

/**
 * `value`, `enum`, `length` (in code points), `names` and `pattern` hold for each item of a list.
 * `items` counts the list itself.
 */
export type BoundKind = 'value' | 'enum' | 'length' | 'items' | 'names' | 'pattern'

export interface GameBound {
  readonly packet: string
  /** A pattern for `pathPattern`. Lists are transparent. */
  readonly path: string
  readonly protocols: Interval
  readonly kind: BoundKind
  /** As the table has it: `1..256`, `-1,1..5`, names in lower case without underscores, or a regular expression. */
  readonly allowed: string
}

let parsed: readonly GameBound[] | undefined

export function gameBounds(): readonly GameBound[] {
  return (parsed ??= BOUNDS_TABLE.trim()
    .split('\n')
    .map((line) => {
      const [packet, path, protocols, kind, allowed] = line.split(' ')
      return { packet, path, protocols: parseInterval(protocols), kind: kind as BoundKind, allowed }
    }))
}

/** The bounds on the field at this path, such as `input.count`, in one protocol. */
export function boundsAt(packet: string, path: string, protocol: number): GameBound[] {
  return gameBounds().filter(
    (bound) => bound.packet === packet && isWithin(protocol, bound.protocols) && pathPattern(bound.path).test(path),
  )
}

/** `3`, `1..5`, `..64` or `898..`. */
export function parseInterval(text: string): Interval {
  const [first, last = first] = text.split('..')
  return [first === '' ? -Infinity : Number(first), last === '' ? Infinity : Number(last)]
}

export function isWithin(value: number, interval: Interval): boolean {
  return value >= interval[0] && value <= interval[1]
}

/** `{a,b}` matches either name, and `*` any text, dots included. */
export const pathPattern: (pattern: string) => { test(path: string): boolean } = memoised(Infinity, (pattern) => {
  const choices = expandBraces(pattern).map((choice) => choice.split('*'))
  return { test: (path) => choices.some((parts) => fitsParts(path, parts)) }
})

function expandBraces(pattern: string): string[] {
  const [, before, names, after] = /^(.*?){(.*?)}(.*)$/.exec(pattern) ?? []
  return names === undefined ? [pattern] : names.split(',').flatMap((name) => expandBraces(before + name + after))
}

/** A pattern has at most one `*`. */
function fitsParts(path: string, [start, end]: readonly string[]): boolean {
  return end === undefined
    ? path === start
    : path.length >= start.length + end.length && path.startsWith(start) && path.endsWith(end)
}
