import { field, group, type Field } from '../../../model/field.ts'
import { ABSENT } from '../../../model/fields.ts'
import { isCredential } from '../../../model/tokens/secrets.ts'
import type { Member, Shape, ShapeId, ShapeOf, ShapeSource } from '../schema/shape.ts'
import { counter } from './counter.ts'
import { nbtPart } from './nbt.ts'
import { leaf, NOTHING, unreadable, type Part, type Read } from './part.ts'
import { caseKeys, INDEX_WIDTHS, indexWidth, reference, unusedName, type Scope, type Slot } from './references.ts'
import { bitsPart, enumPart, flagsPart, numberPart, runPart, uuidPart } from './scalars.ts'
import { sequence } from './sequence.ts'
import { groupPart, listPart, optionPart, sizedPart, trailingPart } from './structures.ts'
import type { IdParts } from '../names/id-parts.ts'

/** Where in a packet a shape is compiled. */
interface Place {
  /** Empty for a list's item. Null for an anonymous member, whose fields go into the open group. */
  readonly name: string | null
  readonly scope: Scope | null
  /** The names that the open group already has. */
  readonly taken: ReadonlySet<string>
  readonly isSecret: boolean
  /** The names that lead here, joined by dots. */
  readonly path: string
}

/** The shapes that hold text or bytes. */
const SHAPES_WITH_RUNS: ReadonlySet<Shape['kind']> = new Set(['text', 'bytes', 'uuid', 'nbt'])

/** Turns the shape of one packet into closures that read it onto the tape. */
export class Compiler {
  holdsCredential = false
  holdsIndexWidth = false
  holdsRun = false
  /** The containers that hold themselves, by name. */
  private readonly recurring = new Map<string, { readonly fields: Field[]; read: Read }>()

  /** `widensEarly`: implementations disagree on whether just 256 values, or 65536, take the wider index. */
  constructor(
    private readonly shapeAt: ShapeSource,
    private readonly widensEarly: boolean,
    private readonly ids: IdParts | null = null,
  ) {}

  body(id: ShapeId): Part {
    return this.part(id, { name: null, scope: null, taken: new Set(), isSecret: false, path: '' })
  }

  private part(id: ShapeId, place: Place): Part {
    const shape = this.shapeAt(id)
    const name = place.name ?? unusedName('value', place.taken)
    this.holdsRun ||= SHAPES_WITH_RUNS.has(shape.kind)
    switch (shape.kind) {
      case 'void':
        return NOTHING
      case 'number':
        return this.ids?.part(place.path, name, shape.type) ?? numberPart(name, shape)
      case 'enum':
        return enumPart(name, shape)
      case 'flags':
        return flagsPart(name, shape)
      case 'bits':
        return bitsPart(name, shape)
      case 'uuid':
        return uuidPart(name)
      case 'nbt':
        return nbtPart(name, shape)
      case 'text':
      case 'bytes':
        this.holdsCredential ||= place.isSecret
        return runPart(name, shape, counter(shape.count, place.scope), place.isSecret)
      case 'index_width':
        return this.indexWidth(name, place)
      case 'container':
        return this.container(shape, place)
      case 'again':
        return this.again(name, shape)
      case 'list': {
        const item = this.part(shape.item, { ...place, name: '' })
        return listPart(name, counter(shape.count, place.scope), item, shape.mayEndEarly ?? false)
      }
      case 'option':
        return optionPart(place.name ?? '', this.part(shape.value, place))
      case 'trailing':
        return trailingPart(this.part(shape.value, place), shape.size)
      case 'sized':
        return sizedPart(place.name ?? '', counter(shape, null), this.part(shape.value, place))
      case 'switch':
        return this.choice(shape, place)
      case 'foreign':
        return unreadable(name, `bedshark does not know the schema's type ${shape.name}`)
    }
  }

  private indexWidth(name: string, place: Place): Part {
    this.holdsIndexWidth = true
    const declared = field(name, 'enum', { labels: INDEX_WIDTHS })
    const values = counter({ field: 'values_len' }, place.scope)
    const extra = this.widensEarly ? 1 : 0
    const read: Read = (cursor) => {
      const needed = values.read(cursor, declared) + extra
      cursor.derived(declared, indexWidth(needed))
    }
    return { read, fields: [declared], mayBeEmpty: true }
  }

  private container(shape: ShapeOf<'container'>, place: Place): Part {
    const itself = { fields: [] as Field[], read: NOTHING.read }
    if (shape.name !== undefined) this.recurring.set(shape.name, itself)
    const members = this.members(shape.members, place.name === null ? place : { ...place, taken: new Set() })
    itself.fields.push(...members.fields)
    itself.read = members.read
    return place.name === null ? members : groupPart(group(place.name, itself.fields), members)
  }

  private again(name: string, shape: ShapeOf<'again'>): Part {
    const itself = this.recurring.get(shape.name)
    if (itself === undefined) throw new Error(`${shape.name} is used outside of itself`)
    const declared = group(name, itself.fields)
    return groupPart(
      declared,
      leaf(declared, (cursor) => itself.read(cursor)),
    )
  }

  private members(members: readonly Member[], place: Place): Part {
    const slots = new Map<string, Slot>()
    const scope = { slots, outer: place.scope }
    const taken = new Set(place.taken)
    const compiled = members.map(([name, id]) => {
      const isSecret = place.isSecret || (name !== null && isCredential(name))
      const path = name === null ? place.path : place.path === '' ? name : `${place.path}.${name}`
      const part = this.part(id, { name: name && unusedName(name, taken), scope, taken, isSecret, path })
      const slot = { fields: part.fields, isUsed: false, row: ABSENT }
      if (name !== null) slots.set(name, slot)
      for (const added of part.fields) taken.add(added.name)
      return { part, slot }
    })
    return {
      read: sequence(compiled),
      fields: compiled.flatMap(({ part }) => part.fields),
      mayBeEmpty: compiled.every(({ part }) => part.mayBeEmpty),
    }
  }

  private choice(shape: ShapeOf<'switch'>, place: Place): Part {
    const earlier = reference(shape.on, place.scope)
    if (earlier === null) return unreadable(place.name ?? '', `the schema has no earlier field ${shape.on}`)
    const branches = new Map<ShapeId, Part>()
    const branch = (id: ShapeId): Read => {
      const part = branches.get(id) ?? this.part(id, place)
      branches.set(id, part)
      return part.read
    }
    const cases = new Map<ReturnType<typeof earlier>, Read>()
    for (const [key, id] of Object.entries(shape.cases)) for (const form of caseKeys(key)) cases.set(form, branch(id))
    const otherwise = branch(shape.otherwise)
    const parts = [...branches.values()]
    return {
      read: (cursor) => (cases.get(earlier(cursor.tape)) ?? otherwise)(cursor),
      fields: parts.flatMap((part) => part.fields),
      mayBeEmpty: parts.some((part) => part.mayBeEmpty),
    }
  }
}
