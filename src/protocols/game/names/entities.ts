import type { Fields } from '../../../model/fields.ts'

/** An id of 64 bits: a number where a double holds it, and otherwise its digits. */
export type EntityId = number | string

export interface Entity {
  readonly runtimeId: EntityId
  readonly uniqueId: EntityId
  /** Its type, or a player's name. */
  readonly name: string
  /** It is a player of this connection, which stays when the dimension changes. */
  readonly isLocal: boolean
}

export function entityIdAt(fields: Fields, row: number): EntityId {
  const number = fields.number(row)
  return Number.isNaN(number) ? String(fields.value(row)) : number
}

type Buckets = readonly ReadonlyMap<EntityId, Entity>[]

const BUCKET_BITS = 6
const NO_BUCKETS: Buckets = Array(1 << BUCKET_BITS).fill(new Map())
/** It is random so that no capture can put all its ids into one bucket. No output depends on it. */
const MIXER = (Math.random() * 2 ** 32) | 1

/**
 * The entities that a client knows. A change gives a new table, so that a kept record still has the names of its time.
 * Tables share their buckets, and a change copies only one.
 */
export class Entities {
  static readonly NONE = new Entities(NO_BUCKETS, NO_BUCKETS, 0)

  private constructor(
    private readonly runtime: Buckets,
    private readonly unique: Buckets,
    readonly size: number,
  ) {}

  byRuntimeId(id: EntityId): Entity | undefined {
    return this.runtime[bucketOf(id)].get(id)
  }

  byUniqueId(id: EntityId): Entity | undefined {
    return this.unique[bucketOf(id)].get(id)
  }

  /** It takes the place of any entity that has one of its ids. */
  with(entity: Entity): Entities {
    const cleared = this.without(this.byRuntimeId(entity.runtimeId))
    const { runtime, unique, size } = cleared.without(cleared.byUniqueId(entity.uniqueId))
    return new Entities(changed(runtime, entity.runtimeId, entity), changed(unique, entity.uniqueId, entity), size + 1)
  }

  without(entity: Entity | undefined): Entities {
    if (entity === undefined) return this
    return new Entities(changed(this.runtime, entity.runtimeId), changed(this.unique, entity.uniqueId), this.size - 1)
  }

  onlyLocal(): Entities {
    const local = this.runtime.flatMap((bucket) => [...bucket.values()].filter(({ isLocal }) => isLocal))
    return local.reduce((table, entity) => table.with(entity), Entities.NONE)
  }
}

function bucketOf(id: EntityId): number {
  const low = typeof id === 'number' ? id : Number(id.slice(-9))
  return Math.imul(low + Math.imul(Number(id) / 2 ** 32, MIXER), MIXER) >>> (32 - BUCKET_BITS)
}

function changed(buckets: Buckets, id: EntityId, entity?: Entity): Buckets {
  const place = bucketOf(id)
  const bucket = new Map(buckets[place])
  if (entity === undefined) bucket.delete(id)
  else bucket.set(id, entity)
  return buckets.with(place, bucket)
}
