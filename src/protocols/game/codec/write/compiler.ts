import { MASKED } from '../../../../model/fields.ts'
import { isObject } from '../../../../model/is-object.ts'
import { isCredential } from '../../../../model/tokens/secrets.ts'
import { suggestion } from '../../../../support/text.ts'
import type { Count, Member, Shape, ShapeId, ShapeOf, ShapeSource } from '../../schema/shape.ts'
import { caseKeys, findSlot, flagTerms, INDEX_WIDTHS, indexWidth, unusedName, type Scope } from '../references.ts'
import { flagsOf } from '../scalars.ts'
import { writeNbt } from './nbt.ts'
import { refuse, type PacketOutput } from './output.ts'
import { BLANKED, enumWriter, flagsWriter, plainBytes, textBytes, uuidBytes, writeBits } from './scalars.ts'
import type { WriteValue } from './scalars.ts'

/** The values of one object, and the names that have been written. A list's item has the name ''. */
interface Group {
  readonly values: Readonly<Record<string, unknown>>
  readonly written: string[]
}

/** A shape compiled for writing. `write` returns the value as a later switch or count compares it. */
interface Writer {
  readonly write: (out: PacketOutput, group: Group) => unknown
  /** Every name that it may take from the group. */
  readonly names: readonly string[]
}

/** A member of a container, with its value in the packet that is being written. */
interface WrittenSlot {
  readonly shape: Shape
  value: unknown
}

/** Where in a packet a shape is compiled. See the reader's compiler, which gives the same names. */
interface Position {
  readonly name: string | null
  readonly scope: Scope<WrittenSlot> | null
  readonly taken: ReadonlySet<string>
}

const NOTHING: Writer = { write: () => undefined, names: [] }
/** The decoder puts these beside an id. They are looked up, and have no bytes. */
const DERIVED_SUFFIX = /_(name|states)$/

/** Turns the shape of a packet into closures that write its fields. */
export class WriterCompiler {
  /** The containers that hold themselves, by name. */
  private readonly recursive = new Map<string, { write: WriteValue }>()

  constructor(private readonly shapeAt: ShapeSource) {}

  body(id: ShapeId): WriteValue {
    return objectWriter(this.writer(id, { name: null, scope: null, taken: new Set() }))
  }

  /** The value for a field that was left out, or undefined to refuse it. */
  protected defaultFor?(shape: Shape): unknown

  private writer(id: ShapeId, position: Position): Writer {
    const shape = this.shapeAt(id)
    switch (shape.kind) {
      case 'void':
        return NOTHING
      case 'switch':
        return this.choice(shape, position)
      case 'option':
      case 'trailing':
      case 'sized':
        return optionalWriter(shape, this.writer(shape.value, position))
      case 'container':
        if (position.name === null) return this.members(shape.members, position)
    }
    const name = position.name ?? unusedName('value', position.taken)
    const writeValue = this.valueWriter(shape, name, position)
    const write: Writer['write'] = (out, { values, written }) => {
      if (name !== '') out.enter(name)
      const value = values[name] === undefined ? this.defaultFor?.(shape) : values[name]
      if (value === undefined && shape.kind !== 'index_width') refuse('is missing')
      const result = writeValue(out, value)
      written.push(name)
      if (name !== '') out.leave()
      return result
    }
    return { write, names: [name] }
  }

  private valueWriter(shape: Shape, name: string, { scope }: Position): WriteValue {
    switch (shape.kind) {
      case 'number':
        if (shape.type === 'bool') return (out, value) => String(out.number('bool', value) === 1)
        return (out, value) => out.number(shape.type, value)
      case 'enum':
        return enumWriter(shape)
      case 'flags':
        return flagsWriter(shape)
      case 'bits':
        return (out, value) => writeBits(out, shape, value)
      case 'uuid':
        return (out, value) => out.append(uuidBytes(value))
      case 'nbt':
        return (out, value) => writeNbt(out, shape, value)
      case 'text':
      case 'bytes': {
        const writeLength = countWriter(shape.count, scope, 'bytes')
        return (out, value) => {
          const isBlanked = value === MASKED && (isCredential(name) || out.details.digests?.[out.path] !== undefined)
          const bytes =
            shape.kind === 'bytes' ? plainBytes(value) : textBytes(out, isBlanked ? BLANKED : value, shape.latin1)
          writeLength(out, bytes.length)
          out.append(bytes)
          return value
        }
      }
      case 'index_width': {
        const values = findSlot('values_len', scope)
        return (_, value) => {
          const [late, early] = [0, 1].map((extra) => INDEX_WIDTHS.get(indexWidth(Number(values?.value) + extra)))
          return value === early ? early : late
        }
      }
      case 'container': {
        const itself: { write: WriteValue } = { write: () => undefined }
        if (shape.name !== undefined) this.recursive.set(shape.name, itself)
        return (itself.write = objectWriter(this.members(shape.members, { name, scope, taken: new Set() })))
      }
      case 'again': {
        const itself = this.recursive.get(shape.name)
        return (out, value) => itself?.write(out, value)
      }
      case 'list':
        return listWriter(
          countWriter(shape.count, scope, 'items'),
          this.writer(shape.item, { name: '', scope, taken: new Set() }),
        )
      default:
        return () => refuse('has a type that bedshark does not know')
    }
  }

  private members(members: readonly Member[], position: Position): Writer {
    const slots = new Map<string, WrittenSlot>()
    const scope = { slots, outer: position.scope }
    const taken = new Set(position.taken)
    const compiled = members.map(([name, id]) => {
      const writer = this.writer(id, { name: name && unusedName(name, taken), scope, taken })
      const slot: WrittenSlot = { shape: this.shapeAt(id), value: undefined }
      if (name !== null) slots.set(name, slot)
      for (const added of writer.names) taken.add(added)
      return { writer, slot }
    })
    const write: Writer['write'] = (out, group) => {
      for (const { writer, slot } of compiled) slot.value = writer.write(out, group)
    }
    return { write, names: compiled.flatMap(({ writer }) => writer.names) }
  }

  private choice(shape: ShapeOf<'switch'>, position: Position): Writer {
    const ids = new Set([...Object.values(shape.cases), shape.otherwise])
    const branches = new Map([...ids].map((id) => [id, this.writer(id, position)]))
    const cases = new Map<unknown, ShapeId>()
    for (const [key, id] of Object.entries(shape.cases)) for (const form of caseKeys(key)) cases.set(form, id)
    const earlier = earlierValue(shape.on, position.scope)
    return {
      write: (out, group) => branches.get(cases.get(earlier()) ?? shape.otherwise)?.write(out, group),
      names: [...branches.values()].flatMap(({ names }) => names),
    }
  }
}

/** Refuses a key that was not written, since an edit to it would be lost. */
function objectWriter(members: Writer): WriteValue {
  return (out, values) => {
    if (!isObject(values)) refuse('must be an object')
    const written: string[] = []
    members.write(out, { values, written })
    for (const name in values) {
      if (written.includes(name) || !isPresent(values[name])) continue
      const isKnown = members.names.includes(name)
      if (written.includes(name.replace(DERIVED_SUFFIX, ''))) continue
      out.enter(name)
      refuse(isKnown ? 'is not sent with these other values' : `is not a field${suggestion(name, members.names)}`)
    }
  }
}

function listWriter(writeCount: ReturnType<typeof countWriter>, item: Writer): WriteValue {
  return (out, items) => {
    if (!Array.isArray(items)) refuse('must be an array')
    writeCount(out, items.length)
    for (let index = 0; index < items.length; index++) {
      out.enter(index)
      item.write(out, { values: { '': items[index] }, written: [] })
      out.leave()
    }
  }
}

function optionalWriter(shape: ShapeOf<'option'> | ShapeOf<'trailing'> | ShapeOf<'sized'>, inner: Writer): Writer {
  const write: Writer['write'] = (out, group) => {
    const hasValue = inner.names.some((name) => isPresent(group.values[name]))
    if (shape.kind === 'option') out.number('bool', hasValue)
    const start = out.length
    try {
      return hasValue ? inner.write(out, group) : undefined
    } finally {
      // Also after a refusal, since the bytes so far stand for a broken packet.
      if (shape.kind === 'sized') out.prefixLength(shape.prefix, start)
    }
  }
  return { write, names: inner.names }
}

function countWriter(
  count: Count | null,
  scope: Position['scope'],
  noun: string,
): (out: PacketOutput, length: number) => unknown {
  if (count === null) return () => undefined
  if ('prefix' in count) return (out, length) => out.number(count.prefix, length)
  const expected = 'fixed' in count ? () => count.fixed : earlierValue(count.field, scope)
  const source = 'fixed' in count ? '' : `, as ${count.field} says`
  return (_, length) => length === expected() || refuse(`must have ${expected()} ${noun}${source}, not ${length}`)
}

function earlierValue(reference: string, scope: Position['scope']): () => unknown {
  const terms = flagTerms(reference)?.map(([path, flag]) => {
    const slot = findSlot(path, scope)
    const flags = slot?.shape.kind === 'flags' ? flagsOf(slot.shape) : []
    const mask = flags.find(({ name }) => name === flag)?.mask
    return () => typeof slot?.value === 'bigint' && mask !== undefined && (slot.value & mask) === mask
  })
  if (terms !== undefined) return () => String(terms.some((isSet) => isSet()))
  const slot = findSlot(reference, scope)
  return () => (typeof slot?.value === 'bigint' ? Number(slot.value) : slot?.value)
}

function isPresent(value: unknown): boolean {
  return value !== undefined && value !== null
}
