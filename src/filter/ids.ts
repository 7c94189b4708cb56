// The names that reach an id wherever a packet has it.
import { field, rowsWhere, type Fields } from '../model/field.ts'
import type { LayerRecord } from '../model/record.ts'
import { contextOf } from '../protocols/game/layout/packet-context.ts'
import { entityIdAt, type Entity } from '../protocols/game/names/entities.ts'
import { introducedEntity } from '../protocols/game/state/entity-table.ts'
import { ArchivedRecord, type MentionedEntities } from '../records/archive/archived-record.ts'
import { occurrenceAt } from './field-search.ts'
import { bodyTerm, headerTerm, type Term } from './term.ts'
import { typeOf, ValueType } from './value-type.ts'

/** These packets move the connection's own player, and so carry no id. */
export const OF_OWN_PLAYER: ReadonlySet<string> = new Set([
  'player_auth_input',
  'player_input',
  'correct_player_move_prediction',
  'change_dimension',
])
const ID_NAME = new ValueType([field('name', 'text', { derived: true })])

export function idTerms(): Record<string, Term> {
  const entity = (key: 'ids' | 'names', type: ValueType): Term =>
    bodyTerm(type, (record) => [...entitiesIn(record)[key]])
  return {
    player: headerTerm(typeOf('text'), (record) => record.side?.connection.player ?? null),
    entity: { ...entity('ids', typeOf('long')), named: entity('names', ID_NAME) },
    ...anywhere('network_id'),
    ...anywhere('block_runtime_id'),
  }
}

function gameFields(record: LayerRecord): Fields | null {
  return record.type.layer === 'game' ? record.fields() : null
}

/** An entity as far as it is known. Its runtime id comes first. */
interface Mention {
  readonly ids: readonly string[]
  readonly name?: string | undefined
}

/** Both ids and the name of each entity that a packet mentions by either id. */
export function entitiesIn(record: LayerRecord): MentionedEntities {
  if (record instanceof ArchivedRecord) return record.entities
  const [ids, names] = [new Set<string>(), new Set<string>()]
  for (const mention of mentionsIn(record)) {
    for (const id of mention.ids) ids.add(id)
    if (mention.name !== undefined) names.add(mention.name)
  }
  return { ids: [...ids], names: [...names] }
}

/** The entities that a packet mentions. One that is mentioned twice is listed twice. */
export function mentionsIn(record: LayerRecord): Mention[] {
  const fields = gameFields(record)
  if (fields === null) return []
  const entities = contextOf(record)?.tables.entities
  const introduced = introducedEntity(record, fields)
  const mentions: Mention[] = []
  if (OF_OWN_PLAYER.has(record.type.name)) {
    const subClient = (record.side?.direction === 'c2s' ? record.header?.sender : record.header?.target) ?? 0
    const own = entities?.localPlayers().findLast((player) => player.subClient === subClient)
    const name = subClient === 0 ? record.side?.connection.player : null
    if (own) mentions.push(mentionOf(own))
    else if (name) mentions.push({ ids: [], name })
  }
  for (const row of rowsWhere(fields, ({ idOf }) => idOf === 'runtime' || idOf === 'unique')) {
    const isRuntime = fields.field(row).idOf === 'runtime'
    const id = entityIdAt(fields, row)
    // The table may still have another entity under the ids that this packet hands out.
    const isIntroduced = id === (isRuntime ? introduced?.runtimeId : introduced?.uniqueId)
    const entity = isIntroduced ? introduced : isRuntime ? entities?.byRuntimeId(id) : entities?.byUniqueId(id)
    mentions.push(entity ? mentionOf(entity) : { ids: [String(id)] })
  }
  return mentions
}

function mentionOf({ runtimeId, uniqueId, name }: Entity): Mention {
  return { ids: [String(runtimeId), String(uniqueId)], name }
}

/** Terms for the ids of this name at any depth of any packet, and for the names beside them. */
function anywhere(name: string): Record<string, Term> {
  const term = (wanted: string, type: ValueType): Term => ({
    type,
    needsBody: true,
    read(record) {
      const fields = gameFields(record)
      const rows = rowsWhere(fields, ({ name, idOf, derived }) => name === wanted && (idOf !== null || derived))
      return fields === null ? [] : rows.map((row) => occurrenceAt(fields, row, type))
    },
  })
  const named = term(`${name}_name`, ID_NAME)
  return { [name]: { ...term(name, typeOf('integer')), named }, [`${name}_name`]: named }
}
