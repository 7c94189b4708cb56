import { ABSENT, ROOT, type Fields } from './fields.ts'

/** Finds the outermost rows that `isWanted` accepts. `path` gives `entries[2].skin`, and is made only when asked. */
export function eachPath(
  fields: Fields,
  isWanted: (row: number) => boolean,
  visit: (row: number, path: () => string) => void,
): void {
  const steps: (string | number)[] = []
  const path = (): string =>
    steps.map((step, at) => (typeof step === 'number' ? `[${step}]` : at ? `.${step}` : step)).join('')
  const search = (parent: number): void => {
    const isList = fields.field(parent).kind === 'list'
    for (let row = parent + 1, index = 0; row < fields.next(parent); row = fields.next(row), index++) {
      const isFound = isWanted(row)
      if (!isFound && fields.next(row) === row + 1) continue
      steps.push(isList ? index : fields.name(row))
      if (isFound) visit(row, path)
      else search(row)
      steps.pop()
    }
  }
  search(ROOT)
}

/** Gives the row at a path that `eachPath` made, or ABSENT. It remembers the items of each list that it has entered. */
export function pathFinder(fields: Fields): (path: string) => number {
  const lists = new Map<number, number[]>()
  const step = (row: number, name: string): number => {
    if (!name.endsWith(']')) return fields.child(name, row)
    if (!lists.has(row)) lists.set(row, fields.children(row))
    return lists.get(row)?.[parseInt(name)] ?? ABSENT
  }
  return (path) => path.split(/[.[]/).reduce(step, ROOT)
}
