// Which members of a shape a packet has, going by its JSON values instead of its bytes.
import type { Value } from '../../../model/json.ts'
import type { Shape, ShapeId, ShapeSource } from '../../../protocols/game/schema/shape.ts'

export type Group = { [name: string]: Value }

/** The values that come before a member, container by container. */
export interface Scope {
  readonly values: Map<string, Value | undefined>
  readonly outer: Scope | null
}

/** A shape at one place in a packet. */
export interface Placed {
  readonly id: ShapeId
  readonly scope: Scope | null
}

export interface PresentMember extends Placed {
  readonly name: string
  readonly scope: Scope
}

/** The members that go into one group. Each one's value must be put in its scope before the next is taken. */
export function* presentMembers(shapeAt: ShapeSource, { id, scope: outer }: Placed): Generator<PresentMember, void> {
  const container = shapeAt(id)
  if (container.kind !== 'container') return
  const scope: Scope = { values: new Map(), outer }
  for (const [name, declared] of container.members) {
    const chosen = chosenCase(shapeAt, declared, scope)
    if (name === null) yield* presentMembers(shapeAt, { id: chosen, scope })
    else if (shapeAt(chosen).kind !== 'void') yield { name, id: chosen, scope }
  }
}

/** The shape itself, unless it is a switch. */
export function chosenCase(shapeAt: ShapeSource, id: ShapeId, scope: Scope | null): ShapeId {
  const shape = shapeAt(id)
  if (shape.kind !== 'switch') return id
  const key = caseKey(shape.on, scope)
  // Format 1 has a negative varint as unsigned.
  const found = [key, String(Number(key) | 0)].find(
    (form, index) => Object.hasOwn(shape.cases, form) && (index === 0 || Number(key) >= 2 ** 31),
  )
  return chosenCase(shapeAt, found === undefined ? shape.otherwise : shape.cases[found], scope)
}

/** Every name that a group of this shape may hold. */
export function memberNames(shapeAt: ShapeSource, id: ShapeId): string[] {
  const shape: Shape = shapeAt(id)
  if (shape.kind === 'container') return shape.members.flatMap(([name, inner]) => name ?? memberNames(shapeAt, inner))
  if (shape.kind !== 'switch') return []
  return [...Object.values(shape.cases), shape.otherwise].flatMap((inner) => memberNames(shapeAt, inner))
}

/** `on` is `name`, `../name`, `name.flag` or `a.flag || b.flag`. */
function caseKey(on: string, scope: Scope | null): string {
  if (!/\w\.\w/.test(on)) return String(earlierValue(on, scope))
  const isSet = (term: string): boolean => {
    const dot = term.lastIndexOf('.')
    const flags = earlierValue(term.slice(0, dot), scope)
    return Array.isArray(flags) && flags.includes(term.slice(dot + 1))
  }
  return String(on.split(' || ').some(isSet))
}

function earlierValue(path: string, scope: Scope | null): Value | undefined {
  if (scope === null) return undefined
  if (path.startsWith('../')) return earlierValue(path.slice(3), scope.outer)
  return scope.values.has(path) ? scope.values.get(path) : earlierValue(path, scope.outer)
}
