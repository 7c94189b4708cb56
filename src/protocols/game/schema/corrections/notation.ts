// Short ways to write the ProtoDef types that minecraft-data uses.

export type Type = string | readonly [kind: string, argument: unknown]

/** The fields of a container, the cases of a switch or the names of a mapper, in order. `_` is an anonymous field. */
export type Members = Readonly<Record<string, Type>>

/** By the number of a mapper, or by the bit of flags. Flags that are written as masks go by their mask. */
export type Names = Readonly<Record<number, string | null>>

export interface ContainerField {
  readonly name?: string
  readonly anon?: true
  readonly type: Type
}

export const ANONYMOUS = '_'

export function containerField([name, type]: readonly [string, Type]): ContainerField {
  return name === ANONYMOUS ? { anon: true, type } : { name, type }
}

export function container(fields: Members): Type {
  return ['container', Object.entries(fields).map(containerField)]
}

export function option(type: Type): Type {
  return ['option', type]
}

export function list(type: Type): Type {
  return ['array', { countType: 'varint', type }]
}

/** A mapper whose names count from 0. */
export function named(type: string, names: readonly string[]): Type {
  return ['mapper', { type, mappings: { ...names } }]
}

/** Names, separated by white space, for `first` and the numbers after it. A `-` leaves a number unnamed. */
export function numbered(first: number, names: string): Names {
  return Object.fromEntries(words(names).map((name, index) => [first + index, name === '-' ? null : name]))
}

export function words(text: string): string[] {
  return text.trim().split(/\s+/)
}

export function select(compareTo: string, fields: Members, otherwise?: Type): Type {
  return ['switch', { compareTo, fields, ...(otherwise && { default: otherwise }) }]
}
