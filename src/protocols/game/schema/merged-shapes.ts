import { Pool } from './pool.ts'
import type { Shape, ShapeId, ShapeSource } from './shape.ts'

/** The shapes of several files in one pool, where two shapes are equal if they have the same id. */
export class MergedShapes {
  private readonly pool = new Pool<Shape>()
  private files = 0

  readonly at: ShapeSource = (id) => this.pool.items[id]

  /** Returns a function from an id of that file to the id here. */
  include(shapeAt: ShapeSource): (id: ShapeId) => ShapeId {
    const file = this.files++
    const known = new Map<ShapeId, ShapeId>()
    const merge = (id: ShapeId): ShapeId => {
      const merged = known.get(id) ?? this.pool.add(withChildren(shapeAt(id), merge, file))
      known.set(id, merged)
      return merged
    }
    return merge
  }
}

function withChildren(shape: Shape, merge: (id: ShapeId) => ShapeId, file: number): Shape {
  switch (shape.kind) {
    case 'container': {
      const members = shape.members.map(([name, id]) => [name, merge(id)] as const)
      return { ...shape, members, ...(shape.name && { name: `${shape.name} ${file}` }) }
    }
    case 'again':
      // A name may stand for different containers in two files.
      return { ...shape, name: `${shape.name} ${file}` }
    case 'list':
      return { ...shape, item: merge(shape.item) }
    case 'option':
    case 'trailing':
    case 'sized':
      return { ...shape, value: merge(shape.value) }
    case 'switch': {
      const cases = Object.fromEntries(Object.entries(shape.cases).map(([key, id]) => [key, merge(id)]))
      return { ...shape, cases, otherwise: merge(shape.otherwise) }
    }
    default:
      return shape
  }
}
