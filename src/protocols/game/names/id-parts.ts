import { field, type Field, type NamedId } from '../../../model/field.ts'
import type { Tape } from '../../../model/tape.ts'
import { addNumber, NUMBERS } from '../codec/numbers.ts'
import type { Part, Read } from '../codec/part.ts'
import { INTRODUCTIONS, METADATA_ID_KEYS } from '../ids.ts'
import type { NumberType } from '../schema/shape.ts'
import { entityIdAt } from './entities.ts'
import { idKindAt } from './id-fields.ts'
import { addBlockState, statesField } from './state-rows.ts'
import { biomeName, itemName, type Tables } from './tables.ts'

/** Where the names come from, for the packet being read. */
export interface NameSource {
  readonly tables: Tables
  packetName(id: number): string | undefined
}

type NameOf = (source: NameSource, tape: Tape, row: number) => string | undefined

const NAME_OF: Readonly<Record<Exclude<NamedId, 'block'>, NameOf>> = {
  item: ({ tables }, tape, row) => itemName(tables, tape.number(row)),
  biome: ({ tables }, tape, row) => biomeName(tables, tape.number(row)),
  packet: (source, tape, row) => source.packetName(tape.number(row)),
  runtime: ({ tables }, tape, row) => tables.entities.byRuntimeId(entityIdAt(tape, row))?.name,
  unique: ({ tables }, tape, row) => tables.entities.byUniqueId(entityIdAt(tape, row))?.name,
}

/** Between a metadata entry's key and its value lie one or two types. */
const KEY_DISTANCES = [2, 3]

/** Makes the parts that read the ids of one layout, and that put a name beside each. */
export class IdParts {
  /** Set before each reading. Null gives no names. */
  source: NameSource | null = null

  constructor(private readonly packet: string) {}

  /** Null if the number at this path is no id. `name` is empty for a list's item, which can have no sibling. */
  part(path: string, name: string, type: NumberType): Part | null {
    if (path === 'metadata.value' && type === 'zigzag64') return this.metadataValue(name, type)
    const kind = idKindAt(`${this.packet}.${path}`)
    if (kind === null) return null
    const id = field(name, NUMBERS[type].kind, { type, idOf: kind })
    const { read } = NUMBERS[type]
    // An entity is in the table only after the packet that adds it, and that packet names it already.
    const isIntroduced = INTRODUCTIONS.has(this.packet) && path === name
    if (name === '' || isIntroduced) return partOf((cursor) => addNumber(cursor, id, read), id)
    if (kind === 'block') return this.block(id, type)
    const [sibling, nameOf] = [nameField(name), NAME_OF[kind]]
    const readId: Read = (cursor) => {
      addNumber(cursor, id, read)
      this.addName(cursor.tape, sibling, nameOf)
    }
    return partOf(readId, id, sibling)
  }

  private block(id: Field, type: NumberType): Part {
    const [name, states] = [nameField(id.name), statesField(`${id.name}_states`)]
    // In an item or a click, 0 stands for no block, although it is also the first index.
    const mayBeNone = !this.packet.startsWith('update_')
    const readId: Read = (cursor) => {
      const { tape } = cursor
      addNumber(cursor, id, NUMBERS[type].read)
      const signed = tape.number(tape.rows - 1) | 0
      const block = signed === 0 && mayBeNone ? null : this.source?.tables.blocks(signed)
      if (block) addBlockState(tape, name, states, cursor.offset, block)
    }
    return partOf(readId, id, name, states)
  }

  /** It is an id only under some keys. */
  private metadataValue(name: string, type: NumberType): Part {
    const [plain, id] = [null, 'unique' as const].map((idOf) => field(name, 'long', { type, idOf }))
    const sibling = nameField(name)
    const readValue: Read = (cursor) => {
      const { tape } = cursor
      const row = tape.rows
      addNumber(cursor, plain, NUMBERS[type].read)
      const key = KEY_DISTANCES.find((distance) => tape.field(row - distance).name === 'key')
      const isNobody = tape.number(row) === 0 || tape.number(row) === -1
      if (isNobody || key === undefined || !METADATA_ID_KEYS.has(tape.value(row - key))) return
      tape.redeclare(row, id)
      this.addName(tape, sibling, NAME_OF.unique)
    }
    return partOf(readValue, plain, sibling)
  }

  private addName(tape: Tape, sibling: Field, nameOf: NameOf): void {
    const row = tape.rows - 1
    const name = this.source === null ? undefined : nameOf(this.source, tape, row)
    if (name) tape.addText(sibling, tape.end(row), tape.end(row), name)
  }
}

function nameField(id: string): Field {
  return field(`${id}_name`, 'text', { type: 'string', derived: true })
}

function partOf(read: Read, ...fields: Field[]): Part {
  return { read, fields, mayBeEmpty: false }
}
