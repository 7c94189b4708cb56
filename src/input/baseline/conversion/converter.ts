import { isDeepStrictEqual } from 'node:util'
import { Cursor } from '../../../model/cursor.ts'
import { Fault } from '../../../model/fault.ts'
import { isObject } from '../../../model/is-object.ts'
import type { Value } from '../../../model/json.ts'
import { Tape } from '../../../model/tape.ts'
import { Compiler } from '../../../protocols/game/codec/compiler.ts'
import { NUMBERS } from '../../../protocols/game/codec/numbers.ts'
import type { Shape, ShapeId, ShapeSource } from '../../../protocols/game/schema/shape.ts'
import { memoised } from '../../../support/memoised.ts'
import { NO_BYTES } from '../../../support/bytes.ts'
import { chosenCase, memberNames, presentMembers, type Group, type Placed, type PresentMember } from './members.ts'
import { wireBytes } from './wire-bytes.ts'

export interface Upgraded {
  readonly fields: Group
  readonly leftOut: string[]
}

/** In place of a value: the two shapes no longer agree on where a field lies, so nothing from here on is known. */
const LOST = Symbol('lost')
/** The id of a container whose one member, `value`, has the shape that is being compiled. */
const WRAPPER = -1
const REMEMBERED_READERS = 1024

type Converted = Value | undefined | typeof LOST

/**
 * Walks a packet's old shape and its current one side by side. Where they differ, it turns the old value back into
 * bytes and reads those by the current shape.
 */
export class Converter {
  private leftOut = new Set<string>()
  /** The containers that hold themselves, by name. */
  private readonly recurring = new Map<string, ShapeId>()
  private readonly cursor = new Cursor(new Tape())
  private readonly readerOf = memoised(REMEMBERED_READERS, (id: ShapeId) => {
    const wrapper: Shape = { kind: 'container', members: [['value', id]] }
    return new Compiler((inner) => (inner === WRAPPER ? wrapper : this.shapeAt(inner)), false).body(WRAPPER).read
  })

  constructor(private readonly shapeAt: ShapeSource) {}

  packet(old: ShapeId, current: ShapeId, fields: Group): Upgraded {
    if (old === current) return { fields, leftOut: [] }
    this.leftOut = new Set()
    const converted: Group = {}
    const rest = { ...fields }
    if (!this.fill(converted, rest, { id: old, scope: null }, { id: current, scope: null }, '')) {
      const unknown = [...Object.keys(rest), ...memberNames(this.shapeAt, current)]
      for (const name of unknown) if (!Object.hasOwn(converted, name)) this.leftOut.add(name)
    }
    return { fields: { ...rest, ...converted }, leftOut: [...this.leftOut] }
  }

  /** Moves a group's values from `rest` to `converted`, member by member. False if it gets lost. */
  private fill(converted: Group, rest: Group, old: Placed, current: Placed, prefix: string): boolean {
    const olds: PresentMember[] = []
    const values: (Value | undefined)[] = []
    for (const member of presentMembers(this.shapeAt, old)) {
      member.scope.values.set(member.name, rest[member.name])
      olds.push(member)
      values.push(rest[member.name])
    }
    let next = 0
    /** The end of an old value that the current shape reads as more than one. */
    let unread: Buffer = NO_BYTES
    for (const member of presentMembers(this.shapeAt, current)) {
      let value: Converted
      if (unread.length > 0) {
        ;[value, unread] = this.read(member.id, unread)
      } else {
        const [source, oldValue] = [olds[next], values[next++]]
        if (source === undefined || (oldValue === undefined && source.name !== member.name)) return false
        const shape = this.shapeAt(member.id)
        const looksAhead = shape.kind === 'enum' && shape.namedBefore !== undefined && next < olds.length
        const ahead = looksAhead ? wireBytes(this.shapeAt(olds[next].id), values[next] ?? null)?.[0] : undefined
        ;[value, unread] = this.convert(source, member, oldValue, prefix + member.name, ahead)
        if (value !== LOST) Reflect.deleteProperty(rest, source.name)
      }
      if (value === LOST) return false
      member.scope.values.set(member.name, value)
      if (value !== undefined) converted[member.name] = value
    }
    return next === olds.length && unread.length === 0
  }

  /** The value under the current shape, and those of its bytes that the shape left unread. */
  private convert(
    old: Placed,
    current: Placed,
    value: Value | undefined,
    path: string,
    ahead: Buffer = NO_BYTES,
  ): [Converted, Buffer] {
    ;[old, current] = [this.resolved(old), this.resolved(current)]
    if (old.id === current.id) return [value, NO_BYTES]
    const [from, to] = [this.shapeAt(old.id), this.shapeAt(current.id)]
    // A value is absent if it is optional, or if the old reading failed there. A wider number may not fail.
    if (value === undefined) return [from.kind === to.kind && bitsOf(to) <= bitsOf(from) ? undefined : LOST, NO_BYTES]
    const forms = wireBytes(from, value)
    if (forms === null) return [this.structure(old, current, value, path), NO_BYTES]
    // An edited value stays, so that it shows as a difference.
    if (forms.length === 0) return [value, NO_BYTES]
    const [first, ...others] = forms.map((bytes) => this.read(current.id, bytes, ahead))
    if (others.some((other) => !isDeepStrictEqual(other, first))) this.leftOut.add(path)
    return first
  }

  private structure(old: Placed, current: Placed, value: Value, path: string): Converted {
    const [from, to] = [this.shapeAt(old.id), this.shapeAt(current.id)]
    const inner = (fromId: ShapeId, toId: ShapeId, item: Value): Converted => {
      const [converted, unread] = this.convert({ ...old, id: fromId }, { ...current, id: toId }, item, path)
      return unread.length > 0 ? LOST : converted
    }
    if (from.kind === 'container' && to.kind === 'container') {
      if (!isObject(value)) return value
      const [converted, rest]: Group[] = [{}, { ...value }]
      return this.fill(converted, rest, old, current, `${path}.`) ? { ...rest, ...converted } : LOST
    }
    if (from.kind === 'list' && to.kind === 'list' && isDeepStrictEqual(from.count, to.count)) {
      if (!Array.isArray(value)) return value
      const items = value.map((item) => inner(from.item, to.item, item) ?? null)
      return items.every((item) => item !== LOST) ? items : LOST
    }
    return 'value' in from && 'value' in to && from.kind === to.kind ? inner(from.value, to.value, value) : LOST
  }

  /** Follows a switch to its case, and a container that holds itself back to its start. */
  private resolved({ id, scope }: Placed): Placed {
    const chosen = chosenCase(this.shapeAt, id, scope)
    const shape = this.shapeAt(chosen)
    if (shape.kind === 'container' && shape.name !== undefined) this.recurring.set(shape.name, chosen)
    return { id: shape.kind === 'again' ? (this.recurring.get(shape.name) ?? chosen) : chosen, scope }
  }

  /** `ahead` are the bytes that follow, for a shape that looks at them. */
  private read(id: ShapeId, bytes: Buffer, ahead: Buffer = NO_BYTES): [Converted, Buffer] {
    const { cursor } = this
    cursor.reset(ahead.length > 0 ? Buffer.concat([bytes, ahead]) : bytes)
    try {
      this.readerOf(id)(cursor)
    } catch (fault) {
      if (fault instanceof Fault) return [LOST, NO_BYTES]
      throw fault
    }
    cursor.tape.closeAll(cursor.offset)
    return [cursor.tape.object().value, bytes.subarray(cursor.offset)]
  }
}

function bitsOf(shape: Shape): number {
  return shape.kind === 'number' ? NUMBERS[shape.type].bits : 0
}
