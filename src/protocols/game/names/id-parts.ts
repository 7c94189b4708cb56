import { field, type Field, type NamedId } from '../../../model/field.ts'
import type { RecordContext } from '../../../model/record.ts'
import type { Tape } from '../../../model/tape.ts'
import type { IdPartAt } from '../codec/compiler.ts'
import { addNumber, NUMBERS } from '../codec/numbers.ts'
import type { Part, Read } from '../codec/part.ts'
import { numberPart } from '../codec/scalars.ts'
import { INTRODUCTIONS, METADATA_ID_KEYS } from './ids.ts'
import type { NumberType } from '../schema/shape.ts'
import { entityIdAt } from './entities.ts'
import { idKindAt } from './id-fields.ts'
import { addBlockState, statesField } from './state-rows.ts'
import { biomeName, itemName, type Tables } from './tables.ts'

/** A game packet's context, as far as it gives names. */
export interface NameSource extends RecordContext {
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

/** Makes the parts that read the ids of one packet, and that put a name beside each. */
export function idParts(packet: string): IdPartAt {
  return (path, name, type) => {
    if (path === 'metadata.value' && type === 'zigzag64') return metadataValuePart(name, type)
    const kind = idKindAt(`${packet}.${path}`)
    if (kind === null) return null
    const id = field(name, NUMBERS[type].kind, { type, idOf: kind })
    // A list's item can have no sibling. An entity is in the table only after the packet that adds and names it.
    if (name === '' || (INTRODUCTIONS.has(packet) && path === name)) return numberPart(id, type)
    // In an item or a click, 0 stands for no block, although it is also the first index.
    if (kind === 'block') return blockPart(id, type, !packet.startsWith('update_'))
    const [sibling, nameOf, { read }] = [nameField(name), NAME_OF[kind], NUMBERS[type]]
    const readId: Read = (cursor, context) => {
      addNumber(cursor, id, read)
      addName(cursor.tape, context, sibling, nameOf)
    }
    return { ...numberPart(id, type), read: readId, fields: [id, sibling] }
  }
}

function blockPart(id: Field, type: NumberType, mayBeNone: boolean): Part {
  const [name, states] = [nameField(id.name), statesField(`${id.name}_states`)]
  const read: Read = (cursor, context) => {
    const { tape } = cursor
    addNumber(cursor, id, NUMBERS[type].read)
    const signed = tape.number(tape.rows - 1) | 0
    const block = signed === 0 && mayBeNone ? null : (context as NameSource | null)?.tables.blocks(signed)
    if (block) addBlockState(tape, name, states, cursor.offset, block)
  }
  return { ...numberPart(id, type), read, fields: [id, name, states] }
}

/** A metadata value is an id only under some keys. */
function metadataValuePart(name: string, type: NumberType): Part {
  const [plain, id] = [null, 'unique' as const].map((idOf) => field(name, 'long', { type, idOf }))
  const sibling = nameField(name)
  const read: Read = (cursor, context) => {
    const { tape } = cursor
    const row = tape.rows
    addNumber(cursor, plain, NUMBERS[type].read)
    const key = KEY_DISTANCES.find((distance) => tape.field(row - distance).name === 'key')
    const isNobody = tape.number(row) === 0 || tape.number(row) === -1
    if (isNobody || key === undefined || !METADATA_ID_KEYS.has(tape.value(row - key))) return
    tape.redeclare(row, id)
    addName(tape, context, sibling, NAME_OF.unique)
  }
  return { ...numberPart(plain, type), read, fields: [plain, sibling] }
}

function addName(tape: Tape, context: RecordContext | null, sibling: Field, nameOf: NameOf): void {
  const row = tape.rows - 1
  const name = context === null ? undefined : nameOf(context as NameSource, tape, row)
  if (name) tape.addText(sibling, tape.end(row), tape.end(row), name)
}

function nameField(id: string): Field {
  return field(`${id}_name`, 'text', { type: 'string', derived: true })
}
