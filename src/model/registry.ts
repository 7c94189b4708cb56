import type { Field } from './field.ts'
import type { Layer } from './json.ts'
import type { RecordType } from './record.ts'

/** The game's record types. There are thousands, one for each layout of each packet, so they are made on request. */
export interface GameTypes {
  names(): readonly string[]
  /** One type for each layout that the packet has in any version. */
  typesNamed(name: string): readonly RecordType[]
}

export type RecordPart = 'fields' | 'content'

/** The names that filters, `-e` and diff take. Lists are transparent in a path: `frames.reliability`. */
export class Registry {
  private readonly pathsByName = new Map<string, ReadonlyMap<string, readonly Field[]>>()

  constructor(
    private readonly fixedTypes: readonly RecordType[],
    private readonly gameTypes: GameTypes,
  ) {}

  /** Every record name, or those of one layer. */
  names(layer?: Layer): string[] {
    const fixed = this.fixedTypes.filter((type) => layer === undefined || type.layer === layer)
    const game = layer === undefined || layer === 'game' ? this.gameTypes.names() : []
    return [...new Set([...fixed.map((type) => type.name), ...game])]
  }

  typesNamed(name: string): RecordType[] {
    return [...this.fixedTypes.filter((type) => type.name === name), ...this.gameTypes.typesNamed(name)]
  }

  /** Every path in records of this name, with each form that it takes. A list comes with the forms of its items. */
  paths(name: string, part: RecordPart = 'fields'): ReadonlyMap<string, readonly Field[]> {
    let paths = this.pathsByName.get(`${name} ${part}`)
    if (paths === undefined) {
      const fields = this.typesNamed(name).flatMap((type) => (part === 'fields' ? type.fields : (type.content ?? [])))
      this.pathsByName.set(`${name} ${part}`, (paths = declaredPaths(fields)))
    }
    return paths
  }

  /** Whether the path leads into a part whose names the capture chooses, so that no declaration can rule it out. */
  isOpen(name: string, path: string, part: RecordPart = 'fields'): boolean {
    const paths = this.paths(name, part)
    for (let dot = path.indexOf('.'); dot !== -1; dot = path.indexOf('.', dot + 1)) {
      if (paths.get(path.slice(0, dot))?.some((field) => field.open)) return true
    }
    return false
  }
}

/** Every path in these fields, with each form that it takes. */
export function declaredPaths(fields: readonly Field[]): Map<string, Field[]> {
  const found = new Map<string, Field[]>()
  for (const field of fields) collectPaths(field, field.name, found, [])
  return found
}

function collectPaths(field: Field, path: string, found: Map<string, Field[]>, above: readonly Field[]): void {
  const forms = found.get(path) ?? []
  if (forms.includes(field)) return
  // A recursive type has infinitely many paths, so it is marked as open instead.
  const recurs = above.includes(field)
  forms.push(recurs ? { ...field, open: true } : field)
  found.set(path, forms)
  if (recurs) return
  for (const child of field.children) {
    collectPaths(child, child.name === '' ? path : `${path}.${child.name}`, found, [...above, field])
  }
}
