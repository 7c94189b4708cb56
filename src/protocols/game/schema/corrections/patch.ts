import { isDeepStrictEqual } from 'node:util'
import { AS_IT_IS, type Correction } from './correction.ts'
import { ANONYMOUS, containerField, type ContainerField, type Members, type Type } from './notation.ts'
import { rename } from './rename.ts'

type Holder = Record<string, unknown>
type NamedType = [name: string, type: Type]

/** Where a type is written in a schema. */
interface TypeLocation {
  readonly holder: Holder
  readonly key: string
  readonly name?: string | undefined
}

/** Makes one correction in `types`. Returns false, with nothing changed, if the types lack the expected form. */
export function patch(types: Holder, correction: Correction): boolean {
  const [typeName, ...path] = correction.at.split('.')
  let locations: TypeLocation[] = [{ holder: types, key: typeName }]
  for (const name of path) locations = locations.flatMap((location) => find(location, name))
  if (locations.length !== 1 || !change(types, locations[0], correction)) return false
  Object.assign(types, structuredClone(correction.defines))
  return true
}

function change(types: Holder, location: TypeLocation, correction: Correction): boolean {
  if ('had' in correction) return rename(partsAt(location)[1] ?? {}, correction)
  if ('encodedAs' in correction) {
    const [kind, mapper] = partsAt({ holder: types, key: correction.was })
    return kind === 'mapper' && replaceType(location, correction.was, [kind, { ...mapper, type: correction.encodedAs }])
  }
  const { was, is } = correction
  return isType(was) ? replaceType(location, was, is as Type) : replaceMembers(location, was, is as Members)
}

function isType(value: Type | Members): value is Type {
  return typeof value === 'string' || Array.isArray(value)
}

function partsAt({ holder, key }: TypeLocation): [kind?: string, argument?: Holder] {
  const type = holder[key]
  return Array.isArray(type) ? [type[0], type[1]] : []
}

function children(location: TypeLocation): TypeLocation[] {
  const [kind, argument = {}] = partsAt(location)
  switch (kind) {
    case 'container':
      return (Object.values(argument) as Holder[]).map((field) => ({
        holder: field,
        key: 'type',
        name: field.name as string | undefined,
      }))
    case 'switch':
      return Object.keys(argument.fields as Holder).map((key) => ({
        holder: argument.fields as Holder,
        key,
        name: key,
      }))
    case 'array':
      return [{ holder: argument, key: 'type' }]
    case 'option':
      return [{ holder: location.holder[location.key] as Holder, key: '1' }]
    default:
      return []
  }
}

function find(location: TypeLocation, name: string): TypeLocation[] {
  return children(location).flatMap((child) => (child.name === name ? [child] : find(child, name)))
}

function replaceType(location: TypeLocation, was: Type, is: Type): boolean {
  const [kind, argument = {}] = partsAt(location)
  const { holder, key } = kind === 'mapper' && typeof is === 'string' ? { holder: argument, key: 'type' } : location
  if (!isDeepStrictEqual(holder[key], was)) return false
  holder[key] = structuredClone(is)
  return true
}

function replaceMembers(location: TypeLocation, was: Members, is: Members): boolean {
  const [kind, argument = {}] = partsAt(location)
  if (kind === 'array' || kind === 'option') return replaceMembers(children(location)[0], was, is)
  if (kind === 'container') {
    const fields = Object.values(argument) as ContainerField[]
    const members = spliced(
      fields.map(({ name = ANONYMOUS, type }) => [name, type]),
      was,
      is,
    )
    if (members) location.holder[location.key] = [kind, members.map(containerField)]
    return members !== undefined
  }
  const table = kind === 'mapper' ? 'mappings' : 'fields'
  const members = spliced(Object.entries((argument[table] ?? {}) as Members), was, is)
  if (members) argument[table] = Object.fromEntries(members)
  return members !== undefined
}

function spliced(members: readonly NamedType[], was: Members, is: Members): NamedType[] | undefined {
  const expected = Object.entries(was)
  const start = members.findIndex((_, first) => expected.every((want, i) => matches(members[first + i], want)))
  const alreadyAdded = members.some(([name, type]) =>
    name === ANONYMOUS ? isDeepStrictEqual(type, is[name]) : name in is && !(name in was),
  )
  if (start < 0 || alreadyAdded) return undefined

  const old = Object.fromEntries(members.slice(start, start + expected.length))
  const fresh = Object.entries(is).map(([name, type]): NamedType => [name, type === AS_IT_IS ? old[name] : type])
  return members.toSpliced(start, expected.length, ...structuredClone(fresh))
}

function matches(member: NamedType | undefined, [name, type]: NamedType): boolean {
  return member?.[0] === name && (type === AS_IT_IS || isDeepStrictEqual(member[1], type))
}
