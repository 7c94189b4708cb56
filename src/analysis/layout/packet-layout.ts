// A packet's shape as `layout` shows it. It leaves nothing out, so two packets with equal layouts read the same.
import type { Release } from '../../protocols/game/layout/releases.ts'
import { boundsAt, type GameBound } from '../../protocols/game/schema/bounds.ts'
import type { Count, ShapeId, ShapeOf, ShapeSource } from '../../protocols/game/schema/shape.ts'

export interface LayoutField {
  /** Empty for a wrapper whose fields count as those of its parent. */
  readonly name: string
  readonly type: string
  /** The conditions under which the field is on the wire. All must hold. */
  readonly when?: readonly string[]
  /** The names of an enum by number, or those of flags by mask. */
  readonly values?: Readonly<Record<string, string>>
  /** What the game's own reader accepts, where that is published. */
  readonly bounds?: readonly Pick<GameBound, 'kind' | 'allowed'>[]
  readonly fields?: readonly LayoutField[]
}

export interface PacketLayout {
  readonly name: string
  readonly id: number
  readonly version: string
  readonly protocol: number
  readonly fields: readonly LayoutField[]
}

const NBT_FORMS = { network: 'network nbt', little: 'little-endian nbt', tags: 'network nbt tags, to the end' } as const

const NUMERIC = /(^|of |optional )(l?[uif]\d|varint|signed_varint|zigzag)/
const TEXT = /string|latin1/
const BOUNDED_TYPES: Readonly<Record<GameBound['kind'], RegExp>> = {
  value: NUMERIC,
  enum: NUMERIC,
  items: /list\[/,
  length: /string|latin1|bytes/,
  names: TEXT,
  pattern: TEXT,
}

/** Null if the release has no packet with this id. */
export function layoutOf({ packets, version, protocol }: Release, id: number): PacketLayout | null {
  const packet = packets[id]
  return packet
    ? { name: packet.name, id, version, protocol, fields: fieldsOf(packet.shapeAt, null, packet.body) }
    : null
}

/** Adds the game's bounds. Comparisons leave them out, since a bound is often older than its first publication. */
export function withBounds(layout: PacketLayout): PacketLayout {
  const annotated = (parent: string, fields: readonly LayoutField[]): LayoutField[] =>
    fields.map((field) => {
      const path = [parent, field.name].filter(Boolean).join('.')
      const found = field.name === '' ? [] : boundsAt(layout.name, path, layout.protocol)
      // A name may have several forms, and a bound holds only for those of its kind.
      const bounds = found
        .filter(({ kind }) => BOUNDED_TYPES[kind].test(field.type))
        .map(({ kind, allowed }) => ({ kind, allowed }))
      return {
        ...field,
        ...(bounds.length > 0 && { bounds }),
        ...(field.fields && { fields: annotated(path, field.fields) }),
      }
    })
  return { ...layout, fields: annotated('', layout.fields) }
}

/** A shape gives no field if it is void, and several if it is a switch or a container without a name. */
function fieldsOf(shapeAt: ShapeSource, member: string | null, id: ShapeId): LayoutField[] {
  const shape = shapeAt(id)
  const name = member ?? ''
  /**
   * For a list, an option or a sized value. A single inner field keeps its line and gets a longer type, and others are
   * nested.
   */
  const wrapping = (inner: ShapeId, type: (innerType: string) => string): LayoutField[] => {
    const fields = fieldsOf(shapeAt, '', inner)
    const isPlain = fields.length === 1 && fields[0].when === undefined
    return [isPlain ? { ...fields[0], name, type: type(fields[0].type) } : { name, type: type('one of'), fields }]
  }
  switch (shape.kind) {
    case 'void':
      return []
    case 'number':
      return [{ name, type: shape.type }]
    case 'enum': {
      const only = shape.namedBefore === undefined ? '' : ` if the next lu16 is ${shape.namedBefore}, else an index`
      return [{ name, type: `${shape.type} enum${only}`, values: shape.labels }]
    }
    case 'flags':
      return [{ name, type: `${shape.type} flags`, values: flagValues(shape) }]
    case 'bits': {
      const fields = shape.parts.map(({ name, size, signed }) => ({ name, type: `${signed ? 'i' : 'u'}${size}` }))
      return [{ name, type: 'bits, highest first', fields }]
    }
    case 'text':
      return [{ name, type: `${shape.latin1 ? 'latin1' : 'string'}[${countText(shape.count)}]` }]
    case 'bytes':
      return [{ name, type: `bytes[${shape.count === null ? 'the rest' : countText(shape.count)}]` }]
    case 'uuid':
      return [{ name, type: 'uuid' }]
    case 'nbt':
      return [{ name, type: NBT_FORMS[shape.form] }]
    case 'index_width':
      return [{ name, type: 'no bytes: byte, short or int, by values_len' }]
    case 'container': {
      const fields = shape.members.flatMap(([inner, innerShape]) => fieldsOf(shapeAt, inner, innerShape))
      return member === null && !shape.name
        ? fields
        : [{ name, type: shape.name ? `group ${shape.name}` : 'group', fields }]
    }
    case 'again':
    case 'foreign':
      return [{ name, type: shape.kind === 'again' ? `group ${shape.name}, as above` : shape.name }]
    case 'list':
      return wrapping(
        shape.item,
        (item) => `list[${shape.mayEndEarly ? 'at most ' : ''}${countText(shape.count)}] of ${item}`,
      )
    case 'option':
      return wrapping(shape.value, (value) => `optional ${value}`)
    case 'sized':
      return wrapping(shape.value, (value) => `sized[${shape.prefix}] ${value}`)
    case 'trailing':
      return onlyIf(
        `${shape.size === undefined ? 'any' : `exactly ${shape.size}`} bytes are left`,
        fieldsOf(shapeAt, member, shape.value),
      )
    case 'switch':
      return casesOf(shape).flatMap(([condition, inner]) => onlyIf(condition, fieldsOf(shapeAt, member, inner)))
  }
}

function onlyIf(condition: string, fields: readonly LayoutField[]): LayoutField[] {
  return fields.map((field) => ({ ...field, when: [condition, ...(field.when ?? [])] }))
}

/** Cases with the same shape share one condition. */
function casesOf({ on, cases, otherwise }: ShapeOf<'switch'>): [condition: string, shape: ShapeId][] {
  const special = Object.keys(cases).filter((key) => cases[key] !== otherwise)
  const keysOf = (shape: ShapeId): string[] => special.filter((key) => cases[key] === shape).sort()
  // A switch on "/ShieldItemID" compares with a value that the connection supplies.
  const either = (keys: string[]): string => keys.map((key) => key.replace(/^\//, '')).join(' or ')
  const shapes = [...new Set(special.map((key) => cases[key]))]
  return [
    ...shapes.map((shape): [string, ShapeId] => [`${on} is ${either(keysOf(shape))}`, shape]),
    [special.length === 0 ? 'always' : `${on} is not ${either(special.sort())}`, otherwise],
  ]
}

function flagValues({ flags }: ShapeOf<'flags'>): Record<string, string> {
  const masks = Array.isArray(flags)
    ? flags.map((name, bit) => [name, 1n << BigInt(bit)] as const)
    : Object.entries(flags)
  return Object.fromEntries(masks.map(([name, mask]) => [`0x${mask.toString(16)}`, name]))
}

function countText(count: Count): string {
  return String('prefix' in count ? count.prefix : 'fixed' in count ? count.fixed : count.field)
}
