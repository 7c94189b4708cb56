import type { NamesChange } from './correction.ts'

/** The argument of a mapper, or of bitflags. */
interface Named {
  mappings?: Record<string, string>
  flags?: string[] | Record<string, number>
  namedBefore?: number
}

/** Returns false, with nothing changed, if the names are not those that the change expects. */
export function rename(type: Named, { had, shift, names = {}, namedBefore }: NamesChange): boolean {
  const old = namesOf(type)
  if (old === null || Object.entries(had).some(([key, name]) => (old.get(Number(key)) ?? null) !== name)) return false
  if (namedBefore !== undefined && type.namedBefore !== undefined) return false

  const { first = Infinity, last = Infinity, by = 0 } = shift ?? {}
  const moves = ([key]: [number, string]): boolean => first <= key && key <= last
  const fresh = new Map([...old].filter((entry) => !moves(entry)))
  for (const [key, name] of [...old].filter(moves)) fresh.set(key + by, name)
  for (const [key, name] of Object.entries(names)) {
    if (name === null) fresh.delete(Number(key))
    else fresh.set(Number(key), name)
  }

  const entries = [...fresh].sort(([a], [b]) => a - b)
  if (type.mappings) type.mappings = Object.fromEntries(entries)
  else if (Array.isArray(type.flags)) type.flags = entries.map(([, name]) => name)
  else type.flags = Object.fromEntries(entries.map(([mask, name]) => [name, mask]))
  if (namedBefore !== undefined) type.namedBefore = namedBefore
  return true
}

function namesOf({ mappings, flags }: Named): Map<number, string> | null {
  if (mappings) return new Map(Object.entries(mappings).map(([key, name]) => [Number(key), name]))
  if (Array.isArray(flags)) return new Map(flags.entries())
  return flags ? new Map(Object.entries(flags).map(([name, mask]) => [mask, name])) : null
}
