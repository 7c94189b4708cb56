import type { Field } from './field.ts'
import { ABSENT, ROOT, type Fields } from './fields.ts'

/** The rows at any depth that `isWanted` accepts, in reading order. */
export function rowsWhere(fields: Fields | null, isWanted: (declared: Field, row: number) => boolean): number[] {
  const rows: number[] = []
  for (let row = 0; fields !== null && row < fields.rows; row++) if (isWanted(fields.field(row), row)) rows.push(row)
  return rows
}

/** Visits the outermost rows that `isWanted` accepts. `path` builds a path such as `entries[2].skin` on demand. */
export function eachPath(
  fields: Fields,
  isWanted: (row: number) => boolean,
  visit: (row: number, path: () => string) => void,
  nameOf: (row: number) => string = (row) => fields.name(row),
): void {
  const steps: (string | number)[] = []
  const path = (): string =>
    steps.map((step, at) => (typeof step === 'number' ? `[${step}]` : at ? `.${step}` : step)).join('')
  const search = (parent: number): void => {
    const isList = fields.field(parent).kind === 'list'
    for (let row = parent + 1, index = 0; row < fields.next(parent); row = fields.next(row), index++) {
      const isFound = isWanted(row)
      if (!isFound && fields.next(row) === row + 1) continue
      steps.push(isList ? index : nameOf(row))
      if (isFound) visit(row, path)
      else search(row)
      steps.pop()
    }
  }
  search(ROOT)
}

/** Returns a function that finds the row at a path of `eachPath`, or ABSENT. The function caches the items of lists. */
export function pathFinder(fields: Fields): (path: string) => number {
  const lists = new Map<number, number[]>()
  const step = (row: number, name: string): number => {
    if (!name.endsWith(']')) return fields.child(name, row)
    if (!lists.has(row)) lists.set(row, fields.children(row))
    return lists.get(row)?.[parseInt(name)] ?? ABSENT
  }
  return (path) => path.split(/[.[]/).reduce(step, ROOT)
}
