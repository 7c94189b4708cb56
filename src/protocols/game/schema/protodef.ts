import { Pool } from './pool.ts'
import { NUMBER_TYPES } from './shape.ts'
import type { Count, Member, NumberType, PacketShape, Schemas, Shape, ShapeId, ShapeOf } from './shape.ts'

export interface ProtoDefRelease {
  readonly protocol: number
  readonly version: string
  /** The `types` of a minecraft-data protocol.json. */
  readonly types: Readonly<Record<string, unknown>>
}

/** The arguments of all ProtoDef types. Each type has a few of them. */
interface Arguments {
  readonly type: unknown
  readonly countType?: unknown
  readonly count?: number | string
  readonly lengthType: unknown
  readonly encoding?: string
  readonly mappings: Record<string, string>
  readonly namedBefore?: number
  readonly flags: ShapeOf<'flags'>['flags']
  readonly compareTo: string
  readonly fields: Record<string, unknown>
  readonly default?: unknown
}

interface ProtoDefMember {
  readonly name?: string
  readonly type: unknown
}

const PACKET_IDS = 1024
const SHIELD_CASE = '/ShieldItemID'
const BLOCKING_TICK_BYTES = 8

const NATIVES: ReadonlyMap<string, Shape> = new Map<string, Shape>([
  ...NUMBER_TYPES.map((type): [string, Shape] => [type, { kind: 'number', type }]),
  ['void', { kind: 'void' }],
  ['uuid', { kind: 'uuid' }],
  ['restBuffer', { kind: 'bytes', count: null }],
  ['MapInfo', { kind: 'bytes', count: null }],
  ['nbt', { kind: 'nbt', form: 'network' }],
  ['lnbt', { kind: 'nbt', form: 'little' }],
  ['nbtLoop', { kind: 'nbt', form: 'tags' }],
  ['enum_size_based_on_values_len', { kind: 'index_width' }],
])

/** Converts ProtoDef schemas to one pool of shapes. Throws if a schema does not describe game packets. */
export function poolSchemas(sources: readonly ProtoDefRelease[]): Schemas {
  const shapes = new Pool<Shape>()
  const packets = new Pool<PacketShape>()
  const releases = sources.map(({ protocol, version, types }) => {
    const byId = new ShapeBuilder(types, shapes).packets()
    return { protocol, version, packets: Array.from(byId, (packet) => (packet ? packets.add(packet) : null)) }
  })
  return { shapes: shapes.items, packets: packets.items, releases }
}

/** Turns the types of one release into shapes. */
class ShapeBuilder {
  private readonly finished = new Map<string, ShapeId>()
  private readonly unfinished = new Set<string>()
  private readonly recursive = new Set<string>()

  constructor(
    private readonly types: ProtoDefRelease['types'],
    private readonly pool: Pool<Shape>,
  ) {}

  /** The packets by id. `mcpe_packet` is a mapper from id to name, then a switch from name to body. */
  packets(): (PacketShape | undefined)[] {
    const [names, bodies] = this.expect('container', 'mcpe_packet').members.map(([, id]) => this.pool.items[id])
    if (names?.kind !== 'enum' || bodies?.kind !== 'switch') throw new Error('mcpe_packet is not a mapper and a switch')
    const packets: PacketShape[] = []
    for (const [id, name] of Object.entries(names.labels)) {
      if (Number(id) < PACKET_IDS && Object.hasOwn(bodies.cases, name)) packets[Number(id)] = [name, bodies.cases[name]]
    }
    return packets
  }

  private add(type: unknown): ShapeId {
    if (typeof type === 'string') return this.finished.get(type) ?? this.addNamed(type)
    if (!Array.isArray(type)) throw new Error(`${JSON.stringify(type)} is not a type`)
    return this.pool.add(this.shapeOf(type[0], type[1]))
  }

  private addNamed(name: string): ShapeId {
    if (NATIVES.has(name) || (this.types[name] ?? 'native') === 'native') return this.add([name])
    if (this.unfinished.has(name)) {
      this.recursive.add(name)
      return this.pool.add({ kind: 'again', name })
    }
    this.unfinished.add(name)
    let id = this.add(this.types[name])
    if (this.recursive.delete(name)) id = this.pool.add({ ...this.expect('container', this.types[name]), name })
    this.recursive.delete(name)
    this.unfinished.delete(name)
    // A shape that refers to an enclosing type is valid only inside that type, so it is not cached.
    if (this.recursive.size === 0) this.finished.set(name, id)
    return id
  }

  private shapeOf(kind: string, argument: unknown): Shape {
    const given = argument as Arguments
    switch (kind) {
      case 'container':
        return { kind, members: (argument as ProtoDefMember[]).flatMap((member) => this.members(member)) }
      case 'array':
        return { kind: 'list', count: this.count(given), item: this.add(given.type) }
      case 'maybeIncompleteArray':
        return { kind: 'list', count: this.count(given), item: this.add(given.type), mayEndEarly: true }
      case 'pstring':
        return { kind: 'text', count: this.count(given), latin1: given.encoding === 'latin1' }
      case 'buffer':
        return { kind: 'bytes', count: this.count(given) }
      case 'option':
        return { kind, value: this.add(argument) }
      case 'optionalOnRemaining':
        return { kind: 'trailing', value: this.add(given.type) }
      case 'encapsulated':
        return { kind: 'sized', prefix: this.number(given.lengthType), value: this.add(given.type) }
      case 'mapper':
        return { kind: 'enum', type: this.number(given.type), labels: given.mappings, namedBefore: given.namedBefore }
      case 'bitflags':
        return { kind: 'flags', type: this.number(given.type), flags: given.flags }
      case 'bitfield':
        return { kind: 'bits', parts: argument as ShapeOf<'bits'>['parts'] }
      case 'switch': {
        if (SHIELD_CASE in given.fields) return this.itemExtra(given.fields[SHIELD_CASE])
        const cases = Object.fromEntries(Object.entries(given.fields).map(([key, type]) => [key, this.add(type)]))
        return { kind, on: given.compareTo, cases, otherwise: this.add(given.default ?? 'void') }
      }
      default:
        return NATIVES.get(kind) ?? { kind: 'foreign', name: kind }
    }
  }

  private members({ name, type }: ProtoDefMember): readonly Member[] {
    const id = this.add(type)
    const shape = this.pool.items[id]
    return name === undefined && shape.kind === 'container' ? shape.members : [[name ?? null, id]]
  }

  /** A shield's extra data ends in one more field. The data's length shows whether it is there, so no item table is needed. */
  private itemExtra(shieldType: unknown): Shape {
    const sized = this.expect('sized', shieldType)
    const inner = this.pool.items[sized.value]
    if (inner.kind !== 'container') throw new Error("a shield's extra data is not a container")
    const [name, value] = inner.members[inner.members.length - 1]
    const last: Member = [name, this.pool.add({ kind: 'trailing', value, size: BLOCKING_TICK_BYTES })]
    return { ...sized, value: this.pool.add({ kind: 'container', members: inner.members.with(-1, last) }) }
  }

  private count({ countType, count }: Arguments): Count {
    if (count === undefined) return { prefix: this.number(countType) }
    return typeof count === 'number' ? { fixed: count } : { field: count }
  }

  private number(type: unknown): NumberType {
    return this.expect('number', type).type
  }

  private expect<Kind extends Shape['kind']>(kind: Kind, type: unknown): ShapeOf<Kind> {
    const shape = this.pool.items[this.add(type)]
    if (shape.kind !== kind) throw new Error(`${JSON.stringify(type).slice(0, 60)} is not a ${kind} type`)
    return shape as ShapeOf<Kind>
  }
}
