import type { Fields } from '../../../model/field.ts'

/** An id of 64 bits: a number where a double holds it, and otherwise its digits. */
export type EntityId = number | string

export interface Entity {
  readonly runtimeId: EntityId
  readonly uniqueId: EntityId
  /** The entity's type, or a player's name. */
  readonly name: string
  /** True for this connection's own players, which stay when the dimension changes. */
  readonly isLocal: boolean
  /** The split-screen player to whom it was introduced. */
  readonly subClient: number
  /** The frame that added the entity. */
  readonly frame: number
}

export function entityIdAt(fields: Fields, row: number): EntityId {
  const number = fields.number(row)
  return Number.isNaN(number) ? String(fields.value(row)) : number
}

/** A tree of two levels, whose leaves are buckets. A change copies one path, and shares the rest. */
type Index = readonly (readonly (readonly Entity[])[])[]
type IdName = 'runtimeId' | 'uniqueId'
type EntitySet = Readonly<Record<IdName, Index>> & { readonly size: number; members?: readonly Entity[] }

const LEVEL_BITS = 6
const WIDTH = 1 << LEVEL_BITS
const EMPTY_INDEX: Index = Array(WIDTH).fill(Array(WIDTH).fill([]))
const EMPTY: EntitySet = { runtimeId: EMPTY_INDEX, uniqueId: EMPTY_INDEX, size: 0 }
/**
 * The hash multiplier. It is random so that no capture can put all its ids into one bucket. No output depends on it.
 */
const MIXER = (Math.random() * 2 ** 32) | 1

/** The entities that a client knows. A change gives a new table, so that a kept record still has the names of its time. */
export class Entities {
  static readonly NONE = new Entities(EMPTY, EMPTY)

  private constructor(
    private readonly local: EntitySet,
    private readonly others: EntitySet,
  ) {}

  get size(): number {
    return this.local.size + this.others.size
  }

  byRuntimeId(id: EntityId): Entity | undefined {
    return find(this.others, 'runtimeId', id) ?? find(this.local, 'runtimeId', id)
  }

  byUniqueId(id: EntityId): Entity | undefined {
    return find(this.others, 'uniqueId', id) ?? find(this.local, 'uniqueId', id)
  }

  /** Adds the entity, replacing any entity that has one of the same ids. */
  with(entity: Entity): Entities {
    const cleared = this.without(this.byRuntimeId(entity.runtimeId))
    return cleared.without(cleared.byUniqueId(entity.uniqueId)).changed(entity, 1)
  }

  without(entity: Entity | undefined): Entities {
    return entity === undefined ? this : this.changed(entity, -1)
  }

  /** The players of this connection, in the order in which they joined. */
  localPlayers(): readonly Entity[] {
    return (this.local.members ??= this.local.runtimeId.flat(2).sort((a, b) => a.frame - b.frame))
  }

  onlyLocal(): Entities {
    return new Entities(this.local, EMPTY)
  }

  private changed(entity: Entity, by: 1 | -1): Entities {
    const old = entity.isLocal ? this.local : this.others
    const index = (name: IdName): Index => {
      const place = placeOf(entity[name])
      const [branch, leaf] = [place >> LEVEL_BITS, place % WIDTH]
      const bucket = old[name][branch][leaf]
      const members = by === 1 ? [...bucket, entity] : bucket.filter((other) => other !== entity)
      return old[name].with(branch, old[name][branch].with(leaf, members))
    }
    const group = { runtimeId: index('runtimeId'), uniqueId: index('uniqueId'), size: old.size + by }
    return entity.isLocal ? new Entities(group, this.others) : new Entities(this.local, group)
  }
}

function find(group: EntitySet, name: IdName, id: EntityId): Entity | undefined {
  const place = placeOf(id)
  const isRuntime = name === 'runtimeId'
  for (const entity of (isRuntime ? group.runtimeId : group.uniqueId)[place >> LEVEL_BITS][place % WIDTH]) {
    if ((isRuntime ? entity.runtimeId : entity.uniqueId) === id) return entity
  }
  return undefined
}

function placeOf(id: EntityId): number {
  const low = typeof id === 'number' ? id : Number(id.slice(-9))
  return Math.imul(low + Math.imul(Number(id) / 2 ** 32, MIXER), MIXER) >>> (32 - 2 * LEVEL_BITS)
}
