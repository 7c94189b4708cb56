import { ABSENT, field, group, type Field } from '../../../model/field.ts'
import { isCredential } from '../../../credentials/secrets.ts'
import type { Member, NumberType, Shape, ShapeId, ShapeOf, ShapeSource } from '../schema/shape.ts'
import { writeNbt } from './nbt-writer.ts'
import { nbtReader } from './nbt.ts'
import { NUMBERS } from './numbers.ts'
import { fieldPart, NOTHING, unreadable, type Part, type Read } from './part.ts'
import { caseKeys, counter, reference, type Scope, type Slot } from './references.ts'
import { bitsPart, enumPart, flagsPart, numberPart, textOrBytesPart, uuidPart } from './scalars.ts'
import { groupPart, listPart, optionPart, sequencePart, sizedPart, trailingPart } from './structures.ts'

/** The part for a number that is an id, which puts a name beside it. Null for any other number. */
export type IdPartAt = (path: string, name: string, type: NumberType) => Part | null

/** Where in a packet a shape is compiled. */
interface ShapeSite {
  /** Empty for a list's item. Null for an anonymous member, whose fields go into the open group. */
  readonly name: string | null
  readonly scope: Scope | null
  /** The names that the open group already has. */
  readonly taken: ReadonlySet<string>
  readonly isSecret: boolean
  /** The names that lead here, joined by dots. */
  readonly path: string
}

const SHAPES_WITH_TEXT_OR_BYTES: ReadonlySet<Shape['kind']> = new Set(['text', 'bytes', 'uuid', 'nbt'])
const INDEX_WIDTHS: ReadonlyMap<number, string> = new Map(['byte', 'short', 'int'].entries())

/** Turns the shape of one packet into closures that read and write it. */
export class Compiler {
  holdsCredential = false
  holdsIndexWidth = false
  holdsTextOrBytes = false
  /** The members of the containers that contain themselves, by name. Each is filled in once it is compiled. */
  private readonly recursive = new Map<string, { fields: Field[]; members: Part }>()

  /** `widensEarly`: implementations disagree on whether exactly 256 values, or 65536, take the wider index. */
  constructor(
    private readonly shapeAt: ShapeSource,
    private readonly widensEarly: boolean,
    private readonly idPartAt: IdPartAt = () => null,
  ) {}

  body(id: ShapeId): Part {
    return this.part(id, { name: null, scope: null, taken: new Set(), isSecret: false, path: '' })
  }

  private part(id: ShapeId, position: ShapeSite): Part {
    const shape = this.shapeAt(id)
    const name = position.name ?? unusedName('value', position.taken)
    this.holdsTextOrBytes ||= SHAPES_WITH_TEXT_OR_BYTES.has(shape.kind)
    switch (shape.kind) {
      case 'void':
        return NOTHING
      case 'number':
        return (
          this.idPartAt(position.path, name, shape.type) ??
          numberPart(field(name, NUMBERS[shape.type].kind, { type: shape.type }), shape.type)
        )
      case 'enum':
        return enumPart(name, shape)
      case 'flags':
        return flagsPart(name, shape)
      case 'bits':
        return bitsPart(name, shape)
      case 'uuid':
        return uuidPart(name)
      case 'nbt':
        return fieldPart(...nbtReader(name, shape), (out, value) => writeNbt(out, shape, value))
      case 'text':
      case 'bytes':
        this.holdsCredential ||= position.isSecret
        return textOrBytesPart(name, shape, counter(shape.count, position.scope), position.isSecret)
      case 'index_width':
        return this.indexWidth(name, position)
      case 'container':
        return this.container(shape, position)
      case 'again':
        return this.again(name, shape)
      case 'list': {
        const item = this.part(shape.item, { ...position, name: '' })
        return listPart(name, counter(shape.count, position.scope), item, shape.mayEndEarly ?? false)
      }
      case 'option':
        return optionPart(position.name ?? '', this.part(shape.value, position))
      case 'trailing':
        return trailingPart(this.part(shape.value, position), shape.size)
      case 'sized':
        return sizedPart(position.name ?? '', shape.prefix, this.part(shape.value, position))
      case 'switch':
        return this.choice(shape, position)
      case 'foreign':
        return unreadable(name, `bedshark does not know the schema's type ${shape.name}`)
    }
  }

  private indexWidth(name: string, position: ShapeSite): Part {
    this.holdsIndexWidth = true
    const declared = field(name, 'enum', { labels: INDEX_WIDTHS })
    const values = counter({ field: 'values_len' }, position.scope)
    const widthFor = (amount: number): number => (amount <= 0x100 ? 0 : amount <= 0x10000 ? 1 : 2)
    const read: Read = (cursor) =>
      cursor.derived(declared, widthFor(values.read(cursor, declared) + Number(this.widensEarly)))
    // Where both widths are in use, the given value chooses.
    const write: Part['write'] = (_, given) => {
      const [late, early] = [0, 1].map((extra) => INDEX_WIDTHS.get(widthFor(Number(values.required?.()) + extra)))
      given.written.push(name)
      return given.values[name] === early ? early : late
    }
    return { read, write, fields: [declared], mayBeEmpty: true }
  }

  private container(shape: ShapeOf<'container'>, position: ShapeSite): Part {
    const itself = { fields: [] as Field[], members: NOTHING }
    if (shape.name !== undefined) this.recursive.set(shape.name, itself)
    itself.members = this.members(shape.members, position.name === null ? position : { ...position, taken: new Set() })
    itself.fields.push(...itself.members.fields)
    return position.name === null ? itself.members : groupPart(group(position.name, itself.fields), itself.members)
  }

  private again(name: string, shape: ShapeOf<'again'>): Part {
    const itself = this.recursive.get(shape.name)
    if (itself === undefined) throw new Error(`${shape.name} is used outside of itself`)
    return groupPart(group(name, itself.fields), {
      read: (cursor, context) => itself.members.read(cursor, context),
      write: (out, values) => itself.members.write(out, values),
      fields: itself.fields,
      mayBeEmpty: false,
    })
  }

  private members(members: readonly Member[], position: ShapeSite): Part {
    const slots = new Map<string, Slot>()
    const scope = { slots, outer: position.scope }
    const taken = new Set(position.taken)
    const compiled = members.map(([name, id]) => {
      const isSecret = position.isSecret || (name !== null && isCredential(name))
      const path = name === null ? position.path : position.path === '' ? name : `${position.path}.${name}`
      const part = this.part(id, { name: name && unusedName(name, taken), scope, taken, isSecret, path })
      const slot = { fields: part.fields, isUsed: false, row: ABSENT, written: undefined }
      if (name !== null) slots.set(name, slot)
      for (const added of part.fields) taken.add(added.name)
      return { part, slot }
    })
    return sequencePart(compiled)
  }

  private choice(shape: ShapeOf<'switch'>, position: ShapeSite): Part {
    const earlier = reference(shape.on, position.scope)
    if (earlier === null) return unreadable(position.name ?? '', `the schema has no earlier field ${shape.on}`)
    const branches = new Map<ShapeId, Part>()
    const branch = (id: ShapeId): Part => {
      const part = branches.get(id) ?? this.part(id, position)
      branches.set(id, part)
      return part
    }
    const cases = new Map<unknown, Part>()
    for (const [key, id] of Object.entries(shape.cases)) for (const form of caseKeys(key)) cases.set(form, branch(id))
    const otherwise = branch(shape.otherwise)
    const parts = [...branches.values()]
    return {
      read: (cursor, context) => (cases.get(earlier.read(cursor.tape)) ?? otherwise).read(cursor, context),
      write: (out, values) => (cases.get(earlier.written()) ?? otherwise).write(out, values),
      fields: parts.flatMap((part) => part.fields),
      mayBeEmpty: parts.some((part) => part.mayBeEmpty),
    }
  }
}

/** A name that the group already has becomes `name_2`. */
function unusedName(name: string, taken: ReadonlySet<string>): string {
  let unused = name
  for (let times = 2; taken.has(unused); times++) unused = `${name}_${times}`
  return unused
}
